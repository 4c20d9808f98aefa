package promises

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"
	upstream "github.com/operator-framework/operator-registry/alpha/template"
	"sigs.k8s.io/yaml"

	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
)

// The ways in which a package is published.
const (
	defaultMode  = ""
	replacesMode = "replaces-mode"
	semverMode   = "semver-mode"
	basic        = "olm.template.basic"
	semver       = "olm.semver"
)

// kept is a repository as a model. Its one package that varies is fixture.PackageName.
type kept struct {
	mode     string
	releases []string // of OpenShift, as v4.18
	rendered bool
	folders  map[string]folder // by version
	// listed holds the versions that a template has, each with its entries or its lists by channel.
	listed map[string]map[string]declcfg.ChannelEntry
	// catalogued is what was listed when the catalogs were last rendered.
	catalogued map[string]map[string]declcfg.ChannelEntry
	// broken is a file that does not parse, by its path in the repository.
	broken string
}

// folder is a bundle folder.
type folder struct {
	traits
	channels  []string
	entry     declcfg.ChannelEntry
	openShift string
	// configured means that a release-config.yaml, and not the CSV, has its channels and edges.
	configured bool
}

func (k kept) clone() kept {
	k.folders, k.listed, k.releases = maps.Clone(k.folders), maps.Clone(k.listed), slices.Clone(k.releases)
	return k
}

func (k kept) hasTemplate() bool { return k.mode == basic || k.mode == semver }

func (k kept) versions() []string { return slices.Sorted(maps.Keys(k.folders)) }

func named(version string) string { return fixture.PackageName + ".v" + version }

func imageOf(version string) string { return "registry.invalid/" + fixture.PackageName + ":" + version }

const home = "operators/" + fixture.PackageName

// list is what the pipeline does to a template for a folder's release-config.yaml.
func (k kept) list(version string) {
	k.listed[version] = map[string]declcfg.ChannelEntry{}
	for _, channel := range k.folders[version].channels {
		k.listed[version][channel] = k.folders[version].entry
	}
}

func (t *trial) repository() kept {
	k := kept{
		mode: pick(t, defaultMode, replacesMode, semverMode, basic, basic, semver), folders: map[string]folder{}, listed: map[string]map[string]declcfg.ChannelEntry{},
		releases: pick(t, []string{"v4.18"}, []string{"v4.16", "v4.20"}, []string{"v4.16", "v4.18", "v4.20"}), rendered: !t.oneIn(3),
	}
	var last folder
	for i := range 1 + t.IntN(4) {
		f := folder{traits: last.traits, channels: []string{"stable"}, entry: declcfg.ChannelEntry{Name: named(fmt.Sprintf("1.%d.0", i+1)), Replaces: last.entry.Name}}
		if t.oneIn(3) {
			f.traits = t.vary(f.traits)
		}
		if t.oneIn(3) || len(last.channels) > 1 {
			f.channels = append(f.channels, "fast")
		}
		version := strings.TrimPrefix(f.entry.Name, named(""))
		if t.oneIn(4) {
			f.entry.SkipRange = "<" + version
		}
		k.folders[version], last = f, f
		k.list(version)
	}
	k.catalogued = maps.Clone(k.listed)
	return k
}

// newFolder has any mix of edges and channels.
func (t *trial) newFolder(k kept) (version string, f folder) {
	versions := k.versions()
	head := versions[len(versions)-1]
	version = pick(t, "1.9.0", "1.9.0", "1.9.0", "2.0.0", "0.9.0", strings.TrimSuffix(pick(t, versions...), "0")+"1")
	f = folder{traits: k.folders[head].traits, entry: declcfg.ChannelEntry{Name: named(version)}, configured: k.hasTemplate() && !t.oneIn(4)}
	if t.oneIn(2) {
		f.traits = t.vary(t.vary(f.traits))
	}
	f.channels = pick(t, []string{"stable"}, []string{"stable"}, k.folders[head].channels, []string{"fast"}, []string{"stable", "candidate"})
	f.entry.Replaces = pick(t, named(head), named(head), named(head), named(pick(t, versions...)), "", named("1.8.0"))
	if t.oneIn(4) {
		f.entry.Skips = []string{named(pick(t, versions...))}
	}
	if t.oneIn(4) {
		f.entry.SkipRange = pick(t, "<"+version, ">=1.2.0 <"+version, ">7.0.0", "<v2")
	}
	if t.oneIn(6) {
		f.openShift = pick(t, "v4.18", "=v4.16", "v4.21")
	}
	return version, f
}

func (t *trial) put(root, name string, content any) {
	data, isText := content.([]byte)
	if !isText {
		var err error
		data, err = yaml.Marshal(content)
		t.must(err)
	}
	t.must(os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o755))
	t.must(os.WriteFile(filepath.Join(root, name), data, 0o644))
}

// lay writes the repository in place of what a folder holds, but for git's own.
func (t *trial) lay(root string, k kept) string {
	t.must(os.RemoveAll(filepath.Join(root, "operators")))
	t.must(os.RemoveAll(filepath.Join(root, "catalogs")))
	t.layNeighbour(root, k)
	if len(k.folders) == 0 {
		return root
	}
	for version, f := range k.folders {
		t.layFolder(filepath.Join(root, home, version), k, version, f)
	}
	switch {
	case k.hasTemplate():
		t.put(root, home+"/ci.yaml", fmt.Appendf(nil, "fbc: {enabled: true, catalog_mapping: [{template_name: t.yaml, type: %s, catalog_names: [%s]}]}", k.mode, strings.Join(k.releases, ", ")))
		t.put(root, home+"/catalog-templates/t.yaml", k.template(t, k.listed))
	case k.mode != defaultMode:
		t.put(root, home+"/ci.yaml", []byte("updateGraph: "+k.mode))
	}
	for _, release := range k.releases {
		if k.hasTemplate() && k.rendered {
			t.put(root, "catalogs/"+release+"/"+fixture.PackageName+"/catalog.json", t.render(k.template(t, k.catalogued)))
		}
	}
	if k.broken != "" {
		text, err := os.ReadFile(filepath.Join(root, k.broken))
		t.must(err)
		t.put(root, k.broken, append(text, "\n\t]: [broken"...))
	}
	return root
}

// layNeighbour adds a package that never changes, and that gives the repository its releases.
func (t *trial) layNeighbour(root string, k kept) {
	t.put(root, "operators/gadgets/ci.yaml", []byte("{}"))
	for _, release := range k.releases {
		t.put(root, "catalogs/"+release+"/gadgets/catalog.json", []byte(`
			{"schema": "olm.package", "name": "gadgets", "defaultChannel": "stable"}
			{"schema": "olm.channel", "package": "gadgets", "name": "stable", "entries": [{"name": "gadgets.v1.0.0"}]}
			{"schema": "olm.bundle", "package": "gadgets", "name": "gadgets.v1.0.0", "image": "registry.invalid/gadgets:1.0.0",
			 "properties": [{"type": "olm.package", "value": {"packageName": "gadgets", "version": "1.0.0"}}]}`))
	}
}

func (t *trial) layFolder(dir string, k kept, version string, f folder) {
	release, edges := f.release(), f.entry
	if f.configured {
		edges = declcfg.ChannelEntry{}
		place := struct {
			Template  string   `json:"template_name"`
			Channels  []string `json:"channels"`
			Replaces  string   `json:"replaces,omitempty"`
			Skips     []string `json:"skips,omitempty"`
			SkipRange string   `json:"skipRange,omitempty"`
		}{"t.yaml", f.channels, f.entry.Replaces, f.entry.Skips, f.entry.SkipRange}
		if k.mode == semver {
			place.Replaces, place.Skips, place.SkipRange = "", nil, ""
		}
		text, err := json.Marshal(place)
		t.must(err)
		t.put(dir, "release-config.yaml", fmt.Appendf(nil, "catalog_templates: [%s]", text))
	}
	var own struct{ Spec json.RawMessage }
	t.must(json.Unmarshal([]byte(cmp.Or(string(release.CSV), "{}")), &own))
	skips, err := json.Marshal(edges.Skips)
	t.must(err)
	release.CSV = fmt.Appendf(nil, `{"metadata": {"name": %q, "annotations": {"olm.skipRange": %q}}, "spec": {"version": %q, "replaces": %q, "skips": %s%s}}`,
		named(version), edges.SkipRange, version, edges.Replaces, skips, strings.TrimSuffix(strings.Replace(string(own.Spec), "{", ", ", 1), "}"))
	release.Files = map[string]string{"metadata/annotations.yaml": fmt.Sprintf("annotations:\n  operators.operatorframework.io.bundle.package.v1: %s\n"+
		"  operators.operatorframework.io.bundle.channels.v1: %s\n  com.redhat.openshift.versions: %q\n", fixture.PackageName, strings.Join(f.channels, ","), f.openShift)}
	t.must(os.CopyFS(dir, release.BundleFiles(t, 0)))
}

func (k kept) template(t *trial, listed map[string]map[string]declcfg.ChannelEntry) []byte {
	channels := map[string][]declcfg.ChannelEntry{}
	images := map[string][]string{}
	var entries []string
	for _, version := range slices.Sorted(maps.Keys(listed)) {
		entries = append(entries, fmt.Sprintf(`{"schema": "olm.bundle", "image": %q}`, imageOf(version)))
		for channel, entry := range listed[version] {
			channels[channel], images[channel] = append(channels[channel], entry), append(images[channel], fmt.Sprintf(`{"image": %q}`, imageOf(version)))
		}
	}
	lists := ""
	for _, name := range slices.Sorted(maps.Keys(channels)) {
		text, err := json.Marshal(declcfg.Channel{Schema: declcfg.SchemaChannel, Package: fixture.PackageName, Name: name, Entries: channels[name]})
		t.must(err)
		entries, lists = append(entries, string(text)), lists+fmt.Sprintf(`, %q: {"bundles": [%s]}`, name, strings.Join(images[name], ", "))
	}
	if k.mode == semver {
		return fmt.Appendf(nil, `{"schema": %q, "generateMajorChannels": true, "generateMinorChannels": false%s}`, semver, lists)
	}
	return fmt.Appendf(nil, `{"schema": %q, "entries": [{"schema": "olm.package", "name": %q, "defaultChannel": "stable"}, %s]}`, basic, fixture.PackageName, strings.Join(entries, ",\n"))
}

// render is opm's own.
func (t *trial) render(source []byte) []byte {
	template, replay, err := upstream.NewRegistry().CreateTemplateBySchema(bytes.NewReader(source), func(_ context.Context, image string) (*declcfg.DeclarativeConfig, error) {
		version := strings.TrimPrefix(image, imageOf(""))
		return &declcfg.DeclarativeConfig{Bundles: []declcfg.Bundle{{
			Schema: declcfg.SchemaBundle, Name: named(version), Package: fixture.PackageName, Image: image,
			Properties: []property.Property{property.MustBuildPackage(fixture.PackageName, version)},
		}}}, nil
	})
	t.must(err)
	config, err := template.Render(t.Context(), replay)
	t.must(err)
	var text bytes.Buffer
	t.must(declcfg.WriteJSON(*config, &text))
	return text.Bytes()
}
