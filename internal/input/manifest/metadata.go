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

// metadataMask names what Annotations looks at.
func metadataMask() tree.Mask {
	return tree.Mask{"annotations": nil}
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
	return slices.ContainsFunc(f.list(dependenciesKey).List(), func(dependency *tree.Value) bool {
		kind := anyCase(dependency, "type").Scalar()
		return isRequirement(kind) || isRequirement(kind+".required")
	}) || slices.ContainsFunc(f.list(propertiesKey).List(), func(property *tree.Value) bool {
		return isRequirement(anyCase(property, "type").Scalar())
	})
}

func isRequirement(propertyType string) bool {
	return propertyType == "olm.gvk.required" || propertyType == "olm.package.required" || propertyType == "olm.constraint"
}

// list is the value of dependenciesKey or propertiesKey. opm looks for them in the file's first object, whatever its kind.
func (f *File) list(key string) *tree.Value {
	if len(f.Objects) == 0 {
		return nil
	}
	return anyCase(f.Objects[0].Value, key)
}

// anyCase looks up a key in any letter case, as opm does.
func anyCase(v *tree.Value, key string) *tree.Value {
	for i := 0; v != nil && i < len(v.Fields); i++ {
		if strings.EqualFold(v.Fields[i].Name, key) {
			return v.Fields[i].Value
		}
	}
	return nil
}

// first is the file's first object, if that states no kind, as metadata does not.
func (f *File) first() *tree.Value {
	if len(f.Objects) == 0 || f.Objects[0].Kind != "" {
		return nil
	}
	return f.Objects[0].Value
}
