package impact

import (
	"encoding/json"
	"slices"

	"github.com/google/cel-go/common"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/parser"
	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/utils/lru"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/proof/celrule"
)

// NewRules lists the entries of the new schema that a RuleAdded or RuleChanged
// is about: one, unless the schema repeats the rule.
func (c Case) NewRules() []v1.ValidationRule { return analysis{Change: c.Change}.newRules() }

func (an analysis) newRules() []v1.ValidationRule {
	var text string
	if an.NewNode == nil || json.Unmarshal(an.New, &text) != nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(an.NewNode.Keywords.XValidations), func(rule v1.ValidationRule) bool { return rule.Rule != text })
}

func isTransition(rule v1.ValidationRule) bool { return celrule.Scan(rule.Rule).Transition() }

func optionalOldSelf(rule v1.ValidationRule) bool {
	return rule.OptionalOldSelf != nil && *rule.OptionalOldSelf
}

func hasTransitionRule(n *schema.Node) bool {
	if n == nil || !n.HasRules {
		return false
	}
	found := slices.ContainsFunc(n.Keywords.XValidations, isTransition)
	n.Each(func(child *schema.Node) { found = found || hasTransitionRule(child) })
	return found
}

func (an analysis) ruleImplied() string {
	rules := an.newRules()
	return when(len(rules) > 0 && !slices.ContainsFunc(rules, func(rule v1.ValidationRule) bool { return !an.implied(rule) }),
		"The old schema and its rules already made the new rule true.")
}

// implied reports whether the old rules of the same schema, and what the old
// schema says of its fields, make a rule true. It reads values as the old
// schema typed them: a change of type under a rule is never harmless itself.
func (an analysis) implied(rule v1.ValidationRule) bool {
	if an.OldNode.Type() == schema.AnyType {
		return false
	}
	var l logic
	conclusion, ok := an.translate(&l, rule)
	if !ok {
		return false
	}
	if l.implies(constant(yes), conclusion) {
		return true
	}
	var premises []formula
	for _, old := range an.OldNode.Keywords.XValidations {
		// A transition rule says nothing where it did not run.
		ran := !isTransition(old) || isTransition(rule) && optionalOldSelf(old) == optionalOldSelf(rule)
		if !ran || !shareField(an.OldNode, old, rule) {
			continue
		}
		if premise, ok := an.translate(&l, old); ok {
			premises = append(premises, premise)
		}
	}
	return len(premises) > 0 && l.implies(allOf(premises...), conclusion)
}

// shareField spares the parsing of rules that cannot bear on each other.
func shareField(n *schema.Node, a, b v1.ValidationRule) bool {
	first, second := celrule.Scan(a.Rule), celrule.Scan(b.Rule)
	named := false
	for _, p := range n.Properties {
		if second.Mentions(p.Name) {
			named = true
			if first.Mentions(p.Name) {
				return true
			}
		}
	}
	return !named
}

// parsedRules spares the parser, which is slow, a rule that many edges share.
var parsedRules = lru.New(512)

// parse returns nil for text that is not CEL.
func parse(text string) *ast.AST {
	if known, ok := parsedRules.Get(text); ok {
		return known.(*ast.AST)
	}
	var parsed *ast.AST
	// With no macros, has() and all() stay calls, and print as they were written.
	if p, err := parser.NewParser(parser.EnableOptionalSyntax(true)); err == nil {
		if tree, errs := p.Parse(common.NewTextSource(text)); len(errs.GetErrors()) == 0 {
			parsed = tree
		}
	}
	parsedRules.Add(text, parsed)
	return parsed
}

func (an analysis) translate(l *logic, rule v1.ValidationRule) (formula, bool) {
	parsed := parse(rule.Rule)
	if parsed == nil {
		return nil, false
	}
	self := binding{"self", an.old, an.next, constant(yes)}
	t := translator{logic: l, source: parsed.SourceInfo(), variables: map[string]binding{"self": self}}
	if !optionalOldSelf(rule) {
		self.variable = "oldSelf"
		t.variables["oldSelf"] = self
	}
	return t.condition(parsed.Expr()), true
}
