package catalog

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"

	"github.com/catalog-audit/catalog-audit/pkg/graph"
)

func loadAll(t testing.TB, fsys fs.FS) map[string]*Package {
	t.Helper()
	c, err := Open(t.Context(), fsys)
	if err != nil {
		t.Fatal(err)
	}
	packages := map[string]*Package{}
	for _, name := range c.Names() {
		packages[name], err = c.Package(name)
		if err != nil {
			t.Fatal(err)
		}
	}
	return packages
}

// loadWithDeclcfg builds packages from what opm's own loader reads.
func loadWithDeclcfg(t *testing.T, fsys fs.FS) map[string]*Package {
	t.Helper()
	cfg, err := declcfg.LoadFS(t.Context(), fsys)
	if err != nil {
		t.Fatal(err)
	}
	messages := map[[3]string]string{}
	for _, d := range cfg.Deprecations {
		for _, e := range d.Entries {
			messages[[3]string{d.Package, e.Reference.Schema, e.Reference.Name}] = e.Message
		}
	}
	packages := map[string]*Package{}
	for _, p := range cfg.Packages {
		packages[p.Name] = &Package{Name: p.Name, DefaultChannel: p.DefaultChannel, Deprecation: messages[[3]string{p.Name, p.Schema}]}
	}
	slices.SortFunc(cfg.Channels, func(a, b declcfg.Channel) int { return strings.Compare(a.Name, b.Name) })
	for _, c := range cfg.Channels {
		channel := Channel{Name: c.Name, Deprecation: messages[[3]string{c.Package, c.Schema, c.Name}]}
		for _, e := range c.Entries {
			e.Skips = append([]string(nil), e.Skips...) // an empty list is no list
			channel.Entries = append(channel.Entries, Entry{ChannelEntry: e})
		}
		packages[c.Package].Channels = append(packages[c.Package].Channels, channel)
	}
	slices.SortFunc(cfg.Bundles, func(a, b declcfg.Bundle) int { return strings.Compare(a.Name, b.Name) })
	for _, b := range cfg.Bundles {
		bundle := bundleFromDeclcfg(t, b)
		bundle.Deprecation = messages[[3]string{b.Package, b.Schema, b.Name}]
		packages[b.Package].Bundles = append(packages[b.Package].Bundles, bundle)
	}
	return packages
}

func bundleFromDeclcfg(t *testing.T, b declcfg.Bundle) Bundle {
	bundle := Bundle{Name: b.Name, Image: b.Image}
	for _, p := range b.Properties {
		var err error
		switch p.Type {
		case property.TypePackage:
			var identity property.Package
			err = json.Unmarshal(p.Value, &identity)
			bundle.Version, bundle.Release = identity.Version, identity.Release
		case property.TypeBundleObject:
			var object property.BundleObject
			err = json.Unmarshal(p.Value, &object)
			bundle.Objects = append(bundle.Objects, object.Data)
		case "olm.gvk.required", "olm.package.required", "olm.constraint":
			bundle.Requires = append(bundle.Requires, p.Type)
		case "olm.deprecated":
			bundle.Prohibited = true
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	bundle.Requires = slices.Compact(slices.Sorted(slices.Values(bundle.Requires)))
	bundle.Relations, bundle.Traits, bundle.MaxOpenShift = Relations(b.Properties), Traits(b.Properties), MaxOpenShift(b.Properties)
	return bundle
}

func requireSameAsDeclcfg(t *testing.T, fsys fs.FS) {
	t.Helper()
	if diff := cmp.Diff(loadWithDeclcfg(t, fsys), loadAll(t, fsys),
		cmp.Comparer(bytes.Equal),
		cmp.FilterPath(func(p cmp.Path) bool {
			return slices.Contains([]string{".File", ".Line", ".Fingerprint"}, p.Last().String())
		}, cmp.Ignore()),
	); diff != "" {
		t.Error(diff)
	}
}

func folderFrom(t testing.TB, variable string) string {
	dir := os.Getenv(variable)
	if dir == "" {
		t.Skip("set " + variable)
	}
	return dir
}

func TestSameAsDeclcfg(t *testing.T) { requireSameAsDeclcfg(t, os.DirFS("testdata/plain")) }

func TestCorpusSameAsDeclcfg(t *testing.T) {
	corpus := folderFrom(t, "CORPUS")
	for _, dir := range []string{"catalog", "published/v4.16", "published/v4.20"} {
		t.Run(dir, func(t *testing.T) { requireSameAsDeclcfg(t, os.DirFS(filepath.Join(corpus, dir))) })
	}
}

func TestCorpusEdges(t *testing.T) {
	corpus, expected := folderFrom(t, "CORPUS"), folderFrom(t, "EXPECTED")
	for dir, table := range map[string]string{"catalog": "expected-community.tsv", "published/v4.16": "expected-published-v4.16.tsv"} {
		rows, err := os.ReadFile(filepath.Join(expected, table))
		if err != nil {
			t.Fatal(err)
		}
		var want, got []string
		for _, row := range slices.Collect(strings.Lines(string(rows)))[1:] {
			want = append(want, strings.Join(strings.Split(row, "\t")[:3], " "))
		}
		for name, p := range loadAll(t, os.DirFS(filepath.Join(corpus, dir))) {
			for _, e := range graphOf(p).Edges() {
				got = append(got, name+" "+e.From+" "+e.To)
			}
		}
		slices.Sort(want)
		slices.Sort(got)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s:\n%s", dir, diff)
		}
	}
}

func graphOf(p *Package) *graph.Graph {
	var bundles []graph.Bundle
	for _, b := range p.Bundles {
		bundles = append(bundles, graph.Bundle{Name: b.Name, Version: b.Version, Release: b.Release})
	}
	channels := make([]graph.Channel, len(p.Channels))
	for i, c := range p.Channels {
		channels[i].Name = c.Name
		for _, e := range c.Entries {
			channels[i].Entries = append(channels[i].Entries, graph.Entry(e.ChannelEntry))
		}
	}
	return graph.New(bundles, channels)
}

// BenchmarkCorpus compares this package with operator-registry's loader. "index" is what every
// run pays, and "WalkMetasFS" the least that an index built on that loader could cost.
func BenchmarkCorpus(b *testing.B) {
	corpus := folderFrom(b, "CORPUS")
	for _, dir := range []string{"catalog", "published/v4.16", "published/v4.20", "repository/catalogs"} {
		fsys := os.DirFS(filepath.Join(corpus, dir))
		run := func(name string, read func() error) {
			b.Run(dir+"/"+name, func(b *testing.B) {
				for b.Loop() {
					if err := read(); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
		run("index", func() error { _, err := Open(b.Context(), fsys); return err })
		run("WalkMetasFS", func() error {
			return declcfg.WalkMetasFS(b.Context(), fsys, func(_ string, _ *declcfg.Meta, err error) error { return err })
		})
		run("all", func() error { loadAll(b, fsys); return nil })
		run("LoadFS", func() error { _, err := declcfg.LoadFS(b.Context(), fsys); return err })
	}
}
