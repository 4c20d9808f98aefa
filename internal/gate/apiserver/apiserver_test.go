package apiserver_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"pgregory.net/rapid"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/apiserver"
	"github.com/catalog-audit/catalog-audit/internal/input/bundle"
	"github.com/catalog-audit/catalog-audit/internal/testing/schemagen"
	"github.com/catalog-audit/catalog-audit/internal/testing/seeded"
)

// agree compares the shortcut with the plain path.
func agree(t rapid.TB, checker *apiserver.Checker, old, next *crd.CRD) (refused bool) {
	t.Helper()
	got, want := outcome(checker.Check, old, next), outcome(apiserver.Validate, old, next)
	if !slices.Equal(got, want) {
		t.Errorf("%s: the shortcut gives %v, and the server's code %v", next.Name(), got, want)
	}
	return len(want) > 0
}

// outcome counts a panic of the server's code as an answer.
func outcome(check func(*gate.InstalledCRD, *crd.CRD) []apiserver.Refusal, old, next *crd.CRD) (refusals []apiserver.Refusal) {
	defer func() {
		if recover() != nil {
			refusals = []apiserver.Refusal{{Message: "panic"}}
		}
	}()
	if old == nil {
		return check(nil, next)
	}
	return check(gate.Fresh(old), next)
}

// releasesAgree shows one checker a line of CRDs, so that each meets what the
// ones before it left in memory.
func releasesAgree(t *rapid.T) {
	checker := apiserver.NewChecker(nil)
	var old *crd.CRD
	root := schemagen.Schema(t)
	for range 6 {
		edited := schemagen.Mutate(t, root)
		if rapid.Bool().Draw(t, "move") {
			edited = moveField(t, edited)
		}
		next := schemagen.Decode(t, schemagen.Manifest(map[string]*v1.JSONSchemaProps{"v1": edited}))
		if agree(t, checker, old, next); !agree(t, checker, nil, next) {
			old, root = next, edited
		}
	}
	was, is := schemagen.Upgrade(t)
	agree(t, checker, schemagen.Decode(t, was), schemagen.Decode(t, is))
}

// moveField puts a field that the checker may know into other surroundings.
func moveField(t *rapid.T, root *v1.JSONSchemaProps) *v1.JSONSchemaProps {
	var parts []v1.JSONSchemaProps
	var collect func(*schema.Node)
	collect = func(n *schema.Node) {
		parts = append(parts, *n.Props())
		n.Each(collect)
	}
	collect(schema.FromProps(root))
	part := parts[rapid.IntRange(0, len(parts)-1).Draw(t, "part")]
	holder := v1.JSONSchemaProps{Type: "object", Properties: map[string]v1.JSONSchemaProps{"name": part}}
	surroundings := []v1.JSONSchemaProps{
		part, holder,
		{Type: "array", Items: &v1.JSONSchemaPropsOrArray{Schema: &holder}},
		{Type: "array", Items: &v1.JSONSchemaPropsOrArray{Schema: &part}, XListType: new("set")},
		{Type: "array", Items: &v1.JSONSchemaPropsOrArray{Schema: &holder}, XListType: new("map"), XListMapKeys: []string{"name"}},
		{Type: "object", AdditionalProperties: &v1.JSONSchemaPropsOrBool{Allows: true, Schema: &holder}},
		{Type: "object", XEmbeddedResource: true, Properties: map[string]v1.JSONSchemaProps{"kind": part}},
	}
	moved := root.DeepCopy()
	if moved.Properties == nil {
		moved.Properties = map[string]v1.JSONSchemaProps{}
	}
	name := rapid.SampledFrom([]string{"moved", "moved", "metadata"}).Draw(t, "name")
	moved.Properties[name] = surroundings[rapid.IntRange(0, len(surroundings)-1).Draw(t, "surroundings")]
	return moved
}

func TestShortcutAgreesWithServer(t *testing.T) { seeded.Check(t, releasesAgree) }

func FuzzShortcut(f *testing.F) {
	f.Add([]byte(strings.Repeat("a seed for the draws of a line of releases ", 400)))
	f.Fuzz(rapid.MakeFuzz(releasesAgree))
}

func withFields(t *testing.T, fields ...string) *crd.CRD {
	t.Helper()
	for i := range fields {
		fields[i] = fmt.Sprintf("f%d: %s", i, fields[i])
	}
	decoded, err := crd.Decode([]byte(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com},
		spec: {group: example.com, scope: Cluster, names: {kind: Widget, plural: widgets}, versions: [{name: v1, served: true, storage: true,
		schema: {openAPIV3Schema: {type: object, properties: {` + strings.Join(fields, ", ") + `}}}}]}}`))
	if err != nil {
		t.Fatal(err)
	}
	return decoded
}

func TestWhatPassedInOnePlaceMayFailInAnother(t *testing.T) {
	const (
		badDefault = `{type: object, properties: {a: {type: string, default: 1}}}`
		immutable  = `{type: object, properties: {a: {type: string, x-kubernetes-validations: [{rule: self == oldSelf}]}}}`
		costly     = `{type: array, maxItems: 1500000, items: {type: integer}, x-kubernetes-validations: [{rule: "self.all(x, x > 0)"}]}`
		ruled      = `{type: string, x-kubernetes-validations: [{rule: "self != ''"}]}`
		openEnded  = `{type: object, additionalProperties: true, properties: {known: {type: string}}}`
	)
	under := func(rule, field string) []string {
		return []string{`{type: object, x-kubernetes-validations: [` + rule + `], properties: {a: ` + field + `}}`}
	}
	for name, test := range map[string]struct{ passes, fails []string }{
		"a default out of a map":           {[]string{`{type: object, additionalProperties: ` + badDefault + `}`}, []string{badDefault}},
		"a transition rule in a list":      {[]string{immutable}, []string{`{type: array, items: ` + immutable + `}`}},
		"a costly rule in a list":          {[]string{costly}, []string{`{type: array, maxItems: 10, items: {type: object, properties: {a: ` + costly + `}}}`}},
		"too many costly rules":            {slices.Repeat([]string{costly}, 10), slices.Repeat([]string{costly}, 20)},
		"a path to no field":               {under(`{rule: "true", fieldPath: .a.known}`, openEnded), under(`{rule: "true", fieldPath: .a.other}`, openEnded)},
		"items of an object, under a rule": {[]string{`{type: object, items: ` + ruled + `}`}, under(`{rule: "true"}`, `{type: object, items: `+ruled+`}`)},
		"values of a string, under a rule": {[]string{`{type: string, additionalProperties: ` + ruled + `}`}, under(`{rule: "true"}`, `{type: string, additionalProperties: `+ruled+`}`)},
	} {
		checker := apiserver.NewChecker(nil)
		if agree(t, checker, nil, withFields(t, test.passes...)) || !agree(t, checker, nil, withFields(t, test.fails...)) {
			t.Errorf("%s: the server's code no longer tells the two apart", name)
		}
	}
}

// The server blames whichever default it comes to last, so only the verdict is compared.
func TestDefaultsShareABudgetOnlyOutsideMaps(t *testing.T) {
	long := strings.Repeat("a", 9000)
	overHalf := `{type: string, enum: [` + long + `], default: ` + long + `, x-kubernetes-validations: [` + strings.Repeat(`{rule: self.contains(self)}, `, 7) + `]}`
	checker := apiserver.NewChecker(nil)
	if agree(t, checker, nil, withFields(t, overHalf, `{type: object, maxProperties: 1, additionalProperties: `+overHalf+`}`)) {
		t.Error("a default in a map drew on the budget")
	}
	if len(checker.Check(nil, withFields(t, overHalf, overHalf))) == 0 {
		t.Error("two defaults passed that are over the budget together")
	}
}

func TestCorpusShortcutAgreesWithServer(t *testing.T) {
	if os.Getenv("CORPUS") == "" {
		t.Skip("run make corpus")
	}
	packages, _ := filepath.Glob(filepath.Join(os.Getenv("CORPUS"), "bundles", "*"))
	if len(packages) == 0 {
		t.Fatal("found no package")
	}
	var known apiserver.Known
	for _, dir := range packages {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			t.Parallel()
			checker := apiserver.NewChecker(&known)
			reader, latest, seen := bundle.NewReader(), map[string]*crd.CRD{}, map[schema.Digest]bool{}
			folders, _ := filepath.Glob(filepath.Join(dir, "*", "manifests"))
			for _, folder := range folders {
				read, err := reader.Read(os.DirFS(filepath.Dir(folder)))
				if err != nil {
					t.Fatal(err)
				}
				for _, c := range read.CRDs {
					if next := (*crd.CRD)(c); !seen[next.Digest()] {
						agree(t, checker, latest[c.Name()], next)
						latest[c.Name()], seen[next.Digest()] = next, true
					}
				}
			}
		})
	}
}

func TestAnUpdateCanBeStricterThanACreate(t *testing.T) {
	withCA := func(bundle []byte) *crd.CRD {
		manifest := schemagen.Manifest(map[string]*v1.JSONSchemaProps{"v1": {Type: "object"}})
		manifest.Spec.Conversion = schemagen.WebhookConversion()
		manifest.Spec.Conversion.Webhook.ClientConfig.CABundle = bundle
		data, _ := json.Marshal(manifest)
		decoded, err := crd.Decode(data)
		if err != nil {
			t.Fatal(err)
		}
		return decoded
	}
	checker, placeholder := apiserver.NewChecker(nil), withCA([]byte("\n"))
	if agree(t, checker, nil, placeholder) || !agree(t, checker, withCA(nil), placeholder) {
		t.Error("the server's code no longer tells the two apart")
	}
}
