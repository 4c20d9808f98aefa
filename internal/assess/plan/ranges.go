package plan

import (
	"context"
	"slices"

	masterminds "github.com/Masterminds/semver/v3"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// This file has what follows from how OLM v1 picks a bundle: by a range of versions, and only from the extension's channels.

// sameToARange reports whether two versions differ at most in build metadata. A pin of 1.0.0+1 also admits 1.0.0+2.
func sameToARange(a, b string) bool {
	x, errA := masterminds.NewVersion(a)
	y, errB := masterminds.NewVersion(b)
	return errA == nil && errB == nil && x.Equal(y)
}

// admittedBy lists the bundles of the channels that a pin of a version admits.
func (c *choices) admittedBy(version string) []catalog.Bundle {
	return lists.Filter(c.pkg.Bundles, func(b catalog.Bundle) bool { return sameToARange(b.Version, version) && c.offers(b.Name) })
}

// canPin reports whether a pin of a bundle's version admits no other bundle.
func (c *choices) canPin(b catalog.Bundle) bool {
	return !slices.ContainsFunc(c.admittedBy(b.Version), func(other catalog.Bundle) bool { return other.Name != b.Name })
}

// findsNothing reports that OLM v1 fails to resolve an extension that runs a bundle. It needs an upgrade, or else the installed version itself.
func (p *planner) findsNothing(c *choices, b catalog.Bundle) bool {
	return p.Operator.OLM == result.V1 && len(c.admittedBy(b.Version)) == 0 && len(c.from(b.Name)) == 0
}

// preview judges the upgrade that an extension would take if its version range were lifted. That step is no edge of the report, so it fails nothing.
func (p *planner) preview(ctx context.Context) error {
	if p.Installed.Status != result.Held {
		return nil
	}
	free := *p.Operator
	free.Range = ""
	trial := planner{Request: p.Request, memory: p.memory, running: p.running, listed: p.listed}
	trial.Operator = &free
	c, _ := trial.choicesIn(p.stages[len(p.Moves)], p.running) // it has not failed with the range
	hops := c.route(p.running.Name, "")
	route, err := trial.walk(ctx, hops[:min(len(hops), 1)])
	if len(route) == 0 {
		return err
	}
	trial.tryObjects(ctx, route)
	p.Installed.Preview = new(route[0].withCauses())
	return nil
}

// withCauses describes a step that OLM does not take by itself, and for which the report has no edge.
func (s *step) withCauses() result.Step {
	described := s.described(s.verdict(), false)
	described.Findings = lists.Filter(s.Findings, func(f result.Finding) bool { return f.Hazard || s.stops(f) || isMiss(f) })
	return described
}
