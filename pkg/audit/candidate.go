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

func (r *run) readCandidates(ctx context.Context) error {
	r.candidates = map[string][]candidate{}
	reader := bundle.NewReader()
	for _, given := range r.options.Candidates {
		content, err := r.Bundle(ctx, reader, given.Source)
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
	return nil
}

// insertCandidates goes lowest first, so that each may replace the one before.
func (j *job) insertCandidates() error {
	byVersion := func(a, b candidate) int { return a.version.Compare(b.version) }
	for _, c := range slices.SortedStableFunc(slices.Values(j.candidates[j.Name]), byVersion) {
		name := c.content.Name
		entries, err := j.entriesOf(c)
		if err != nil {
			return fmt.Errorf("candidate: %s: %w", c.Source, err)
		}
		if slices.Contains(j.catalog.BundleNames(j.Name), name) {
			j.Warn(name + " is in the catalog already, so the candidate stands in for it; a new release needs a new CSV name")
		}
		j.Bundles = slices.DeleteFunc(j.Bundles, func(b catalog.Bundle) bool { return b.Name == name })
		j.Bundles = append(j.Bundles, catalog.Bundle{Name: name, Version: c.content.Version})
		j.contents[name] = survey.Content{Bundle: c.content, Candidate: true}
		for channelName, entry := range entries {
			i, found := slices.BinarySearchFunc(j.Channels, channelName, func(c catalog.Channel, name string) int { return strings.Compare(c.Name, name) })
			if !found {
				j.Channels = slices.Insert(j.Channels, i, catalog.Channel{Name: channelName})
			}
			channel := &j.Channels[i]
			channel.Entries = append(slices.DeleteFunc(channel.Entries, func(e catalog.Entry) bool { return e.Name == name }), entry)
		}
	}
	return nil
}

// entriesOf works out a candidate's entry in each of its channels. Overrides
// come first, then entries that the catalog already has for it, then the
// bundle's own word.
func (j *job) entriesOf(c candidate) (map[string]catalog.Entry, error) {
	listed := map[string]catalog.Entry{}
	for _, channel := range j.Channels {
		if i := slices.IndexFunc(channel.Entries, func(e catalog.Entry) bool { return e.Name == c.content.Name }); i >= 0 {
			listed[channel.Name] = channel.Entries[i]
		}
	}
	channels := firstNonEmpty(c.Channels, sortedKeys(listed), c.content.Channels, strings.Fields(j.DefaultChannel))
	if len(channels) == 0 {
		return nil, errors.New("neither it nor the catalog names a channel; name one with --candidate-channel")
	}
	overrides, err := j.overrides(c)
	if err != nil {
		return nil, err
	}
	entries := map[string]catalog.Entry{}
	for _, channel := range channels {
		entry, inCatalog := listed[channel]
		if !inCatalog {
			entry.ChannelEntry = declcfg.ChannelEntry{Name: c.content.Name, Replaces: c.content.Replaces, Skips: c.content.Skips, SkipRange: c.content.SkipRange}
		}
		entry.Replaces, entry.SkipRange = cmp.Or(overrides.Replaces, entry.Replaces), cmp.Or(overrides.SkipRange, entry.SkipRange)
		entry.Skips = firstNonEmpty(overrides.Skips, entry.Skips)
		if !inCatalog && entry.Replaces+entry.SkipRange == "" && len(entry.Skips) == 0 {
			entry.Replaces = survey.Head(j.Package, channel)
		}
		entries[channel] = entry
	}
	return entries, nil
}

// overrides refuses a mistyped name or range, which would check nothing and pass.
func (j *job) overrides(c candidate) (declcfg.ChannelEntry, error) {
	entry := declcfg.ChannelEntry{SkipRange: c.SkipRange}
	if _, err := semver.ParseRange(c.SkipRange); c.SkipRange != "" && err != nil {
		return entry, fmt.Errorf("%q is not a range that OLM reads; write one such as \">=1.0.0 <2.0.0\"", c.SkipRange)
	}
	for i, name := range append([]string{c.Replaces}, c.Skips...) {
		if name == "" {
			continue
		}
		found, err := source.FindBundle(j.Package, name)
		switch {
		case err != nil:
			return entry, err
		case i == 0:
			entry.Replaces = found.Name
		default:
			entry.Skips = append(entry.Skips, found.Name)
		}
	}
	return entry, nil
}

func firstNonEmpty(lists ...[]string) []string {
	for _, list := range lists {
		if len(list) > 0 {
			return list
		}
	}
	return nil
}
