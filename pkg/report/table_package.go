package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/screen"
	"github.com/catalog-audit/catalog-audit/pkg/crdcheck"
)

// channelView is a channel with the edges that it offers.
type channelView struct {
	Channel
	edges    []*edgeView
	counts   Counts
	stranded []Stranded
	detours  []Detour
}

// channelViews puts the default channel first, then those with the latest head.
func (v *packageView) channelViews() []channelView {
	channels := mapped(v.Channels, func(c Channel) channelView {
		edges := filtered(v.edges, func(e *edgeView) bool { return slices.Contains(e.Channels, c.Name) })
		return channelView{
			Channel: c, edges: edges, counts: countEdges(edges),
			stranded: filtered(v.Stranded, func(s Stranded) bool { return s.Channel == c.Name }),
			detours:  filtered(v.Detours, func(d Detour) bool { return d.Channel == c.Name }),
		}
	})
	slices.SortStableFunc(channels, func(a, b channelView) int {
		return cmp.Or(trueFirst(a.Name == v.DefaultChannel, b.Name == v.DefaultChannel),
			trueFirst(a.counts.Accepted < a.counts.Total, b.counts.Accepted < b.counts.Total),
			cmp.Compare(v.position[b.Head], v.position[a.Head]))
	})
	return channels
}

func (t *terminal) packageInFull(v *packageView) {
	if v.Deprecation != "" {
		t.Item(0, screen.Yellow, "The package is deprecated: %s", t.Clip(v.Deprecation, 3))
	}
	if v.PreflightOff && !v.v0 {
		t.Say(0, screen.Yellow, "The preflight is switched off for this package, so only the API server's verdict counts.")
	}
	channels := v.channelViews()
	detailed, _ := firstOf(channels, t.style.limit(detailedChannels))
	var marks legend
	for i, c := range detailed {
		t.channel(v, c, detailed[:i], &marks)
	}
	t.legend(marks)
	t.otherChannels(v, channels[len(detailed):])
	t.deprecatedBundles(v)
	t.problems([]*packageView{v})
	t.findings(v, v.uses(v.edges, (*edgeView).causes))
	t.asides(v)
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
	twin := slices.IndexFunc(earlier, func(other channelView) bool {
		return slices.Equal(other.edges, c.edges) &&
			!slices.ContainsFunc(c.edges, func(e *edgeView) bool { return v.isChosen(e, c.Name) != v.isChosen(e, other.Name) })
	})
	if twin >= 0 && len(c.edges) > 0 && !t.style.All {
		t.Say(2, screen.Plain, "%s, the same as in channel %s", c.counts.words(), earlier[twin].Name)
	} else {
		t.Say(2, screen.Plain, "%s", c.counts.words())
		t.Gap()
		t.matrix(v, c, marks)
	}
	t.blockades(v, "Stranded, with no route to the head:", screen.Red, mapped(c.stranded, Stranded.blockade))
	t.blockades(v, "Detour needed, as OLM's own choice is rejected but pinned versions reach the head:", screen.Yellow,
		mapped(c.detours, func(d Detour) blockade { return blockade{d.Bundle, d.BlockedBy} }))
}

func (t *terminal) blockades(v *packageView, title string, tone screen.Tone, blockades []blockade) {
	if len(blockades) > 0 {
		t.Gap()
		t.Say(2, tone, "%s", title)
		t.items(4, v.blockadeLines(blockades, t.style))
	}
}

func (t *terminal) otherChannels(v *packageView, channels []channelView) {
	if len(channels) == 0 {
		return
	}
	t.Heading("Other channels (--channel NAME or --all shows their upgrades)")
	channels, rest := firstOf(channels, shownRows)
	table := &screen.Table{Indent: 2, Columns: []screen.Column{
		{Title: "CHANNEL", Elastic: true}, {Title: "HEAD", Spare: true}, {Title: "UPGRADES"}, {Title: "STRANDED", Right: true},
		{Title: "DETOURS", Right: true, Spare: true},
	}}
	for _, c := range channels {
		table.Add(textCell(c.Name+when(c.Deprecation != "", " (deprecated)")), textCell(v.label(c.Head)), textCell(cmp.Or(c.counts.byVerdict(), "none")),
			countCell(len(c.stranded), screen.Red), countCell(len(c.detours), screen.Yellow))
	}
	t.Table(table)
	t.leftOut(2, rest, counted(rest, "more channel"))
}

func (t *terminal) deprecatedBundles(v *packageView) {
	deprecated := filtered(v.Bundles, func(b Bundle) bool { return b.Deprecation != "" })
	t.section("Deprecated bundles", mapped(grouped(deprecated, func(b Bundle) string { return b.Deprecation }), func(same []Bundle) string {
		return v.bundleWords(mapped(same, bundleName), t.style) + ": " + same[0].Deprecation
	}))
}

func bundleName(b Bundle) string { return b.Name }

// findings lists the reasons and hazards, grouped by CRD and version.
func (t *terminal) findings(v *packageView, uses []*findingUse) {
	if len(uses) == 0 {
		return
	}
	shown, rest := v.choose(uses, t.style.limit(shownFindings))
	t.Heading("Findings%s", when(rest > 0, fmt.Sprintf(" (%d of %s, the gravest of each rule)", len(shown), number(len(uses)))))
	for i, group := range grouped(shown, func(u *findingUse) string { return subject(u.Finding) }) {
		if i > 0 {
			t.Gap()
		}
		t.Say(2, screen.Bold, "%s", cmp.Or(subject(group[0].Finding), "The bundle as a whole"))
		for _, use := range group {
			t.finding(v, use)
		}
	}
	if rest > 0 {
		t.Gap()
		t.leftOut(2, rest, counted(rest, "finding")+" ("+ruleCounts(filtered(uses, func(u *findingUse) bool { return !slices.Contains(shown, u) }))+")")
	}
}

func (t *terminal) finding(v *packageView, use *findingUse) {
	t.noteFix(use.Rule)
	t.Item(4, screen.Plain, "%s", joined(": ", use.Path, t.Clip(use.Message, 4)))
	if change := valueChange(use.Finding); change != "" {
		t.Field(6, "value:", screen.Plain, change)
	}
	gates, tone := use.gates(), screen.Yellow
	if v.verdict(gates) == crdcheck.Rejected && use.Impact != crdcheck.Harmless {
		tone = screen.Red
	}
	t.Field(6, use.Rule+":", tone, cmp.Or(v.effect(use.Finding, gates), "does not count"))
	t.Field(6, "on:", screen.Plain, v.edgeWords(use.edges, t.style))
}

// valueChange gives the old and new value, unless the message has them or they
// are too long for a list. The explain command shows them always.
func valueChange(f *crdcheck.Finding) string {
	const longest = 100
	before, after := string(f.Old), string(f.New)
	told := func(value string) bool { return strings.Contains(f.Message, strings.Trim(value, `"`)) }
	if told(before) && told(after) || len(before)+len(after) > longest {
		return ""
	}
	return cmp.Or(before, "(none)") + " -> " + cmp.Or(after, "(none)")
}

// ruleCounts counts findings by rule, the commonest first.
func ruleCounts(uses []*findingUse) string {
	groups := grouped(uses, func(u *findingUse) string { return u.Rule })
	slices.SortStableFunc(groups, func(a, b []*findingUse) int { return cmp.Compare(len(b), len(a)) })
	counts, rest := firstOf(mapped(groups, func(same []*findingUse) string { return number(len(same)) + " " + same[0].Rule }), 4)
	return strings.Join(counts, ", ") + when(rest > 0, " and others")
}

// asides tells, quietly, of what decides no verdict.
func (t *terminal) asides(v *packageView) {
	rest := v.uses(v.edges, v.bystanders)
	var lines []string
	if idle := filtered(rest, func(u *findingUse) bool { return !isNote(u.Finding) && !v.isReason(u.Finding, u.Gates) }); len(idle) > 0 {
		lines = append(lines, v.idleLines(idle, t.style)...)
	}
	notes := filtered(rest, func(u *findingUse) bool { return isNote(u.Finding) })
	for _, same := range grouped(notes, func(u *findingUse) string { return u.Rule + when(t.style.All, u.ID) }) {
		var targets []string
		for _, use := range same {
			targets = append(targets, targetsOf(use.edges)...)
		}
		latest := slices.MaxFunc(same, func(a, b *findingUse) int { return cmp.Compare(a.latest, b.latest) })
		lines = append(lines, fmt.Sprintf("%s: %s%s", v.bundleWords(targets, t.style), findingLine(latest.Finding),
			when(len(same) > 1, ", and "+number(len(same)-1)+" more like it")))
	}
	if len(v.Dangling) > 0 {
		names := v.inVersionOrder(mapped(v.Dangling, func(d Dangling) string { return d.Name }))
		lines = append(lines, "Named by replaces or skips, but not in the catalog, so not checked: "+listed(names, t.style.limit(3))+".")
	}
	for i, line := range lines {
		if i == 0 {
			t.Heading("Notes")
		}
		t.Item(2, screen.Faint, "%s", t.Clip(line, 4))
	}
}

// bystanders returns an edge's findings that are neither a reason nor a hazard.
func (v *packageView) bystanders(e *edgeView) []*crdcheck.Finding {
	return filtered(mapped(e.Findings, func(id string) *crdcheck.Finding { return v.byID[id] }), func(f *crdcheck.Finding) bool {
		return f != nil && !f.Hazard && !v.isReason(f, e.Gates)
	})
}

// idleLines tells of findings that stop only gates that do not count.
func (v *packageView) idleLines(idle []*findingUse, style Style) []string {
	if style.All {
		return mapped(idle, func(u *findingUse) string {
			return fmt.Sprintf("Does not count here, but %s: %s, on %s", v.stopped(u.Gates, false), findingLine(u.Finding), v.edgeWords(u.edges, style))
		})
	}
	var worst crdcheck.Gates
	for _, use := range idle {
		worst = worst.Merge(use.Gates)
	}
	gates := v.gates(worst)
	names := mapped(filtered(gates[:], func(g gate) bool { return stops(g.verdict) }), func(g gate) string { return g.name })
	return []string{fmt.Sprintf("%s %s only to %s, which %s not count here (%s). --all shows %s.", counted(len(idle), "finding"),
		agree(len(idle), "matters", "matter"), listed(names, 0), agree(len(names), "does", "do"), ruleCounts(idle), agree(len(idle), "it", "them"))}
}
