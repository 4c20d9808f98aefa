package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/assess/triage"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/sorting"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// IsNew reports whether an edge is part of the change that the run judges.
func (v *Package) IsNew(e *Edge) bool {
	return e.Fails || e.Change == result.New || v.BundleNamed(e.To).Candidate || e.newlyLoses()
}

// NewlyStranded reports whether the change stranded the bundle.
func NewlyStranded(s result.Stranded) bool { return s.Fails || s.Change == result.New }

// NewCauses leaves out the findings that the baseline's edge had too, unless that leaves none.
func NewCauses(e *Edge) []*result.Finding {
	causes := e.Causes()
	if fresh := lists.Filter(causes, func(f *result.Finding) bool { return slices.Contains(e.NewFindings, f.ID) }); len(fresh) > 0 {
		return fresh
	}
	return causes
}

// ChangeTotals sorts a change's edges by how they compare with the baseline.
type ChangeTotals struct {
	Fresh             Tally
	Rest              result.Counts
	stranded, defects int
	// warned counts those of the stranded bundles that are only warnings.
	warned       int
	Gap, removed string
}

// TotalChanges totals a change over some packages.
func TotalChanges(views []*Package) ChangeTotals {
	t := ChangeTotals{Gap: GapWords(views), removed: removalWords(views)}
	for _, v := range views {
		t.stranded += distinctBundles(lists.Filter(v.Stranded, NewlyStranded))
		_, warned := v.Warnings()
		t.warned += warned
		t.defects += len(v.FailingDefectLines())
		for _, e := range v.Upgrades {
			switch {
			case v.IsNew(e):
				t.Fresh.add(e)
			case e.Change != result.Fixed:
				t.Rest.Add(e.Verdict)
			}
		}
	}
	return t
}

// Headline says what the change does, starting with what fails the run.
func (t ChangeTotals) Headline() string {
	besides := say.Join(" and ", say.If(t.stranded > 0, say.Count(t.stranded, "bundle")+say.Agree(t.stranded, " is", " are")+" newly stranded"+
		say.If(t.warned > 0 && t.Fresh.failing+t.stranded+t.defects > t.warned, " ("+say.Agree(t.stranded, "it", say.Number(t.warned))+onlyWarnings(t.warned)+")")),
		say.If(t.defects > 0, "the upgrade graph has "+say.Count(t.defects, "new defect")))
	if t.Fresh.total() == 0 {
		return say.Join("; ", besides, say.Join(", but ", "no "+say.If(t.Gap != "", "known ")+"upgrade is new or worse", say.Join("; ", t.Gap, t.removed)))
	}
	if t.Fresh.failing == 0 && t.stranded-t.warned+t.defects > 0 {
		return say.Join("; ", besides, t.Fresh.Headline("new upgrade"), t.Gap, t.removed) // what fails the run leads
	}
	return say.Join("; ", t.Fresh.Headline("new upgrade"), t.Gap, besides, t.removed)
}

// RestWords counts what the change leaves as it was.
func (t ChangeTotals) RestWords(r *result.Report) string {
	lead := "Unchanged, and not counted: "
	if r.Baseline == nil {
		lead = "Already in the catalog, and not counted: "
	}
	same := r.Summary.UnchangedPackages
	return say.Join(" ", say.If(t.Rest.Total > 0, lead+say.Count(t.Rest.Total, "upgrade")+" ("+ByVerdict(t.Rest)+")."),
		say.If(same > 0, say.Count(same, "package")+say.Agree(same, " is", " are")+" unchanged, and "+say.Agree(same, "was", "were")+" not read."))
}

// ChangeTitle names what the run compared with, or its candidates.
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

// NewEdges lists the edges that are part of the change.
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

// IsChanged reports whether the change gives the package anything to tell.
func (v *Package) IsChanged() bool {
	return v.hasNews() || slices.ContainsFunc(v.Problems, func(p result.Problem) bool { return p.New })
}

// hasNews leaves out the problems that fail nothing, which are listed apart.
func (v *Package) hasNews() bool {
	return slices.ContainsFunc(v.Upgrades, v.IsNew) || slices.ContainsFunc(v.Stranded, NewlyStranded) || v.Fails()
}

// Fails reports whether anything in the package fails the run.
func (v *Package) Fails() bool {
	edges, stranded, defects := v.Failures()
	return edges+stranded+defects > 0
}

// Editable reports whether a bundle is not published yet, in some entry.
func (v *Package) Editable(bundle string) bool {
	return slices.ContainsFunc(v.Parts(), func(entry *Package) bool {
		if entry.unpublished == nil {
			entry.unpublished = triage.Unpublished(entry.Package)
		}
		return entry.unpublished.Has(bundle)
	})
}
