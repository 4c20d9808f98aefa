package bundle_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/catalog-audit/catalog-audit/internal/input/bundle"
)

const patch = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: widgets.example.com}\nspec: {conversion: {strategy: Webhook}}\n"

func TestReadCRDsFinds(t *testing.T) {
	const one, both = "widgets.example.com", "gadgets.example.com widgets.example.com"
	for name, test := range map[string]struct {
		files      files
		path, want string
	}{
		"one file":        {files{"a": widgets, "b": gadgets()}, "a", one},
		"several in one":  {files{"all.yaml": service + "---\n" + widgets + "---\n" + gadgets()}, "all.yaml", both},
		"any depth, name": {files{"config/a.yaml": widgets, "config/b/c/d": gadgets()}, "config", both},
		"the same twice":  {files{"a.yaml": widgets, "b.json": asJSON(widgets)}, ".", one},
		"a bundle":        {cleanWith(files{"tests/gadgets.yaml": gadgets()}), ".", one},
		"among others": {files{
			"bases/widgets.yaml": widgets, "patches/webhook.yaml": patch, "kustomization.yaml": "resources: [bases]\n",
			"README.md": gadgets(), ".git/old.yaml": gadgets(), "templates/job.yaml": "{{ if }}\n", "logo.png": "\x89PNG\x00",
		}, ".", one},
	} {
		t.Run(name, func(t *testing.T) {
			b, err := bundle.NewReader().ReadCRDs(fileSystem(test.files.bytes()), test.path)
			got := strings.Join(slices.Sorted(maps.Keys(digests(b))), " ")
			if err != nil || got != test.want || b.Quirks != nil || b.Obstacles != nil {
				t.Errorf("got %q in %+v and the error %v, want %q", got, b, err, test.want)
			}
		})
	}
}

func TestReadCRDsRefuses(t *testing.T) {
	for want, f := range map[string]files{
		"found no CustomResourceDefinition": {"a.yaml": service, "b.yaml": patch},
		"a.yaml and b.yaml define the CRD":  {"a.yaml": widgets, "b.yaml": replace(widgets, "Namespaced", "Cluster")},
		"b.yaml: line 25":                   {"a.yaml": widgets, "b.yaml": gadgets() + "]"},
		"crds.yaml: line 1":                 {"a.yaml": widgets, "crds.yaml": "a: b: c"},
	} {
		_, err := bundle.NewReader().ReadCRDs(fileSystem(f.bytes()), ".")
		requireError(t, err, want)
	}
	_, err := bundle.NewReader().ReadCRDs(fileSystem(nil), "gone.yaml")
	requireError(t, err, "gone.yaml: file does not exist")
}
