package render

import (
	"cmp"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/assess/triage"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/sorting"
	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/render/screen"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// channelView is a channel with the edges that it offers.
type channelView struct {
	result.Channel
	edges    []*edgeView
	counts   result.Counts
	stranded []result.Stranded
	detours  []result.Detour
}

// channelViews puts the default channel first, then those with the latest head.
func (v *packageView) channelViews() []channelView {
	channels := lists.Map(v.Channels, func(c result.Channel) channelView {
		edges := lists.Filter(v.edges, func(e *edgeView) bool { return slices.Contains(e.Channels, c.Name) })
		return channelView{
			Channel: c, edges: edges, counts: countEdges(edges),
			stranded: lists.Filter(v.Stranded, func(s result.Stranded) bool { return s.Channel == c.Name }),
			detours:  lists.Filter(v.Detours, func(d result.Detour) bool { return d.Channel == c.Name }),
		}
	})
	slices.SortStableFunc(channels, func(a, b channelView) int {
		return cmp.Or(sorting.TrueFirst(a.Name == v.DefaultChannel, b.Name == v.DefaultChannel),
			sorting.TrueFirst(a.counts.Accepted < a.counts.Total, b.counts.Accepted < b.counts.Total),
			cmp.Compare(v.position[b.Head], v.position[a.Head]))
	})
	return channels
}

// switchedOff reports whether the preflight would count, but for its switch.
func (v *packageView) switchedOff() bool {
	return v.PreflightOff && result.Platform{OLM: v.platform.OLM}.Counting().Has(result.Preflight)
}

func (t *terminal) packageNotices(indent int, v *packageView) {
	for _, line := range v.builtLines() {
		t.Say(indent, screen.Faint, "%s", line)
	}
	if v.Deprecation != "" {
		t.Item(indent, screen.Yellow, "The package is deprecated: %s", t.Clip(v.Deprecation, 3))
	}
	if releases := releasesOfEntries(v.parts()); len(releases) > 0 && len(releases) < len(t.r.Settings.OpenShift) {
		t.Say(indent, screen.Faint, "This is for OpenShift %s only.", release.Words(releases))
	}
	switch {
	case v.switchedOff() && v.platform.OLM == result.Both:
		t.Say(indent, screen.Yellow, "The preflight is switched off for this package, so its verdict does not count.")
	case v.switchedOff():
		t.Say(indent, screen.Yellow, "The preflight is switched off for this package, so only the API server's verdict counts%s.", when(v.tally.installs, ", and the install's"))
	}
}

func (t *terminal) packageInFull(v *packageView) {
	t.packageNotices(0, v)
	channels := v.channelViews()
	detailed, _ := firstOf(channels, t.style.limit(detailedChannels))
	var marks legend
	t.releaseGrid(v, v.edges, &marks)
	for i, c := range detailed {
		t.channel(v, c, detailed[:i], &marks)
	}
	t.legend(marks)
	t.otherChannels(v, channels[len(detailed):])
	t.section("Deprecated bundles", v.deprecatedBundleLines(t.style))
	t.section(ceilingTitle, v.ceilingLines(t.style))
	t.problems([]*packageView{v})
	t.findings(v)
	if !triage.IsChange(t.r) { // the news of a change have told it
		t.advice(0, v.advice(t.r, t.style))
	}
	t.notes(v)
}

func (t *terminal) channel(v *packageView, c channelView, earlier []channelView, marks *legend) {
	head := "no single head"
	if c.Head != "" {
		head = "head " + v.label(c.Head)
	}
	t.Heading("Channel %s%s, %s", c.Name, when(c.Name == v.DefaultChannel, " (default)"), head)
	if c.Deprecation != "" {
		t.Item(2, screen.Yellow, "Deprecated: %s", t.Clip(c.Deprecation, 3))
	}
	stranded, detours := lists.Map(c.stranded, v.strandedAt), lists.Map(c.detours, v.detourAt)
	twin := slices.IndexFunc(earlier, func(other channelView) bool {
		return slices.Equal(other.edges, c.edges) && slices.Equal(lists.Map(other.stranded, v.strandedAt), stranded) &&
			!slices.ContainsFunc(c.edges, func(e *edgeView) bool { return v.isChosen(e, c.Name) != v.isChosen(e, other.Name) })
	})
	if twin >= 0 && len(c.edges) > 0 && !t.style.All {
		t.Say(2, screen.Plain, "%s, the same as in channel %s", countWords(c.counts), earlier[twin].Name)
		return
	}
	t.Say(2, screen.Plain, "%s", countWords(c.counts))
	t.Gap()
	t.matrix(v, c, marks)
	t.stuckBundles(v, counted(len(stranded), "bundle")+" stranded, with no route to the head:", screen.Red, stranded)
	t.stuckBundles(v, counted(len(detours), "bundle")+" can reach the head only by pinning versions, as OLM's own choice is rejected:", screen.Yellow, detours)
}

func (t *terminal) stuckBundles(v *packageView, title string, tone screen.Tone, stuck []stuckBundle) {
	if len(stuck) > 0 {
		t.Gap()
		t.Say(2, tone, "%s", title)
		t.items(4, v.stuckLines(stuck, t.style))
	}
}

func (t *terminal) otherChannels(v *packageView, channels []channelView) {
	if len(channels) == 0 {
		return
	}
	t.Heading("Other channels (--channel NAME or --all shows their upgrades)")
	channels, rest := firstOf(channels, shownRows)
	table := &screen.Table{Indent: 2, Columns: []screen.Column{
		{Title: "CHANNEL", Elastic: true}, {Title: "HEAD", Spare: 2}, {Title: "UPGRADES"}, {Title: "STRANDED", Right: true},
		{Title: "DETOURS", Right: true, Spare: 1},
	}}
	for _, c := range channels {
		table.Add(textCell(c.Name+when(c.Deprecation != "", " (deprecated)")), textCell(v.label(c.Head)), textCell(cmp.Or(byVerdict(c.counts), "none")),
			countCell(len(c.stranded), screen.Red), countCell(len(c.detours), screen.Yellow))
	}
	t.Table(table)
	t.leftOut(2, rest, counted(rest, "more channel"))
}
