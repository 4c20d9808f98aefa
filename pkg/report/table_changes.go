package report

import (
	"cmp"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/screen"
)

// changes writes a gate's report: what is new, what is fixed, and the rest as counts.
func (t *terminal) changes(views []*packageView) {
	totals := totalChanges(views)
	t.Heading("%s: %s", gateTitle(t.r), totals.headline())
	t.Say(0, screen.Faint, "%s", scopeWords(t.r))
	changed := changedPackages(views)
	detailed, rest := firstOf(changed, t.style.limit(detailedPackages))
	for _, v := range detailed {
		t.newInPackage(v)
	}
	if rest > 0 {
		t.Heading("New in other packages (--package NAME or --all shows them in full)")
		others, more := firstOf(changed[len(detailed):], shownRows)
		for _, v := range others {
			t.Item(2, screen.Plain, "%s: %s", v.Name, totalChanges([]*packageView{v}).headline())
		}
		t.leftOut(2, more, counted(more, "more package"))
	}
	if t.r.Summary.Outcome == Incomplete || totals.fresh.Unknown > 0 {
		t.unknown(views)
	}
	t.howToFix()
	t.section("Fixed", fixedLines(views, t.style))
	t.section("No longer offered, and failed in the baseline", withdrawnLines(views, t.style))
	t.section("Pruned from the catalog, but judged, as clusters may still run them", prunedLines(views, t.style))
	t.problems(changed)
	if words := totals.restWords(t.r); words != "" {
		t.Gap()
		t.Say(0, screen.Plain, "%s%s", words, when(totals.rest.Total > 0 && !t.style.All, " --all shows every upgrade."))
	}
	if t.style.All && totals.rest.Total > 0 {
		for _, v := range worstPackagesFirst(views) {
			t.Heading("== All of %s: %s", v.Name, v.counts.headline())
			t.packageInFull(v)
		}
	}
	t.waivers()
	t.next(changed, (*packageView).newEdges)
}

func gateTitle(r *Report) string {
	if len(r.Settings.Candidates) > 0 {
		return agree(len(r.Settings.Candidates), "Candidate ", "Candidates ") + listed(r.Settings.Candidates, 3)
	}
	return "Against " + cmp.Or(r.Baseline.Source, "the baseline")
}

func (v *packageView) newEdges() []*edgeView { return filtered(v.edges, v.isNew) }

// changedPackages returns those with something new, the ones that fail first.
func changedPackages(views []*packageView) []*packageView {
	changed := filtered(views, func(v *packageView) bool {
		return len(v.Advice) > 0 || slices.ContainsFunc(v.edges, v.isNew) || slices.ContainsFunc(v.Stranded, Stranded.isNew)
	})
	loud := func(v *packageView) bool { return slices.ContainsFunc(v.newEdges(), (*edgeView).loud) }
	slices.SortStableFunc(changed, func(a, b *packageView) int {
		return cmp.Or(trueFirst(a.fails(), b.fails()), trueFirst(loud(a), loud(b)))
	})
	return changed
}

func (v *packageView) fails() bool {
	return slices.ContainsFunc(v.edges, func(e *edgeView) bool { return e.Fails }) ||
		slices.ContainsFunc(v.Stranded, func(s Stranded) bool { return s.Fails })
}

func (t *terminal) newInPackage(v *packageView) {
	edges := v.newEdges()
	t.Heading("New in %s", v.Name)
	var marks legend
	t.edgeList(v, edges, "", &marks)
	t.legend(marks)
	for _, same := range grouped(filtered(v.Stranded, Stranded.isNew), func(s Stranded) string { return s.Channel }) {
		t.blockades(v, "Newly stranded, with no route to the head of channel "+same[0].Channel+":", screen.Red, mapped(same, Stranded.blockade))
	}
	for _, advice := range v.Advice {
		t.Gap()
		t.Say(2, screen.Cyan, "%s", v.adviceWords(advice))
	}
	t.findings(v, v.uses(edges, newCauses))
}

// linePerPackage words each package that has something to say.
func linePerPackage(views []*packageView, words func(*packageView) string) []string {
	var lines []string
	for _, v := range views {
		if text := words(v); text != "" {
			lines = append(lines, v.Name+": "+text)
		}
	}
	return lines
}

func fixedLines(views []*packageView, style Style) []string {
	return linePerPackage(views, func(v *packageView) string {
		fixed := filtered(v.edges, func(e *edgeView) bool { return e.Change == Fixed && !v.isNew(e) })
		return joined("; ", mapped(grouped(fixed, verdictWords), func(same []*edgeView) string {
			return v.edgeWords(same, style) + ": now " + verdictWords(same[0])
		})...)
	})
}

func withdrawnLines(views []*packageView, style Style) []string {
	return linePerPackage(views, func(v *packageView) string {
		return listed(mapped(v.Withdrawn, func(h Hop) string { return v.hop(h.From, h.To) }), style.limit(3))
	})
}

func prunedLines(views []*packageView, style Style) []string {
	return linePerPackage(views, func(v *packageView) string {
		return v.bundleWords(mapped(filtered(v.Bundles, func(b Bundle) bool { return b.Pruned }), bundleName), style)
	})
}
