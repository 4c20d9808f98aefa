package bundle_test

import (
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/catalog-audit/catalog-audit/internal/input/bundle"
	"github.com/catalog-audit/catalog-audit/internal/input/manifest"
)

func TestListingHasThePropertiesThatOPMRenders(t *testing.T) {
	b := mustRead(t, cleanWith(files{
		csvFile: replace(csv, "    alm-examples", `    olm.properties: '[{"type":"olm.maxOpenShiftVersion","value":"4.18"}]'`+"\n    alm-examples") + `    required:
    - {name: gears.parts.example.com, version: v2, kind: Gear}
  apiservicedefinitions:
    owned:
    - {group: metrics.example.com, version: v1, kind: Meter, name: meters, deploymentName: operator}
    required:
    - {group: logs.example.com, version: v1, kind: Log, name: logs}
`,
		"metadata/dependencies.yaml": `dependencies:
- {type: olm.package, value: {packageName: gears, version: 2.x}}
- {type: olm.gvk, value: {group: parts.example.com, version: v2, kind: Gear}}
- {type: olm.constraint, value: {cel: {rule: "true"}}}
`,
		"metadata/properties.yaml": "properties:\n- {type: olm.label, value: {label: fast}}\n- {type: olm.package, value: {packageName: other}}\n",
		"metadata/unused.yaml":     "dependencies:\n- {type: olm.package, value: {packageName: ignored, version: 1.x}}\n",
	}))
	var got []string
	for _, p := range b.Listing().Properties {
		got = append(got, p.Type+" "+string(p.Value))
	}
	want := []string{
		`olm.constraint {"cel":{"rule":"true"}}`,
		`olm.gvk {"group":"example.com","kind":"Widget","version":"v1"}`,
		`olm.gvk {"group":"metrics.example.com","kind":"Meter","version":"v1"}`,
		`olm.gvk.required {"group":"logs.example.com","kind":"Log","version":"v1"}`,
		`olm.gvk.required {"group":"parts.example.com","kind":"Gear","version":"v2"}`,
		`olm.label {"label":"fast"}`,
		`olm.maxOpenShiftVersion "4.18"`,
		`olm.package {"packageName":"widgets","version":"1.1.0"}`,
		`olm.package.required {"packageName":"gears","versionRange":"2.x"}`,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestListingSaysWhereTheEdgesAreDeclared(t *testing.T) {
	noReplaces := replace(csv, "  replaces: widgets.v1.0.0\n", "")
	noSkips := replace(noReplaces, "  skips:\n  - widgets.v1.0.1\n", "")
	for text, line := range map[string]int{csv: 10, noReplaces: 10, noSkips: 7, replace(noSkips, "    olm.skipRange: <1.1.0\n", ""): 4} {
		if got := mustRead(t, cleanWith(files{csvFile: text})).Listing(); got.File != csvFile || got.Line != line {
			t.Errorf("got %s:%d, want line %d of\n%s", got.File, got.Line, line, text)
		}
	}
}

func TestStampChangesWithAnyFile(t *testing.T) {
	stamp := func(changes files) string { return mustRead(t, cleanWith(changes)).Listing().Stamp }
	if stamp(nil) != stamp(files{"README.md": "not part of the bundle"}) {
		t.Error("equal bundles have different stamps")
	}
	for name, text := range (files{crdFile: widgets + "\n", annotationsFile: annotations + "\n", "manifests/service.yaml": service}) {
		if stamp(nil) == stamp(files{name: text}) {
			t.Errorf("a change to %s leaves the stamp", name)
		}
	}
}

func TestABrokenBundleIsStillListed(t *testing.T) {
	b, err := read(t, cleanWith(files{crdFile: ""}))
	if got := b.Listing(); err == nil || got.Replaces != "widgets.v1.0.0" || len(got.Channels) != 2 {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestListingAloneEqualsThatOfAFullRead(t *testing.T) {
	for _, s := range spellings() {
		for name, text := range (files{crdFile: widgets, csvFile: csv, annotationsFile: annotations}) {
			folder := fileSystem(cleanWith(files{name: s.spell(text)}).bytes())
			read, _ := bundle.NewReader().Read(folder)
			if got, ok := manifest.NewParser().List(folder); !ok || !reflect.DeepEqual(got, read.Listing()) {
				t.Errorf("%s in %s: got %+v, want %+v", s.name, name, got, read.Listing())
			}
		}
	}
	if _, ok := manifest.NewParser().List(fileSystem(cleanWith(files{"manifests/more/gadgets.yaml": gadgets()}).bytes())); ok {
		t.Error("a subfolder was passed over")
	}
}
