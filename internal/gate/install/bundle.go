package install

import (
	"slices"
	"sync"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
)

// Bundle is the bundle to which an upgrade goes.
type Bundle struct {
	CRDs     []*crd.CRD
	Examples []byte
	// Name, Version and MinKubeVersion are the CSV's.
	Name, Version, MinKubeVersion string
	// Content is nil for CRDs that come with no bundle.
	*Content

	faultsOnce  sync.Once
	knownFaults findings

	renderedOnce   sync.Once
	renderedDigest string
}

// Content is what a bundle holds beside its CRDs.
type Content struct {
	// Spec is the CSV's, cut down: free text is a dash, each env value is a
	// checksum, and its place in the upgrade graph is left out.
	Spec *v1alpha1.ClusterServiceVersionSpec
	// Architectures are those that the CSV's labels say the operator supports.
	Architectures []string
	// Refusals say why classic OLM cannot create the CSV.
	Refusals []Refusal
	// LateCSV means that the CSV is not the first document of its file.
	LateCSV bool
	// Objects is ordered by kind and name.
	Objects   []gate.Object
	Sizes     Sizes
	Rendering Rendering
	// Obstacles say why the newest OLM v1 does not take the bundle.
	Obstacles []rule.Cause
	// NoPackage says why the bundle's annotations name no package, if they cannot be read.
	NoPackage string
}

// Rendering sums up the objects, other than CRDs, that OLM v1 hands to Helm. Like Sizes, it is
// worked out when the bundle is read, since it needs text that is not kept.
type Rendering struct {
	// Digest covers all their text.
	Digest string `json:"digest"`
	// BadTemplate names one that FailsAsTemplate, if there is one.
	BadTemplate string `json:"badTemplate,omitempty"`
}

// Refusal is one fault of a CSV. Field and Kind tell it from others, whatever its wording.
type Refusal struct{ Field, Kind, Message string }

// Undecodable is the Kind of a Refusal by OLM itself, and not by the API server.
const Undecodable = "undecodable"

// Installed is a cluster on which the bundle was just installed.
func (b *Bundle) Installed() gate.Installation {
	installed := gate.FreshInstall(b.CRDs, b.Examples)
	installed.Name, installed.Version, installed.MinKubeVersion = b.Name, b.Version, b.MinKubeVersion
	if b.Content != nil {
		installed.OnlyCRDs, installed.Spec = false, b.Spec
		installed.Objects, installed.Modes, installed.NativeAPIs = b.Objects, SupportedModes(b.Spec), b.Spec.NativeAPIs
		installed.Rendered = b.rendered()
		for _, f := range b.faults() {
			installed.Faults = append(installed.Faults, f.ID)
		}
	}
	return installed
}

// SameObjects reports whether two copies of a bundle agree on the CSV, and on the objects that either OLM finds.
func (c *Content) SameObjects(other *Content) bool {
	shown := func(c *Content) *Content {
		if c == nil {
			return nil
		}
		objects := slices.DeleteFunc(slices.Clone(c.Objects), func(o gate.Object) bool { return o.Only != gate.Both })
		return &Content{Spec: c.Spec, Architectures: c.Architectures, Refusals: c.Refusals, Objects: objects}
	}
	return equality.Semantic.DeepEqual(shown(c), shown(other))
}
