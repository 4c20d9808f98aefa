package bench

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
	"github.com/catalog-audit/catalog-audit/internal/testing/schemagen"
)

const templateCI = "fbc:\n  enabled: true\n  catalog_mapping:\n  - {template_name: semver.yaml, type: olm.semver, catalog_names: [v4.18]}\n"

// templateRepository commits a semver template of ten bundles for each minor version, and then adds one more bundle.
// The last bundle of each minor version skips all earlier bundles. fields gives the size of a bundle's CRD.
func templateRepository(b *testing.B, minors int, ci string, fields func(minor int) int) (root string) {
	root = b.TempDir()
	operator := filepath.Join(root, "operators", "widgets")
	add := func(minor, patch int) (version string) {
		spec := objectOf(fields(minor), v1.JSONSchemaProps{Type: "string"})
		crd, err := yaml.Marshal(schemagen.Manifest(map[string]*v1.JSONSchemaProps{"v1": {Type: "object", Properties: map[string]v1.JSONSchemaProps{"spec": spec}}}))
		must(b, err)
		version = fmt.Sprintf("1.%d.%d", minor, patch)
		writeBundle(b, filepath.Join(operator, version), "widgets", version, crd)
		return version
	}
	template := []byte("Schema: olm.semver\nStable:\n  Bundles:\n")
	for i := range 10 * minors {
		template = fmt.Appendf(template, "  - Image: registry.invalid/widgets:%s\n", add(i/10, i%10))
	}
	write(b, filepath.Join(operator, "catalog-templates", "semver.yaml"), template)
	write(b, filepath.Join(operator, "ci.yaml"), []byte(ci))
	fixture.Git(b, root, "init", "--quiet", "--initial-branch", "main")
	fixture.Commit(b, root)
	write(b, filepath.Join(operator, add(minors, 0), "release-config.yaml"), []byte("catalog_templates:\n- {template_name: semver.yaml, channels: [Stable]}\n"))
	return root
}

func templateRows(b *testing.B, t table) {
	for _, crd := range []struct {
		change string
		fields func(minor int) int
	}{
		{"gains fields", func(minor int) int { return 1 + minor/20 }},
		{"loses fields", func(minor int) int { return 10 - minor/50 }},
	} {
		args := []string{templateRepository(b, 200, templateCI, crd.fields), "--offline", "--no-cache"}
		all := measure(b, args...)
		t.cpuRow(fmt.Sprintf("A semver template of 2,000 bundles whose CRD %s (%d edges)", crd.change, all.edges.Total), all)
		t.cpuRow("The same, --since", measure(b, append(args, "--since", "main", "--fail-on=likely")...))
	}
}

func wideRows(b *testing.B, t table) {
	few, many := prunedKeys(b, 20_000), prunedKeys(b, 80_000)
	t.row("A cluster's object with 20,000 pruned keys", few, "%.1f times that at four times the size", many.seconds/few.seconds)

	ci := []byte(templateCI)
	for i := range 80_000 {
		ci = fmt.Appendf(ci, "key%d: value\n", i)
	}
	root := templateRepository(b, 1, string(ci), func(int) int { return 1 })
	saved := filepath.Join(b.TempDir(), "report.json")
	m := timeProgram(b, "check", root, "--offline", "--no-cache", "--fail-on=never", "-o", "json="+saved)
	text, err := os.ReadFile(saved)
	must(b, err)
	if !bytes.Contains(text, []byte("more keys than the limit")) {
		b.Fatalf("the report does not name the limit:\n%s", text)
	}
	t.cpuRow("A ci.yaml with 80,000 keys, which is refused", m)
}

// prunedKeys plans an upgrade after which the API server drops that many keys of one object.
func prunedKeys(b *testing.B, keys int) measurement {
	var releases []fixture.Release
	must(b, yaml.Unmarshal([]byte("[{fields: {config: {type: object, x-kubernetes-preserve-unknown-fields: true}}}, {fields: {config: {type: object}}}]"), &releases))
	object := bytes.NewBufferString("apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: wide, namespace: shop}\nspec:\n  config:\n")
	for i := range keys {
		fmt.Fprintf(object, "    key%d: value\n", i)
	}
	packages, w, dump := fixture.Catalog{fixture.PackageName: releases}, workload(b.TempDir()), b.TempDir()
	packages.Write(b, string(w))
	write(b, filepath.Join(dump, "olm.json"), packages.Dump(b, fixture.Cluster{Operators: []fixture.Operator{{}}}))
	write(b, filepath.Join(dump, "object.yaml"), object.Bytes())
	m := medianCommand(b, "cluster", fromFolders(w, "--from", dump)...)
	if m.findings == 0 {
		b.Fatal("nothing was found to be pruned")
	}
	return m
}
