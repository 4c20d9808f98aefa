package plan

import (
	"context"
	"slices"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/catalog-audit/catalog-audit/internal/assess/dependencies"
	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/cluster"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// prepareMove takes the upgrades that must come before the cluster's own, from today's catalog.
func (p *planner) prepareMove() {
	to := p.move.target.OpenShift
	if !p.listed && p.Operator.CSV == nil {
		p.unseen("its olm.maxOpenShiftVersion: neither the cluster nor a catalog shows %s", p.running.Name)
		p.problem(rule.NotChecked, "it is not known whether %s holds the cluster back; pass the catalog that it came from as --baseline", p.running.Name)
		return
	}
	allows := func(b catalog.Bundle) bool { return !release.Bars(b.MaxOpenShift, to) }
	goesOn := func(b catalog.Bundle) bool { return allows(b) && p.hasPlaceIn(*p.move, b) }
	p.Installed.BlocksOpenShift = new(!allows(p.running))
	if !goesOn(p.running) {
		if p.Offers.StandIn {
			p.unseen("today's catalog, which may offer other upgrades than that of OpenShift %s; pass it as --baseline", to)
		}
		hops := p.today()
		last := slices.IndexFunc(hops, func(h hop) bool { return goesOn(h.to) })
		if last < 0 && !allows(p.running) {
			last = slices.IndexFunc(hops, func(h hop) bool { return allows(h.to) })
		}
		if last >= 0 {
			p.hops, p.Installed.BeforeMove = hops[:last+1], hops[last].To
		}
	}
	switch first := p.Installed.BeforeMove; {
	case !allows(p.running):
		remedy := "and no upgrade that it is offered lifts that"
		if first != "" {
			remedy = "so upgrade it to " + first + " first"
		}
		p.problem(rule.BlocksMove, "%s has olm.maxOpenShiftVersion %s, which keeps the cluster from OpenShift %s, %s", p.running.Name, p.running.MaxOpenShift, to, remedy)
	case first != "":
		p.problem(rule.UpgradeFirst, "the catalog of OpenShift %s has no upgrade from %s, so upgrade it to %s before the move", to, p.running.Name, first)
	}
}

// warnOfOwnUpgrades finds an operator that OLM takes by itself, before the move, to a bundle that bars it.
func (p *planner) warnOfOwnUpgrades(ctx context.Context) error {
	if p.move == nil || p.Operator.Manual || p.Operator.Stuck != "" || p.Installed.BlocksOpenShift == nil {
		return nil
	}
	if p.offer.Problem == rule.NotChecked && !p.Offers.StandIn && p.Installed.Status != result.NotChecked {
		p.problem(rule.NotChecked, "it is not known whether OLM upgrades %s by itself, before the move, to a bundle that holds the cluster back: %s", p.running.Name, p.offer.Missing)
	}
	to, hops := p.move.target.OpenShift, p.today()
	if p.Offers.StandIn { // only an upgrade that has begun is known to be on offer today
		hops = slices.DeleteFunc(hops, func(h hop) bool { return h.To != p.Operator.Pending })
	}
	bars := func(h hop) bool { return release.Bars(h.to.MaxOpenShift, to) }
	if !slices.ContainsFunc(hops, bars) {
		return nil
	}
	steps, err := p.walk(ctx, hops)
	if i := slices.IndexFunc(steps, func(s *step) bool { return s.verdict() == result.Rejected }); i >= 0 {
		hops = hops[:i]
	}
	if err != nil || len(hops) == 0 || !bars(hops[len(hops)-1]) {
		return err
	}
	first := len(hops) - 1
	for first > 0 && bars(hops[first-1]) {
		first--
	}
	if first == 0 && *p.Installed.BlocksOpenShift { // it bars the move all along, which is told
		return nil
	}
	bound := hops[len(hops)-1].to
	p.Installed.BlocksOpenShift = new(true)
	p.problem(rule.BlocksMove, "OLM upgrades %s by itself to %s, whose olm.maxOpenShiftVersion %s keeps the cluster from OpenShift %s", p.running.Name, bound.Name, bound.MaxOpenShift, to)
	p.holdBefore(steps[first])
	return nil
}

// holdBefore says how to stay short of a step whose bundle bars the move.
func (p *planner) holdBefore(s *step) {
	action := "Do not take " + s.To + " before the move: its olm.maxOpenShiftVersion, " + s.to.MaxOpenShift + ", would hold the cluster back"
	if last, _ := bundleIn(s.within.pkg, s.From); !slices.ContainsFunc(p.Installed.Remedies, func(r result.Remedy) bool { return r.Action == action }) {
		p.remedy(action, p.hold(last.Version)...)
	}
}

// today lists the upgrades that the cluster is offered before it moves.
func (p *planner) today() []hop {
	if p.offer.Package == nil || p.Operator.Name == "" {
		return nil
	}
	c, err := p.choicesIn(p.offer, p.running)
	if err != nil {
		return nil
	}
	return c.route(p.running.Name, p.pendingIn(p.offer.Package))
}

// holdUntilMoved warns of a step that is fine after the move, and that OLM may offer before it.
func (p *planner) holdUntilMoved(ctx context.Context, route []*step) error {
	if p.move == nil {
		return nil
	}
	to := p.move.target.OpenShift
	first := slices.IndexFunc(route, func(s *step) bool { return s.target.OpenShift == to })
	if first < 0 {
		return nil
	}
	for _, s := range route[first:] {
		if release.Bars(s.to.MaxOpenShift, to) {
			p.holdBefore(s)
			break
		}
	}
	early := slices.Clone(p.hops[:first+1])
	early[first].target = p.Offers.Target
	today, err := p.walk(ctx, early)
	if err != nil {
		return err
	}
	// Objects were not tried here, so only a rejection tells.
	if today[first].verdict() == result.Rejected && route[first].verdict() != result.Rejected {
		p.remedy("Take " + route[first].To + " only after the move: on today's platform that upgrade is rejected")
	}
	return nil
}

// Bridge adds to the next release's package, as a channel of their own, the upgrades that an operator must take before the move.
// It leaves other operators out of account, as their plans are what asks.
func Bridge(o *cluster.Operator, today, next Offers, pkg *catalog.Package) {
	today.Relations = func(p *catalog.Package) *dependencies.Among {
		return dependencies.NewAmong(p, nil, func() dependencies.Visible { return dependencies.NewVisible(nil) })
	}
	next.Resolver = today.Resolver
	p := newPlanner(Request{Operator: o, Offers: today, Move: &next})
	p.prepareMove()
	for _, h := range p.hops {
		if !pkg.Holds(h.To) {
			pkg.Bundles = append(pkg.Bundles, h.to)
		}
		pkg.Put("before the move", catalog.Entry{ChannelEntry: declcfg.ChannelEntry{Name: h.To, Replaces: h.From}})
	}
}
