package impact

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/google/cel-go/common"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/parser"
	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/catalog-audit/catalog-audit/internal/celrule"
	"github.com/catalog-audit/catalog-audit/internal/schema"
)

// NewRules lists the entries of the new schema that a RuleAdded or RuleChanged
// is about: one, unless the schema repeats the rule.
func (c Case) NewRules() []v1.ValidationRule { return judge{Change: c.Change}.newRules() }

func (j judge) newRules() []v1.ValidationRule {
	var text string
	if j.NewNode == nil || json.Unmarshal(j.New, &text) != nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(j.NewNode.Keywords.XValidations), func(rule v1.ValidationRule) bool { return rule.Rule != text })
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

func (j judge) ruleImplied() string {
	rules := j.newRules()
	return when(len(rules) > 0 && !slices.ContainsFunc(rules, func(rule v1.ValidationRule) bool { return !j.implied(rule) }),
		"The old schema and its rules already made the new rule true.")
}

// implied reports whether the old rules of the same schema, and what the old
// schema says of its fields, make a rule true. It reads values as the old
// schema typed them: a change of type under a rule is never harmless itself.
func (j judge) implied(rule v1.ValidationRule) bool {
	if j.OldNode.Type() == schema.AnyType {
		return false
	}
	var l logic
	conclusion, ok := j.translate(&l, rule)
	if !ok {
		return false
	}
	if l.implies(constant(yes), conclusion) {
		return true
	}
	var premises []formula
	for _, old := range j.OldNode.Keywords.XValidations {
		// A transition rule says nothing where it did not run.
		ran := !isTransition(old) || isTransition(rule) && optionalOldSelf(old) == optionalOldSelf(rule)
		if !ran || !shareField(j.OldNode, old, rule) {
			continue
		}
		if premise, ok := j.translate(&l, old); ok {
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
			if named = true; first.Mentions(p.Name) {
				return true
			}
		}
	}
	return !named
}

func (j judge) translate(l *logic, rule v1.ValidationRule) (formula, bool) {
	// With no macros, has() and all() stay calls, and print as they were written.
	p, err := parser.NewParser(parser.EnableOptionalSyntax(true))
	if err != nil {
		return nil, false
	}
	parsed, errs := p.Parse(common.NewTextSource(rule.Rule))
	if len(errs.GetErrors()) > 0 {
		return nil, false
	}
	self := binding{"self", j.old, j.next, constant(yes)}
	t := translator{logic: l, source: parsed.SourceInfo(), variables: map[string]binding{"self": self}}
	if !optionalOldSelf(rule) {
		self.variable = "oldSelf"
		t.variables["oldSelf"] = self
	}
	return t.condition(parsed.Expr()), true
}

// translator turns a CEL expression into a formula.
type translator struct {
	*logic
	source    *ast.SourceInfo
	variables map[string]binding
}

// binding is a value that an expression selects, when exists is true.
type binding struct {
	variable  string
	old, next side
	exists    formula
}

func (t translator) condition(e ast.Expr) formula {
	if e.Kind() == ast.LiteralKind {
		if value, ok := e.AsLiteral().Value().(bool); ok {
			return constant(truthOf(value))
		}
	}
	if e.Kind() == ast.CallKind {
		if f := t.call(e.AsCall()); f != nil {
			return f
		}
	}
	return t.opaque(e, unknown)
}

func (t translator) opaque(e ast.Expr, possible truth) formula {
	text, err := parser.Unparse(e, t.source)
	if err != nil {
		text = fmt.Sprint("unprintable ", len(t.atoms))
	}
	return t.atom(text, possible)
}

func (t translator) conditions(list []ast.Expr) (formulas []formula) {
	for _, e := range list {
		formulas = append(formulas, t.condition(e))
	}
	return formulas
}

// call returns nil for a call that it knows nothing of.
func (t translator) call(call ast.CallExpr) formula {
	switch args := call.Args(); call.FunctionName() {
	case operators.LogicalAnd:
		return allOf(t.conditions(args)...)
	case operators.LogicalOr:
		return anyOf(t.conditions(args)...)
	case operators.LogicalNot:
		return not(t.condition(args[0]))
	case operators.Conditional:
		return choice(t.condition(args[0]), t.condition(args[1]), t.condition(args[2]))
	case operators.Has:
		if len(args) == 1 && !call.IsMemberFunction() {
			return t.has(args[0])
		}
	case operators.Equals:
		return t.equal(args[0], args[1])
	case operators.NotEquals:
		if f := t.equal(args[0], args[1]); f != nil {
			return not(f)
		}
	}
	return nil
}

func (t translator) has(e ast.Expr) formula {
	if e.Kind() != ast.SelectKind {
		return nil
	}
	owner, ok := t.resolve(e.AsSelect().Operand())
	if !ok {
		return nil
	}
	present, ok := t.field(owner, celrule.FieldName(e.AsSelect().FieldName()))
	if !ok {
		return nil
	}
	return choice(owner.exists, present, constant(fails))
}

// field states that an object has a field, unless null or a new default blurs that.
func (t translator) field(owner binding, name string) (formula, bool) {
	n := owner.old.node()
	if n == nil {
		return constant(no), !hasDefault(owner.next.node())
	}
	old, next := n.Property(name), owner.next.node().Property(name)
	plain := n.Type() == "object" && n.Values == nil && owner.old.metaDepth(len(owner.old.path)) == 0 &&
		(old != nil && !old.Keywords.Nullable || owner.old.lacks(len(owner.old.path), name)) && hasDefault(old) == hasDefault(next)
	if !plain {
		return nil, false
	}
	return t.presentIn(owner.variable, owner.old, name), true
}

// resolve follows a chain of fields from a variable.
func (t translator) resolve(e ast.Expr) (binding, bool) {
	switch e.Kind() {
	case ast.IdentKind:
		b, ok := t.variables[e.AsIdent()]
		return b, ok
	case ast.SelectKind:
		owner, ok := t.resolve(e.AsSelect().Operand())
		if !ok {
			return binding{}, false
		}
		step := schema.Field(celrule.FieldName(e.AsSelect().FieldName()))
		present, ok := t.field(owner, step.Name)
		return binding{owner.variable, owner.old.child(step), owner.next.child(step), allOf(owner.exists, present)}, ok
	}
	return binding{}, false
}

func (t translator) equal(a, b ast.Expr) formula {
	if isCondition(a) && isCondition(b) {
		return counting(t.conditions([]ast.Expr{a, b}), func(count int) bool { return count != 1 })
	}
	if a.Kind() == ast.LiteralKind {
		a, b = b, a
	}
	if b.Kind() != ast.LiteralKind {
		return nil
	}
	text, isText := b.AsLiteral().Value().(string)
	value, ok := t.resolve(a)
	if !isText || !ok {
		return nil
	}
	if n := value.old.node(); n == nil || n.Type() != "string" || celType(n) != "" || n.Keywords.Nullable {
		return nil
	}
	return choice(value.exists, t.equals(value.variable, value.old, text), constant(fails))
}

// isCondition reports an expression that can only be a boolean or an error.
func isCondition(e ast.Expr) bool {
	return e.Kind() == ast.CallKind && slices.Contains([]string{
		operators.Has, operators.LogicalAnd, operators.LogicalOr, operators.LogicalNot, operators.Equals, operators.NotEquals, operators.In,
	}, e.AsCall().FunctionName())
}
