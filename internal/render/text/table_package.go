package text

import (
	"cmp"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/assess/triage"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/sorting"
	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/internal/render/screen"
	"github.com/catalog-audit/catalog-audit/internal/render/view"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// channelView is a channel with the edges that it offers.
type channelView struct {
	result.Channel
	edges    []*view.Edge
	counts   result.Counts
	stranded []result.Stranded
	detours  []result.Detour
}

// channelViews puts the default channel first, then those with the latest head.
func channelViews(v *view.Package) []channelView {
	channels := lists.Map(v.Channels, func(c result.Channel) channelView {
		edges := lists.Filter(v.Upgrades, func(e *view.Edge) bool { return slices.Contains(e.Channels, c.Name) })
		return channelView{
			Channel: c, edges: edges, counts: view.CountEdges(edges),
			stranded: lists.Filter(v.Stranded, func(s result.Stranded) bool { return s.Channel == c.Name }),
			detours:  lists.Filter(v.Detours, func(d result.Detour) bool { return d.Channel == c.Name }),
		}
	})
	slices.SortStableFunc(channels, func(a, b channelView) int {
		return cmp.Or(sorting.TrueFirst(a.Name == v.DefaultChannel, b.Name == v.DefaultChannel),
			sorting.TrueFirst(a.counts.Accepted < a.counts.Total, b.counts.Accepted < b.counts.Total),
			cmp.Compare(v.Position[b.Head], v.Position[a.Head]))
	})
	return channels
}

// switchedOff reports whether the preflight would count, but for its switch.
func switchedOff(v *view.Package) bool {
	return v.PreflightOff && result.Platform{OLM: v.Platform.OLM}.Counting().Has(result.Preflight)
}

func (t *terminal) packageNotices(indent int, v *view.Package) {
	for _, line := range v.BuiltLines() {
		t.Say(indent, screen.Faint, "%s", line)
	}
	if v.Deprecation != "" {
		t.Item(indent, screen.Yellow, "The package is deprecated: %s", t.Clip(v.Deprecation, 3))
	}
	if releases := view.ReleasesOfEntries(v.Parts()); len(releases) > 0 && len(releases) < len(t.r.Settings.OpenShift) {
		t.Say(indent, screen.Faint, "This is for OpenShift %s only.", release.Words(releases))
	}
	switch {
	case switchedOff(v) && v.Platform.OLM == result.Both:
		t.Say(indent, screen.Yellow, "The preflight is switched off for this package, so its verdict does not count.")
	case switchedOff(v):
		t.Say(indent, screen.Yellow, "The preflight is switched off for this package, so only the API server's verdict counts%s.", say.If(v.Tally.Installs, ", and the install's"))
	}
}

func (t *terminal) packageInFull(v *view.Package) {
	t.packageNotices(0, v)
	channels := channelViews(v)
	detailed, _ := lists.First(channels, t.style.Limit(view.DetailedChannels))
	var marks legend
	t.releaseGrid(v, v.Upgrades, &marks)
	for i, c := range detailed {
		t.channel(v, c, detailed[:i], &marks)
	}
	t.legend(marks)
	t.otherChannels(v, channels[len(detailed):])
	t.section("Deprecated bundles", v.DeprecatedBundleLines(t.style))
	t.section(view.CeilingTitle, v.CeilingLines(t.style))
	t.problems([]*view.Package{v})
	t.findings(v)
	if !triage.IsChange(t.r) { // the news of a change have told it
		t.advice(0, v.AdviceFor(t.r, t.style))
	}
	t.notes(v)
}

func (t *terminal) channel(v *view.Package, c channelView, earlier []channelView, marks *legend) {
	head := "no single head"
	if c.Head != "" {
		head = "head " + v.Label(c.Head)
	}
	t.Heading("Channel %s%s, %s", c.Name, say.If(c.Name == v.DefaultChannel, " (default)"), head)
	if c.Deprecation != "" {
		t.Item(2, screen.Yellow, "Deprecated: %s", t.Clip(c.Deprecation, 3))
	}
	stranded, detours := lists.Map(c.stranded, v.StrandedAt), lists.Map(c.detours, v.DetourAt)
	twin := slices.IndexFunc(earlier, func(other channelView) bool {
		return slices.Equal(other.edges, c.edges) && slices.Equal(lists.Map(other.stranded, v.StrandedAt), stranded) &&
			!slices.ContainsFunc(c.edges, func(e *view.Edge) bool { return v.IsChosen(e, c.Name) != v.IsChosen(e, other.Name) })
	})
	if twin >= 0 && len(c.edges) > 0 && !t.style.All {
		t.Say(2, screen.Plain, "%s, the same as in channel %s", view.CountWords(c.counts), earlier[twin].Name)
		return
	}
	t.Say(2, screen.Plain, "%s", view.CountWords(c.counts))
	t.Gap()
	t.matrix(v, c, marks)
	t.stuckBundles(v, say.Count(len(stranded), "bundle")+" stranded, with no route to the head:", screen.Red, stranded)
	t.stuckBundles(v, say.Count(len(detours), "bundle")+" can reach the head only by pinning versions, as OLM's own choice is rejected:", screen.Yellow, detours)
}

func (t *terminal) stuckBundles(v *view.Package, title string, tone screen.Tone, stuck []view.StuckBundle) {
	if len(stuck) > 0 {
		t.Gap()
		t.Say(2, tone, "%s", title)
		t.items(4, v.StuckLines(stuck, t.style))
	}
}

func (t *terminal) otherChannels(v *view.Package, channels []channelView) {
	if len(channels) == 0 {
		return
	}
	t.Heading("Other channels (--channel NAME or --all shows their upgrades)")
	channels, rest := lists.First(channels, view.ShownRows)
	table := &screen.Table{Indent: 2, Columns: []screen.Column{
		{Title: "CHANNEL", Elastic: true}, {Title: "HEAD", Spare: 2}, {Title: "UPGRADES"}, {Title: "STRANDED", Right: true},
		{Title: "DETOURS", Right: true, Spare: 1},
	}}
	for _, c := range channels {
		table.Add(textCell(c.Name+say.If(c.Deprecation != "", " (deprecated)")), textCell(v.Label(c.Head)), textCell(cmp.Or(view.ByVerdict(c.counts), "none")),
			countCell(len(c.stranded), screen.Red), countCell(len(c.detours), screen.Yellow))
	}
	t.Table(table)
	t.leftOut(2, rest, say.Count(rest, "more channel"))
}
