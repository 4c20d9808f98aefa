package admit_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/json"
	"pgregory.net/rapid"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/proof/admit"
	"github.com/catalog-audit/catalog-audit/internal/testing/plainserver"
	"github.com/catalog-audit/catalog-audit/internal/testing/proofgen"
	"github.com/catalog-audit/catalog-audit/internal/testing/seeded"
)

const version = proofgen.Version

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func messages(faults []admit.Fault) (texts []string) {
	for _, fault := range faults {
		texts = append(texts, fault.Err.Error())
	}
	slices.Sort(texts)
	return texts
}

// agree creates each object, and updates the last accepted one to it, both with
// slices of the schema and with all of it. It counts the accepted objects.
func agree(t failer, cache *admit.Cache, def *crd.CRD, version string, objects []admit.Object) (accepted int) {
	t.Helper()
	plain, err := plainserver.New(def, version)
	if err != nil {
		t.Fatalf("%v", err)
	}
	endpoint := cache.Endpoint(def, version)
	var last admit.Object
	for _, object := range objects {
		for _, old := range []admit.Object{last, nil} {
			stored, refusals := plain.Write(object, old)
			got := endpoint.Write(object, old)
			// Of several faults in embedded metadata, the server names any one.
			undecoded := len(refusals) == 1 && len(got.Faults) == 1 && got.Faults[0].Rule == "" && isEmbeddedMeta(got.Faults[0].Err.Field)
			if !undecoded && (!reflect.DeepEqual(got.Object, stored) || !slices.Equal(messages(got.Faults), refusals)) {
				t.Fatalf("%s %s: writing %v over %v\n got %v, %q\nwant %v, %q", def.Name(), version, object, old, got.Object, messages(got.Faults), stored, refusals)
			}
			if old == nil && len(refusals) == 0 {
				last, accepted = stored, accepted+1
				break
			}
		}
	}
	return accepted
}

func isEmbeddedMeta(path string) bool {
	return slices.Contains([]string{"apiVersion", "kind", "metadata"}, path[strings.LastIndex(path, ".")+1:])
}

func TestSlicesAgreeWithWholeSchemas(t *testing.T) {
	var cache admit.Cache
	accepted := 0
	seeded.Check(t, func(t *rapid.T) {
		def := proofgen.CRD(t)
		accepted += agree(t, &cache, def, version, proofgen.Objects(def, version, rapid.Uint64().Draw(t, "objects"), 20))
	})
	if accepted < 200 {
		t.Errorf("only %d objects were accepted", accepted)
	}
}

const richSpec = `{type: object, x-validations: [
    {rule: "!has(self.ports) || self.ports.all(p, p.number > 0 || self.mode == 'off')", messageExpression: "'not in mode ' + self.mode"},
    {rule: "has(self.since) == has(oldSelf.since)", fieldPath: .since},
    {rule: "!has(self.max__dash__age) || self.max__dash__age > duration('1s')"}],
  properties: {
    mode: {type: string, default: fast, enum: [fast, "off"]},
    since: {type: string, format: date, nullable: true, x-validations: [{rule: "self >= oldSelf"}]},
    max-age: {type: string, format: duration},
    limits: {type: object, default: {}, x-validations: [{rule: "self == oldSelf"}], properties: {cpu: { x-int-or-string: true, default: 1}}},
    labels: {type: object, additionalProperties: {type: array, x-list-type: set, items: {type: string}, x-validations: [{rule: "self == oldSelf"}]}},
    ports: {type: array, x-list-type: map, x-list-map-keys: [name], items: {type: object, properties: {
      name: {type: string, default: http},
      number: {type: integer, x-validations: [{rule: "self >= oldSelf.orValue(0)", optionalOldSelf: true}]}}}},
    template: {type: object, x-embedded-resource: true, x-preserve-unknown-fields: true, x-validations: [{rule: "self.kind != 'Pod'"}]},
    source: {type: object, oneOf: [{required: [a]}, {required: [b]}], properties: {a: {type: string}, b: {type: number}}}}}`

func widget(document string) (admit.Object, bool) {
	object := admit.Object{}
	if json.Unmarshal([]byte(document), &object) != nil || object == nil {
		return nil, false
	}
	object["apiVersion"], object["kind"], object["metadata"] = "example.com/v1", "Widget", admit.Object{"name": "example"}
	return object, true
}

func FuzzSlicesAgreeWithWholeSchemas(f *testing.F) {
	f.Add(`{"spec": {"since": "2024-01-02", "limits": {"cpu": "2"}}}`, `{"spec": {"since": "2024-01-01", "other": 1}}`)
	f.Add(`{"spec": {"ports": [{"number": 2}, {"name": "b", "number": 1}]}}`, `{"spec": {"ports": [{"name": "b", "number": 0}, {"number": 1}]}}`)
	f.Add(`{"spec": {"labels": {"k": ["a", "b"]}, "since": null}}`, `{"spec": {"labels": {"k": ["b", "a"], "l": ["a", "a"]}, "max-age": "1ms"}}`)
	f.Add(`{"spec": {"source": {"b": 1.5}, "mode": null}}`, `{"spec": {"source": {}, "template": {"apiVersion": "v1", "kind": "Pod", "metadata": {"x": 1}}}}`)
	def := proofgen.Spec(f, richSpec)
	var cache admit.Cache
	f.Fuzz(func(t *testing.T, first, second string) {
		a, aOK := widget(first)
		b, bOK := widget(second)
		if aOK && bOK {
			agree(t, &cache, def, version, []admit.Object{a, b})
		}
	})
}

func TestWhatTheSchemaAloneDoesNotDecide(t *testing.T) {
	const root = `{type: object, properties: {
		spec: {type: object, properties: {size: {type: integer}}},
		status: {type: object, default: {}, required: [ready], properties: {ready: {type: boolean}}}}}`
	def := proofgen.With(proofgen.Root(t, root), func(spec *v1.CustomResourceDefinitionSpec) {
		spec.Versions[0].Subresources = &v1.CustomResourceSubresources{
			Status: &v1.CustomResourceSubresourceStatus{},
			Scale:  &v1.CustomResourceSubresourceScale{SpecReplicasPath: ".spec.size", StatusReplicasPath: ".status.size"},
		}
	})
	endpoint := new(admit.Cache).Endpoint(def, version)
	for _, row := range []struct{ name, document, refused string }{
		{"example", `{}`, ""}, // a create drops the invalid default
		{"example", `{"status": {}}`, "status.ready"},
		{"example", `{"spec": {"size": -1}}`, ".spec.size"},
		{"Not a name", `{}`, "metadata.name"},
	} {
		object, _ := widget(row.document)
		object["metadata"] = admit.Object{"name": row.name}
		if got, _, _ := strings.Cut(strings.Join(messages(endpoint.Write(object, nil).Faults), ""), ":"); got != row.refused {
			t.Errorf("%s: refused at %q, want %q", row.document, got, row.refused)
		}
	}
}

func TestCheckBelowTheRoot(t *testing.T) {
	for _, row := range []struct {
		schema   string
		value    any
		says     string
		unjudged bool
	}{
		{"{type: array, x-list-type: set, items: {type: string}}", []any{"a", "a"}, `[1]: Duplicate value: "a"`, false},
		{`{type: string, x-validations: [{rule: "self.nonsense()"}]}`, "a", "does not compile", true},
	} {
		faults := new(admit.Cache).Check(proofgen.Root(t, row.schema).Version(version).Schema, row.value, nil)
		if len(faults) != 1 || !strings.HasSuffix(faults[0].Err.Error(), row.says) || faults[0].Unjudged() != row.unjudged {
			t.Errorf("%s: got %q", row.schema, messages(faults))
		}
	}
}
