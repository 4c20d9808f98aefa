package repository_test

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/input/bundle"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/disk"
	"github.com/catalog-audit/catalog-audit/internal/input/manifest"
	"github.com/catalog-audit/catalog-audit/internal/input/repository"
	"github.com/catalog-audit/catalog-audit/internal/input/template"
)

const (
	inReplacesMode = "updateGraph: replaces-mode"
	inSemverMode   = "updateGraph: semver-mode"
	withTemplate   = "fbc: {enabled: true, catalog_mapping: [{template_name: t.yaml, type: %s, catalog_names: [v4.18]}]}"
	basicTemplate  = `{schema: olm.template.basic, entries: [{schema: olm.package, name: w, defaultChannel: stable},
  {schema: olm.channel, package: w, name: stable, entries: [{name: w.v1.0.0}, {name: w.v1.1.0, replaces: w.v1.0.0}]},
  {schema: olm.bundle, image: "r.invalid/w:1.0.0"}, {schema: olm.bundle, image: "r.invalid/w:1.1.0"}]}`
	semverTemplate = `{schema: olm.semver, generateMajorChannels: true, generateMinorChannels: false,
  stable: {bundles: [{image: "r.invalid/w:1.0.0"}, {image: "r.invalid/w:1.1.0"}]}}`
)

// files are those of the package w, by their paths in its folder.
type files map[string]string

// with adds a bundle folder whose CSV has further fields.
func (f files) with(version, channel, spec string) files {
	more := files{
		version + "/metadata/annotations.yaml": "annotations:\n  operators.operatorframework.io.bundle.package.v1: w\n  operators.operatorframework.io.bundle.channels.v1: " + channel,
		version + "/manifests/csv.yaml":        fmt.Sprintf("{kind: ClusterServiceVersion, metadata: {name: w.v%s}, spec: {version: %[1]s, %s}}", version, spec),
	}
	maps.Copy(more, f)
	return more
}

// reader reads from a disk, and pulls nothing.
type reader struct{ disk.Disk }

func (r reader) Folders(_ context.Context, paths []string) []*repository.Folder {
	return lists.Map(paths, func(path string) *repository.Folder {
		read, err := bundle.NewReader().Read(r.Disk(path))
		return repository.NewFolder(path, r.Disk(path), read.Listing(), err)
	})
}

func (reader) Rendered(context.Context, string) (*catalog.Package, error)     { return nil, fs.ErrInvalid }
func (reader) CSVOf(context.Context, catalog.Bundle) manifest.Listing         { return manifest.Listing{} }
func (reader) Resolve(context.Context, []string) map[string]template.Resolved { return nil }

func (f files) operator(t *testing.T) *repository.Operator {
	t.Helper()
	tree := fstest.MapFS{}
	for name, text := range f {
		tree["operators/w/"+name] = &fstest.MapFile{Data: []byte(text)}
	}
	var overlay disk.Overlay
	overlay.Mount("ours", tree, ".")
	r, err := repository.Open(t.Context(), overlay.On(disk.Now), "ours", "")
	if err != nil {
		t.Fatal(err)
	}
	return r.Operator(t.Context(), "w", reader{overlay.On(disk.Now)})
}

// graphOf has a word for each entry, such as stable:1.1.0<1.0.0 with ~ before each that it skips, and one for each notice.
func graphOf(p *catalog.Package) string {
	var words []string
	for _, c := range p.Channels {
		for _, e := range c.Entries {
			words = append(words, strings.Join(append([]string{c.Name + ":" + e.Name + "<" + e.Replaces}, e.Skips...), "~"))
		}
	}
	for _, n := range p.Notices {
		words = append(words, n.Kind)
	}
	return strings.ReplaceAll(strings.Join(slices.Sorted(slices.Values(words)), " "), "w.v", "")
}

func TestBuildPlacesANewFolderAsThePipelineWould(t *testing.T) {
	const chain = "stable:1.0.0< stable:1.1.0<1.0.0"
	basic := files{"ci.yaml": fmt.Sprintf(withTemplate, template.Basic), "catalog-templates/t.yaml": basicTemplate}
	semver := files{"ci.yaml": fmt.Sprintf(withTemplate, template.Semver), "catalog-templates/t.yaml": semverTemplate}
	for name, test := range map[string]struct {
		settings                      files
		version, channel, csv, config string
		want                          string
	}{
		"replaces mode":          {files{"ci.yaml": inReplacesMode}, "1.2.0", "stable", "replaces: w.v1.1.0", "", chain + " stable:1.2.0<1.1.0"},
		"no edge is assumed":     {files{}, "1.2.0", "stable", "", "", "left-out left-out no-upgrade stable:1.2.0<"},
		"a new channel's chain":  {files{}, "1.2.0", "fast", "replaces: w.v1.1.0", "", "fast:1.0.0< fast:1.1.0<1.0.0 fast:1.2.0<1.1.0 " + chain},
		"a backport by version":  {files{"ci.yaml": inSemverMode}, "1.0.5", "stable", "", "", "stable:1.0.0< stable:1.0.5<1.0.0 stable:1.1.0<1.0.5"},
		"a release-config":       {basic, "1.2.0", "alpha", "", "channels: [stable], replaces: w.v1.0.0, skips: [w.v1.1.0]", chain + " stable:1.2.0<1.0.0~1.1.0"},
		"nothing publishes it":   {basic, "1.2.0", "alpha", "", "", "assumed-edge not-rendered " + chain + " stable:1.2.0<1.1.0"},
		"a semver template":      {semver, "1.2.0", "alpha", "", "channels: [Stable]", "stable-v1:1.0.0< stable-v1:1.1.0<1.0.0 stable-v1:1.2.0<1.1.0~1.0.0"},
		"a list that it has not": {semver, "1.2.0", "alpha", "", "channels: [Stabel]", "change-not-judged stable-v1:1.0.0< stable-v1:1.1.0<1.0.0"},
	} {
		before := test.settings.with("1.0.0", "stable", "").with("1.1.0", "stable", "replaces: w.v1.0.0")
		after := before.with(test.version, test.channel, test.csv)
		if test.config != "" {
			after[test.version+"/release-config.yaml"] = "catalog_templates: [{template_name: t.yaml, " + test.config + "}]"
		}
		built := after.operator(t).Build(t.Context(), "4.18", before.operator(t), []string{"4.18"})
		if got := graphOf(built); got != test.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, test.want)
		}
		if waits := strings.Contains(test.want, "not-rendered"); waits != (built.Published != nil) || waits && graphOf(built.Published) != chain {
			t.Errorf("%s: what is published is %+v", name, built.Published)
		}
	}
}

func TestWhatIsAheadOfATemplateIsOnlyNamedWithoutAChange(t *testing.T) {
	kept := files{"ci.yaml": fmt.Sprintf(withTemplate, template.Basic), "catalog-templates/t.yaml": basicTemplate}.
		with("0.9.0", "stable", "").with("1.0.0", "stable", "").with("1.1.0", "stable", "").with("1.2.0", "stable", "")
	p := kept.operator(t).AsItIs(t.Context(), "4.18", []string{"4.18"})
	if got, want := graphOf(p), "not-rendered stable:1.0.0< stable:1.1.0<1.0.0"; got != want || !slices.Equal(p.Pending, []string{"0.9.0", "1.2.0", "catalog-templates/t.yaml"}) {
		t.Errorf("got %s with %q pending, want %s", got, p.Pending, want)
	}
}
