package bundle_test

import (
	"strings"
	"testing"

	"github.com/catalog-audit/catalog-audit/internal/input/bundle"
)

const (
	conversion = "{type: ConversionWebhook, generateName: convert, deploymentName: operator, conversionCRDs: [widgets.example.com]}"
	validation = "{type: ValidatingAdmissionWebhook, generateName: check, deploymentName: operator, rules: [{apiGroups: [example.com], resources: ['*']}]}"
)

func withWebhooks(webhooks ...string) string {
	return csv + "  webhookdefinitions: [" + strings.Join(webhooks, ", ") + "]\n"
}

// requireObstacles takes the phrases joined by semicolons.
func requireObstacles(t *testing.T, b *bundle.Bundle, want string) {
	t.Helper()
	if got := strings.Join(b.Obstacles, "; "); got != want {
		t.Fatalf("got the obstacles %q, want %q", got, want)
	}
}

func TestObstacles(t *testing.T) {
	const (
		dependencies = "it declares dependencies"
		forbidden    = "an admission webhook covers a forbidden API group or resource"
		webhookName  = "a webhook name is invalid or used twice"
		deployment   = "a deployment name is invalid or used twice"
		noPackage    = "metadata/annotations.yaml is missing or names no package"
	)
	inCSV := func(text string) files { return files{csvFile: text} }
	covering := func(group string) files { return inCSV(withWebhooks(replace(validation, "example.com", group))) }
	ownNamespace := func(text string) files { return inCSV(replace(text, "supported: false", "supported: true")) }
	for name, test := range map[string]struct {
		changes files
		want    string
	}{
		"sound webhooks":     {inCSV(withWebhooks(conversion, validation)), ""},
		"more install modes": {ownNamespace(withWebhooks(validation)), ""},
		"label dependency":   {files{"metadata/dependencies.yaml": "dependencies: [{type: olm.label}]"}, ""},
		"other property":     {files{"metadata/properties.yaml": "properties: [{type: olm.gvk}]"}, ""},

		"required CRD":         {inCSV(csv + "    required: [{name: gadgets.example.com}]\n"), dependencies},
		"required API service": {inCSV(csv + "  apiservicedefinitions: {required: [{name: a}]}\n"), dependencies},
		"annotated dependency": {inCSV(replace(csv, "alm-examples: '[]'", `olm.properties: '[{"type": "olm.constraint"}]'`)), dependencies},
		"dependencies file":    {files{"metadata/dependencies.yaml": "dependencies: [{type: olm.package, value: {}}]"}, dependencies},
		"properties file":      {files{"metadata/any.yaml": "properties: [{type: olm.gvk.required}]"}, dependencies},

		"owned API service": {inCSV(csv + "  apiservicedefinitions: {owned: [{name: a}]}\n"), "it owns API services"},
		"no AllNamespaces":  {inCSV(replace(csv, "supported: true", "supported: false")), "it does not support the AllNamespaces install mode"},
		"wrong type":        {inCSV(replace(csv, "supported: false", "supported: never")), "a field of its CSV has the wrong type"},
		"unsupported kind":  {files{"manifests/job.yaml": "apiVersion: batch/v1\nkind: Job\n"}, "it holds an object of an unsupported kind"},
		"no annotations":    {files{annotationsFile: ""}, noPackage},
		"bad annotations":   {files{annotationsFile: "annotations: ["}, noPackage},

		"conversion and modes": {ownNamespace(withWebhooks(conversion)), "it has a conversion webhook and supports an install mode besides AllNamespaces"},
		"conversion, unowned":  {inCSV(withWebhooks(replace(conversion, "widgets", "gadgets"))), "a conversion webhook names a CRD that it does not own"},
		"conversion twice":     {inCSV(withWebhooks(conversion, replace(conversion, "convert", "again"))), "conversion webhooks name one CRD twice"},
		"every group":          {covering("'*'"), forbidden},
		"OLM's group":          {covering("olm.operatorframework.io"), forbidden},
		"webhooks themselves":  {covering("admissionregistration.k8s.io"), forbidden},
		"webhook twice":        {inCSV(withWebhooks(validation, validation)), webhookName},
		"bad webhook name":     {inCSV(withWebhooks(replace(validation, "check", "Check"))), webhookName},
		"no such deployment":   {inCSV(withWebhooks(replace(validation, "operator", "other"))), "a webhook names a deployment that it does not have"},
		"deployment twice":     {inCSV(replace(csv, "- name: operator", "- name: a\n      - name: a")), deployment},
		"bad deployment name":  {inCSV(replace(csv, "name: operator", "name: my_operator")), deployment},
	} {
		t.Run(name, func(t *testing.T) { requireObstacles(t, mustRead(t, cleanWith(test.changes)), test.want) })
	}
}
