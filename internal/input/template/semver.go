package template

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/suggest"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
)

// tiers are the lists of a semver template.
func tiers() []string { return []string{"candidate", "fast", "stable"} }

// IsTier reports whether a name is that of a list of a semver template.
func IsTier(name string) bool { return slices.Contains(tiers(), strings.ToLower(name)) }

// generated matches the channels of a semver template, and captures the tier and any minor version.
var generated = regexp.MustCompile(`^(candidate|fast|stable)-v\d+(\.\d+)?$`)

// TierOf names the list from which a channel is generated. Any other name it returns as it is.
func TierOf(channel string) string {
	if parts := generated.FindStringSubmatch(channel); parts != nil {
		return parts[1]
	}
	return channel
}

// tierTemplate is a semver template with one list. Edges never cross from one list to another.
type tierTemplate struct {
	Schema string `json:"schema"`
	Major  bool   `json:"generateMajorChannels"`
	Minor  bool   `json:"generateMinorChannels"`
	Stable struct {
		Bundles []listedImage `json:"bundles"`
	} `json:"stable"`
}

type listedImage struct {
	Image string `json:"image"`
}

// AddToTier edits a package that a semver template made, as if one more bundle were in one
// of its lists. That may change the edges of others. All that changes is placed at file and line.
// Releases of opm differ in the skips that they generate, so an entry that is the same with and without the bundle stays as the package has it.
func AddToTier(ctx context.Context, p *catalog.Package, b catalog.Bundle, tier, file string, line int) error {
	if !IsTier(tier) {
		return fmt.Errorf("a semver template has no channel %q%s", tier, suggest.Hint(tier, []string{"Candidate", "Fast", "Stable"}))
	}
	tier = strings.ToLower(tier)
	t, answers := tierTemplate{Schema: Semver}, map[string]Resolved{}
	for _, channel := range p.Channels {
		parts := generated.FindStringSubmatch(channel.Name)
		if parts == nil {
			continue
		}
		t.Major, t.Minor = t.Major || parts[2] == "", t.Minor || parts[2] != ""
		for _, member := range p.Bundles {
			if parts[1] == tier && member.Name != b.Name && slices.ContainsFunc(channel.Entries, func(e catalog.Entry) bool { return e.Name == member.Name }) {
				answers[member.Name] = Resolved{Package: p.Name, Bundle: member}
			}
		}
	}
	if !t.Major && !t.Minor { // as the pipeline starts a template
		t.Major, t.Minor = true, true
	}
	without, _ := t.render(ctx, tier, answers) // there may be nothing to render
	answers[b.Name] = Resolved{Package: p.Name, Bundle: b}
	with, err := t.render(ctx, tier, answers)
	if err != nil {
		return fmt.Errorf("opm cannot render the template with it: %w", err)
	}
	for _, channel := range with.Channels {
		for _, entry := range channel.Entries {
			was, listed := p.Entries(entry.Name)[channel.Name]
			if !listed || entry.Name == b.Name || !was.SameEdges(entry) && !without.Entries(entry.Name)[channel.Name].SameEdges(entry) {
				entry.File, entry.Line = file, line
				p.Put(channel.Name, entry)
			}
		}
	}
	return nil
}

// render gives the channels that opm generates for one list.
func (t tierTemplate) render(ctx context.Context, tier string, members map[string]Resolved) (*catalog.Package, error) {
	for name := range members {
		t.Stable.Bundles = append(t.Stable.Bundles, listedImage{name})
	}
	text, _ := json.Marshal(t) // it holds only strings and booleans
	made := &catalog.Package{}
	config, err := render(ctx, text, members)
	if err != nil {
		return made, err
	}
	for _, channel := range config.Channels {
		made.Channels = append(made.Channels, catalog.Channel{
			Name:    tier + strings.TrimPrefix(channel.Name, "stable"),
			Entries: lists.Map(channel.Entries, func(e declcfg.ChannelEntry) catalog.Entry { return catalog.Entry{ChannelEntry: e} }),
		})
	}
	return made, nil
}
