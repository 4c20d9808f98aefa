package manifest_test

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/operator-framework/operator-registry/alpha/property"

	"github.com/catalog-audit/catalog-audit/internal/input/manifest"
)

// listings reads a bundle with one file of metadata, as it is and as the cache keeps it.
func listings(t *testing.T, name, text string) (all []manifest.Listing) {
	t.Helper()
	files := map[string][]byte{"metadata/" + name: []byte(text), "manifests/csv.yaml": []byte("kind: ClusterServiceVersion\n")}
	distilled, _ := manifest.Distill(files)
	for _, form := range []map[string][]byte{files, distilled} {
		fsys := fstest.MapFS{}
		for path, data := range form {
			fsys[path] = &fstest.MapFile{Data: data}
		}
		listing, ok := manifest.NewParser().List(fsys)
		if !ok {
			t.Fatal("the bundle was not listed")
		}
		all = append(all, listing)
	}
	return all
}

const (
	needsLibs    = "- type: olm.package\n  value:\n    packageName: libs\n    version: '>=1.0.0'\n"
	dependencies = "dependencies:\n" + needsLibs
)

func TestARequirementIsReadAsOpmReadsIt(t *testing.T) {
	want := property.MustBuildPackageRequired("libs", ">=1.0.0")
	for _, file := range [][2]string{
		{"dependencies.yaml", dependencies},
		{"properties.yaml", dependencies},
		{"needs", "note: x\n" + dependencies + "    note: y\n"},
		{"dependencies.yaml", "kind: Dependencies\n" + dependencies},
		{"dependencies.yaml", strings.NewReplacer("dep", "Dep", "type", "Type", "Name", "name").Replace(dependencies)},
		{"dependencies.json", "{\n\t\"dependencies\": [{\"type\": \"olm.package\", \"value\": {\"packageName\": \"libs\", \"version\": \">=1.0.0\"}}]\n}\n"},
	} {
		for _, l := range listings(t, file[0], file[1]) {
			if l.RequirementsErr != nil || !slices.ContainsFunc(l.Properties, func(p property.Property) bool { return string(p.Value) == string(want.Value) }) {
				t.Errorf("%q: got %s, and the error %v", file, l.Properties, l.RequirementsErr)
			}
		}
	}
}

func TestNoRequirementIsDroppedInSilence(t *testing.T) {
	with := func(old, typed string) string { return strings.Replace(dependencies, old, typed, 1) }
	for text, want := range map[string]string{
		"": "", "# none\n": "", "dependencies:\n": "", "dependencies: []\n": "",
		"properties:\n- {type: olm.maxOpenShiftVersion, value: '4.18'}\n- type: olm.deprecated\n": "",

		with("'>=1.0.0'", "'1.0.0"):           ": line 6: found unexpected end of stream",
		with("dependencies", "dependencis"):   `:1: unknown key "dependencis"; did you mean dependencies?`,
		with("dependencies", "requires"):      `:1: unknown key "requires"; choose from dependencies, properties`,
		needsLibs:                             ":1: expected keys and values",
		with("- type", "  type"):              `:2: expected a list in "dependencies", with "- " before each item`,
		"dependencies:\n- libs\n":             ":2: expected keys and values here",
		with("type", "tpye"):                  `:2: unknown key "tpye"; did you mean type?`,
		with("olm.package", "olm.pakage"):     `:2: unknown type "olm.pakage"; did you mean olm.package?`,
		with("value", "values"):               `:3: unknown key "values"; did you mean value?`,
		with("packageName", "package_name"):   `:4: unknown key "package_name"; did you mean packageName?`,
		with("version", "versionRange"):       `:4: "version" is missing or empty here`,
		dependencies + "  type: olm.gvk\n":    `:6: mapping key "type" already defined at line 2`,
		dependencies + dependencies:           `:6: mapping key "dependencies" already defined at line 1`,
		dependencies + "---\n" + dependencies: ":7: a second document starts here, and the file takes only one",
		"properties:\n- type: olm.gvk.required\n  value: {group: g, version: v1, knid: K}\n": `:3: unknown key "knid"; did you mean kind?`,
	} {
		for _, l := range listings(t, "dependencies.yaml", text) {
			if err := l.RequirementsErr; (err == nil) != (want == "") || err != nil && err.Error() != "metadata/dependencies.yaml"+want {
				t.Errorf("%q:\n got %v\nwant %s", text, err, want)
			}
		}
	}
}
