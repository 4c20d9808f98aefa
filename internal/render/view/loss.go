package view

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/assess/triage"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// losses lists the findings by which an edge loses data. It leaves out what was already true
// of the source, and the OpenShift releases on which the edge fails the run, which the report tells of anyway.
// It also leaves out an inherited edge that no OLM takes, such as a downgrade.
func (e *Edge) losses() (all []*result.Finding) {
	if e.Warned == result.WarnInherited && len(e.ChosenIn) == 0 {
		return nil
	}
	for _, part := range lists.Filter(e.Parts(), func(part *Edge) bool { return !part.Fails }) {
		all = append(all, lists.Filter(triage.Losses(part.In.Platform, part.In.Package, part.Edge, part.Meaning.Findings), part.IsNews)...)
	}
	return all
}

// newlyLoses reports whether an edge loses data by a finding that the baseline's edge lacks.
func (e *Edge) newlyLoses() bool {
	return len(e.NewFindings) > 0 && slices.ContainsFunc(e.losses(), func(f *result.Finding) bool { return slices.Contains(e.NewFindings, f.ID) })
}

// LosesData reports whether an edge loses users' data without failing the run.
func LosesData(e *Edge) bool { return len(e.losses()) > 0 }

// LoseWords ends a sentence on n upgrades that lose data.
func LoseWords(n int) string { return say.Agree(n, "loses", "lose") + " user data" }

// DataLoss is the sentence that follows the outcome of a run which does not fail, although upgrades
// lose users' data. Of a change, only the new upgrades count. It is empty for any other run.
func DataLoss(r *result.Report) string {
	if r.Summary.Outcome == result.Fail {
		return ""
	}
	var edges int
	var places []string
	for e := range judgedEdges(r) {
		losses := e.losses()
		edges += min(len(losses), 1)
		places = append(places, lists.Map(losses, func(f *result.Finding) string { return say.Join(" ", f.CRD, f.Path, "("+f.Rule+")") })...)
	}
	return say.If(edges > 0, "Note that "+say.Count(edges, say.If(triage.IsChange(r) && r.Cluster == nil, "new ")+"upgrade")+" "+LoseWords(edges)+": "+say.List(lists.Distinct(places), 1)+".")
}

// LosesData reports whether the cause is why an upgrade loses data without failing the run.
func (c *Cause) LosesData() bool {
	return slices.ContainsFunc(c.Edges, func(e *Edge) bool {
		return slices.ContainsFunc(e.losses(), func(f *result.Finding) bool { return f.ID == c.ID })
	})
}
