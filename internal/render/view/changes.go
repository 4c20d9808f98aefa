package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/assess/triage"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/sorting"
	"github.com/catalog-audit/catalog-audit/internal/render"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// IsNew reports whether an edge is part of the change that the run judges.
func (v *Package) IsNew(e *Edge) bool {
	return e.Fails || e.Change == result.New || v.BundleNamed(e.To).Candidate || e.newlyLoses()
}

func NewlyStranded(s result.Stranded) bool { return s.Fails || s.Change == result.New }

// NewCauses leaves out the findings that the baseline's edge had too, unless that leaves none.
func NewCauses(e *Edge) []*result.Finding {
	causes := e.Causes()
	if fresh := lists.Filter(causes, func(f *result.Finding) bool { return slices.Contains(e.NewFindings, f.ID) }); len(fresh) > 0 {
		return fresh
	}
	return causes
}

// changeTotals sorts a change's edges by how they compare with the baseline.
type changeTotals struct {
	Fresh             Tally
	fixed, Rest       result.Counts
	stranded, defects int
	// warned counts those of the stranded bundles that are only warnings.
	warned       int
	Gap, removed string
}

func TotalChanges(views []*Package) changeTotals {
	t := changeTotals{Gap: GapWords(views), removed: removalWords(views)}
	for _, v := range views {
		t.stranded += distinctBundles(lists.Filter(v.Stranded, NewlyStranded))
		_, warned := v.Warnings()
		t.warned += warned
		t.defects += len(v.FailingDefectLines())
		for _, e := range v.Upgrades {
			switch {
			case v.IsNew(e):
				t.Fresh.add(e)
			case e.Change == result.Fixed:
				t.fixed.Add(e.Verdict)
			default:
				t.Rest.Add(e.Verdict)
			}
		}
	}
	return t
}

func (t changeTotals) Headline() string {
	besides := say.Join(" and ", say.If(t.stranded > 0, say.Count(t.stranded, "bundle")+say.Agree(t.stranded, " is", " are")+" newly stranded"+
		say.If(t.warned > 0, " ("+say.Agree(t.stranded, "it", say.Number(t.warned))+onlyWarnings(t.warned)+")")),
		say.If(t.defects > 0, say.Count(t.defects, "new defect")+" in the graph "+say.Agree(t.defects, "stops", "stop")+" classic OLM"))
	if t.Fresh.total() == 0 {
		return say.Join(", but ", "no "+say.If(t.Gap != "", "known ")+"upgrade is new or worse", say.Join("; ", t.Gap, besides, t.removed))
	}
	return say.Join("; ", t.Fresh.Headline("new upgrade"), t.Gap, besides, t.removed)
}

func (t changeTotals) RestWords(r *result.Report) string {
	lead := "Unchanged, and not counted: "
	if r.Baseline == nil {
		lead = "Already in the catalog, and not counted: "
	}
	same := r.Summary.UnchangedPackages
	return say.Join(" ", say.If(t.Rest.Total > 0, lead+say.Count(t.Rest.Total, "upgrade")+" ("+ByVerdict(t.Rest)+")."),
		say.If(same > 0, say.Count(same, "package")+say.Agree(same, " is", " are")+" as in the baseline, and "+say.Agree(same, "was", "were")+" not read."))
}

func ChangeTitle(r *result.Report) string {
	if r.Released != nil && r.Baseline == nil {
		return "Since " + r.Released.Ref
	}
	if len(r.Settings.Candidates) > 0 && r.Released == nil {
		return say.Agree(len(r.Settings.Candidates), "Candidate ", "Candidates ") + say.List(r.Settings.Candidates, 3)
	}
	if r.Baseline.Since != "" {
		return "Since " + strings.Replace(r.Baseline.Since, r.Baseline.Commit, fmt.Sprintf("%.12s", r.Baseline.Commit), 1)
	}
	return "Against " + cmp.Or(r.Baseline.Source, "the baseline")
}

func (v *Package) NewEdges() []*Edge { return lists.Filter(v.Upgrades, v.IsNew) }

// ChangedPackages returns those with something new, the ones that fail first.
func ChangedPackages(views []*Package) []*Package {
	changed := lists.Filter(views, (*Package).IsChanged)
	notable := func(v *Package) bool { return slices.ContainsFunc(v.NewEdges(), (*Edge).NeedsAttention) }
	slices.SortStableFunc(changed, func(a, b *Package) int {
		return cmp.Or(sorting.TrueFirst(a.Fails(), b.Fails()), sorting.TrueFirst(notable(a), notable(b)), triage.CompareHarm(a.Harm(), b.Harm()))
	})
	return changed
}

func (v *Package) IsChanged() bool {
	return v.hasNews() || slices.ContainsFunc(v.Problems, func(p result.Problem) bool { return p.New })
}

// hasNews leaves out the problems that fail nothing, which are listed apart.
func (v *Package) hasNews() bool {
	return slices.ContainsFunc(v.Upgrades, v.IsNew) || slices.ContainsFunc(v.Stranded, NewlyStranded) || v.Fails()
}

func (v *Package) Fails() bool {
	edges, stranded, defects := v.Failures()
	return edges+stranded+defects > 0
}

// linePerPackage words each package that has something to say.
func linePerPackage(views []*Package, words func(*Package) string) []string {
	var lines []string
	for _, v := range views {
		if text := words(v); text != "" {
			lines = append(lines, v.Name+": "+text)
		}
	}
	return lines
}

func fixedLines(views []*Package, style render.Style) []string {
	return linePerPackage(views, func(v *Package) string {
		fixed := lists.Filter(v.Upgrades, func(e *Edge) bool { return e.Change == result.Fixed && !v.IsNew(e) })
		return say.Join("; ", lists.Map(lists.Group(fixed, VerdictWords), func(same []*Edge) string {
			return v.EdgeWords(same, style) + ": now " + VerdictWords(same[0])
		})...)
	})
}

func withdrawnLines(views []*Package, style render.Style) []string {
	return linePerPackage(views, func(v *Package) string {
		return say.List(lists.Map(v.Withdrawn, func(h result.Hop) string { return v.Hop(h.From, h.To) }), style.Limit(3))
	})
}

const newlyDetectedTitle = "Newly detected, and not counted, as the release that saved the baseline did not look for it"

func newlyDetectedLines(views []*Package, style render.Style) []string {
	return linePerPackage(views, func(v *Package) string {
		stranded := lists.Map(lists.Filter(v.Stranded, func(s result.Stranded) bool { return s.NewlyDetected }), func(s result.Stranded) string { return s.Bundle })
		edges := lists.Filter(v.Upgrades, func(e *Edge) bool { return len(e.NewlyDetected) > 0 })
		var findings []*result.Finding
		for _, e := range edges {
			findings = append(findings, lists.Filter(e.Meaning.Findings, func(f *result.Finding) bool { return slices.Contains(e.NewlyDetected, f.ID) })...)
		}
		return say.Join("; ", say.If(len(edges) > 0, say.List(v.RulesOf(findings), style.Limit(3))+" on "+v.EdgeWords(edges, style)),
			say.If(len(stranded) > 0, v.BundleWords(stranded, style)+" stranded"))
	})
}

func prunedLines(views []*Package, style render.Style) []string {
	return linePerPackage(views, func(v *Package) string {
		return v.BundleWords(lists.Map(lists.Filter(v.Bundles, func(b result.Bundle) bool { return b.Pruned }), BundleName), style)
	})
}

func (v *Package) NewlyStrandedLines(style render.Style) []string {
	var lines []string
	for _, group := range v.StrandedByChannels(lists.Filter(v.Stranded, NewlyStranded)) {
		for _, line := range v.StuckLines(group.Stuck, style) {
			lines = append(lines, "Newly stranded, with no route to the head of "+ChannelWords(group.Channels)+": "+line+".")
		}
	}
	return lines
}

func OtherPackagesTitle(detailed []*Package) string {
	return "New in " + say.If(len(detailed) > 0, "other ") + "packages (--package NAME or --all shows them in full)"
}

// aside is a part of a change that fails nothing.
type aside struct {
	Title, brief string
	Lines        []string
}

func AsidesOf(views []*Package, style render.Style) []aside {
	return []aside{
		{"Fixed", "fixed upgrades", fixedLines(views, style)},
		{"No longer offered, and failed in the baseline", "withdrawn upgrades that failed", withdrawnLines(views, style)},
		{newlyDetectedTitle, "newly detected findings", newlyDetectedLines(views, style)},
		{"Pruned from the catalog, but judged, as clusters may still run them", "pruned bundles", prunedLines(views, style)},
	}
}

// ClosingWords counts what is not new, and what there was no room for.
func ClosingWords(r *result.Report, views []*Package, room Room, style render.Style) string {
	totals := TotalChanges(views)
	var unseen []string
	if !room.Asides {
		for _, aside := range AsidesOf(views, style) {
			unseen = append(unseen, say.If(len(aside.Lines) > 0, aside.brief+" in "+say.Count(len(aside.Lines), "package")))
		}
	}
	if room.Terse() {
		for _, same := range lists.Group(r.Waivers, func(w result.Waiver) result.WaiverStatus { return w.Status }) {
			unseen = append(unseen, say.If(same[0].Status != result.WaiverOutOfScope, say.Count(len(same), string(same[0].Status)+" waiver")))
		}
	}
	unseen = say.NonEmpty(append(unseen, say.If(room.Rows == 0 && totals.Fresh.total() > 1, "the list of new upgrades"))...)
	return say.Join(" ", say.If(!room.Terse(), totals.Fresh.HypotheticalWords()), totals.RestWords(r), say.If(len(unseen) > 0, "Not shown: "+say.List(unseen, 0)+"."),
		say.If(!style.All && totals.Rest.Total+len(unseen) > 0, "--all shows everything."))
}
