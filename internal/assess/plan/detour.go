package plan

import (
	"context"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// detour looks for the way to the goal by pinned versions, with no step that is rejected, unknown or
// destroys data. It tries the highest successor first. Only OLM v1 can pin, and it validates no object.
func (p *planner) detour(ctx context.Context, c *choices) ([]*step, error) {
	edges, reached := c.graph.Edges(), map[string]bool{p.running.Name: true}
	var search func(in *installation, from string) ([]*step, error)
	search = func(in *installation, from string) ([]*step, error) {
		for _, e := range slices.Backward(edges) {
			if e.From != from || reached[e.To] || c.notBelow(from, e.To) {
				continue
			}
			s, err := p.judge(ctx, in, c.hop(from, e.To))
			if err != nil {
				return nil, err
			}
			if s.verdict().WorseThan(result.Conditional) || !c.canPin(s.to) {
				continue
			}
			if e.To == c.goal {
				return []*step{s}, nil
			}
			reached[e.To] = true
			if rest, err := search(p.after(in, s), e.To); err != nil || rest != nil {
				return append([]*step{s}, rest...), err
			}
		}
		return nil, nil
	}
	route, err := search(p.live(), p.running.Name)
	if err != nil {
		return nil, err
	}
	p.settleRights(route)
	p.tryObjects(ctx, route)
	if !isSafe(route) {
		return nil, nil
	}
	return route, nil
}

// goAround adds the remedies for a rejected step that no command can clear: a detour by pinned
// versions if there is one, and otherwise a way to stay short of the step.
func (p *planner) goAround(ctx context.Context, blocked *step, isNext bool) error {
	o, c := p.Operator, blocked.within
	var edits []result.Remedy
	if o.OLM == result.V1 && blocked.target.Counting().Unavoidable(blocked.Gates()) != result.Rejected {
		edits = p.mendObjects(blocked, slices.DeleteFunc(slices.Clone(blocked.Findings), func(f result.Finding) bool { return f.Rule != string(rule.ObjectUneditable) }))
	}
	for _, r := range edits {
		r.Before, r.Action = blocked.To, r.Action+". Then audit again, as that may leave only the preflight in the way"
		p.Installed.Remedies = append(p.Installed.Remedies, r)
	}
	because := "No command safely clears the step to " + blocked.To
	if o.OLM == result.V0 {
		switch {
		case isNext && p.planFailed():
			p.remedy(because + ", or takes its failed InstallPlan back. " + o.Bundle + " keeps running. Ask the operator's publisher for a way out. " + p.keepCSV())
		case p.isManual():
			p.remedy(because + ". Do not approve its InstallPlan, and tell the operator's publisher")
		default:
			p.remedy(because+". Keep to manual approval, approve no InstallPlan that leads there, and tell the operator's publisher", p.hold("")...)
		}
		return nil
	}
	detour, err := p.detour(ctx, c)
	if err != nil {
		return err
	}
	if len(detour) == 0 || len(p.Installed.BeforeMove) > 0 {
		if len(edits) > 0 {
			because = "If that audit has no remedy for the step to " + blocked.To + ", no command safely clears it"
		} else if p.objectsMayClear(blocked) {
			p.remedy("Only the preflight rejects the step to " + blocked.To + ", and whether it is safe to switch off depends on objects that were not seen. " +
				"Audit again with those, from the cluster or from a dump that --save wrote")
			because = "Until then, no command safely clears it"
		}
		err := p.stay(ctx, blocked, because)
		if len(edits) > 0 { // it is the last resort, so it follows them
			p.Installed.Remedies[len(p.Installed.Remedies)-1].Before = blocked.To
		}
		return err
	}
	p.Installed.Remedies = nil
	action, commands := "Go around the step to "+blocked.To+", by pinning each of these versions in turn", []string{}
	e, installed := p.extension(), p.running.Version
	for _, s := range detour {
		commands = append(commands, p.grantFor(s)...)
		told := s.withCauses()
		told.OpenShift = p.releaseOf(blocked.stage)
		p.Installed.Detour = append(p.Installed.Detour, told)
		commands, installed = append(commands, p.Kubectl.Pin(e, s.to.Version, installed), p.Kubectl.Await(e, s.to.Version)), s.to.Version
	}
	p.remedyOn(blocked.stage, action, append(commands, p.Kubectl.Pin(e, o.Range, installed))...)
	return nil
}

// stay keeps OLM v1 short of a step, unless it has applied a part of that step already.
func (p *planner) stay(ctx context.Context, blocked *step, because string) error {
	if blocked.From == p.running.Name {
		half, err := p.halfApplied(ctx, blocked.within)
		if half {
			p.remedy(because + ". OLM has applied a part of an upgrade, so new CRDs and a new Deployment may be in use while the status names " + p.running.Version +
				". Pinning that version does not safely undo this. Ask the operator's publisher for a version that upgrades from it. " +
				"Do not delete the ClusterExtension: that deletes its CRDs, and all their objects")
		}
		if half || err != nil {
			return err
		}
	}
	versions := p.versionsBetween(p.running.Version, p.versionFrom(blocked))
	if len(versions) == 0 {
		p.remedy(because + ". No version range keeps OLM from trying that step, as a range ignores build metadata. Tell the operator's publisher")
		return nil
	}
	last, advice := p.versionFrom(blocked), ". Stay at "
	if !slices.Contains(versions, last) {
		advice = ". Go no further than "
	}
	p.remedy(because+advice+last+", and tell the operator's publisher", p.hold(last)...)
	return nil
}

// objectsMayClear reports whether a step would have remedies, if the objects that were not seen were unharmed.
func (p *planner) objectsMayClear(blocked *step) bool {
	seen := *blocked
	seen.harmSeen = true
	_, cleared := p.remediesFor(&seen, "")
	return cleared
}
