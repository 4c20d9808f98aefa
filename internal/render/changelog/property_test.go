package changelog_test

import (
	"strings"
	"testing"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"pgregory.net/rapid"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/crd/schemadiff"
	"github.com/catalog-audit/catalog-audit/internal/render/changelog"
	"github.com/catalog-audit/catalog-audit/internal/testing/schemagen"
	"github.com/catalog-audit/catalog-audit/internal/testing/seeded"
)

func TestAnyPairOfSchemas(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		of := func(s *v1.JSONSchemaProps) changelog.Release {
			return changelog.Release{CRDs: []*crd.CRD{schemagen.Decode(t, schemagen.Manifest(map[string]*v1.JSONSchemaProps{"v1": s}))}}
		}
		base := schemagen.Schema(t)
		old := of(base)
		for _, next := range []changelog.Release{of(schemagen.Mutate(t, base)), of(schemagen.Schema(t))} {
			page := notes(t, old, next, changelog.Options{All: true})
			if again := notes(t, old, next, changelog.Options{All: true}); again != page {
				t.Fatalf("two runs differ:\n%s\n%s", page, again)
			}
			for _, change := range schemadiff.Diff(old.CRDs[0].Versions()[0].Schema, next.CRDs[0].Versions()[0].Schema) {
				lost := change.Kind == schemadiff.FieldRemoved || change.Kind == schemadiff.TypeChanged
				if lost && len(change.Path) > 1 && !strings.Contains(page, "\n## ") {
					t.Fatalf("%s at %s goes unmentioned:\n%s", change.Kind, change.Path, page)
				}
			}
		}
	})
}
