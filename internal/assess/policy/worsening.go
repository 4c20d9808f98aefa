package policy

import "github.com/catalog-audit/catalog-audit/pkg/result"

// worsening finds the findings that a baseline has too, but with a worse verdict now. It looks at each OLM apart, since
// an edge that OLM v1 rejected already may have worked under classic OLM, and the other way round.
type worsening struct {
	platform result.Platform
	level    result.FailOn
	lines    []lineMeanings
}

type lineMeanings struct {
	result.Platform
	then, now *result.Interpreter
}

func (p Policy) worseningOf(pkg *result.Package) worsening {
	w := worsening{platform: p.Platform, level: p.FailOn}
	for _, line := range p.Platform.Lines() {
		w.lines = append(w.lines, lineMeanings{line, line.Interpreter(p.Baseline.past().Findings), line.Interpreter(pkg.Findings)})
	}
	return w
}

// findings lists the IDs of the findings that fail an edge under some OLM, and that had a lower weight under that OLM before.
func (w worsening) findings(before, e *result.Edge) (ids []string) {
	for _, line := range w.lines {
		if !w.counts(line.Platform, e) {
			continue
		}
		weighed := map[string]int{}
		if w.counts(line.Platform, before) {
			then := line.then.Meaning(before)
			for _, f := range then.Reasons {
				weighed[f.ID] = weight(then, f)
			}
		}
		now := line.now.Meaning(e)
		for _, f := range now.Failing(w.level) {
			if weight(now, f) > weighed[f.ID] {
				ids = append(ids, f.ID)
			}
		}
	}
	return ids
}

// counts is false for OLM v1 on a hypothetical edge, if classic OLM is there to judge it.
func (w worsening) counts(line result.Platform, e *result.Edge) bool {
	return w.platform.OLM != result.Both || !line.Hypothetical(e)
}

// weight ranks a finding: rejected, likely, conditional, or none of those. It
// ignores proofs, as a baseline is judged without them.
func weight(m result.Meaning, f *result.Finding) int {
	switch verdict := m.Counting.Verdict(f.Gates); {
	case verdict == result.Rejected:
		return 3
	case f.Likely != "":
		return 2
	case verdict.Stops():
		return 1
	}
	return 0
}
