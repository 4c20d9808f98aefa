package result

import "slices"

// Meaning is what an edge's gates and findings come to on one platform. Its
// findings are as they stand on this edge, with the gates that they stop here,
// and in the order of Package.Findings. Do not modify them.
type Meaning struct {
	Counting GateSet
	Verdict  Verdict
	// Likely means that the verdict is conditional, and that a reason is likely.
	Likely   bool
	Findings []*Finding
	// Reasons stop a gate that counts.
	Reasons []*Finding
	// Hazards do harm even if every gate passes. One may be a reason too. A proven
	// break is a hazard wherever no gate that counts is sure to stop it.
	Hazards []*Finding
	// Notes are the rest, which stop no gate or only gates that do not count.
	Notes []*Finding

	gates Gates
}

// Interpreter works out the meaning of one package's edges. It is not safe for
// concurrent use.
type Interpreter struct {
	platform Platform
	byID     map[string]*Finding
	// variants holds one copy of a finding for each way in which it differs on an edge.
	variants map[Override]*Finding
}

// Interpreter takes a package's findings.
func (p Platform) Interpreter(findings []Finding) *Interpreter {
	in := &Interpreter{platform: p, byID: make(map[string]*Finding, len(findings)), variants: map[Override]*Finding{}}
	for i := range findings {
		in.byID[findings[i].ID] = &findings[i]
	}
	return in
}

// Meaning is the one place that says what part each finding plays on an edge.
func (in *Interpreter) Meaning(e *Edge) Meaning {
	counting := in.platform.CountingOn(e)
	m := Meaning{Counting: counting, Findings: in.findingsOn(e, counting), gates: e.Gates}
	m.Verdict = m.Counting.Verdict(e.Gates.Known())
	for _, f := range m.Findings {
		reason := m.Counting.Verdict(f.Gates).Stops()
		hazard := m.IsHazard(f)
		if reason {
			m.Reasons = append(m.Reasons, f)
			m.Likely = m.Likely || f.Likely != "" && m.Verdict == Conditional
		}
		if hazard {
			m.Hazards = append(m.Hazards, f)
		}
		if !reason && !hazard {
			m.Notes = append(m.Notes, f)
		}
	}
	return m
}

// IsHazard reports whether one of Findings is among Hazards.
func (m Meaning) IsHazard(f *Finding) bool {
	return f.Hazard || f.Impact == Breaking && m.Verdict != Rejected && !m.Counting.Verdict(f.Gates).Stops()
}

func (in *Interpreter) findingsOn(e *Edge, counting GateSet) []*Finding {
	overrides := make(map[string]Override, len(e.Overrides))
	for _, o := range e.Overrides {
		overrides[o.Finding] = o
	}
	findings := make([]*Finding, 0, len(e.Findings))
	for _, id := range e.Findings {
		f := in.byID[id]
		if f == nil {
			continue
		}
		here, overridden := overrides[id]
		if !overridden {
			here = Override{Finding: id, Gates: f.Gates.cappedAt(e.Gates)}
		}
		if counting.Verdict(here.Gates) != Conditional {
			here.Likely = ""
		}
		findings = append(findings, in.variant(f, here))
	}
	return findings
}

func (in *Interpreter) variant(f *Finding, here Override) *Finding {
	if here.Gates == f.Gates && !here.Harmless && here.Likely == "" {
		return f
	}
	if in.variants[here] == nil {
		variant := *f
		variant.Gates, variant.Likely = here.Gates, here.Likely
		if here.Harmless {
			variant.Impact, variant.Witness, variant.Detail = Harmless, nil, nil
		}
		in.variants[here] = &variant
	}
	return in.variants[here]
}

// WithoutPreflight is the verdict if the preflight were switched off.
func (m Meaning) WithoutPreflight() Verdict {
	gates := m.gates
	gates.Preflight = Accepted
	return m.Counting.Verdict(gates)
}

// Failing lists the findings that put the edge over a threshold.
func (m Meaning) Failing(level FailOn) []*Finding {
	return slices.DeleteFunc(slices.Clone(m.Findings), func(f *Finding) bool { return !m.fails(f, level) })
}

func (m Meaning) fails(f *Finding, level FailOn) bool {
	if f.LosesData() {
		return level != FailOnNever
	}
	verdict := m.Counting.Verdict(f.Gates)
	// An edge that could not be checked makes a run incomplete, and does not fail it.
	stops := verdict.Stops() && m.Verdict != Unknown
	switch level {
	case FailOnRejected:
		return verdict == Rejected
	case FailOnLikely:
		return verdict == Rejected || stops && f.Likely != ""
	case FailOnConditional:
		return stops
	case FailOnHazard:
		// A break that is only a note here counts too: it takes effect once the edge's reasons are mended or waived.
		return stops || f.Hazard || f.Impact == Breaking
	case FailOnBreaking:
		return f.Impact == Breaking || m.Counting.Unavoidable(f.Gates) == Rejected
	case FailOnNever:
	}
	return false
}
