package catalog

import (
	"iter"
	"slices"

	"github.com/blang/semver/v4"
)

// Sources names the other bundles of the package from which an entry offers an upgrade.
func (p *Package) Sources(e Entry) iter.Seq[string] {
	takesIn := func(b Bundle) bool {
		version, err := semver.Parse(b.Version)
		return err == nil && e.TakesIn(version)
	}
	return func(yield func(string) bool) {
		for _, b := range p.Bundles {
			if b.Name != e.Name && (e.BuildsOn(b.Name) || e.SkipRange != "" && takesIn(b)) && !yield(b.Name) {
				return
			}
		}
	}
}

// Reached reports whether an entry offers an upgrade from some other bundle of the package.
func (p *Package) Reached(e Entry) bool {
	for range p.Sources(e) {
		return true
	}
	return false
}

// Followed reports whether another entry replaces or skips a bundle.
func (p *Package) Followed(bundle string) bool {
	return slices.ContainsFunc(p.Channels, func(c Channel) bool { return c.follows(bundle) })
}

func (c Channel) follows(bundle string) bool {
	return slices.ContainsFunc(c.Entries, func(e Entry) bool { return e.Name != bundle && e.BuildsOn(bundle) })
}

// Withhold makes the package what it was before a bundle that it already lists. Where another
// entry follows the bundle, its own entry has to stay, and the bundle is marked as a candidate.
func (p *Package) Withhold(bundle string) {
	p.Channels = slices.DeleteFunc(p.Channels, func(c Channel) bool { return len(c.Entries) == 1 && c.Entries[0].Name == bundle })
	for i, c := range p.Channels {
		if !c.follows(bundle) {
			p.Channels[i].Entries = slices.DeleteFunc(c.Entries, func(e Entry) bool { return e.Name == bundle })
		}
	}
	if len(p.Entries(bundle)) == 0 {
		p.Bundles = slices.DeleteFunc(p.Bundles, func(b Bundle) bool { return b.Name == bundle })
	} else if b := p.Bundle(bundle); b != nil {
		b.Candidate = true
	}
}
