package manifest

import (
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/input/tree"
)

// The fixed places in a bundle.
const (
	ManifestsDir    = "manifests"
	MetadataDir     = "metadata"
	AnnotationsFile = MetadataDir + "/annotations.yaml"
)

// Annotations are the facts in a bundle's annotations file.
type Annotations struct {
	Package, DefaultChannel string
	Channels                []string
	// OpenShift is com.redhat.openshift.versions, as written.
	OpenShift string
}

// metadataMask names what Annotations, DeclaresDependencies and a Lister look at.
func metadataMask() tree.Mask {
	return tree.Mask{"annotations": nil, "dependencies": nil, "properties": nil}
}

// Annotations reads the file as an annotations file. What it lacks stays empty.
func (f *File) Annotations() Annotations {
	get := func(name string) string {
		return f.first().Get("annotations", "operators.operatorframework.io.bundle."+name+".v1").Scalar()
	}
	annotations := Annotations{
		Package: get("package"), DefaultChannel: strings.TrimSpace(get("channel.default")),
		OpenShift: f.first().Get("annotations", "com.redhat.openshift.versions").Scalar(),
	}
	for channel := range strings.SplitSeq(get("channels"), ",") {
		channel = strings.TrimSpace(channel)
		if channel != "" {
			annotations.Channels = append(annotations.Channels, channel)
		}
	}
	return annotations
}

// DeclaresDependencies reports whether a file of the metadata folder requires another operator.
func (f *File) DeclaresDependencies() bool {
	return slices.ContainsFunc(f.first().Get("dependencies").List(), func(dependency *tree.Value) bool {
		kind := dependency.Get("type").Scalar()
		return isRequirement(kind) || isRequirement(kind+".required")
	}) || slices.ContainsFunc(f.first().Get("properties").List(), func(property *tree.Value) bool {
		return isRequirement(property.Get("type").Scalar())
	})
}

func isRequirement(propertyType string) bool {
	return propertyType == "olm.gvk.required" || propertyType == "olm.package.required" || propertyType == "olm.constraint"
}

// first is the file's first object, if that states no kind, as metadata does not.
func (f *File) first() *tree.Value {
	if len(f.Objects) == 0 || f.Objects[0].Kind != "" {
		return nil
	}
	return f.Objects[0].Value
}
