package gate

import (
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// OLMs says under which OLM something holds: classic OLM, OLM v1, or both.
type OLMs uint8

// The zero value is Both.
const (
	Both OLMs = iota
	V0
	V1
)

// Object is an object of a bundle other than a CRD or its CSV.
type Object struct {
	APIVersion, Kind, Name string
	// Unnamed means that it has neither a name nor a generateName.
	Unnamed bool
	// Frozen holds the fields that no update may change, with defaults filled in.
	Frozen []Field
	// Kept means that it is annotated so that OLM v1 leaves it when the next bundle lacks it.
	Kept bool
	// Only is set when just one OLM finds it among the bundle's files.
	Only OLMs
	// FromCSV marks a Deployment that OLM makes of the CSV.
	FromCSV bool
	// Manifest is the whole object in JSON, unless FromCSV. A ConfigMap or Secret has
	// no annotations, and one placeholder for each value that is not empty.
	Manifest string
}

// Decode reads an object's manifest as a type of the Kubernetes API. A field of the wrong type stays empty.
func Decode[T any](o Object) *T {
	decoded := new(T)
	_ = json.Unmarshal([]byte(o.Manifest), decoded) // the decoder carries on past such a field
	return decoded
}

// ObjectKey tells an object from the others of a bundle.
type ObjectKey struct{ Kind, Name string }

// Key is the same for an object and for what updates it.
func (o Object) Key() ObjectKey { return ObjectKey{o.Kind, o.Name} }

// Field is a field of an Object that cannot change.
type Field struct{ Path, Value string }

// The paths of frozen fields.
const (
	// PathSelector has the selector as JSON.
	PathSelector         = "spec.selector"
	PathRoleRef          = "roleRef"
	PathClusterIP        = "spec.clusterIP"
	PathPriority         = "value"
	PathPreemptionPolicy = "preemptionPolicy"
	PathSecretType       = "type"
	// PathData has a digest, which is never shown. Only an immutable object has it.
	PathData = "data"
)

// Deployment is a Deployment of a CSV.
func Deployment(name string, selector *metav1.LabelSelector) Object {
	text, _ := json.Marshal(selector) // it holds only strings
	return Object{APIVersion: "apps/v1", Kind: "Deployment", Name: name, Frozen: []Field{{PathSelector, string(text)}}, FromCSV: true}
}

// Outlives says under which OLMs the object stays when the next bundle lacks
// it. Classic OLM makes the CSV own every other kind that has a frozen field.
func (o Object) Outlives() (olms OLMs, ever bool) {
	v0 := o.Only != V1 && (o.Kind == "RoleBinding" || o.Kind == "ClusterRoleBinding" || o.Kind == "PriorityClass")
	v1 := o.Only != V0 && o.Kept
	switch {
	case v0 && v1:
		return Both, true
	case v0:
		return V0, true
	}
	return V1, v1
}

// Leftover is an object that the installed bundle lacks, but that an earlier one may have left.
type Leftover struct {
	Object
	// From names a bundle that ships it so.
	From string
}
