package manifest

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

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
	ofSpec := p.admitNews(csv.value.Get("spec"))
	return Admission{append(admission.Refusals, ofSpec.Refusals...), admission.Malformed || ofSpec.Malformed}
}

// admitNews tries only what no earlier CSV held. If that is refused, the whole spec gives the refusals.
func (p *Parser) admitNews(spec *tree.Value) Admission {
	n := news{admitted: &p.admitted, tried: map[*atomic.Bool]bool{}}
	if excerpt := n.unknown(placed{value: withoutVersion(spec)}, csvSpecSchema()); excerpt != nil && len(admitSpec(excerpt).Refusals) > 0 {
		return admitSpec(spec)
	}
	n.admit()
	return Admission{}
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

func admitSpec(v *tree.Value) Admission {
	csv, admission := decodeCSV(tree.NewObject([]tree.Field{{Name: "spec", Value: withoutText(v)}}).JSON())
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
