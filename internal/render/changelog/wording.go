package changelog

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/crd/schemadiff"
	"github.com/catalog-audit/catalog-audit/internal/proof/impact"
)

// describe tells an object's author what now holds for a field, in Markdown
// that follows the field's path. It is empty for a change that no author meets.
func describe(c *schemadiff.Change) string {
	switch c.Kind {
	case schemadiff.TypeChanged:
		return "now " + typeName(c.NewNode) + ", instead of " + typeName(c.OldNode)
	case schemadiff.RequiredAdded:
		return "now required"
	case schemadiff.RequiredRemoved:
		return "now optional"
	case schemadiff.EnumAdded:
		return "must now be " + values(schemadiff.EnumValues(c.NewNode))
	case schemadiff.EnumRemoved:
		return "no longer limited to a list of values"
	case schemadiff.EnumValueRemoved, schemadiff.EnumValueAdded:
		return describeEnum(schemadiff.EnumValues(c.OldNode), schemadiff.EnumValues(c.NewNode))
	case schemadiff.DefaultAdded, schemadiff.DefaultRemoved, schemadiff.DefaultChanged:
		return describeDefault(c)
	case schemadiff.BoundTightened, schemadiff.BoundLoosened, schemadiff.MultipleOfChanged:
		return describeBound(c)
	case schemadiff.PatternAdded, schemadiff.PatternChanged:
		if strings.Contains(c.NewNode.Keywords.Pattern, "([KMGTPE]i)|[numkMGTPE]") {
			return "must now be a quantity, such as " + code("500m") + " or " + code("2Gi")
		}
		return "must now match " + codeOr(c.NewNode.Keywords.Pattern, "a new pattern")
	case schemadiff.PatternRemoved:
		return "no longer has to match a pattern"
	case schemadiff.FormatChanged:
		if c.New == nil {
			return "no longer has to be in the format " + code(c.OldNode.Keywords.Format)
		}
		return "must now be in the format " + code(c.NewNode.Keywords.Format)
	case schemadiff.NullAllowed:
		return "may now be " + code("null")
	case schemadiff.NullForbidden:
		return "may no longer be " + code("null")
	case schemadiff.RuleAdded, schemadiff.RuleChanged:
		return describeRule(c)
	case schemadiff.RuleRemoved:
		return "no longer has to satisfy " + codeOr(oneLine(unquote(c.Old)), "one of its rules")
	case schemadiff.ListTypeChanged:
		return describeList(c.NewNode)
	case schemadiff.UnknownFieldsPruned:
		if c.NewNode.Values != nil {
			return "" // a map has no unknown fields
		}
		return dropsUnknown
	case schemadiff.UnknownFieldsKept:
		return "now keeps unknown fields"
	case schemadiff.ValuesChanged:
		return describeValues(c)
	case schemadiff.EmbeddedChanged:
		if c.NewNode.Keywords.XEmbeddedResource {
			return "must now have " + codeList([]string{"apiVersion", "kind"})
		}
		return "no longer treated as a Kubernetes object"
	case schemadiff.AlternativesChanged:
		return describeAlternatives(c)
	}
	return ""
}

const (
	dropsUnknown = "no longer keeps unknown fields"
	mustPass     = "must pass "
)

func describeEnum(old, next []string) string {
	var parts []string
	if lost := without(old, next); len(lost) > 0 {
		parts = append(parts, "no longer accepts "+values(lost))
	}
	if gained := without(next, old); len(gained) > 0 {
		parts = append(parts, "now accepts "+values(gained))
	}
	return strings.Join(parts, ", but ")
}

func values(raws []string) string {
	const most = 12
	var shown []string
	for _, raw := range raws {
		shown = append(shown, value([]byte(raw)))
	}
	if len(shown) > most {
		shown = append(shown[:most-2], fmt.Sprintf("%d other values", len(shown)-most+2))
	}
	return series(shown, "or")
}

// value drops a string's quotes, unless it could then be taken for something else.
func value(raw json.RawMessage) string {
	if text := unquote(raw); text != "" && text == strings.TrimSpace(text) && !json.Valid([]byte(text)) {
		return code(text)
	}
	return code(string(raw))
}

func unquote(raw json.RawMessage) (text string) {
	if json.Unmarshal(raw, &text) != nil {
		return ""
	}
	return text
}

func describeDefault(c *schemadiff.Change) string {
	long := max(len(c.Old), len(c.New)) > longestCode
	switch {
	case c.New == nil && long:
		return "no longer has a default"
	case c.New == nil:
		return "no longer defaults to " + value(c.Old)
	case long:
		return "has a new default"
	case c.Old == nil:
		return "now defaults to " + value(c.New)
	}
	return "now defaults to " + value(c.New) + ", instead of " + value(c.Old)
}

func describeBound(c *schemadiff.Change) string {
	k := &c.NewNode.Keywords
	switch {
	case c.New == nil:
		return "no longer has a " + code(c.Keyword)
	case c.Keyword == "exclusiveMinimum":
		return map[bool]string{true: "may no longer", false: "may now"}[k.ExclusiveMinimum] + " equal its minimum"
	case c.Keyword == "exclusiveMaximum":
		return map[bool]string{true: "may no longer", false: "may now"}[k.ExclusiveMaximum] + " equal its maximum"
	case c.Keyword == "multipleOf":
		return "must now be a multiple of " + string(c.New)
	}
	side, measure := c.Keyword[:len("min")], c.Keyword[len("min"):]
	limit := map[string]string{"min": "at least ", "max": "at most "}[side] + string(c.New)
	text := "must now be " + limit
	if unit, counted := map[string]string{"Length": "character", "Items": "item", "Properties": "field"}[measure]; counted {
		if text = "must now have " + limit + " " + unit; string(c.New) != "1" {
			text += "s"
		} else if side == "min" {
			text = "may no longer be empty"
		}
	}
	if c.Old != nil {
		text += ", instead of " + string(c.Old)
	}
	return text
}

// describeRule prefers the message, which the rule's author wrote for users.
func describeRule(c *schemadiff.Change) string {
	rule := v1.ValidationRule{Rule: unquote(c.New)}
	if rules := (impact.Case{Change: *c}).NewRules(); len(rules) > 0 {
		rule = rules[0]
	}
	which := "a new rule"
	if c.Kind == schemadiff.RuleChanged {
		which = "a changed rule"
	}
	switch {
	case strings.Join(strings.Fields(rule.Rule), "") == "self==oldSelf":
		return "can no longer be changed once it is set"
	case strings.TrimSpace(rule.Message) != "":
		return mustPass + which + ": " + quotation(rule.Message)
	}
	return "must now satisfy " + codeOr(oneLine(rule.Rule), which)
}

func describeList(n *schema.Node) string {
	switch k := &n.Keywords; {
	case len(k.XListMapKeys) > 0:
		return "may no longer have two items with the same " + codeList(k.XListMapKeys)
	case k.XListType != nil && *k.XListType == "set":
		return "may no longer have duplicates"
	}
	return ""
}

func describeValues(c *schemadiff.Change) string {
	if c.NewNode.Values == nil && c.NewNode.PreservesUnknown() {
		return ""
	}
	if c.New == nil {
		return dropsUnknown
	}
	return "must now be " + typeName(c.NewNode)
}

// describeAlternatives spells out the usual case, a choice between required fields.
func describeAlternatives(c *schemadiff.Change) string {
	if c.New == nil {
		return "no longer has a " + code(c.Keyword) + " constraint"
	}
	among := each(choices(c.NewNode, c.Keyword), func(way []string) string { return strings.Join(codes(way), " with ") })
	if len(among) < 2 {
		return "has a new " + code(c.Keyword) + " constraint"
	}
	return "must now set " + map[string]string{"oneOf": "exactly", "anyOf": "at least"}[c.Keyword] + " one of " + series(among, "or")
}

// choices names the fields that each branch requires, if all require some.
func choices(n *schema.Node, keyword string) (among [][]string) {
	for _, branch := range map[string][]*schema.Node{"oneOf": n.OneOf, "anyOf": n.AnyOf}[keyword] {
		if len(branch.Keywords.Required) == 0 {
			return nil
		}
		among = append(among, branch.Keywords.Required)
	}
	return among
}

// typeName has its article, as in "a list of strings".
func typeName(n *schema.Node) string {
	switch {
	case n.Items != nil:
		return "a list of " + typeNames(n.Items)[1]
	case n.Values != nil:
		return "a map of " + typeNames(n.Values)[1]
	}
	return typeNames(n)[0]
}

// typeNames are the singular and the plural.
func typeNames(n *schema.Node) [2]string {
	if n.Values != nil {
		return [2]string{"a map", "maps"}
	}
	return cmp.Or(map[string][2]string{
		"string": {"a string", "strings"}, "integer": {"an integer", "integers"}, "number": {"a number", "numbers"},
		"boolean": {"a boolean", "booleans"}, "object": {"an object", "objects"}, "array": {"a list", "lists"},
		schema.IntOrString: {"an integer or a string", "integers or strings"}, schema.AnyType: {"any value", "any values"},
	}[n.Type()], [2]string{code(n.Type()), code(n.Type())})
}

// introduce gives a new field's type, its default, and the first sentence of its description.
func introduce(f field) string {
	text := typeName(f.node)
	if d := f.node.Keywords.Default; d != nil && len(d.Raw) > 0 && len(d.Raw) <= longestCode {
		text += ", by default " + value(d.Raw)
	}
	if all := sentences(f.description()); len(all) > 0 {
		text += ". " + prose(all[0])
	}
	return text
}
