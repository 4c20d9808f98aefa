package manifest

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/operator-framework/api/crds"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	k8sjson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/gate/install"
	"github.com/catalog-audit/catalog-audit/internal/input/tree"
	"github.com/catalog-audit/catalog-audit/internal/proof/admit"
)

// Admission is what becomes of a CSV when an OLM takes it in.
type Admission struct {
	// Refusals say why classic OLM cannot decode or create it.
	Refusals []install.Refusal
	// Malformed means that OLM v1, which minds the case of keys, cannot decode it.
	Malformed bool
}

// csvSpecSchema is from the CRD that classic OLM installs for CSVs. The crds
// package would decode it too, but with a parser that takes ten times as long.
var csvSpecSchema = sync.OnceValue(func() *schema.Node {
	definition := NewParser().Parse(crds.MustAsset("operators.coreos.com_clusterserviceversions.yaml")).Objects[0].CRD
	return definition.Version(v1alpha1.GroupVersion).Schema.Property("spec")
})

// Admit does as classic OLM does: it decodes the CSV, encodes it again, and
// hands it to the API server's validation.
func (p *Parser) Admit(csv *CSV) Admission {
	admission := admitHead(csv.value.Pick(tree.Mask{"metadata": {"name": nil, "labels": nil, "annotations": nil}, "status": nil}))
	for i, part := range partsOf(withoutText(csv.value.Get("spec"))) {
		text := only(part, "spec").JSON()
		ofPart := p.specs.Get(p.hasher.Key(text), func() Admission { return admitSpec(text) })
		admission.Malformed = admission.Malformed || ofPart.Malformed
		for _, refusal := range ofPart.Refusals {
			// Every part but the first lacks the Deployments.
			if i == 0 || refusal.Field != "spec.install.spec.deployments" {
				admission.Refusals = append(admission.Refusals, refusal)
			}
		}
	}
	return admission
}

// partsOf splits a spec into specs that the schema judges apart. Most of them are
// the same in the next release, and so are validated once. The first holds the Deployments.
func partsOf(spec *tree.Value) []*tree.Value {
	var strategy []tree.Field
	var parts []*tree.Value
	for _, f := range spec.Fields {
		if !strings.EqualFold(f.Name, "install") {
			parts = append(parts, only(f.Value, f.Name))
			continue
		}
		for _, name := range []string{"permissions", "clusterPermissions"} {
			if rules := f.Value.Get("spec", name); rules != nil {
				parts = append(parts, only(rules, f.Name, "spec", name))
				f.Value = f.Value.With("spec", f.Value.Get("spec").With(name, tree.NewArray(nil)))
			}
		}
		strategy = append(strategy, f)
	}
	return slices.Insert(parts, 0, tree.NewObject(strategy))
}

// only is an object that holds nothing but a value, at a path.
func only(v *tree.Value, path ...string) *tree.Value {
	for _, name := range slices.Backward(path) {
		v = tree.NewObject([]tree.Field{{Name: name, Value: v}})
	}
	return v
}

// decodeCSV returns nil, and why, if the text does not fit the CSV's Go type.
func decodeCSV(text []byte) (*v1alpha1.ClusterServiceVersion, Admission) {
	var csv v1alpha1.ClusterServiceVersion
	err := json.Unmarshal(text, &csv)
	if err == nil {
		return &csv, Admission{}
	}
	refusal := install.Refusal{Kind: install.Undecodable, Message: err.Error()}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		refusal.Field = mismatch.Field
	}
	return nil, Admission{[]install.Refusal{refusal}, k8sjson.Unmarshal(text, &v1alpha1.ClusterServiceVersion{}) != nil}
}

func admitHead(head *tree.Value) Admission {
	// Annotations can be long, and those that are strings need no decoding.
	annotations, odd := map[string]string{}, head.Get("metadata", "annotations")
	if odd.Is(tree.Object) {
		for _, f := range odd.Fields {
			annotations[f.Name] = f.Value.Scalar()
		}
		odd = tree.NewObject(slices.DeleteFunc(slices.Clone(odd.Fields), func(f tree.Field) bool { return f.Value.Is(tree.String) }))
		head = head.With("metadata", head.Get("metadata").With("annotations", odd))
	}
	csv, admission := decodeCSV(head.JSON())
	if csv == nil {
		return admission
	}
	meta := metav1.ObjectMeta{Name: csv.Name, Labels: csv.Labels, Annotations: annotations}
	return refused("", validation.ValidateObjectMeta(&meta, false, validation.NameIsDNSSubdomain, field.NewPath("metadata")))
}

func admitSpec(text []byte) Admission {
	csv, admission := decodeCSV(text)
	if csv == nil {
		return admission
	}
	var spec admit.Object
	encoded, err := json.Marshal(&csv.Spec)
	if err == nil {
		err = k8sjson.Unmarshal(encoded, &spec)
	}
	if err != nil {
		return Admission{Refusals: []install.Refusal{{Kind: install.Undecodable, Message: err.Error()}}}
	}
	var errs field.ErrorList
	for _, fault := range csvValidator.Check(csvSpecSchema(), spec, nil) {
		if !fault.Unjudged() {
			errs = append(errs, fault.Err)
		}
	}
	return refused("spec.", errs)
}

// csvValidator holds the converted schema, which is the same for every package.
var csvValidator admit.Cache

func refused(prefix string, errs field.ErrorList) Admission {
	var admission Admission
	for _, err := range errs {
		path := prefix + err.Field
		admission.Refusals = append(admission.Refusals, install.Refusal{Field: path, Kind: string(err.Type), Message: path + ": " + err.ErrorBody()})
	}
	// The validators range over maps.
	slices.SortFunc(admission.Refusals, func(a, b install.Refusal) int { return strings.Compare(a.Message, b.Message) })
	return admission
}
