package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/blang/semver/v4"
	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/catalog-audit/catalog-audit/internal/assess/survey"
	"github.com/catalog-audit/catalog-audit/internal/base/suggest"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/source"
	"github.com/catalog-audit/catalog-audit/pkg/bundle"
)

// candidate is a Candidate that has been read.
type candidate struct {
	Candidate
	content *bundle.Bundle
	version semver.Version
}

// listing is the candidate as a catalog would list it.
func (c candidate) listing() catalog.Bundle {
	properties := c.content.Listing().Properties
	return catalog.Bundle{Name: c.content.Name, Version: c.content.Version, Relations: catalog.Relations(properties), MaxOpenShift: catalog.MaxOpenShift(properties)}
}

func (r *run) readCandidates(ctx context.Context) error {
	r.candidates = map[string][]candidate{}
	reader := bundle.NewReader()
	for _, given := range r.options.Candidates {
		content, err := r.sources.Bundle(ctx, reader, given.Source)
		if err != nil {
			return err
		}
		version, err := semver.Parse(content.Version)
		if err != nil {
			return fmt.Errorf("%s: the CSV's spec.version %q is not a semantic version", given.Source, content.Version)
		}
		pkg, filter := content.Package, r.options.Packages
		if pkg == "" && len(filter) == 1 {
			pkg = filter[0]
		}
		switch {
		case content.AnnotationsErr != nil: // even with --package, since the file also names the channels
			return fmt.Errorf("%s: %w", given.Source, content.AnnotationsErr)
		case pkg == "":
			return fmt.Errorf("%s has no metadata/annotations.yaml that names a package; give the folder that holds manifests/ and metadata/, or add --package", given.Source)
		case len(filter) > 0 && !slices.Contains(filter, pkg):
			return fmt.Errorf("%s belongs to %s, which --package leaves out", given.Source, pkg)
		case slices.ContainsFunc(r.candidates[pkg], func(c candidate) bool { return c.content.Name == content.Name }):
			return fmt.Errorf("%s: another candidate is named %s too", given.Source, content.Name)
		}
		r.candidates[pkg] = append(r.candidates[pkg], candidate{given, content, version})
	}
	// The lowest go first, so that each may replace the one before.
	for _, candidates := range r.candidates {
		slices.SortStableFunc(candidates, func(a, b candidate) int { return a.version.Compare(b.version) })
	}
	return nil
}

func (j *job) insertCandidates(ctx context.Context) error {
	candidates := j.run.candidates[j.listed.Name]
	entries := make([]map[string]catalog.Entry, len(candidates))
	for i, c := range candidates {
		var err error
		entries[i], err = j.entriesOf(c)
		if err != nil {
			return fmt.Errorf("candidate: %s: %w", c.Source, err)
		}
		j.insert(c, entries[i])
	}
	for i, c := range candidates {
		if err := j.checkEdges(c, entries[i]); err != nil {
			return fmt.Errorf("candidate: %s: %w", c.Source, err)
		}
		j.warnOfDanglingFlags(c)
		j.followGeneratedChain(ctx, c, entries[i])
	}
	return nil
}

func (j *job) insert(c candidate, entries map[string]catalog.Entry) {
	name, pkg := c.content.Name, j.subject.Package
	if slices.Contains(j.run.catalog.BundleNames(pkg.Name), name) {
		j.run.sources.Warn(name + " is in the catalog already, so the candidate stands in for it; a new release needs a new CSV name")
	}
	pkg.Bundles = slices.DeleteFunc(pkg.Bundles, func(b catalog.Bundle) bool { return b.Name == name })
	pkg.Bundles = append(pkg.Bundles, c.listing())
	j.subject.Contents[name] = survey.Content{Found: source.Found{Bundle: c.content}, Candidate: true}
	for channel, entry := range entries {
		j.setEntry(channel, entry)
	}
}

func (j *job) setEntry(channelName string, entry catalog.Entry) {
	pkg := j.subject.Package
	i, found := slices.BinarySearchFunc(pkg.Channels, channelName, func(c catalog.Channel, name string) int { return strings.Compare(c.Name, name) })
	if !found {
		pkg.Channels = slices.Insert(pkg.Channels, i, catalog.Channel{Name: channelName})
	}
	channel := &pkg.Channels[i]
	channel.Entries = append(slices.DeleteFunc(channel.Entries, func(e catalog.Entry) bool { return e.Name == entry.Name }), entry)
}

// entriesOf works out a candidate's entry in each of its channels. Overrides
// come first, then entries that the catalog already has for it, then the
// bundle's own word.
func (j *job) entriesOf(c candidate) (map[string]catalog.Entry, error) {
	listed := map[string]catalog.Entry{}
	for _, channel := range j.listed.Channels {
		if i := slices.IndexFunc(channel.Entries, func(e catalog.Entry) bool { return e.Name == c.content.Name }); i >= 0 {
			listed[channel.Name] = channel.Entries[i]
		}
	}
	channels := firstNonEmpty(c.Channels, sortedKeys(listed), c.content.Channels, strings.Fields(j.listed.DefaultChannel))
	if len(channels) == 0 {
		return nil, errors.New("neither it nor the catalog names a channel; name one with --candidate-channel")
	}
	if _, err := semver.ParseRange(c.SkipRange); c.SkipRange != "" && err != nil {
		return nil, fmt.Errorf("%q is not a range that OLM reads; write one such as \">=1.0.0 <2.0.0\"", c.SkipRange)
	}
	entries := map[string]catalog.Entry{}
	for _, channel := range sortedSet(channels) {
		entry, inCatalog := listed[channel]
		if !inCatalog {
			entry.ChannelEntry = declcfg.ChannelEntry{Name: c.content.Name, Replaces: c.content.Replaces, Skips: c.content.Skips, SkipRange: c.content.SkipRange}
		}
		entry.Replaces, entry.SkipRange = cmp.Or(j.fullName(c.Replaces), entry.Replaces), cmp.Or(c.SkipRange, entry.SkipRange)
		entry.Skips = firstNonEmpty(mapped(c.Skips, j.fullName), entry.Skips)
		if !inCatalog && entry.Replaces+entry.SkipRange == "" && len(entry.Skips) == 0 {
			entry.Replaces = j.assumeHead(channel, entry.Name)
		}
		entries[channel] = entry
	}
	return entries, nil
}

// fullName turns a version that a flag gives into its bundle's name.
func (j *job) fullName(name string) string {
	found, err := source.FindBundle(j.subject.Package, name)
	if name == "" || err != nil {
		return name
	}
	return found.Name
}

// warnOfDanglingFlags only warns, as a pruned catalog lacks many names.
func (j *job) warnOfDanglingFlags(c candidate) {
	known := mapped(j.subject.Bundles, func(b catalog.Bundle) string { return b.Name })
	for _, name := range append([]string{c.Replaces}, c.Skips...) {
		if name != "" && !slices.Contains(known, j.fullName(name)) {
			j.run.sources.Warn(fmt.Sprintf("the catalog has no bundle %s, so no upgrade from it was checked%s", name, suggest.Hint(name, known)))
		}
	}
}
