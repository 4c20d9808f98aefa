package crdgate

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/crd/schemadiff"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
)

// describe says in plain words what a change is.
func describe(c *schemadiff.Change) string {
	text := describeKind(c)
	if c.InsideMap() && rule.Of(c.Kind).OnlyInMaps {
		return text + " inside a map value"
	}
	return text
}

func describeKind(c *schemadiff.Change) string {
	switch c.Kind {
	case schemadiff.FieldRemoved:
		return fmt.Sprintf("field removed (was %s)", plain(c.Old))
	case schemadiff.FieldAdded:
		return fmt.Sprintf("optional %s field added", plain(c.New))
	case schemadiff.RequiredAdded:
		if c.OldNode == nil {
			return "new field is required"
		}
		return "field is now required"
	case schemadiff.RequiredRemoved:
		return "field made optional"
	case schemadiff.EnumAdded:
		return "enum added, allowing only " + listSome(schemadiff.EnumValues(c.NewNode))
	case schemadiff.EnumRemoved:
		return "enum dropped, so any value is allowed"
	case schemadiff.EnumValueRemoved:
		return "enum no longer allows " + enumDifference(c.OldNode, c.NewNode)
	case schemadiff.EnumValueAdded:
		return "enum now also allows " + enumDifference(c.NewNode, c.OldNode)
	case schemadiff.NullAllowed:
		return "null is now allowed"
	case schemadiff.NullForbidden:
		return "null is no longer allowed"
	case schemadiff.RuleAdded, schemadiff.RuleRemoved, schemadiff.RuleChanged:
		return describeRule(c)
	case schemadiff.RuleMessageChanged:
		return "CEL rule reports its failure differently, but tests the same"
	case schemadiff.UnknownFieldsPruned:
		return "unknown fields were kept, and are now pruned"
	case schemadiff.UnknownFieldsKept:
		return "unknown fields were pruned, and are now kept"
	case schemadiff.DescriptionEdited, schemadiff.DocumentationEdited:
		return c.Keyword + " edited"
	case schemadiff.Respelled:
		if c.IsEmptiness() {
			return c.Keyword + " is empty in one schema and absent from the other, which means the same"
		}
		return c.Keyword + " reordered or respelled, with the same meaning"
	case schemadiff.AlternativesChanged:
		return describeAlternatives(c)
	case schemadiff.DefaultAdded, schemadiff.DefaultRemoved, schemadiff.DefaultChanged:
		return describeValue(c, c.Keyword, func(value json.RawMessage) string { return shorten(string(value)) })
	case schemadiff.BoundTightened, schemadiff.BoundLoosened:
		return describeBound(c)
	default:
		return describeValue(c, strings.TrimPrefix(c.Keyword, "x-kubernetes-"), brief)
	}
}

func describeValue(c *schemadiff.Change, what string, show func(json.RawMessage) string) string {
	switch {
	case c.Old == nil:
		return what + " added: " + show(c.New)
	case c.New == nil:
		return fmt.Sprintf("%s removed (was %s)", what, show(c.Old))
	}
	return fmt.Sprintf("%s changed from %s to %s", what, show(c.Old), show(c.New))
}

func describeBound(c *schemadiff.Change) string {
	if c.Old == nil || c.New == nil || strings.HasPrefix(c.Keyword, "exclusive") {
		return describeValue(c, c.Keyword, brief)
	}
	verb := "lowered"
	if strings.HasPrefix(c.Keyword, "min") == (c.Kind == schemadiff.BoundTightened) {
		verb = "raised"
	}
	return fmt.Sprintf("%s %s from %s to %s", c.Keyword, verb, c.Old, c.New)
}

func describeRule(c *schemadiff.Change) string {
	switch {
	case c.Kind != schemadiff.RuleChanged:
		return describeValue(c, "CEL rule", brief)
	case string(c.Old) == string(c.New):
		return "optionalOldSelf changed on the CEL rule " + brief(c.New)
	}
	return "CEL rule changed to: " + brief(c.New)
}

// describeAlternatives names the first real change in an allOf, anyOf, oneOf or not.
func describeAlternatives(c *schemadiff.Change) string {
	if c.Old == nil || c.New == nil {
		return describeValue(c, c.Keyword, brief)
	}
	branches := func(n *schema.Node) []*schema.Node {
		return map[string][]*schema.Node{"allOf": n.AllOf, "anyOf": n.AnyOf, "oneOf": n.OneOf, "not": {n.Not}}[c.Keyword]
	}
	was, is := branches(c.OldNode), branches(c.NewNode)
	if len(was) != len(is) {
		return fmt.Sprintf("%s went from %d to %d branches", c.Keyword, len(was), len(is))
	}
	for i := range was {
		if inner := schemadiff.Diff(was[i], is[i]); len(inner) > 0 {
			return fmt.Sprintf("%s branch %d changed at %s: %s", c.Keyword, i+1, inner[0].Path, describe(&inner[0]))
		}
	}
	return "description edited inside " + c.Keyword
}

func enumDifference(a, b *schema.Node) string {
	others := sets.New(schemadiff.EnumValues(b)...)
	return listSome(slices.DeleteFunc(schemadiff.EnumValues(a), others.Has))
}

// listSome keeps a message to one line. Old and New hold the values in full.
func listSome(items []string) string {
	const most = 6
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most-1], ", "), len(items)-most+1)
	}
	return strings.Join(items, ", ")
}

// plain is a JSON string's text, or any other value's JSON.
func plain(value json.RawMessage) string {
	var text string
	if json.Unmarshal(value, &text) != nil {
		return string(value)
	}
	return text
}

func brief(value json.RawMessage) string {
	return shorten(strings.Join(strings.Fields(plain(value)), " "))
}

func shorten(text string) string {
	const most = 100
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return text
}
