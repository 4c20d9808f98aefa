package changelog

import (
	"strings"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/crd/schemadiff"
	"github.com/catalog-audit/catalog-audit/internal/proof/impact"
)

// facts is what a rule's Changelog template may say of a change. Each string
// is Markdown, and is about the new schema unless its name says otherwise.
type facts struct{ *schemadiff.Change }

func (f facts) Type() string    { return typeName(f.NewNode) }
func (f facts) OldType() string { return typeName(f.OldNode) }

func (f facts) Value() string    { return value(f.New) }
func (f facts) OldValue() string { return value(f.Old) }

// Long reports a value that is too long to show.
func (f facts) Long() bool { return max(len(f.Old), len(f.New)) > longestCode }

func (f facts) Enum() string { return values(schemadiff.EnumValues(f.NewNode)) }

func (f facts) EnumLost() string {
	return values(without(schemadiff.EnumValues(f.OldNode), schemadiff.EnumValues(f.NewNode)))
}

func (f facts) EnumGained() string {
	return values(without(schemadiff.EnumValues(f.NewNode), schemadiff.EnumValues(f.OldNode)))
}

// Exclusive is "minimum" for a change of exclusiveMinimum, and so on.
func (f facts) Exclusive() string {
	return map[string]string{"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"}[f.Keyword]
}

// Limit states a minimum or maximum, as in "must now have at most 3 items, instead of 4".
func (f facts) Limit() string {
	side, measure := f.Keyword[:len("min")], f.Keyword[len("min"):]
	limit := map[string]string{"min": "at least ", "max": "at most "}[side] + string(f.New)
	unit := map[string]string{"Length": "character", "Items": "item", "Properties": "field"}[measure]
	var instead string
	if f.Old != nil {
		instead = ", instead of " + string(f.Old)
	}
	switch {
	case unit == "":
		return "must now be " + limit + instead
	case string(f.New) != "1":
		unit += "s"
	case side == "min":
		return "may no longer be empty" + instead
	}
	return "must now have " + limit + " " + unit + instead
}

// Pattern is empty if it is too long to show.
func (f facts) Pattern() string { return shortCode(f.NewNode.Keywords.Pattern) }

// Quantity reports the pattern that generators write for Kubernetes' Quantity.
func (f facts) Quantity() bool {
	return strings.Contains(f.NewNode.Keywords.Pattern, "([KMGTPE]i)|[numkMGTPE]")
}

func (f facts) celRule() v1.ValidationRule {
	if rules := (impact.Case{Change: *f.Change}).NewRules(); len(rules) > 0 {
		return rules[0]
	}
	return v1.ValidationRule{Rule: unquote(f.New)}
}

// Rule and OldRule are CEL rules, and empty if they are too long to show.
func (f facts) Rule() string    { return shortCode(oneLine(f.celRule().Rule)) }
func (f facts) OldRule() string { return shortCode(oneLine(unquote(f.Old))) }

// Message is what the author of a CEL rule wrote for users, if anything.
func (f facts) Message() string {
	if message := f.celRule().Message; strings.TrimSpace(message) != "" {
		return quotation(message)
	}
	return ""
}

func (f facts) Immutable() bool {
	return strings.Join(strings.Fields(f.celRule().Rule), "") == "self==oldSelf"
}

func (f facts) ListKeys() string { return codeList(f.NewNode.Keywords.XListMapKeys) }

func (f facts) IsSet() bool {
	listType := f.NewNode.Keywords.XListType
	return listType != nil && *listType == "set"
}

func (f facts) IsMap() bool    { return f.NewNode.Values != nil }
func (f facts) FreeForm() bool { return !f.IsMap() && f.NewNode.PreservesUnknown() }
func (f facts) Embedded() bool { return f.NewNode.Keywords.XEmbeddedResource }

// Choices spells out the usual oneOf or anyOf, a choice between required fields.
func (f facts) Choices() string {
	among := lists.Map(choices(f.NewNode, f.Keyword), func(way []string) string { return strings.Join(codes(way), " with ") })
	if len(among) < 2 {
		return ""
	}
	return series(among, "or")
}
