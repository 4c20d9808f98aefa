package engine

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
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/suggest"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/repository"
	"github.com/catalog-audit/catalog-audit/internal/input/source"
)

func (j *job) insertCandidates(ctx context.Context) error {
	candidates := j.run.candidates[j.listed.Name]
	entries := make([]map[string]catalog.Entry, len(candidates))
	for i, c := range candidates {
		var err error
		entries[i], err = j.entriesOf(ctx, c)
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
	if j.listed.Holds(name) {
		j.run.sources.Warn(name + " is in the catalog already, so the candidate stands in for it; a new release needs a new CSV name")
	}
	pkg.Bundles = slices.DeleteFunc(pkg.Bundles, func(b catalog.Bundle) bool { return b.Name == name })
	pkg.Bundles = append(pkg.Bundles, c.listing())
	pkg.Notices = slices.DeleteFunc(slices.Clone(pkg.Notices), func(n catalog.Notice) bool { return n.Kind == rule.NotRendered && n.Bundle == name })
	j.subject.Contents[name] = survey.Content{Found: source.Found{Bundle: c.content}, Candidate: true}
	for channel, entry := range entries {
		pkg.Put(channel, entry)
		repository.Inherit(pkg, channel, entry)
	}
}

// entriesOf works out a candidate's entry in each of its channels. Overrides come first, then
// entries that the catalog already has for it, then its release-config.yaml, then its CSV.
func (j *job) entriesOf(ctx context.Context, c candidate) (map[string]catalog.Entry, error) {
	declared := j.listed.Entries(c.content.Name)
	own := catalog.Entry{
		ChannelEntry: declcfg.ChannelEntry{Name: c.content.Name, Replaces: c.content.Replaces, Skips: c.content.Skips, SkipRange: c.content.SkipRange},
		File:         c.csv, Line: c.content.Listing().Line,
	}
	if len(declared) == 0 && c.config != nil {
		var err error
		declared, err = j.configuredEntries(ctx, c)
		if err != nil {
			return nil, err
		}
		if len(declared) > 0 {
			own = declared[sortedKeys(declared)[0]]
		}
	}
	channels := firstNonEmpty(c.Channels, sortedKeys(declared), c.content.Channels, strings.Fields(j.listed.DefaultChannel))
	if tiers := repository.InTiers(j.listed, channels); len(tiers) > 0 && len(declared) == 0 {
		if err := repository.Place(ctx, j.subject.Package, repository.Render(c.content.Listing(), ""), tiers); err != nil {
			return nil, err
		}
		declared = j.subject.Entries(c.content.Name)
		channels = sortedKeys(declared)
	}
	if len(channels) == 0 {
		return nil, errors.New("neither it nor the catalog names a channel; name one with --candidate-channel")
	}
	if _, err := semver.ParseRange(c.SkipRange); c.SkipRange != "" && err != nil {
		return nil, fmt.Errorf("%q is not a range that OLM reads; write one such as \">=1.0.0 <2.0.0\"", c.SkipRange)
	}
	entries := map[string]catalog.Entry{}
	for _, channel := range sortedSet(channels) {
		entry, isDeclared := declared[channel]
		if !isDeclared {
			entry = own
		}
		if !isDeclared && c.Replaces == "" {
			entry = repository.Chain(j.subject.Package, channel, c.content.Version, entry)
		}
		if c.setsEdges() && !j.listed.Holds(entry.Name) {
			entry.File, entry.Line = "", 0
		}
		entry.Replaces, entry.SkipRange = cmp.Or(j.fullName(c.Replaces), entry.Replaces), cmp.Or(c.SkipRange, entry.SkipRange)
		entry.Skips = firstNonEmpty(lists.Map(c.Skips, j.fullName), entry.Skips)
		if !isDeclared && entry.SameEdges(catalog.Entry{}) && !repository.ModeIsSet(j.listed) {
			entry.Replaces = j.assumeHead(channel, entry.Name)
		}
		entries[channel] = entry
	}
	return entries, nil
}

func (c Candidate) setsEdges() bool { return c.Replaces+c.SkipRange != "" || len(c.Skips) > 0 }

// configuredEntries follows a release-config.yaml. In a semver template, that also moves the edges of other bundles.
func (j *job) configuredEntries(ctx context.Context, c candidate) (map[string]catalog.Entry, error) {
	places, err := c.config.Places(j.subject.Package, j.run.catalog.Release(j.run.target.OpenShift), j.run.catalog.Template())
	if err != nil && c.setsEdges() {
		return nil, nil // the flags settle it
	}
	edited := j.subject.Clone()
	if err == nil {
		err = repository.Place(ctx, edited, repository.Render(c.content.Listing(), ""), places)
	}
	if len(c.Channels) == 0 {
		j.subject.Channels = edited.Channels
	}
	return edited.Entries(c.content.Name), err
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
	known := lists.Map(j.subject.Bundles, func(b catalog.Bundle) string { return b.Name })
	for _, name := range append([]string{c.Replaces}, c.Skips...) {
		if name != "" && !slices.Contains(known, j.fullName(name)) {
			j.run.sources.Warn(fmt.Sprintf("the catalog has no bundle %s, so no upgrade from it was checked%s", name, suggest.Hint(name, known)))
		}
	}
}
