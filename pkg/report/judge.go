package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/pkg/crdcheck"
)

// judge knows which gates count toward a verdict.
type judge struct{ v0, preflightOff bool }

type gate struct {
	key, name string
	verdict   crdcheck.Verdict
	counts    bool
}

func (j judge) preflightCounts() bool { return !j.v0 && !j.preflightOff }

func (j judge) gates(g crdcheck.Gates) [3]gate {
	return [3]gate{
		{"preflight", "the preflight", g.Preflight, j.preflightCounts()},
		{"apiserver", "the API server", g.APIServer, true},
		{"olmv0", "OLM v0", g.OLMv0, j.v0},
	}
}

func stops(v crdcheck.Verdict) bool { return v != "" && v != crdcheck.Accepted }

// onEdge narrows a finding's gates, which are the worst over all its edges, to one edge.
func onEdge(finding, edge crdcheck.Gates) crdcheck.Gates {
	milder := func(a, b crdcheck.Verdict) crdcheck.Verdict {
		if a.WorseThan(b) {
			return b
		}
		return a
	}
	return crdcheck.Gates{
		Preflight: milder(finding.Preflight, edge.Preflight),
		APIServer: milder(finding.APIServer, edge.APIServer),
		OLMv0:     milder(finding.OLMv0, edge.OLMv0),
	}
}

// isReason reports whether f stops a gate that counts, on an edge with these gates.
func (j judge) isReason(f *crdcheck.Finding, edge crdcheck.Gates) bool {
	return stops(f.Gates.APIServer) && stops(edge.APIServer) ||
		j.v0 && stops(f.Gates.OLMv0) && stops(edge.OLMv0) ||
		j.preflightCounts() && stops(f.Gates.Preflight) && stops(edge.Preflight)
}

// verdict is the worst among the gates that count.
func (j judge) verdict(g crdcheck.Gates) crdcheck.Verdict {
	var worst crdcheck.Verdict
	for _, gate := range j.gates(g) {
		if gate.counts {
			worst = crdcheck.Worst(worst, gate.verdict)
		}
	}
	return worst
}

// stopped words the gates that g stops, among those that count or those that do not.
func (j judge) stopped(g crdcheck.Gates, counting bool) string {
	all := j.gates(g)
	gates := filtered(all[:], func(g gate) bool { return g.counts == counting && stops(g.verdict) })
	var parts []string
	for _, same := range grouped(gates, func(g gate) crdcheck.Verdict { return g.verdict }) {
		preposition := " at "
		if same[0].verdict == crdcheck.Rejected {
			preposition = " by "
		}
		parts = append(parts, string(same[0].verdict)+preposition+listed(mapped(same, func(g gate) string { return g.name }), 0))
	}
	return strings.Join(parts, ", ")
}

func isNote(f *crdcheck.Finding) bool { return f.Gates == crdcheck.Gates{} && !f.Hazard }

// compareFindings orders findings gravest first.
func (j judge) compareFindings(a, b *crdcheck.Finding) int {
	return cmp.Or(
		worseFirst(j.verdict(a.Gates), j.verdict(b.Gates)),
		worseFirst(a.Gates.APIServer, b.Gates.APIServer),
		trueFirst(a.Impact == crdcheck.Breaking, b.Impact == crdcheck.Breaking),
		trueFirst(b.Impact == crdcheck.Harmless, a.Impact == crdcheck.Harmless))
}

// compareHarm is compareFindings, but with harmless findings after all others.
func (j judge) compareHarm(a, b *crdcheck.Finding) int {
	return cmp.Or(trueFirst(b.Impact == crdcheck.Harmless, a.Impact == crdcheck.Harmless), j.compareFindings(a, b))
}

// gravest returns up to n of the findings, gravest first.
func (j judge) gravest(findings []*crdcheck.Finding, n int) []*crdcheck.Finding {
	// An edge can have thousands, so only the few that are kept are put in order.
	var kept []*crdcheck.Finding
	for _, f := range findings {
		at := len(kept)
		for at > 0 && j.compareFindings(f, kept[at-1]) < 0 {
			at--
		}
		if at < n {
			kept = slices.Insert(kept[:min(len(kept), n-1)], at, f)
		}
	}
	return kept
}

// rulesOf returns the rules that the findings name, the gravest first.
func (j judge) rulesOf(findings []*crdcheck.Finding) []string {
	var samples []*crdcheck.Finding
	for _, f := range findings {
		i := slices.IndexFunc(samples, func(s *crdcheck.Finding) bool { return s.Rule == f.Rule })
		if i < 0 {
			samples = append(samples, f)
		} else if (f.Gates != samples[i].Gates || f.Impact != samples[i].Impact) && j.compareFindings(f, samples[i]) < 0 {
			samples[i] = f
		}
	}
	slices.SortStableFunc(samples, j.compareFindings)
	return mapped(samples, func(f *crdcheck.Finding) string { return f.Rule })
}

func worseFirst(a, b crdcheck.Verdict) int { return trueFirst(a.WorseThan(b), b.WorseThan(a)) }

// isUnknown also holds for a verdict that this release does not know.
func isUnknown(v crdcheck.Verdict) bool {
	return v != crdcheck.Accepted && v != crdcheck.Conditional && v != crdcheck.Rejected
}

func findRule(r *Report, id string) crdcheck.Rule {
	for _, rule := range r.Rules {
		if rule.ID == id {
			return rule
		}
	}
	return crdcheck.Rule{ID: id}
}
