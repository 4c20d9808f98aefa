package view

import (
	"cmp"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/assess/triage"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/sorting"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// GateNames holds, for each gate, its name in a sentence and who it is.
var GateNames = map[result.Gate]struct{ Name, Who string }{
	result.Preflight: {"the preflight", "OLM v1's CRD upgrade safety check"},
	result.APIServer: {"the API server", "Kubernetes, under either OLM"},
	result.OLMv0:     {"classic OLM", "classic OLM's check of CRDs and their objects"},
	result.InstallV0: {"classic OLM's install", "classic OLM, on all but CRD validation"},
	result.InstallV1: {"OLM v1's install", "OLM v1, on all but CRD validation"},
}

// GateName gives a gate's name in a sentence.
func GateName(gate result.Gate) string { return GateNames[gate].Name }

// Ranking orders and words findings by the gates that count.
type Ranking struct{ Counting result.GateSet }

// Stopped words the gates that g stops, among those that count or those that do not.
func (o Ranking) Stopped(g result.Gates, counting bool) string {
	gates := lists.Filter(result.AllGates(), func(gate result.Gate) bool { return o.Counting.Has(gate) == counting && g.At(gate).Stops() })
	return strings.Join(lists.Map(lists.Group(gates, g.At), func(same []result.Gate) string {
		verdict := g.At(same[0])
		return string(verdict) + cmp.Or(say.If(verdict == result.Rejected, " by "), " at ") + say.List(lists.Map(same, GateName), 0)
	}), ", ")
}

// StopsNoGate tells a plain note from one that would matter under another OLM.
func StopsNoGate(f *result.Finding) bool { return f.Gates == result.Gates{} }

// compareFindings is triage.Compare, for findings that have no one edge.
func (o Ranking) compareFindings(a, b *result.Finding) int {
	m := &result.Meaning{Counting: o.Counting}
	return triage.Compare(triage.OnEdge(m, a), triage.OnEdge(m, b))
}

// Gravest returns up to n of the findings, gravest first.
func (o Ranking) Gravest(findings []*result.Finding, n int) []*result.Finding {
	// An edge can have thousands, so only the few that are kept are put in order.
	var kept []*result.Finding
	for _, f := range findings {
		at := len(kept)
		for at > 0 && o.compareFindings(f, kept[at-1]) < 0 {
			at--
		}
		if at < n {
			kept = slices.Insert(kept[:min(len(kept), n-1)], at, f)
		}
	}
	return kept
}

// RulesOf returns the rules that the findings name, the gravest first.
func (o Ranking) RulesOf(findings []*result.Finding) []string {
	var samples []*result.Finding
	for _, f := range findings {
		i := slices.IndexFunc(samples, func(s *result.Finding) bool { return s.Rule == f.Rule })
		if i < 0 {
			samples = append(samples, f)
		} else if (f.Gates != samples[i].Gates || f.Impact != samples[i].Impact || f.Likely != "") && o.compareFindings(f, samples[i]) < 0 {
			samples[i] = f
		}
	}
	slices.SortStableFunc(samples, o.compareFindings)
	return lists.Map(samples, func(f *result.Finding) string { return f.Rule })
}

// WorseFirst orders verdicts.
func WorseFirst(a, b result.Verdict) int { return sorting.TrueFirst(a.WorseThan(b), b.WorseThan(a)) }

// IsUnknown also holds for a verdict that this version of catalog-audit does not know.
func IsUnknown(v result.Verdict) bool { return v.Known() == result.Unknown }

// FindRule gives the description that the report holds of a rule.
func FindRule(r *result.Report, id string) result.Rule {
	for _, rule := range r.Rules {
		if rule.ID == id {
			return rule
		}
	}
	return result.Rule{ID: id}
}
