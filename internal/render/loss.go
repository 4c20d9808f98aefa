package render

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/assess/triage"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// No gate stops most upgrades that lose users' data, so the first and last lines of a report tell of them.

// losses lists the findings by which an edge loses data. It leaves out what was already true
// of the source, and an edge that fails the run, which the report tells of anyway.
// It also leaves out an inherited edge that no OLM takes, such as a downgrade.
func (e *edgeView) losses() (all []*result.Finding) {
	if e.Fails || e.Warned == result.WarnInherited && len(e.ChosenIn) == 0 {
		return nil
	}
	for _, part := range e.parts() {
		all = append(all, lists.Filter(triage.Losses(part.entry.platform, part.entry.Package, part.Edge, part.meaning.Findings), part.isNews)...)
	}
	return all
}

// newlyLoses reports whether an edge loses data by a finding that the baseline's edge lacks.
func (e *edgeView) newlyLoses() bool {
	return len(e.NewFindings) > 0 && slices.ContainsFunc(e.losses(), func(f *result.Finding) bool { return slices.Contains(e.NewFindings, f.ID) })
}

func losesData(e *edgeView) bool { return len(e.losses()) > 0 }

func loseWords(n int) string { return agree(n, "loses", "lose") + " user data" }

// DataLoss is the sentence that follows the outcome of a run which does not fail, although upgrades
// lose users' data. Of a change, only the new upgrades count. It is empty for any other run.
func DataLoss(r *result.Report) string {
	if r.Summary.Outcome == result.Fail {
		return ""
	}
	onlyNew := triage.IsChange(r) && r.Cluster == nil
	var edges int
	var places []string
	for v := range eachPackage(r) {
		for _, e := range v.edges {
			if losses := e.losses(); len(losses) > 0 && (!onlyNew || v.isNew(e)) {
				edges++
				places = append(places, lists.Map(losses, lostPlace)...)
			}
		}
	}
	if edges == 0 {
		return ""
	}
	others := len(lists.Group(places, asItIs)) - 1
	return "But " + counted(edges, when(onlyNew, "new ")+"upgrade") + " " + loseWords(edges) + ": " + places[0] + when(others > 0, ", and "+number(others)+" more") + "."
}

func lostPlace(f *result.Finding) string {
	return room{longest: 120}.cut(joined(" ", f.CRD, f.Path)) + " (" + f.Rule + ")"
}
