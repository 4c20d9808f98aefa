package drift

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/checksum"
)

// values holds the scalars of a setting, by their paths.
type values map[string]string

type settings map[Setting]values

// settingsOf leaves out the rest of a CSV, which describes the operator or which OLM writes itself.
func settingsOf(spec *Spec) settings {
	all := settings{}
	for _, d := range spec.InstallStrategy.StrategySpec.DeploymentSpecs {
		pod := d.Spec.Template.Spec
		for _, c := range slices.Concat(pod.InitContainers, pod.Containers) {
			for _, variable := range c.Env {
				all.add(Setting{d.Name, c.Name, "env", variable.Name}, "", fieldsOf(variable))
			}
			all.addFields(Setting{Deployment: d.Name, Container: c.Name}, fieldsOf(c), "name", "env")
		}
		all.addFields(Setting{Deployment: d.Name}, fieldsOf(pod), "containers", "initContainers")
		all.addFields(Setting{Deployment: d.Name}, fieldsOf(d.Spec.Template.ObjectMeta), "name", "namespace", "creationTimestamp")
		all.addFields(Setting{Deployment: d.Name}, fieldsOf(d.Spec), "template")
	}
	for _, webhook := range spec.WebhookDefinitions {
		all.add(Setting{Field: "webhook", Item: webhook.GenerateName}, string(webhook.Type), fieldsOf(webhook))
	}
	return all
}

// fieldsOf encodes an object as OLM does before it creates the CSV, which spells a quantity such as 1000m as 1.
func fieldsOf[T any](object T) (fields map[string]any) {
	data, _ := json.Marshal(&object) // it was decoded from JSON
	_ = json.Unmarshal(data, &fields)
	return fields
}

func (all settings) addFields(s Setting, fields map[string]any, but ...string) {
	for name, value := range fields {
		if s.Field = name; !slices.Contains(but, name) {
			all.add(s, "", value)
		}
	}
}

func (all settings) add(s Setting, path string, value any) {
	switch value := value.(type) {
	case nil:
	case []any:
		for i, item := range value {
			all.add(s, fmt.Sprintf("%s[%v]", path, s.keyOf(path, i, item)), item)
		}
	case map[string]any:
		for name, member := range value {
			if !isUntold(name, member) {
				all.add(s, path+"."+name, member)
			}
		}
	default:
		if text := fmt.Sprint(value); text != "" {
			if all[s] == nil {
				all[s] = values{}
			}
			// A bundle and a saved dump hold only the checksum of a field named value.
			if strings.HasSuffix(path, ".value") {
				text = checksum.Of(text)
			}
			all[s][path] = text
		}
	}
}

// keyOf tells an item of a list from the others. In the lists to which a Subscription can add, its place does not matter.
func (s Setting) keyOf(path string, index int, item any) any {
	fields, _ := item.(map[string]any)
	if path != "" {
		return index
	}
	switch s.Field {
	case "volumes":
		return fields["name"]
	case "volumeMounts":
		return fields["mountPath"]
	case "tolerations":
		return []any{fields["key"], fields["effect"], fields["operator"]}
	case "envFrom":
		content := settings{}
		content.add(Setting{}, "", item)
		return content[Setting{}]
	}
	return index
}

// isUntold reports whether a value cannot be compared with the bundle's: it is a default that the API
// server fills into every CSV, or free text, which is not kept when a bundle is read.
func isUntold(name string, value any) bool {
	return name == "protocol" && value == "TCP" || name == "containerPort" && value == 443.0 || name == "optional" && value == false ||
		name == "description" || name == "displayName"
}
