package render

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// The page has a switch between the OLMs. Its script is handed each edge's
// result.Meaning at each position, and works none of it out.

type htmlByOLM[T any] struct {
	V1 T `json:"v1"`
	V0 T `json:"v0"`
	// Both is set if the audit ran for both.
	Both T `json:"both,omitzero"`
}

// htmlGroup stands for the edges of a package that no filter can tell apart,
// which lets the overview apply filters without unpacking any package.
type htmlGroup struct {
	Edges int `json:"edges"`
	htmlByOLM[htmlMeaning]
	Via    []string      `json:"via,omitempty"`
	Change result.Change `json:"change,omitempty"`
	Fails  bool          `json:"fails,omitempty"`
}

// htmlMeaning is what becomes of an edge under one OLM.
type htmlMeaning struct {
	Verdict  result.Verdict `json:"verdict"`
	Counting result.GateSet `json:"counting"`
	// SwitchedOff lists the gates that would count, had the user not turned them off.
	SwitchedOff result.GateSet `json:"switchedOff,omitempty"`
	// Hypothetical means that no cluster with this OLM can be on the edge.
	Hypothetical bool `json:"hypothetical,omitempty"`
	// Rules names the rules that reject the edge.
	Rules []string `json:"rules,omitempty"`
	// These are the values of the page's impact filter.
	Breaking bool `json:"breaking,omitempty"`
	Unproven bool `json:"unproven,omitempty"`
	Harmless bool `json:"harmless,omitempty"`
	Hazard   bool `json:"hazard,omitempty"`
	Likely   bool `json:"likely,omitempty"`
}

// htmlRole is the part that a finding plays on an edge under one OLM.
type htmlRole struct {
	// Reason is the verdict for which the finding is a reason, if any.
	Reason result.Verdict `json:"reason,omitempty"`
	Hazard bool           `json:"hazard,omitempty"`
	Likely string         `json:"likely,omitempty"`
	Note   bool           `json:"note,omitempty"`
}

// htmlVariant is a finding as it stands on some edge. Edges on which it stands
// alike have equal variants.
type htmlVariant struct {
	finding *result.Finding
	roles   htmlByOLM[htmlRole]
}

func htmlAuditedOLM(r *result.Report) string {
	if r.Settings.OLM == result.V0 || r.Settings.OLM == result.Both {
		return r.Settings.OLM
	}
	return result.V1
}

// htmlReader reads the edges of one entry at each position of the switch.
type htmlReader htmlByOLM[htmlInterpreter]

func newHTMLReader(r *result.Report, p *packageView) htmlReader {
	under := func(olm string) htmlInterpreter {
		platform := p.platform
		platform.OLM = olm
		if p.lacksV1() {
			platform.OLM = result.V0
		}
		allOn := platform
		allOn.PreflightOff = false
		return htmlInterpreter{
			platform: platform, interpreter: platform.Interpreter(p.Findings), audited: olm == htmlAuditedOLM(r),
			switchedOff: filtered(allOn.Counting(), func(gate result.Gate) bool { return !platform.Counting().Has(gate) }),
		}
	}
	reader := htmlReader{V1: under(result.V1), V0: under(result.V0)}
	if r.Settings.OLM == result.Both {
		reader.Both = under(result.Both)
	}
	return reader
}

func (r htmlReader) read(edge *result.Edge) (htmlGroup, []htmlVariant) {
	v1, v0 := r.V1.interpreter.Meaning(edge), r.V0.interpreter.Meaning(edge)
	v1Roles, v0Roles := htmlRoles(v1), htmlRoles(v0)
	variants := make([]htmlVariant, len(v1.Findings))
	for i, f := range v1.Findings {
		variants[i] = htmlVariant{f, htmlByOLM[htmlRole]{V1: v1Roles[i], V0: v0Roles[i]}}
	}
	meanings := htmlByOLM[htmlMeaning]{V1: r.V1.summarize(edge, v1), V0: r.V0.summarize(edge, v0)}
	if r.Both.audited {
		both := r.Both.interpreter.Meaning(edge)
		meanings.Both = r.Both.summarize(edge, both)
		for i, role := range htmlRoles(both) {
			variants[i].roles.Both = role
		}
	}
	return htmlGroup{htmlByOLM: meanings, Via: edge.Via, Change: edge.Change, Fails: edge.Fails}, variants
}

type htmlInterpreter struct {
	platform    result.Platform
	interpreter *result.Interpreter
	switchedOff result.GateSet
	// audited marks the OLM that the audit ran for.
	audited bool
}

func (in htmlInterpreter) summarize(edge *result.Edge, m result.Meaning) htmlMeaning {
	rules := mapped(m.Failing(result.FailOnRejected), func(f *result.Finding) string { return f.Rule })
	slices.Sort(rules)
	has := func(impact result.Impact) bool {
		return slices.ContainsFunc(m.Findings, func(f *result.Finding) bool { return f.Impact == impact })
	}
	out := htmlMeaning{
		Verdict: m.Verdict, Counting: m.Counting, SwitchedOff: in.switchedOff, Rules: slices.Compact(rules), Hypothetical: in.platform.Hypothetical(edge),
		Breaking: has(result.Breaking), Unproven: has(result.Unproven), Harmless: rule.Harmless(m), Hazard: len(m.Hazards) > 0, Likely: m.Likely,
	}
	// A saved report keeps the answers that it gave, as in every other format.
	if in.audited {
		out.Verdict, out.Harmless = edge.Verdict.Known(), edge.Harmless && edge.Verdict == result.Rejected
	}
	return out
}

// htmlRoles gives the role of each of m.Findings.
func htmlRoles(m result.Meaning) []htmlRole {
	// All the lists are in one order, so a finding can only be at the head of what is left of each.
	take := func(list *[]*result.Finding, f *result.Finding) bool {
		if len(*list) == 0 || (*list)[0] != f {
			return false
		}
		*list = (*list)[1:]
		return true
	}
	roles := make([]htmlRole, len(m.Findings))
	for i, f := range m.Findings {
		roles[i] = htmlRole{Hazard: take(&m.Hazards, f), Note: take(&m.Notes, f), Likely: f.Likely}
		if take(&m.Reasons, f) {
			roles[i].Reason = m.Counting.Verdict(f.Gates).Known()
		}
	}
	return roles
}

// htmlIfStops leaves out a verdict that stops nothing.
func htmlIfStops(v result.Verdict) result.Verdict {
	if v.Stops() {
		return v.Known()
	}
	return ""
}
