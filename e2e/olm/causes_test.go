package olm

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/blang/semver/v4"
	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// addClusterOf adds the cluster that a finding speaks of, where the two bundles do not describe it.
func (u *upgrade) addClusterOf(t *testing.T, f *result.Finding, p *result.Package) {
	t.Helper()
	from, to := propertiesOf(t, u.bundle(u.from)), propertiesOf(t, u.bundle(u.to))
	switch f.Rule {
	case string(rule.StoredVersionHistory):
		if !u.addHistory(p, f.Bundles...) {
			u.stored = append(u.stored, storedVersion{f.CRD, f.Version})
		}
	case string(rule.ImmutableHistory):
		u.addHistory(p, f.Message[strings.LastIndex(f.Message, " ")+1:])
	case string(rule.DependencyUnmet):
		u.elsewhere = new(u.providers(t))
	case string(rule.DependencyDropped):
		u.addNeighbour(t, f, func(other properties) bool { return other.needsOf(from) > other.needsOf(to) })
	case string(rule.CRDTakenOver):
		u.addNeighbour(t, f, func(other properties) bool { return other.kinds().Intersection(to.kinds()).Len() > 0 })
	}
}

// addHistory adds the shortest way from one of the named bundles, if the catalog has one.
func (u *upgrade) addHistory(p *result.Package, names ...string) (found bool) {
	ways := map[string][]string{u.from: {}}
	for queue := []string{u.from}; len(queue) > 0; queue = queue[1:] {
		if queue[0] != u.from && slices.Contains(names, queue[0]) {
			if !slices.ContainsFunc(u.histories, func(known []string) bool { return slices.Equal(known, ways[queue[0]]) }) {
				u.histories = append(u.histories, ways[queue[0]])
			}
			return true
		}
		for _, e := range p.Edges {
			if e.To == queue[0] && e.Verdict != result.Rejected && ways[e.From] == nil {
				ways[e.From] = slices.Concat([]string{e.From}, ways[e.To])
				queue = append(queue, e.From)
			}
		}
	}
	return false
}

// addNeighbour adds the highest bundle that fits, of the package that is the finding's old value.
func (u *upgrade) addNeighbour(t *testing.T, f *result.Finding, fits func(properties) bool) {
	t.Helper()
	var pkg string
	must(t, json.Unmarshal(f.Old, &pkg))
	fitting := filter(u.Bundles, func(b declcfg.Bundle) bool { return b.Package == pkg && fits(propertiesOf(t, b)) })
	if len(fitting) == 0 {
		t.Fatalf("no bundle of %s bears out: %s", pkg, f.Message)
	}
	highest := slices.MaxFunc(fitting, func(a, b declcfg.Bundle) int {
		return propertiesOf(t, a).version().Compare(propertiesOf(t, b).version())
	})
	u.neighbours = append(u.neighbours, []string{highest.Name})
}

// providers makes a catalog of empty operators, which meet what only the new bundle requires.
func (u upgrade) providers(t *testing.T) catalog {
	t.Helper()
	from, to := propertiesOf(t, u.bundle(u.from)), propertiesOf(t, u.bundle(u.to))
	offered := func(meets func(properties) bool) bool {
		return slices.ContainsFunc(u.Bundles, func(b declcfg.Bundle) bool { return meets(propertiesOf(t, b)) })
	}
	empty := fixture.Release{NoCRD: true, Modes: allModes}
	ofAPIs, packages, versions := empty, fixture.Catalog{}, map[string]string{}
	for _, api := range to.GVKsRequired {
		if !slices.Contains(from.GVKsRequired, api) && !offered(func(p properties) bool { return slices.Contains(p.GVKs, property.GVK(api)) }) {
			ofAPIs.Properties = append(ofAPIs.Properties, property.MustBuildGVK(api.Group, api.Version, api.Kind))
			packages["providers"] = []fixture.Release{ofAPIs}
		}
	}
	for _, required := range to.PackagesRequired {
		if !slices.Contains(from.PackagesRequired, required) && !offered(func(p properties) bool { return p.meets(required) }) {
			packages[required.PackageName], versions[required.PackageName] = []fixture.Release{empty}, versionIn(t, required.VersionRange)
		}
	}
	if len(packages) == 0 {
		u.untried(t, "the catalog has providers, whose own requirements no stand-in meets")
		t.SkipNow()
	}
	made := writeCatalog(t, packages)
	for _, bundle := range made.Bundles {
		if version, required := versions[bundle.Package]; required {
			bundle.Properties[0] = property.MustBuildPackage(bundle.Package, version)
		}
	}
	return made
}

var versionPattern = regexp.MustCompile(`\d+\.\d+\.\d+(-[\w.-]+)?`)

// versionIn tries the bounds of a range, and the patch releases after them.
func versionIn(t *testing.T, versionRange string) string {
	t.Helper()
	within := semver.MustParseRange(versionRange)
	for _, text := range append(versionPattern.FindAllString(versionRange, -1), "0.0.0") {
		bound := semver.MustParse(text)
		for _, version := range []semver.Version{bound, {Major: bound.Major, Minor: bound.Minor, Patch: bound.Patch + 1}} {
			if within(version) {
				return version.String()
			}
		}
	}
	t.Fatalf("found no version in %s", versionRange)
	return ""
}

// properties say what a bundle provides and requires.
type properties struct{ *property.Properties }

func propertiesOf(t *testing.T, b declcfg.Bundle) properties {
	t.Helper()
	parsed, err := property.Parse(filter(b.Properties, func(p property.Property) bool { return p.Type != property.TypeCSVMetadata }))
	must(t, err)
	return properties{parsed}
}

func (p properties) version() semver.Version { return semver.MustParse(p.Packages[0].Version) }

func (p properties) kinds() sets.Set[property.GVK] {
	kinds := sets.New[property.GVK]()
	for _, api := range p.GVKs {
		kinds.Insert(property.GVK{Group: api.Group, Kind: api.Kind})
	}
	return kinds
}

func (p properties) meets(required property.PackageRequired) bool {
	within, err := semver.ParseRange(required.VersionRange)
	return err == nil && p.Packages[0].PackageName == required.PackageName && within(p.version())
}

// needsOf counts the requirements that a provider meets.
func (p properties) needsOf(provider properties) int {
	return len(filter(p.GVKsRequired, func(api property.GVKRequired) bool { return slices.Contains(provider.GVKs, property.GVK(api)) })) +
		len(filter(p.PackagesRequired, func(required property.PackageRequired) bool { return provider.meets(required) }))
}

// withProviders keeps the packages of some bundles, and all that could meet their
// requirements. OLM is slow to load a whole large catalog.
func (c catalog) withProviders(t *testing.T, names []string) catalog {
	t.Helper()
	packages, apis := sets.New[string](), sets.New[property.GVK]()
	for _, name := range names {
		packages.Insert(c.bundle(name).Package)
	}
	for known := 0; known < packages.Len()+apis.Len(); {
		known = packages.Len() + apis.Len()
		for _, bundle := range c.Bundles {
			p := propertiesOf(t, bundle)
			if slices.ContainsFunc(p.GVKs, apis.Has) {
				packages.Insert(bundle.Package)
			}
			if !packages.Has(bundle.Package) {
				continue
			}
			for _, required := range p.PackagesRequired {
				packages.Insert(required.PackageName)
			}
			for _, required := range p.GVKsRequired {
				apis.Insert(property.GVK(required))
			}
		}
	}
	return c.keeping(packages.Has)
}
