package catalog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"

	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Package is one operator in a catalog.
type Package struct {
	Name           string
	DefaultChannel string
	Channels       []Channel // by name; definitions that share a name are merged
	Bundles        []Bundle  // by name, each name once
	Deprecation    string    // the message from olm.deprecations, here and below
	Problems       []string  // sorted
	Notices        []Notice
	Fingerprint    string // of all the above, except the positions of entries
	// Built is set if the graph was worked out from a template or from bundle folders.
	Built *result.Built
	// Template is the file from which the package is rendered, if that is known.
	Template string
	// Pending is as in result.Package.
	Pending []string
	// Published is set if the package holds bundles that nothing publishes yet. It is the package without them.
	Published *Package
	// Retired holds the bundles whose folders are only for earlier releases of OpenShift. A cluster that has moved on may still run one.
	Retired []Bundle
}

// Channel is an olm.channel.
type Channel struct {
	Name        string
	Deprecation string
	Entries     []Entry // as written
}

// Entry is a channel entry and its position.
type Entry struct {
	declcfg.ChannelEntry
	File string // a slash-separated path, within the catalog until it is relocated
	Line int
	// Assumed means that Replaces stands in for edges that nothing declares.
	Assumed bool
}

// Bundle is an olm.bundle.
type Bundle struct {
	Name, Version, Release, Image string

	Objects  [][]byte // decoded from olm.bundle.object
	Requires []string // the types of its dependency properties, sorted
	// Relations are the properties by which bundles provide and require things, in a canonical form.
	Relations    []property.Property
	Deprecation  string
	Prohibited   bool     // it has the legacy olm.deprecated property
	MaxOpenShift string   // its olm.maxOpenShiftVersion, or several of them with commas
	Folders      []Folder // those that come with the catalog and hold it
	// Candidate means that the user has named it as unpublished. Placed means that no
	// catalog or template lists it, and that its entries were worked out from its folder.
	Candidate, Placed bool
	Defect            string // why it cannot be trusted, if so
	Fingerprint       string // of all the above
	// Traits are its further properties, which only a CEL constraint of another bundle can ask for.
	Traits []property.Property
}

// Clone returns a copy whose bundles, channels and entries may be added to and removed.
func (p *Package) Clone() *Package {
	clone := *p
	clone.Problems, clone.Notices = slices.Clone(p.Problems), slices.Clone(p.Notices)
	clone.Bundles, clone.Channels = slices.Clone(p.Bundles), slices.Clone(p.Channels)
	for i := range clone.Channels {
		clone.Channels[i].Entries = slices.Clone(clone.Channels[i].Entries)
	}
	return &clone
}

// Package returns a package with its inline objects. The result is the caller's own.
func (c *Catalog) Package(name string) (*Package, error) {
	blobs, ok := c.packages[name]
	if !ok {
		return nil, fmt.Errorf("the catalog has no package %q", name)
	}
	p := &Package{Name: name}
	p.addChannels(ofSchema(blobs, declcfg.SchemaChannel))
	if err := p.addBundles(ofSchema(blobs, declcfg.SchemaBundle)); err != nil {
		return nil, err
	}
	p.addDefinition(ofSchema(blobs, declcfg.SchemaPackage))
	p.addDeprecations(ofSchema(blobs, declcfg.SchemaDeprecation))
	for _, b := range blobs {
		p.Notices = append(p.Notices, b.notices...)
		for _, problem := range b.problems {
			p.report("%s: %s", strings.TrimSpace(b.schema+" "+b.name), problem)
		}
		if problem := b.document.file.problem; problem != "" {
			p.Problems = append(p.Problems, problem)
		}
	}
	slices.Sort(p.Problems)
	p.Problems = slices.Compact(p.Problems)
	p.Fingerprint = p.fingerprint()
	return p, nil
}

// Outlines returns every package's channels and bundles, without reading any file.
// They lack inline objects, deprecations and fingerprints.
func (c *Catalog) Outlines() []*Package {
	var all []*Package
	for _, name := range c.Names() {
		p := &Package{Name: name}
		p.addChannels(ofSchema(c.packages[name], declcfg.SchemaChannel))
		if defined := ofSchema(c.packages[name], declcfg.SchemaPackage); len(defined) > 0 {
			p.DefaultChannel = defined[0].defaultChannel
		}
		for _, b := range ofSchema(c.packages[name], declcfg.SchemaBundle) {
			p.Bundles = append(p.Bundles, *b.bundle)
		}
		all = append(all, p)
	}
	return all
}

// ofSchema returns the blobs of one schema, by name and then position.
func ofSchema(blobs []*blob, schema string) []*blob {
	blobs = slices.DeleteFunc(slices.Clone(blobs), func(b *blob) bool { return b.schema != schema })
	slices.SortStableFunc(blobs, func(a, b *blob) int { return strings.Compare(a.name, b.name) })
	return blobs
}

func (p *Package) report(format string, args ...any) {
	p.Problems = append(p.Problems, fmt.Sprintf(format, args...))
}

func (p *Package) addChannels(blobs []*blob) {
	for i, b := range blobs {
		if i > 0 && blobs[i-1].name == b.name {
			p.report("channel %s is defined more than once; the entries of every definition were checked", b.name)
		} else {
			p.Channels = append(p.Channels, Channel{Name: b.name})
		}
		p.Channels[len(p.Channels)-1].merge(b.entries)
	}
	if len(blobs) == 0 {
		p.report("the package has no channels")
	}
}

// merge adds the entries that an earlier definition of the channel did not have.
func (c *Channel) merge(entries []Entry) {
	known := map[string]bool{}
	for _, e := range c.Entries {
		known[e.fingerprint()] = true
	}
	for _, e := range entries {
		if len(known) == 0 || !known[e.fingerprint()] {
			e.Skips = slices.Clone(e.Skips)
			c.Entries = append(c.Entries, e)
		}
	}
}

func (p *Package) addBundles(blobs []*blob) error {
	for i, b := range blobs {
		bundle, err := b.loadBundle()
		if err != nil {
			return err
		}
		if i == 0 || blobs[i-1].name != b.name {
			p.Bundles = append(p.Bundles, bundle)
			continue
		}
		p.report("bundle %s is defined more than once", b.name)
		if first := &p.Bundles[len(p.Bundles)-1]; first.Fingerprint != bundle.Fingerprint {
			first.Defect = cmp.Or(first.Defect, "the catalog has differing bundles of this name")
			first.Fingerprint = first.fingerprint()
		}
	}
	return nil
}

func (p *Package) addDefinition(blobs []*blob) {
	if len(blobs) == 0 {
		p.report("the package has no olm.package")
		return
	}
	if len(blobs) > 1 {
		p.report("the package's olm.package is defined more than once")
	}
	p.DefaultChannel = blobs[0].defaultChannel
	if p.DefaultChannel == "" {
		p.report("the package has no default channel")
	} else if p.channel(p.DefaultChannel) == nil {
		p.report("the default channel %s does not exist", p.DefaultChannel)
	}
}

func (p *Package) addDeprecations(blobs []*blob) {
	if len(blobs) > 1 {
		p.report("the package's olm.deprecations is defined more than once")
	}
	for _, b := range blobs {
		for _, d := range b.deprecations {
			// An empty message would read as not deprecated.
			p.deprecate(d.Reference, cmp.Or(d.Message, "deprecated"))
		}
	}
}

func (p *Package) deprecate(ref declcfg.PackageScopedReference, message string) {
	switch channel, bundle := p.channel(ref.Name), p.Bundle(ref.Name); {
	case ref.Schema == declcfg.SchemaPackage:
		p.Deprecation = message
	case ref.Schema == declcfg.SchemaChannel && channel != nil:
		channel.Deprecation = message
	case ref.Schema == declcfg.SchemaBundle && bundle != nil:
		bundle.Deprecation = message
		bundle.Fingerprint = bundle.fingerprint()
	default:
		p.report("olm.deprecations names %s %q, which does not exist", cmp.Or(ref.Schema, "the object"), ref.Name)
	}
}

func (p *Package) channel(name string) *Channel {
	return find(p.Channels, name, func(c Channel) string { return c.Name })
}

// Bundle is nil for a name that a sealed package lacks.
func (p *Package) Bundle(name string) *Bundle {
	return find(p.Bundles, name, func(b Bundle) string { return b.Name })
}

func find[T any](sorted []T, name string, nameOf func(T) string) *T {
	if i, ok := slices.BinarySearchFunc(sorted, name, func(item T, name string) int {
		return strings.Compare(nameOf(item), name)
	}); ok {
		return &sorted[i]
	}
	return nil
}
