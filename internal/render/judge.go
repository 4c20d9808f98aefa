package render

import (
	"cmp"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// judge knows which gates count toward a verdict.
type judge struct{ v0, preflightOff bool }

type gate struct {
	key, name string
	verdict   result.Verdict
	counts    bool
}

func (j judge) preflightCounts() bool { return !j.v0 && !j.preflightOff }

func (j judge) gates(g result.Gates) [3]gate {
	return [3]gate{
		{"preflight", "the preflight", g.Preflight, j.preflightCounts()},
		{"apiserver", "the API server", g.APIServer, true},
		{"olmv0", "OLM v0", g.OLMv0, j.v0},
	}
}

func stops(v result.Verdict) bool { return v != "" && v != result.Accepted }

// onEdge narrows a finding's gates, which are the worst over all its edges, to one edge.
func onEdge(finding, edge result.Gates) result.Gates {
	milder := func(a, b result.Verdict) result.Verdict {
		if a.WorseThan(b) {
			return b
		}
		return a
	}
	return result.Gates{
		Preflight: milder(finding.Preflight, edge.Preflight),
		APIServer: milder(finding.APIServer, edge.APIServer),
		OLMv0:     milder(finding.OLMv0, edge.OLMv0),
	}
}

// isReason reports whether f stops a gate that counts, on an edge with these gates.
func (j judge) isReason(f *result.Finding, edge result.Gates) bool {
	return stops(f.Gates.APIServer) && stops(edge.APIServer) ||
		j.v0 && stops(f.Gates.OLMv0) && stops(edge.OLMv0) ||
		j.preflightCounts() && stops(f.Gates.Preflight) && stops(edge.Preflight)
}

// verdict is the worst among the gates that count.
func (j judge) verdict(g result.Gates) result.Verdict {
	var worst result.Verdict
	for _, gate := range j.gates(g) {
		if gate.counts {
			worst = result.Worst(worst, gate.verdict)
		}
	}
	return worst
}

// stopped words the gates that g stops, among those that count or those that do not.
func (j judge) stopped(g result.Gates, counting bool) string {
	all := j.gates(g)
	gates := filtered(all[:], func(g gate) bool { return g.counts == counting && stops(g.verdict) })
	var parts []string
	for _, same := range grouped(gates, func(g gate) result.Verdict { return g.verdict }) {
		preposition := " at "
		if same[0].verdict == result.Rejected {
			preposition = " by "
		}
		parts = append(parts, string(same[0].verdict)+preposition+listed(mapped(same, func(g gate) string { return g.name }), 0))
	}
	return strings.Join(parts, ", ")
}

func isNote(f *result.Finding) bool { return f.Gates == result.Gates{} && !f.Hazard }

// compareFindings orders findings gravest first.
func (j judge) compareFindings(a, b *result.Finding) int {
	return cmp.Or(
		worseFirst(j.verdict(a.Gates), j.verdict(b.Gates)),
		worseFirst(a.Gates.APIServer, b.Gates.APIServer),
		trueFirst(a.Impact == result.Breaking, b.Impact == result.Breaking),
		trueFirst(b.Impact == result.Harmless, a.Impact == result.Harmless))
}

// compareHarm is compareFindings, but with harmless findings after all others.
func (j judge) compareHarm(a, b *result.Finding) int {
	return cmp.Or(trueFirst(b.Impact == result.Harmless, a.Impact == result.Harmless), j.compareFindings(a, b))
}

// gravest returns up to n of the findings, gravest first.
func (j judge) gravest(findings []*result.Finding, n int) []*result.Finding {
	// An edge can have thousands, so only the few that are kept are put in order.
	var kept []*result.Finding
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
func (j judge) rulesOf(findings []*result.Finding) []string {
	var samples []*result.Finding
	for _, f := range findings {
		i := slices.IndexFunc(samples, func(s *result.Finding) bool { return s.Rule == f.Rule })
		if i < 0 {
			samples = append(samples, f)
		} else if (f.Gates != samples[i].Gates || f.Impact != samples[i].Impact) && j.compareFindings(f, samples[i]) < 0 {
			samples[i] = f
		}
	}
	slices.SortStableFunc(samples, j.compareFindings)
	return mapped(samples, func(f *result.Finding) string { return f.Rule })
}

func worseFirst(a, b result.Verdict) int { return trueFirst(a.WorseThan(b), b.WorseThan(a)) }

// isUnknown also holds for a verdict that this release does not know.
func isUnknown(v result.Verdict) bool {
	return v != result.Accepted && v != result.Conditional && v != result.Rejected
}

func findRule(r *result.Report, id string) result.Rule {
	for _, rule := range r.Rules {
		if rule.ID == id {
			return rule
		}
	}
	return result.Rule{ID: id}
}
