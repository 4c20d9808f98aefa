package repository

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/manifest"
	"github.com/catalog-audit/catalog-audit/internal/input/template"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Site is a package whose channels are written down, in a catalog or a template, and what is known of how a bundle gets there.
type Site struct {
	*catalog.Package
	// Release is the OpenShift release, and Template the name of the template's file. Either may be empty.
	Release, Template string
	// Schema is that of the template from which a pipeline renders the package. It is empty if that is not known.
	Schema string
	// CSVOf reads a bundle of the package. It may be nil.
	CSVOf func(catalog.Bundle) manifest.Listing
}

// Add puts a bundle where the pipeline would. config may be nil. What keeps the bundle out becomes a notice.
func (s Site) Add(ctx context.Context, f *Folder, config *ReleaseConfig) {
	listed := len(s.Entries(f.Name)) > 0
	places, err := s.placesOf(f, config)
	if err == nil && len(places) == 0 {
		return
	}
	edited := s
	edited.Package = s.Clone()
	for _, place := range places {
		for _, channel := range place.Channels {
			err = cmp.Or(err, edited.put(ctx, f, place, channel))
		}
	}
	if err != nil {
		s.Notices = append(s.Notices, f.notice(rule.Unjudged, "%s was not checked: %v", f.Name, err))
		return
	}
	*s.Package = *edited.Package
	f.Flags.override(s.Package, f.Name)
	b := f.Listed
	b.Placed = !listed
	s.Bundles = append(slices.DeleteFunc(s.Bundles, func(other catalog.Bundle) bool { return other.Name == b.Name }), b)
	s.DefaultChannel = cmp.Or(s.DefaultChannel, places[0].Default, slices.Min(slices.Collect(maps.Keys(s.Entries(f.Name)))))
}

// placesOf goes by the entries that the package has for the bundle, else by its release-config.yaml, else by its
// annotations and CSV. The user's flags have the last word on its channels.
func (s Site) placesOf(f *Folder, config *ReleaseConfig) (places []Placement, err error) {
	entries := s.Entries(f.Name)
	for _, channel := range slices.Sorted(maps.Keys(entries)) {
		places = append(places, placementOf(entries[channel], template.Basic, channel))
	}
	if len(places) == 0 && config != nil {
		places, err = config.Places(s.Package, s.Release, s.Template)
		if err != nil && !f.Flags.setsEdges() || err == nil && len(places)+len(f.Flags.channels()) == 0 {
			return nil, err
		}
	}
	if len(places) == 0 {
		own := placementOf(f.entry(), "", f.Channels...)
		own.fromCSV = true
		if len(own.Channels) == 0 {
			own.Channels = strings.Fields(s.DefaultChannel)
		}
		places = []Placement{own}
	}
	if channels := f.Flags.channels(); len(channels) > 0 {
		places = lists.Map(channels, func(channel string) Placement {
			place := places[max(0, slices.IndexFunc(places, func(p Placement) bool { return slices.Contains(p.Channels, channel) }))]
			place.Channels = []string{channel}
			return place
		})
	}
	if len(places[0].Channels) == 0 {
		return nil, fmt.Errorf("neither its %s nor the catalog names a channel for it", manifest.AnnotationsFile)
	}
	return places, nil
}

func (s Site) put(ctx context.Context, f *Folder, place Placement, channel string) error {
	if tier := s.tierOf(f, place, channel); tier != "" {
		if err := template.AddToTier(ctx, s.Package, f.Listed, tier, place.file, place.line); err != nil {
			return fmt.Errorf("%s:%d: %w", place.file, place.line, err)
		}
		return nil
	}
	entry := place.Entry(f.Name)
	if place.fromCSV && s.Schema != template.Semver {
		entry = s.withAssumedEdge(f, f.Flags.applied(s.Package, entry), channel)
	}
	s.Put(channel, entry)
	return nil
}

// tierOf names the list of a semver template, such as Stable, for which a channel stands. It is empty for a channel like any other.
func (s Site) tierOf(f *Folder, place Placement, channel string) string {
	names := s.ChannelNames()
	switch schema := cmp.Or(place.schema, s.Schema); {
	case schema == template.Semver && place.fromCSV && len(f.Flags.channels()) == 0 && !template.IsTier(template.TierOf(channel)):
		// A template has no use for the channels in a bundle's annotations, so they may name anything.
		if tier := template.TierOf(s.DefaultChannel); template.IsTier(tier) {
			return tier
		}
	case schema == template.Semver:
		return template.TierOf(channel)
	case schema == "" && template.IsTier(channel) && !slices.Contains(names, channel):
		// Only the rendered catalog is at hand, and its channels look as if a semver template had made them.
		generated := slices.ContainsFunc(names, func(name string) bool { return template.TierOf(name) != name })
		if generated && (channel != strings.ToLower(channel) || place.Entry("").Silent()) {
			return channel
		}
	}
	return ""
}

// withAssumedEdge lets a bundle replace its channel's head, where its entry is yet to be written by hand or by a pipeline that is not known.
// That is for a bundle that declares no edge, and for one that only skips if the head's own CSV only skips, yet its entry replaces.
func (s Site) withAssumedEdge(f *Folder, entry catalog.Entry, channel string) catalog.Entry {
	head := s.Head(channel)
	if head == "" || entry.Replaces != "" || entry.BuildsOn(head) || !entry.Silent() && !s.replacesWasGenerated(f, head, channel) {
		return entry
	}
	notice := catalog.Notice{Kind: rule.AssumedEdge, Channel: channel, Bundle: f.Name, Message: result.Hop{From: head, To: f.Name}.Assumption()}
	entry.Assumed = !slices.Contains(slices.Collect(s.Sources(entry)), head)
	if !entry.Assumed {
		notice.Kind = rule.AssumedReplaces
		notice.Message = f.Name + " declares no replaces, so it is assumed to replace " + head + ", as in semver mode; in replaces mode it would be a second head"
	}
	entry.Replaces, s.Notices = head, append(s.Notices, notice)
	return entry
}

func (s Site) replacesWasGenerated(f *Folder, head, channel string) bool {
	i := slices.IndexFunc(s.Bundles, func(b catalog.Bundle) bool { return b.Name == head })
	if s.CSVOf == nil || i < 0 || s.Entries(head)[channel].Replaces == "" || compareVersions(f.Version, s.Bundles[i].Version) < 0 {
		return false
	}
	csv := s.CSVOf(s.Bundles[i])
	return csv.Replaces == "" && (csv.SkipRange != "" || len(csv.Skips) > 0)
}
