package plan

import (
	"context"
	"fmt"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/assess/dependencies"
	"github.com/catalog-audit/catalog-audit/internal/assess/survey"
	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/install"
	"github.com/catalog-audit/catalog-audit/internal/gate/install/rights"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/cluster"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// step is a hop, judged from the installation that takes it.
type step struct {
	survey.Step
	to     catalog.Bundle
	target gate.Target
	within *choices
	old    gate.Installation
	// next is nil if the bundle could not be read.
	next *install.Bundle
	// stage and move are those of its hop.
	stage int
	move  dependencies.Move
	// brings has the bundles that OLM installs for it as dependencies.
	brings []result.Bundle
	// harmSeen means that every object was tried for what the step does to it.
	harmSeen bool
	// grant is what the installing account lacks for it, if anything.
	grant *rights.Grant
}

func (s *step) hop() result.Hop { return result.Hop{From: s.From, To: s.To} }

func (s *step) verdict() result.Verdict { return s.target.Counting().Verdict(s.Gates()) }

func (s *step) stops(f result.Finding) bool { return s.target.Counting().Verdict(f.Gates).Stops() }

func (s *step) rejects(f result.Finding) bool {
	return s.target.Counting().Verdict(f.Gates) == result.Rejected
}

func (s *step) described(verdict result.Verdict, chosen bool) result.Step {
	described := result.Step{From: s.From, To: s.To, Version: s.to.Version, Image: s.to.Image, Verdict: verdict, Chosen: chosen, Dependencies: s.brings}
	if err := s.judged().Err; err != nil {
		described.Error = err.Error()
	}
	return described
}

// walk judges hops that follow each other from the running bundle.
func (p *planner) walk(ctx context.Context, hops []hop) ([]*step, error) {
	if len(hops) == 0 {
		return nil, nil
	}
	var route []*step
	in := p.live()
	for _, h := range hops {
		s, err := p.judge(ctx, in, h)
		if err != nil {
			return nil, err
		}
		route, in = append(route, s), p.after(in, s)
	}
	p.settleRights(route)
	return route, nil
}

func (p *planner) judge(ctx context.Context, in *installation, h hop) (s *step, err error) {
	s = &step{Step: survey.Step{Edge: h.Edge}, to: h.to, target: h.target, within: h.within, stage: h.stage, move: h.move}
	if h.unlisted {
		s.Err = fmt.Errorf("OLM has begun the upgrade to %s, which the catalog lacks", h.To)
		return s, nil
	}
	content := p.Fetch(h.to)
	s.next, s.Err = survey.NewSide(h.to, content)
	if s.Err != nil {
		s.Err = fmt.Errorf("%s: %w", h.To, s.Err)
		return s, nil
	}
	s.old, s.Err = p.before(in, s.next)
	if s.Err != nil {
		return s, nil
	}
	if h.target.OpenShift != p.Offers.Target.OpenShift {
		s.old.ServedAPIs = nil // the move changes them
	}
	s.Step, err = survey.JudgeStep(ctx, survey.Options{Target: h.target, Checks: p.Checks, Memory: p.memory}, h.Edge, s.old, s.next, content)
	s.Add(h.move.Findings...)
	if !h.target.IsClassic() {
		p.foreignCRDs(in, s)
	}
	p.versionsInUse(s)
	p.unseenOnStep(in, s)
	return s, err
}

// foreignCRDs finds those that OLM v1 refuses to take over.
func (p *planner) foreignCRDs(in *installation, s *step) {
	for _, c := range s.old.CRDs {
		if _, own := in.held[c.Name()]; own || slices.Contains(in.owned, c.Name()) || slices.Contains(p.Operator.CRDs, c.Name()) {
			continue
		}
		owner := "no ClusterExtension"
		if i := slices.IndexFunc(p.Cluster.Operators, func(o *cluster.Operator) bool { return slices.Contains(o.CRDs, c.Name()) }); i >= 0 {
			owner = p.Cluster.Operators[i].Bundle
		} else if !in.ownedKnown && len(in.owned) == 0 {
			continue // nothing shows which CRDs are its own
		}
		s.Add(rule.Finding(rule.CRDTakenOver, result.Finding{
			CRD: c.Name(), Gates: result.Gates{InstallV1: result.Rejected}, Message: "the new bundle adds this CRD, which exists and belongs to " + owner,
			Detail: []string{"OLM v1 reports: already exists in namespace ... cannot be managed by operator-controller"},
		}))
	}
}
