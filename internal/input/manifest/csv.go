package manifest

import (
	"errors"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/catalog-audit/catalog-audit/internal/input/tree"
)

// CSV is what an audit needs of a ClusterServiceVersion.
type CSV struct {
	Name, Version, Replaces, SkipRange, MinKubeVersion string
	Skips                                              []string
	Examples                                           []byte

	// Spec holds the fields that specMask names, and no others.
	Spec v1alpha1.ClusterServiceVersionSpec
	// Malformed reports that one of those, though not one that bears on CRDs, has the wrong type.
	Malformed bool
	// Requires reports a dependency on another operator.
	Requires bool
}

// crdMask names the fields of a CSV's spec that decide which CRDs are applied, and how.
func crdMask() tree.Mask {
	return tree.Mask{
		"customresourcedefinitions": {"owned": {"name": nil}},
		"webhookdefinitions":        {"type": nil, "conversionCRDs": nil, "admissionReviewVersions": nil},
	}
}

// specMask adds the fields that decide whether OLM v1 can install the bundle.
func specMask() tree.Mask {
	return tree.Mask{
		"customresourcedefinitions": {"owned": {"name": nil}, "required": {"name": nil}},
		"apiservicedefinitions":     {"owned": {"name": nil}, "required": {"name": nil}},
		"installModes":              {"type": nil, "supported": nil},
		"install":                   {"spec": {"deployments": {"name": nil}}},
		"webhookdefinitions": {
			"type": nil, "conversionCRDs": nil, "admissionReviewVersions": nil, "generateName": nil, "deploymentName": nil,
			"rules": {"apiGroups": nil, "resources": nil},
		},
	}
}

// csvMask names everything that readCSV looks at.
func csvMask() tree.Mask {
	spec := specMask()
	spec["version"], spec["replaces"], spec["skips"], spec["minKubeVersion"] = nil, nil, nil, nil
	return tree.Mask{
		"apiVersion": nil, "kind": nil, "spec": spec,
		"metadata": {"name": nil, "annotations": {"alm-examples": nil, "olm.skipRange": nil, "olm.properties": nil}},
	}
}

func readCSV(v *tree.Value) (*CSV, error) {
	spec, annotations := v.Get("spec"), v.Get("metadata", "annotations")
	csv := &CSV{
		Name:           v.Get("metadata", "name").Scalar(),
		Version:        spec.Get("version").Scalar(),
		Replaces:       spec.Get("replaces").Scalar(),
		MinKubeVersion: spec.Get("minKubeVersion").Scalar(),
		SkipRange:      annotations.Get("olm.skipRange").Scalar(),
	}
	if examples := annotations.Get("alm-examples").Scalar(); examples != "" {
		csv.Examples = []byte(examples)
	}
	for _, skipped := range spec.Get("skips").List() {
		csv.Skips = append(csv.Skips, skipped.Scalar())
	}
	if !spec.Is(tree.Object) {
		return csv, errors.New("the CSV has no spec")
	}
	// The decoder carries on past a field of the wrong type.
	csv.Malformed = json.Unmarshal(spec.Pick(specMask()).JSON(), &csv.Spec) != nil
	csv.Requires = len(csv.Spec.CustomResourceDefinitions.Required)+len(csv.Spec.APIServiceDefinitions.Required) > 0 ||
		annotationRequires(annotations.Get("olm.properties").Scalar())
	if csv.Malformed {
		return csv, json.Unmarshal(spec.Pick(crdMask()).JSON(), &v1alpha1.ClusterServiceVersionSpec{})
	}
	return csv, nil
}

func annotationRequires(annotation string) bool {
	type property struct {
		Type string `json:"type"`
	}
	var properties []property
	return json.Unmarshal([]byte(annotation), &properties) == nil &&
		slices.ContainsFunc(properties, func(p property) bool { return isRequirement(p.Type) })
}

// Owned names the CRDs that the CSV owns, once for each version that it describes.
func (c *CSV) Owned() []string {
	var names []string
	for _, owned := range c.Spec.CustomResourceDefinitions.Owned {
		names = append(names, owned.Name)
	}
	return names
}

// Converted names the CRDs that have a conversion webhook, once for each webhook.
func (c *CSV) Converted() []string {
	var names []string
	for _, webhook := range c.Spec.WebhookDefinitions {
		if webhook.Type == v1alpha1.ConversionWebhook {
			names = append(names, webhook.ConversionCRDs...)
		}
	}
	return names
}

// ConversionWebhook returns the webhook that converts a CRD, or nil.
func (c *CSV) ConversionWebhook(crd string) *v1alpha1.WebhookDescription {
	for i, webhook := range c.Spec.WebhookDefinitions {
		if webhook.Type == v1alpha1.ConversionWebhook && slices.Contains(webhook.ConversionCRDs, crd) {
			return &c.Spec.WebhookDefinitions[i]
		}
	}
	return nil
}
