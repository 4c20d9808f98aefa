package olm

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/catalog-audit/catalog-audit/e2e/olm/cluster"
	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// catalog is read by both the program and OLM. Each bundle's image is named
// HOST/PACKAGE:TAG, and its folder is PACKAGE/TAG under bundles.
type catalog struct {
	declcfg.DeclarativeConfig
	dir, bundles string
}

func loadCatalog(t *testing.T, dir, bundles string) catalog {
	t.Helper()
	// With several readers, the order of the bundles would differ from run to run.
	config, err := declcfg.LoadFS(t.Context(), os.DirFS(dir), declcfg.WithConcurrency(1))
	must(t, err)
	return catalog{*config, dir, bundles}
}

func writeCatalog(t *testing.T, releases fixture.Catalog) catalog {
	t.Helper()
	dir, bundles := releases.Write(t, t.TempDir())
	return loadCatalog(t, dir, bundles)
}

// saved writes an edited catalog to a new place.
func (c catalog) saved(t *testing.T) catalog {
	t.Helper()
	c.dir = t.TempDir()
	must(t, declcfg.WriteFS(c.DeclarativeConfig, c.dir, declcfg.WriteJSON, ".json"))
	return c
}

// audit has the program check a fixture's package for an OLM on the cluster's Kubernetes release.
func (c catalog) audit(t *testing.T, on *cluster.Cluster, olm string) *audited {
	t.Helper()
	return c.auditPackage(t, on, olm, fixture.PackageName)
}

func (c catalog) auditPackage(t *testing.T, on *cluster.Cluster, olm, pkg string) *audited {
	t.Helper()
	report := ask[*result.Report](t, "check", c.dir, "--bundles", c.bundles, "--package", pkg, "--olm", olm, "--kube-version", on.Version)
	return newAudited(olm, &report.Packages[0])
}

// audited is the program's answer for one package.
type audited struct {
	*result.Package
	*result.Interpreter
}

func newAudited(olm string, p *result.Package) *audited {
	return &audited{p, result.Platform{OLM: olm}.Interpreter(p.Findings)}
}

func (a *audited) edge(t *testing.T, from, to string) *result.Edge {
	t.Helper()
	index := slices.IndexFunc(a.Edges, func(e result.Edge) bool { return e.From == from && e.To == to })
	if index < 0 {
		t.Fatalf("the report has no edge from %s to %s", from, to)
	}
	return &a.Edges[index]
}

func (c catalog) bundle(name string) declcfg.Bundle {
	return c.Bundles[slices.IndexFunc(c.Bundles, func(b declcfg.Bundle) bool { return b.Name == name })]
}

func (c catalog) folder(bundle declcfg.Bundle) string {
	return filepath.Join(c.bundles, bundle.Package, bundle.Image[strings.LastIndex(bundle.Image, ":")+1:])
}

// manifests returns what can be decoded of a bundle. The rest is for OLM to refuse.
func (c catalog) manifests(name string) *cluster.Bundle {
	read, _ := cluster.ReadBundle(c.folder(c.bundle(name)))
	return read
}

func (c catalog) served() cluster.Catalog {
	folders := map[string]string{}
	for _, bundle := range c.Bundles {
		folders[bundle.Name] = c.folder(bundle)
	}
	return cluster.Catalog{DeclarativeConfig: c.DeclarativeConfig, Folders: folders}
}

// keeping returns the catalog with only the packages that pass a test.
func (c catalog) keeping(keep func(pkg string) bool) catalog {
	c.DeclarativeConfig = declcfg.DeclarativeConfig{
		Packages:     filter(c.Packages, func(p declcfg.Package) bool { return keep(p.Name) }),
		Channels:     filter(c.Channels, func(ch declcfg.Channel) bool { return keep(ch.Package) }),
		Bundles:      filter(c.Bundles, func(b declcfg.Bundle) bool { return keep(b.Package) }),
		Deprecations: filter(c.Deprecations, func(d declcfg.Deprecation) bool { return keep(d.Package) }),
	}
	return c
}

// narrowed cuts the package of each named bundle down to those named, in one
// channel where each replaces the one before. OLM then has no other choice.
func (c catalog) narrowed(names ...string) catalog {
	chains := map[string][]declcfg.Bundle{}
	for _, name := range names {
		bundle := c.bundle(name)
		chains[bundle.Package] = append(chains[bundle.Package], bundle)
	}
	cut := c.keeping(func(pkg string) bool { return chains[pkg] == nil })
	for _, pkg := range slices.Sorted(maps.Keys(chains)) {
		channel, previous := declcfg.Channel{Schema: declcfg.SchemaChannel, Package: pkg, Name: c.defaultChannel(pkg)}, ""
		for _, bundle := range chains[pkg] {
			channel.Entries = append(channel.Entries, declcfg.ChannelEntry{Name: bundle.Name, Replaces: previous})
			previous = bundle.Name
		}
		cut.Packages = append(cut.Packages, declcfg.Package{Schema: declcfg.SchemaPackage, Name: pkg, DefaultChannel: channel.Name})
		cut.Channels, cut.Bundles = append(cut.Channels, channel), append(cut.Bundles, chains[pkg]...)
	}
	return cut
}

func (c catalog) defaultChannel(pkg string) string {
	return c.Packages[slices.IndexFunc(c.Packages, func(p declcfg.Package) bool { return p.Name == pkg })].DefaultChannel
}

// without removes bundles, and leaves what refers to them dangling.
func (c catalog) without(names ...string) catalog {
	c.Bundles = filter(c.Bundles, func(b declcfg.Bundle) bool { return !slices.Contains(names, b.Name) })
	c.Channels = slices.Clone(c.Channels)
	for i := range c.Channels {
		c.Channels[i].Entries = filter(c.Channels[i].Entries, func(e declcfg.ChannelEntry) bool { return !slices.Contains(names, e.Name) })
	}
	return c
}

func filter[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !keep(item) })
}
