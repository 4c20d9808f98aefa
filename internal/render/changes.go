package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/assess/triage"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/sorting"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// isNew reports whether an edge is part of the change that the run judges.
func (v *packageView) isNew(e *edgeView) bool {
	return e.Fails || e.Change == result.New || v.bundle(e.To).Candidate || e.newlyLoses()
}

func newlyStranded(s result.Stranded) bool { return s.Fails || s.Change == result.New }

// newCauses leaves out the findings that the baseline's edge had too, unless that leaves none.
func newCauses(e *edgeView) []*result.Finding {
	causes := e.causes()
	if fresh := lists.Filter(causes, func(f *result.Finding) bool { return slices.Contains(e.NewFindings, f.ID) }); len(fresh) > 0 {
		return fresh
	}
	return causes
}

// changeTotals sorts a change's edges by how they compare with the baseline.
type changeTotals struct {
	fresh             tally
	fixed, rest       result.Counts
	stranded, defects int
	// warned counts those of the stranded bundles that are only warnings.
	warned       int
	gap, removed string
}

func totalChanges(views []*packageView) changeTotals {
	t := changeTotals{gap: gapWords(views), removed: removalWords(views)}
	for _, v := range views {
		t.stranded += distinctBundles(lists.Filter(v.Stranded, newlyStranded))
		_, warned := v.Warnings()
		t.warned += warned
		t.defects += len(v.failingDefectLines())
		for _, e := range v.edges {
			switch {
			case v.isNew(e):
				t.fresh.add(e)
			case e.Change == result.Fixed:
				t.fixed.Add(e.Verdict)
			default:
				t.rest.Add(e.Verdict)
			}
		}
	}
	return t
}

func (t changeTotals) headline() string {
	besides := joined(" and ", when(t.stranded > 0, counted(t.stranded, "bundle")+agree(t.stranded, " is", " are")+" newly stranded"+
		when(t.warned > 0, " ("+agree(t.stranded, "it", number(t.warned))+onlyWarnings(t.warned)+")")),
		when(t.defects > 0, counted(t.defects, "new defect")+" in the graph "+agree(t.defects, "stops", "stop")+" classic OLM"))
	if t.fresh.total() == 0 {
		return joined(", but ", "no "+when(t.gap != "", "known ")+"upgrade is new or worse", joined("; ", t.gap, besides, t.removed))
	}
	return joined("; ", t.fresh.headline("new upgrade"), t.gap, besides, t.removed)
}

func (t changeTotals) restWords(r *result.Report) string {
	lead := "Unchanged, and not counted: "
	if r.Baseline == nil {
		lead = "Already in the catalog, and not counted: "
	}
	same := r.Summary.UnchangedPackages
	return joined(" ", when(t.rest.Total > 0, lead+counted(t.rest.Total, "upgrade")+" ("+byVerdict(t.rest)+")."),
		when(same > 0, counted(same, "package")+agree(same, " is", " are")+" as in the baseline, and "+agree(same, "was", "were")+" not read."))
}

func changeTitle(r *result.Report) string {
	if r.Released != nil && r.Baseline == nil {
		return "Since " + r.Released.Ref
	}
	if len(r.Settings.Candidates) > 0 && r.Released == nil {
		return agree(len(r.Settings.Candidates), "Candidate ", "Candidates ") + listed(r.Settings.Candidates, 3)
	}
	if r.Baseline.Since != "" {
		return "Since " + strings.Replace(r.Baseline.Since, r.Baseline.Commit, fmt.Sprintf("%.12s", r.Baseline.Commit), 1)
	}
	return "Against " + cmp.Or(r.Baseline.Source, "the baseline")
}

func (v *packageView) newEdges() []*edgeView { return lists.Filter(v.edges, v.isNew) }

// changedPackages returns those with something new, the ones that fail first.
func changedPackages(views []*packageView) []*packageView {
	changed := lists.Filter(views, (*packageView).isChanged)
	notable := func(v *packageView) bool { return slices.ContainsFunc(v.newEdges(), (*edgeView).needsAttention) }
	slices.SortStableFunc(changed, func(a, b *packageView) int {
		return cmp.Or(sorting.TrueFirst(a.fails(), b.fails()), sorting.TrueFirst(notable(a), notable(b)), triage.CompareHarm(a.harm(), b.harm()))
	})
	return changed
}

func (v *packageView) isChanged() bool {
	return v.hasNews() || slices.ContainsFunc(v.Problems, func(p result.Problem) bool { return p.New })
}

// hasNews leaves out the problems that fail nothing, which are listed apart.
func (v *packageView) hasNews() bool {
	return slices.ContainsFunc(v.edges, v.isNew) || slices.ContainsFunc(v.Stranded, newlyStranded) || v.fails()
}

func (v *packageView) fails() bool {
	edges, stranded, defects := v.Failures()
	return edges+stranded+defects > 0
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
		fixed := lists.Filter(v.edges, func(e *edgeView) bool { return e.Change == result.Fixed && !v.isNew(e) })
		return joined("; ", lists.Map(lists.Group(fixed, verdictWords), func(same []*edgeView) string {
			return v.edgeWords(same, style) + ": now " + verdictWords(same[0])
		})...)
	})
}

func withdrawnLines(views []*packageView, style Style) []string {
	return linePerPackage(views, func(v *packageView) string {
		return listed(lists.Map(v.Withdrawn, func(h result.Hop) string { return v.hop(h.From, h.To) }), style.limit(3))
	})
}

const newlyDetectedTitle = "Newly detected, and not counted, as the release that saved the baseline did not look for it"

func newlyDetectedLines(views []*packageView, style Style) []string {
	return linePerPackage(views, func(v *packageView) string {
		stranded := lists.Map(lists.Filter(v.Stranded, func(s result.Stranded) bool { return s.NewlyDetected }), func(s result.Stranded) string { return s.Bundle })
		edges := lists.Filter(v.edges, func(e *edgeView) bool { return len(e.NewlyDetected) > 0 })
		var findings []*result.Finding
		for _, e := range edges {
			findings = append(findings, lists.Filter(e.meaning.Findings, func(f *result.Finding) bool { return slices.Contains(e.NewlyDetected, f.ID) })...)
		}
		return joined("; ", when(len(edges) > 0, listed(v.rulesOf(findings), style.limit(3))+" on "+v.edgeWords(edges, style)),
			when(len(stranded) > 0, v.bundleWords(stranded, style)+" stranded"))
	})
}

func prunedLines(views []*packageView, style Style) []string {
	return linePerPackage(views, func(v *packageView) string {
		return v.bundleWords(lists.Map(lists.Filter(v.Bundles, func(b result.Bundle) bool { return b.Pruned }), bundleName), style)
	})
}

func (v *packageView) newlyStrandedLines(style Style) []string {
	var lines []string
	for _, group := range v.strandedByChannels(lists.Filter(v.Stranded, newlyStranded)) {
		for _, line := range v.stuckLines(group.stuck, style) {
			lines = append(lines, "Newly stranded, with no route to the head of "+channelWords(group.channels)+": "+line+".")
		}
	}
	return lines
}

func otherPackagesTitle(detailed []*packageView) string {
	return "New in " + when(len(detailed) > 0, "other ") + "packages (--package NAME or --all shows them in full)"
}

// aside is a part of a change that fails nothing.
type aside struct {
	title, brief string
	lines        []string
}

func asidesOf(views []*packageView, style Style) []aside {
	return []aside{
		{"Fixed", "fixed upgrades", fixedLines(views, style)},
		{"No longer offered, and failed in the baseline", "withdrawn upgrades that failed", withdrawnLines(views, style)},
		{newlyDetectedTitle, "newly detected findings", newlyDetectedLines(views, style)},
		{"Pruned from the catalog, but judged, as clusters may still run them", "pruned bundles", prunedLines(views, style)},
	}
}

// closingWords counts what is not new, and what there was no room for.
func closingWords(r *result.Report, views []*packageView, room room, style Style) string {
	totals := totalChanges(views)
	var unseen []string
	if !room.asides {
		for _, aside := range asidesOf(views, style) {
			unseen = append(unseen, when(len(aside.lines) > 0, aside.brief+" in "+counted(len(aside.lines), "package")))
		}
	}
	if room.terse() {
		for _, same := range lists.Group(r.Waivers, func(w result.Waiver) result.WaiverStatus { return w.Status }) {
			unseen = append(unseen, when(same[0].Status != result.WaiverOutOfScope, counted(len(same), string(same[0].Status)+" waiver")))
		}
	}
	unseen = nonEmpty(append(unseen, when(room.rows == 0 && totals.fresh.total() > 1, "the list of new upgrades"))...)
	return joined(" ", when(!room.terse(), totals.fresh.hypotheticalWords()), totals.restWords(r), when(len(unseen) > 0, "Not shown: "+listed(unseen, 0)+"."),
		when(!style.All && totals.rest.Total+len(unseen) > 0, "--all shows everything."))
}
