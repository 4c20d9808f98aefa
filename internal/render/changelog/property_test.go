package changelog_test

import (
	"slices"
	"strings"
	"testing"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"pgregory.net/rapid"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/crd/schemadiff"
	"github.com/catalog-audit/catalog-audit/internal/render/changelog"
	"github.com/catalog-audit/catalog-audit/internal/testing/schemagen"
	"github.com/catalog-audit/catalog-audit/internal/testing/seeded"
)

func TestEveryChangeIsMentioned(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		of := func(s *v1.JSONSchemaProps) changelog.Release {
			return changelog.Release{CRDs: []*crd.CRD{schemagen.Decode(t, schemagen.Manifest(map[string]*v1.JSONSchemaProps{"v1": s}))}}
		}
		base := schemagen.Schema(t)
		edited := of(schemagen.Mutate(t, base))
		for _, pair := range [][2]changelog.Release{{of(base), edited}, {edited, of(base)}, {of(base), of(schemagen.Schema(t))}} {
			old, next := pair[0], pair[1]
			page := notes(t, old, next, changelog.Options{All: true})
			if again := notes(t, old, next, changelog.Options{All: true}); again != page {
				t.Fatalf("two runs differ:\n%s\n%s", page, again)
			}
			for _, change := range schemadiff.Diff(old.CRDs[0].Versions()[0].Schema, next.CRDs[0].Versions()[0].Schema) {
				if authorsMeet(&change) && !mentions(page, &change) {
					t.Fatalf("%s at %s goes unmentioned:\n%s", change.Kind, change.Path, page)
				}
			}
		}
	})
}

// authorsMeet is false for a change that lets in and keeps the same objects.
// It does not read the rules' records, so a record that loses its wording fails the test.
func authorsMeet(c *schemadiff.Change) bool {
	switch c.Kind {
	case schemadiff.DescriptionEdited, schemadiff.DocumentationEdited, schemadiff.RuleMessageChanged,
		schemadiff.Respelled, schemadiff.KeywordChanged, schemadiff.MapTypeChanged:
		return false
	case schemadiff.ListTypeChanged:
		listType := c.NewNode.Keywords.XListType
		return listType != nil && *listType != "atomic"
	case schemadiff.UnknownFieldsPruned:
		return c.NewNode.Values == nil
	case schemadiff.ValuesChanged:
		return c.NewNode.Values != nil || !c.NewNode.PreservesUnknown()
	default:
		return true
	}
}

// mentions wants a list item that names the changed field, and says what became of it.
func mentions(page string, c *schemadiff.Change) bool {
	about := func(path schema.Path) string {
		return itemsNaming(page, func(name string) bool { return name == path.String() })
	}
	// An object whose members moved is told through them.
	named := about(c.Path) != "" || itemsNaming(page, func(name string) bool {
		return strings.HasPrefix(name, c.Path.String()) && strings.ContainsAny(strings.TrimPrefix(name+" ", c.Path.String())[:1], ".[{")
	}) != ""
	parent := about(c.Path[:max(len(c.Path)-1, 0)])
	switch {
	case c.Kind == schemadiff.FieldRemoved:
		return named || strings.Contains(parent, "now free-form")
	case c.OldNode == nil && c.NewNode != nil:
		intoItems := c.Path[len(c.Path)-1].Kind == schema.IntoItems
		return named || strings.Contains(parent, "was free-form") || intoItems && strings.Contains(parent, "must now be ")
	}
	words := changelog.Describe(c)
	implied := words == "no longer keeps unknown fields" && strings.Contains(about(c.Path), "was free-form")
	return implied || words != "" && strings.Contains(about(c.Path), words)
}

// itemsNaming gives the list items that name a wanted path: in full, or as a field in a place.
func itemsNaming(page string, wanted func(path string) bool) (items string) {
	for line := range strings.Lines(page) {
		subject, isItem := strings.CutPrefix(line, "- ")
		if !isItem {
			continue
		}
		if !strings.HasPrefix(subject, "In ") {
			subject, _, _ = strings.Cut(subject, ": ")
		}
		spans := found("`([^`]+)`", strings.ReplaceAll(subject, "The whole object", "`"+schema.Path{}.String()+"`"))
		paths := slices.Clone(spans)
		for _, place := range spans {
			for _, field := range spans {
				paths = append(paths, strings.TrimSuffix(place, ".")+"."+field, strings.TrimSuffix(place, ".")+field)
			}
		}
		if slices.ContainsFunc(paths, wanted) {
			items += line
		}
	}
	return items
}
