package manifest

import (
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/catalog-audit/catalog-audit/internal/base/checksum"
	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/input/tree"
)

// CSV is what an audit needs of a ClusterServiceVersion.
type CSV struct {
	Name, Version, Replaces, SkipRange, MinKubeVersion string
	Skips                                              []string
	Examples                                           []byte

	// Spec is whole, but for unreadOfSpec. A dash stands for free text, a checksum for an env value, and
	// a field of the wrong type is empty. Releases share its parts, so do not modify them.
	Spec v1alpha1.ClusterServiceVersionSpec
	// Requires reports a dependency on another operator.
	Requires bool

	value *tree.Value
}

// crdMask names the fields of a CSV's spec that decide which CRDs are applied, and how.
func crdMask() tree.Mask {
	return tree.Mask{
		"customresourcedefinitions": {"owned": {"name": nil}},
		"webhookdefinitions":        {"type": nil, "conversionCRDs": nil, "admissionReviewVersions": nil},
	}
}

// unreadOfSpec names the fields of a CSV's spec that Spec leaves empty: those that CSV
// holds itself, and those that only present the operator to people.
var unreadOfSpec = []string{"version", "replaces", "skips", "minKubeVersion", "icon", "links", "maintainers", "keywords", "provider", "maturity"}

// usedOfCSV is the part of a CSV that reading a bundle looks at.
func usedOfCSV(v *tree.Value) *tree.Value {
	used := v.Pick(tree.Mask{"apiVersion": nil, "kind": nil, "metadata": {"name": nil, "labels": nil, "annotations": nil}, "status": nil})
	if spec := v.Get("spec"); spec != nil {
		return used.With("spec", withoutText(spec))
	}
	return used
}

// withoutText puts a dash in place of the free text in a CSV's spec. That is
// most of its bytes, may be a credential, and matters to no check.
func withoutText(v *tree.Value) *tree.Value {
	var items []*tree.Value
	for i, item := range v.Items {
		if short := withoutText(item); short != item {
			if items == nil {
				items = slices.Clone(v.Items)
			}
			items[i] = short
		}
	}
	if items != nil {
		return tree.NewArray(items)
	}
	var fields []tree.Field
	for i, field := range v.Fields {
		if short := fieldWithoutText(field); short != field.Value {
			if fields == nil {
				fields = slices.Clone(v.Fields)
			}
			fields[i].Value = short
		}
	}
	if fields != nil {
		return tree.NewObject(fields)
	}
	return v
}

var dash = tree.NewString("-")

func fieldWithoutText(field tree.Field) *tree.Value {
	switch {
	case isText(field):
		return standIn(field)
	case holdsLabels(field):
		return field.Value
	}
	return withoutText(field.Value)
}

// standIn gives a value its checksum, so that an installed CSV can be compared with its bundle's.
func standIn(text tree.Field) *tree.Value {
	if text.Name == "value" {
		return tree.NewString(checksum.Of(text.Value.Text))
	}
	return dash
}

func isText(field tree.Field) bool {
	return field.Value.Is(tree.String) && slices.Contains([]string{"description", "displayName", "base64data", "value"}, field.Name)
}

// holdsLabels reports a field beneath which no name means free text, since a label may have any name.
func holdsLabels(field tree.Field) bool {
	return field.Name == "selector" || field.Name == "labels" || field.Name == "matchLabels"
}

func (p *Parser) readCSV(v *tree.Value) (*CSV, error) {
	spec, annotations := v.Get("spec"), v.Get("metadata", "annotations")
	csv := &CSV{
		Name:           v.Get("metadata", "name").Scalar(),
		Version:        spec.Get("version").Scalar(),
		Replaces:       spec.Get("replaces").Scalar(),
		MinKubeVersion: spec.Get("minKubeVersion").Scalar(),
		SkipRange:      annotations.Get("olm.skipRange").Scalar(),
		value:          v,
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
	read := slices.DeleteFunc(slices.Clone(spec.Fields), func(f tree.Field) bool { return slices.Contains(unreadOfSpec, f.Name) })
	fits := p.decoder.fields(read, reflect.ValueOf(&csv.Spec).Elem())
	csv.Requires = len(csv.Spec.CustomResourceDefinitions.Required)+len(csv.Spec.APIServiceDefinitions.Required) > 0 ||
		annotationRequires(annotations.Get("olm.properties").Scalar())
	if !fits {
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

// Architectures lists those that the CSV's labels mark as supported.
func (c *CSV) Architectures() (names []string) {
	if labels := c.value.Get("metadata", "labels"); labels != nil {
		for _, label := range labels.Fields {
			if name, found := strings.CutPrefix(label.Name, "operatorframework.io/arch."); found && label.Value.Scalar() == "supported" {
				names = append(names, name)
			}
		}
	}
	return names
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

// Deployments lists the Deployments that OLM makes of the CSV.
func (c *CSV) Deployments() []gate.Object {
	var all []gate.Object
	for _, deployment := range c.Spec.InstallStrategy.StrategySpec.DeploymentSpecs {
		all = append(all, gate.Deployment(deployment.Name, deployment.Spec.Selector))
	}
	return all
}
