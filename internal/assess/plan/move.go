package plan

import (
	"context"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// readiness is how fit a bundle is for the cluster's move to the next release of OpenShift. Each move ends a stage of the plan.
type readiness int

const (
	// barsMove has an olm.maxOpenShiftVersion that keeps the cluster where it is.
	barsMove readiness = iota
	// allowsMove lets the cluster move, and has no upgrade in the next catalog though it is not the head there.
	allowsMove
	goesOn
)

func (p *planner) readinessOf(stage int, b catalog.Bundle) readiness {
	switch {
	case release.Bars(b.MaxOpenShift, p.releaseOf(stage+1)):
		return barsMove
	case p.hasPlaceIn(p.stages[stage+1], b):
		return goesOn
	}
	return allowsMove
}

// releaseOf is the OpenShift of a stage. It is empty if the cluster does not move.
func (p *planner) releaseOf(stage int) string {
	if len(p.Moves) == 0 {
		return ""
	}
	return p.stages[stage].target.OpenShift
}

// knowsLimit reports whether the olm.maxOpenShiftVersion of the installed bundle was seen.
func (p *planner) knowsLimit() bool { return p.listed || p.Operator.CSV != nil }

// prepareMove takes the upgrades of a stage that come before the cluster's own, and returns the bundle that then runs.
func (p *planner) prepareMove(stage int, from catalog.Bundle) (end catalog.Bundle) {
	to, offered := p.releaseOf(stage+1), p.offeredOn(stage, from)
	taken := offered[:min(p.Legs[stage].taken, len(offered))]
	if end = from; len(taken) > 0 {
		end = taken[len(taken)-1].to
		p.hops, p.Installed.BeforeMove = append(p.hops, taken...), end.Name
	}
	if !p.knowsLimit() {
		return end
	}
	was, is := p.readinessOf(stage, from), p.readinessOf(stage, end)
	if was < goesOn && p.Offers.StandIn && stage == 0 {
		p.unseen("today's catalog, which may offer other upgrades than that of OpenShift %s; pass it as --baseline", to)
	}
	const limit = "%s has olm.maxOpenShiftVersion %s, which keeps the cluster from OpenShift %s, %s"
	switch {
	case is == barsMove:
		why := "and no upgrade that it is offered lifts that"
		if slices.ContainsFunc(offered, func(h hop) bool { return p.readinessOf(stage, h.to) > barsMove }) || was > barsMove {
			why = "and no series of InstallPlans in its namespace lifts that for every operator"
		}
		p.problem(rule.BlocksMove, limit, end.Name, end.MaxOpenShift, to, why)
		p.remedyOn(stage, end.Name+" keeps the cluster from OpenShift "+to+". Switch to a channel or catalog with a version that allows the move, or else uninstall the operator")
		p.barsMoveTo = append(p.barsMoveTo, to)
	case was == barsMove:
		p.problem(rule.BlocksMove, limit, from.Name, from.MaxOpenShift, to, "so upgrade it to "+end.Name+" first")
	case was < is:
		p.problem(rule.UpgradeFirst, "the catalog of OpenShift %s has no upgrade from %s, so upgrade it to %s before the move", to, from.Name, end.Name)
	}
	p.Installed.BlocksOpenShift = new(min(was, is) == barsMove || p.Installed.BlocksOpenShift != nil && *p.Installed.BlocksOpenShift)
	return end
}

// remedyOn adds a remedy that is due once the cluster has reached a stage.
func (p *planner) remedyOn(stage int, action string, commands ...string) {
	p.remedy(action, commands...)
	p.deferFrom(len(p.Installed.Remedies)-1, stage)
}

// deferFrom makes the remedies from an index on wait for a stage.
func (p *planner) deferFrom(first, stage int) {
	for i := first; i < len(p.Installed.Remedies) && stage > 0; i++ {
		p.Installed.Remedies[i].OpenShift = p.releaseOf(stage)
	}
}

// leftAlone lists the route up to a stage, and then all that OLM would do in that stage.
func (p *planner) leftAlone(stage int) []hop {
	hops, from := lists.Filter(p.hops, func(h hop) bool { return h.stage < stage }), p.running
	if len(hops) > 0 {
		from = hops[len(hops)-1].to
	}
	return append(hops, lists.Filter(p.offeredOn(stage, from), func(h hop) bool { return !h.move.Stalls })...)
}

// guardMoves says what OLM must not take before each move of the cluster.
func (p *planner) guardMoves(ctx context.Context, route []*step) error {
	for stage := range len(p.Legs) - 1 {
		if err := p.warnOfOwnUpgrades(ctx, stage); err != nil {
			return err
		}
		if err := p.holdUntilMoved(ctx, stage, route); err != nil {
			return err
		}
	}
	return nil
}

// warnOfOwnUpgrades finds an operator that OLM takes by itself, before the move, to a bundle that bars it.
func (p *planner) warnOfOwnUpgrades(ctx context.Context, stage int) error {
	if p.isManual() || p.Operator.Stuck != "" || p.Installed.BlocksOpenShift == nil {
		return nil
	}
	standIn := p.Offers.StandIn && stage == 0
	if offer := p.stages[stage]; offer.Problem == rule.NotChecked && !standIn && p.Installed.Status != result.NotChecked {
		p.problem(rule.NotChecked, "it is not known whether OLM upgrades %s by itself, before the move, to a bundle that holds the cluster back: %s", p.running.Name, offer.Missing)
	}
	to, hops := p.releaseOf(stage+1), p.leftAlone(stage)
	if standIn { // only an upgrade that has begun is known to be on offer today
		hops = slices.DeleteFunc(hops, func(h hop) bool { return h.To != p.Operator.Pending })
	}
	bars := func(h hop) bool { return h.stage == stage && release.Bars(h.to.MaxOpenShift, to) }
	if !slices.ContainsFunc(hops, bars) || slices.Contains(p.barsMoveTo, to) { // one that bars the move in any case is told already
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
	if first < len(lists.Filter(p.hops, func(h hop) bool { return h.stage <= stage })) { // the plan goes on from there
		return nil
	}
	bound := hops[len(hops)-1].to
	p.Installed.BlocksOpenShift = new(true)
	p.problem(rule.BlocksMove, "OLM upgrades %s by itself to %s, whose olm.maxOpenShiftVersion %s keeps the cluster from OpenShift %s", p.running.Name, bound.Name, bound.MaxOpenShift, to)
	p.holdBefore(stage, steps[first])
	return nil
}

// holdBefore says how to stay short of a step whose bundle bars the move.
func (p *planner) holdBefore(stage int, s *step) {
	action := "Do not take " + s.To + " before the move to OpenShift " + p.releaseOf(stage+1) + ": its olm.maxOpenShiftVersion, " + s.to.MaxOpenShift + ", would hold the cluster back"
	if last, _ := bundleIn(s.within.pkg, s.From); !slices.ContainsFunc(p.Installed.Remedies, func(r result.Remedy) bool { return r.Action == action }) {
		p.remedyOn(stage, action, p.hold(last.Version)...)
	}
}

// holdUntilMoved warns of a step that is fine after the move, and that OLM may offer before it.
func (p *planner) holdUntilMoved(ctx context.Context, stage int, route []*step) error {
	to := p.releaseOf(stage + 1)
	first := slices.IndexFunc(route, func(s *step) bool { return s.stage > stage })
	if first < 0 {
		return nil
	}
	if i := slices.IndexFunc(route[first:], func(s *step) bool { return release.Bars(s.to.MaxOpenShift, to) }); i >= 0 {
		p.holdBefore(stage, route[first+i])
	}
	early := slices.Clone(p.hops[:first+1])
	early[first].target = p.stages[stage].target
	today, err := p.walk(ctx, early)
	if err != nil {
		return err
	}
	// The cluster's objects were not validated for this earlier time, so only a rejected verdict is reliable.
	if s := route[first]; today[first].verdict() == result.Rejected && s.verdict() != result.Rejected {
		var commands []string
		if slices.ContainsFunc(p.leftAlone(stage), func(h hop) bool { return h.To == s.To }) {
			commands = p.hold(p.versionFrom(s))
		}
		cause := today[first].Findings[slices.IndexFunc(today[first].Findings, today[first].rejects)].Message
		p.remedyOn(stage, "Take "+s.To+" only after the move to OpenShift "+to+". Before that, the upgrade is rejected: "+cause, commands...)
	}
	return nil
}
