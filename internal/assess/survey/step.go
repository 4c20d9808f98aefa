package survey

import (
	"context"
	"errors"

	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/crdgate"
	"github.com/catalog-audit/catalog-audit/internal/gate/install"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/pkg/graph"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Step is an edge that a real installation takes. It needs no history, as the old side is known.
type Step struct {
	graph.Edge
	// Findings have the gates that they stop on this edge, and together give its verdicts.
	Findings []result.Finding
	// Err says why some of it could not be judged.
	Err error
}

// Add takes findings that may have no ID yet.
func (s *Step) Add(findings ...result.Finding) {
	for _, f := range findings {
		f.ID = rule.HashOf(&f).ID()
		s.Findings = append(s.Findings, f)
	}
}

// Gates holds every gate's verdict.
func (s *Step) Gates() result.Gates {
	gates := result.Gates{}.Combine(result.Gates{}, func(_, _ result.Verdict) result.Verdict { return result.Accepted })
	if s.Err != nil {
		gates = unchecked(s.Err).Gates
	}
	for i := range s.Findings {
		gates = gates.Merge(s.Findings[i].Gates)
	}
	return gates
}

// NewSide is a bundle that was read, in the form that the gates take.
func NewSide(listed catalog.Bundle, content Content) (*install.Bundle, error) {
	if content.Err != nil {
		return nil, content.Err
	}
	if len(content.Rivals) > 0 {
		return nil, errors.New("the result may depend on which copy is right: " + content.Conflict)
	}
	return sideOf(&listed, content.Bundle).bundle, nil
}

// JudgeStep takes the target's content, and what NewSide made of it.
func JudgeStep(ctx context.Context, options Options, e graph.Edge, old gate.Installation, next *install.Bundle, content Content) (Step, error) {
	options.Checks.Memory = options.Memory.crds
	results, err := crdgate.Check(ctx, []crdgate.Upgrade{{Old: &old, New: next.CRDs}}, options.Target, options.Checks)
	if err != nil {
		return Step{}, err
	}
	step := Step{Edge: e, Err: results[0].Err}
	for _, f := range results[0].Findings {
		finding := *f
		for _, o := range results[0].Overrides {
			if o.Finding == f.ID {
				finding.Gates, finding.Likely = o.Gates, o.Likely
			}
		}
		step.Findings = append(step.Findings, finding)
	}
	step.Add(install.NewChecker(options.Target).Check(old, next).Findings...)
	step.Add(hazardsOf(content, next.CRDs)...)
	return step, nil
}

// DescribeSteps lists each finding once, and describes the steps as edges.
func DescribeSteps(target gate.Target, steps []Step) ([]result.Edge, []result.Finding) {
	s := &Survey{options: Options{Target: target}}
	x := &extraFindings{Survey: s, byID: map[string]*result.Finding{}}
	judged := make([]judgedEdge, len(steps))
	for i, step := range steps {
		e := &judged[i]
		e.Edge, e.Gates, e.Err = step.Edge, step.Gates(), step.Err
		for _, f := range step.Findings {
			e.Overrides = append(e.Overrides, result.Override{Finding: f.ID, Gates: f.Gates, Likely: f.Likely})
			f.Likely = ""
			e.Findings = append(e.Findings, x.shared(f))
		}
	}
	return s.gather(judged)
}
