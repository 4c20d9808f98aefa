package witness

import (
	"slices"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/proof/admit"
	"github.com/catalog-audit/catalog-audit/internal/proof/sample"
)

var (
	namePath  = schema.Path{schema.Field("metadata"), schema.Field("name")}
	anyString = schema.New(v1.JSONSchemaProps{Type: "string"}, schema.Children{})
	anyObject = schema.New(v1.JSONSchemaProps{Type: "object"}, schema.Children{})
)

// chooseName finds a metadata.name that the root's rules allow, as a singleton
// must have a fixed one. A name that the changed rule refuses is best.
func (s *search) chooseName() any {
	pair := sample.Pair{Node: s.old.Schema.At(namePath), Also: s.next.Schema.At(namePath)}
	oldRules, nextRules := s.rulesOnName(s.old), s.rulesOnName(s.next)
	if pair == (sample.Pair{}) && len(oldRules)+len(nextRules) == 0 {
		return admit.PlainName
	}
	if pair.Node == nil {
		pair.Node = anyString
	}
	var texts []string
	for _, rule := range slices.Concat(oldRules, nextRules) {
		texts = append(texts, rule.Rule)
	}
	best, leastCost := any(admit.PlainName), -1
	for _, name := range s.values.Choices(pair, s.values.RuleHints(texts...)) {
		if text, _ := name.(string); len(validation.IsDNS1123Subdomain(text)) > 0 {
			continue
		}
		cost := s.nameCost(name, oldRules, nextRules)
		if pair.Also != nil && len(s.cache.Check(pair.Also, name, nil)) > 0 {
			cost++
		}
		if leastCost < 0 || cost < leastCost {
			best, leastCost = name, cost
		}
		if cost == 0 {
			break
		}
	}
	return best
}

func (s *search) rulesOnName(e *admit.Endpoint) []v1.ValidationRule {
	return slices.DeleteFunc(slices.Clone(e.Schema.Keywords.XValidations), func(rule v1.ValidationRule) bool {
		return !s.cache.Scan(rule.Rule).Mentions("metadata")
	})
}

type nameKey struct {
	rule string
	name any
}

// nameCost counts what speaks against a name. It hears only the rules that read
// nothing but the name.
func (s *search) nameCost(name any, oldRules, nextRules []v1.ValidationRule) (cost int) {
	breaks := func(rule v1.ValidationRule) bool {
		return s.refusedNames.Get(nameKey{rule.Rule, name}, func() bool {
			return s.cache.Breaks(anyObject, true, v1.ValidationRule{Rule: rule.Rule}, admit.Object{"metadata": admit.Object{"name": name}}, nil)
		})
	}
	for _, rule := range oldRules {
		if breaks(rule) {
			cost += len(nextRules) + 2
		}
	}
	for _, rule := range nextRules {
		if breaks(rule) != (len(s.Change.Path) == 0 && s.isNewRule(rule.Rule)) {
			cost++
		}
	}
	return cost
}
