// Package proofgen generates what tests of the proofs need: schemas that the API
// server accepts, dense in the keywords that reasoning can get wrong, and objects.
package proofgen

import (
	"maps"
	"slices"
	"strings"
	"testing"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/testing/plainserver"
	"github.com/catalog-audit/catalog-audit/internal/testing/schemagen"
)

// Version is the one version of each generated CRD.
const Version = "v1"

type props = v1.JSONSchemaProps

func pick[T any](t *rapid.T, choices ...T) T { return rapid.SampledFrom(choices).Draw(t, "pick") }

func wrap(s *props, keepUnknown bool) *crd.CRD {
	manifest := schemagen.Manifest(map[string]*props{Version: s})
	manifest.Spec.PreserveUnknownFields = keepUnknown
	return crd.New(manifest, []*schema.Node{schema.FromProps(s)}, crd.Origin{})
}

// Root makes a CRD of a schema in YAML, where x- is short for x-kubernetes-.
func Root(tb testing.TB, document string) *crd.CRD {
	tb.Helper()
	var s props
	if err := yaml.UnmarshalStrict([]byte(strings.ReplaceAll(document, " x-", " x-kubernetes-")), &s); err != nil {
		tb.Fatal(err)
	}
	return wrap(&s, false)
}

// Spec is Root for the schema of spec alone.
func Spec(tb testing.TB, document string) *crd.CRD {
	tb.Helper()
	return Root(tb, "{type: object, properties: {spec: "+document+"}}")
}

// With returns def with other settings.
func With(def *crd.CRD, edit func(*v1.CustomResourceDefinitionSpec)) *crd.CRD {
	manifest := def.Manifest().DeepCopy()
	edit(&manifest.Spec)
	var schemas []*schema.Node
	for _, version := range manifest.Spec.Versions {
		schemas = append(schemas, schema.FromProps(version.Schema.OpenAPIV3Schema))
	}
	return crd.New(manifest, schemas, crd.Origin{})
}

// CRD draws a CRD. Some keep unknown fields, as those from before v1 do.
func CRD(t *rapid.T) *crd.CRD {
	def := wrap(schemagen.Schema(t), pick(t, false, false, false, false, true))
	for range 6 {
		def = Mutate(t, def, nil)
	}
	return def
}

// Mutate returns an edit of def that the API server accepts, and so does wanted
// unless it is nil. If a few tries find none, it returns def.
func Mutate(t *rapid.T, def *crd.CRD, wanted func(*crd.CRD) bool) *crd.CRD {
	old := def.Version(Version).Schema
	tries := 4
	if wanted != nil {
		tries = 20
	}
	for range tries {
		s := old.Props().DeepCopy()
		if pick(t, true, true, false) {
			editSomewhere(t, s, 0)
		} else {
			s = schemagen.Mutate(t, s)
		}
		next := wrap(s, def.Head().Spec.PreserveUnknownFields)
		if next.Version(Version).Schema.Hash != old.Hash && (wanted == nil || wanted(next)) && plainserver.Accepts(wrap(s, false)) {
			return next
		}
	}
	return def
}

func editSomewhere(t *rapid.T, s *props, depth int) {
	names := slices.Sorted(maps.Keys(s.Properties))
	deeper := depth == 0 || rapid.Bool().Draw(t, "deeper")
	switch {
	case deeper && len(names) > 0:
		name := pick(t, names...)
		field := s.Properties[name]
		editSomewhere(t, &field, depth+1)
		s.Properties[name] = field
	case deeper && s.Items != nil && s.Items.Schema != nil:
		editSomewhere(t, s.Items.Schema, depth+1)
	case deeper && s.AdditionalProperties != nil && s.AdditionalProperties.Schema != nil:
		editSomewhere(t, s.AdditionalProperties.Schema, depth+1)
	default:
		pick(t, editsOf(s)...)(t, s)
	}
}
