package apiserver

import (
	"cmp"
	"crypto/sha256"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/proof/celrule"
)

// rulesPass shows that the server would take a schema's CEL rules. Each node's rules are
// compiled once, wherever they occur, and then their costs are added up as the server does.
// It is false whenever it is not sure.
func (k *Known) rulesPass(root *schema.Node) bool {
	w := ruleWalk{Known: k}
	return w.passes(root, surroundings{times: 1, resource: true}) && w.total <= validation.StaticEstimatedCRDCostLimit
}

type ruleWalk struct {
	*Known
	total float64
}

// surroundings is what the schemas above a node mean for its rules.
type surroundings struct {
	// times is how many values the node can have in one object, unless that is unbounded.
	times     float64
	unbounded bool
	// uncorrelated means that the server cannot match a value with its old value on an update, as for the items of most lists.
	uncorrelated bool
	resource     bool
}

func (w *ruleWalk) passes(n *schema.Node, at surroundings) bool {
	if n == nil || !n.HasRules {
		return true
	}
	at.resource = at.resource || n.Keywords.XEmbeddedResource
	if !membersFitType(n) || !w.ownRulesPass(n, at) {
		return false
	}
	inner := at.beneath(n)
	for _, p := range n.Properties {
		// In a resource's own fields too, the type of self depends on the rules above.
		if p.Node.HasRules && at.resource && slices.Contains(schema.MetaFields(), p.Name) || !w.passes(p.Node, inner) {
			return false
		}
	}
	inList := inner
	inList.uncorrelated = at.uncorrelated || n.Keywords.XListType == nil || *n.Keywords.XListType != "map"
	return w.passes(n.Items, inList) && w.passes(n.Values, inner)
}

// membersFitType is false for items of what is no list, and for fields or values of what is no
// object. The server takes those, but their type in a rule then depends on the rules above.
func membersFitType(n *schema.Node) bool {
	return (n.Items == nil || n.Type() == "array") && (n.Values == nil && len(n.Properties) == 0 || n.Type() == "object")
}

func (at surroundings) beneath(n *schema.Node) surroundings {
	k := &n.Keywords
	holder := apiextensions.JSONSchemaProps{Type: k.Type, MaxItems: k.MaxItems, MaxProperties: k.MaxProperties}
	if n.Values != nil || k.AdditionalProperties != nil {
		holder.AdditionalProperties = &apiextensions.JSONSchemaPropsOrBool{}
	}
	at.resource = false
	if members := validation.RootCELContext(&holder).ChildItemsContext(nil).MaxCardinality; members != nil {
		at.times *= float64(*members)
	} else {
		at.unbounded = true
	}
	return at
}

func (w *ruleWalk) ownRulesPass(n *schema.Node, at surroundings) bool {
	if len(n.Keywords.XValidations) == 0 {
		return true
	}
	costs := w.costsOf(n, at.resource)
	for _, c := range costs {
		times := at.times
		if at.unbounded {
			times = c.mostTimes
		}
		if max(c.rule*times, c.message) > validation.StaticEstimatedCostLimit || c.transition && at.uncorrelated {
			return false
		}
		w.total += c.rule*times + c.message
	}
	return costs != nil
}

// cost is the server's estimate for one rule. Floats do not overflow, and are exact far beyond its limits.
type cost struct {
	rule, message float64
	// mostTimes is how many values of the rule's schema fit in a request.
	mostTimes  float64
	transition bool
}

type rulesKey struct {
	shape    schema.Digest
	resource bool
}

// costsOf is nil if the server may refuse one of the node's rules in any place.
func (k *Known) costsOf(n *schema.Node, resource bool) []cost {
	return k.costs.Get(rulesKey{n.Shape, resource}, func() []cost {
		types := typesFor(scanRules(n), n, resource)
		types.XValidations = n.Keywords.XValidations
		encoded, _ := types.Marshal() // the generated encoder is deterministic, and has no failing path
		return k.compiled.Get(rulesKey{sha256.Sum256(encoded), resource}, func() []cost { return compile(types, resource) })
	})
}

func scanRules(n *schema.Node) *celrule.Rule {
	var text strings.Builder
	for _, rule := range n.Keywords.XValidations {
		text.WriteString(rule.Rule + "\n" + rule.MessageExpression + "\n" + rule.FieldPath + "\n")
	}
	return celrule.Scan(text.String())
}

// typesFor keeps what the type and the cost of some rules depend on: the fields that
// they name, and the required ones, which bound how many values fit in a request. Beside
// additionalProperties it keeps all, as a fieldPath may name anything in an object that has none.
func typesFor(rules *celrule.Rule, n *schema.Node, resource bool) *v1.JSONSchemaProps {
	k := &n.Keywords
	props := &v1.JSONSchemaProps{
		Type: k.Type, Format: k.Format, Enum: k.Enum, Default: k.Default, Required: k.Required,
		MaxLength: k.MaxLength, MaxItems: k.MaxItems, MaxProperties: k.MaxProperties,
		XIntOrString: k.XIntOrString, XEmbeddedResource: k.XEmbeddedResource, XPreserveUnknownFields: k.XPreserveUnknownFields,
		AdditionalProperties: k.AdditionalProperties, Properties: map[string]v1.JSONSchemaProps{},
	}
	if n.Items != nil {
		props.Items = &v1.JSONSchemaPropsOrArray{Schema: typesFor(rules, n.Items, false)}
	}
	if n.Values != nil {
		props.AdditionalProperties = &v1.JSONSchemaPropsOrBool{Allows: true, Schema: typesFor(rules, n.Values, false)}
	}
	for _, p := range n.Properties {
		switch {
		case (resource || k.XEmbeddedResource) && slices.Contains(schema.MetaFields(), p.Name):
			props.Properties[p.Name] = *p.Node.Props()
		case rules.Mentions(p.Name), n.Requires(p.Name), n.Values != nil, k.AdditionalProperties != nil:
			props.Properties[p.Name] = *typesFor(rules, p.Node, false)
		}
	}
	return props
}

func compile(props *v1.JSONSchemaProps, resource bool) (costs []cost) {
	s, err := structureOf(props)
	if err != nil {
		return nil
	}
	var results []cel.CompilationResult
	if !survives(func() {
		results, err = cel.Compile(s, model.SchemaDeclType(s, resource), celconfig.PerCallLimit,
			environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()), cel.NewExpressionsEnvLoader())
	}) || err != nil {
		return nil
	}
	for i, r := range results {
		rule := props.XValidations[i]
		if r.Program == nil || r.MessageExpressionError != nil || !wellWorded(rule) ||
			rule.OptionalOldSelf != nil && !r.UsesOldSelf || rule.FieldPath != "" && r.NormalizedRuleFieldPath == "" {
			return nil
		}
		costs = append(costs, cost{float64(r.MaxCost), float64(r.MessageExpressionMaxCost), float64(r.MaxCardinality), r.UsesOldSelf})
	}
	return costs
}

// wellWorded restates what the server asks of a rule's message, reason and path.
func wellWorded(rule v1.ValidationRule) bool {
	const lineBreaks = "\r\n"
	shown := strings.TrimSpace(cmp.Or(rule.Message, rule.Rule))
	reasons := []v1.FieldValueErrorReason{v1.FieldValueInvalid, v1.FieldValueRequired, v1.FieldValueForbidden, v1.FieldValueDuplicate}
	return shown != "" && !strings.ContainsAny(shown+rule.FieldPath, lineBreaks) && (rule.Reason == nil || slices.Contains(reasons, *rule.Reason))
}

func structureOf(props *v1.JSONSchemaProps) (*structural.Structural, error) {
	var internal apiextensions.JSONSchemaProps
	if err := v1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(props, &internal, nil); err != nil {
		return nil, err
	}
	return structural.NewStructural(&internal)
}
