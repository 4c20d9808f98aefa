package e2e

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

func TestFixtureWitnesses(t *testing.T) {
	c := newCluster(t)
	for _, upgrade := range fixture.Cases(t) {
		for _, finding := range upgrade.Audit(t).Findings {
			if finding.Witness == nil {
				continue
			}
			t.Run(upgrade.Title(), func(t *testing.T) {
				var sides [2]*v1.CustomResourceDefinition
				for i, release := range []fixture.Release{upgrade.Old, upgrade.New} {
					data, err := applied(t, release).MarshalJSON()
					must(t, err)
					must(t, json.Unmarshal(data, &sides[i]))
				}
				c.try(t, finding.Witness, sides[0], sides[1])
			})
		}
	}
	if c.planted > 0 {
		t.Errorf("the server refused %d of the fixtures' CRDs", c.planted)
	}
}

// try fails the test unless the server treats a witness as stated.
func (c *cluster) try(t *testing.T, w *result.Witness, old, next *v1.CustomResourceDefinition) {
	t.Helper()
	object := decode(t, w.Object)
	version := object.GroupVersionKind().Version
	nextVersion := version
	if w.ReadAs != "" {
		// Both versions are the new CRD's. Storing the first shows what it alone makes of the object.
		old, nextVersion = storing(next, version), w.ReadAs
	}
	c.remove(t, old.Name)
	before := c.serve(t, withoutWebhook(old, version), version)
	t.Logf("%s: %s\nobject: %s\nupdate: %s", w.Outcome, w.Error, w.Object, w.Update)
	if w.Update != nil {
		before.mustCreate(t, object)
		if err := before.update(t, decode(t, w.Update)); err != nil {
			t.Fatalf("the old CRD refuses the update: %v", err)
		}
	}
	was := before.mustCreate(t, object)

	after := c.serve(t, withoutWebhook(next, nextVersion), nextVersion)
	if w.Update != nil {
		wantRefusal(t, w, after.update(t, decode(t, w.Update)))
		return
	}
	is, refusal := after.create(t, object)
	if w.Outcome == result.Refused {
		wantRefusal(t, w, refusal)
		return
	}
	must(t, refusal)
	altered := alterations("", object.Object, was.Object, is.Object)
	if !slices.ContainsFunc(altered, func(a alteration) bool { return a.outcome == w.Outcome && strings.HasPrefix(w.Error, a.path+" ") }) {
		t.Errorf("the server's alterations are %v", altered)
	}
}

func (e *endpoint) mustCreate(t *testing.T, object *unstructured.Unstructured) *unstructured.Unstructured {
	t.Helper()
	stored, err := e.create(t, object)
	if err != nil {
		t.Fatalf("the old CRD refuses the witness: %v", err)
	}
	return stored
}

func wantRefusal(t *testing.T, w *result.Witness, refusal error) {
	t.Helper()
	// A witness may add remarks to the server's words.
	quoted, _, _ := strings.Cut(w.Error, " (another change causes")
	quoted, _, _ = strings.Cut(quoted, " (status is written")
	if w.Outcome != result.Refused || refusal == nil || !strings.Contains(refusal.Error(), quoted) {
		t.Errorf("the server's refusal is: %v", refusal)
	}
}

// withoutWebhook stands in for a webhook that loses nothing, by storing the
// version that is written. So no webhook is ever called.
func withoutWebhook(manifest *v1.CustomResourceDefinition, version string) *v1.CustomResourceDefinition {
	if conversion := manifest.Spec.Conversion; conversion == nil || conversion.Strategy != v1.WebhookConverter {
		return manifest
	}
	manifest = storing(manifest, version)
	manifest.Spec.Conversion = nil
	return manifest
}

func storing(manifest *v1.CustomResourceDefinition, version string) *v1.CustomResourceDefinition {
	manifest = manifest.DeepCopy()
	for i := range manifest.Spec.Versions {
		manifest.Spec.Versions[i].Storage = manifest.Spec.Versions[i].Name == version
	}
	return manifest
}

func decode(t *testing.T, data []byte) *unstructured.Unstructured {
	t.Helper()
	object := &unstructured.Unstructured{}
	must(t, object.UnmarshalJSON(data))
	return object
}

// alteration is a place where the two CRDs store one object differently.
type alteration struct {
	path    string
	outcome result.WitnessOutcome
}

// absent tells a missing field from null.
type absent struct{}

// alterations writes every list index as [0], as witnesses do.
func alterations(path string, sent, was, is any) []alteration {
	var found []alteration
	wasFields, wasObject := was.(map[string]any)
	isFields, isObject := is.(map[string]any)
	wasItems, _ := was.([]any)
	isItems, _ := is.([]any)
	switch {
	case reflect.DeepEqual(was, is):
	case wasObject && isObject:
		names := slices.AppendSeq(slices.Collect(maps.Keys(wasFields)), maps.Keys(isFields))
		slices.Sort(names)
		for _, name := range slices.Compact(names) {
			found = append(found, alterations(strings.TrimPrefix(path+"."+name, "."), field(sent, name), field(was, name), field(is, name))...)
		}
	case len(wasItems) > 0 && len(wasItems) == len(isItems):
		for i := range wasItems {
			found = append(found, alterations(path+"[0]", item(sent, i), wasItems[i], isItems[i])...)
		}
	case is == absent{} && sent != absent{}:
		found = []alteration{{path, result.Pruned}}
	case sent == absent{} || sent == nil:
		found = []alteration{{path, result.Defaulted}}
	}
	return found
}

func field(object any, name string) any {
	fields, _ := object.(map[string]any)
	if value, has := fields[name]; has {
		return value
	}
	return absent{}
}

func item(list any, index int) any {
	if items, _ := list.([]any); index < len(items) {
		return items[index]
	}
	return absent{}
}
