package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// chooseRoute finds OLM's own choices, and with them the operator's status.
func (p *planner) chooseRoute() {
	o := p.Operator
	if o.Bundle == "" {
		p.Installed.Status, p.Installed.Why = result.NotInstalled, "nothing runs yet, so there is nothing to upgrade"
		return
	}
	if p.move != nil {
		p.prepareMove()
	}
	switch {
	case o.Name == "":
		p.Installed.Status, p.Installed.Why, p.Installed.Catalog = result.Unmanaged, "no Subscription was seen for it, so nothing upgrades it", ""
	case p.running.Version == "":
		p.notChecked(fmt.Sprintf("neither the cluster nor the catalog shows the version of %s", o.Bundle))
	case p.move == nil:
		p.follow(p.offer, p.running, o.Pending)
	case len(p.hops) > 0:
		p.follow(*p.move, p.hops[len(p.hops)-1].to, "")
	default:
		// The next release's catalog need not have an upgrade that was begun in today's.
		p.follow(*p.move, p.running, p.pendingIn(p.move.Package))
	}
}

func (p *planner) pendingIn(pkg *catalog.Package) string {
	if _, listed := bundleIn(pkg, p.Operator.Pending); listed {
		return p.Operator.Pending
	}
	return ""
}

func (p *planner) notChecked(why string) {
	p.Installed.Status, p.Installed.Why = result.NotChecked, why
	if len(p.hops) == 0 {
		p.Installed.Verdict = result.Unknown
	}
	p.problem(rule.NotChecked, "%s could not be checked: %s", p.Operator.Bundle, why)
}

func (p *planner) noUpgrade(kind, why string) {
	p.Installed.Status, p.Installed.Why = result.NoUpgrade, why
	p.problem(kind, "%s gets no upgrade: %s", p.Operator.Bundle, why)
}

func (p *planner) follow(offer Offer, from catalog.Bundle, pending string) {
	if offer.Package == nil && offer.Problem != rule.NotChecked {
		p.noUpgrade(offer.Problem, offer.Missing)
		return
	}
	if offer.Package == nil {
		p.notChecked(offer.Missing)
		return
	}
	c, err := p.choicesIn(offer, from)
	if errors.Is(err, errChannelGone) {
		p.noUpgrade(rule.ChannelGone, err.Error())
		p.suggestChannel(offer, from)
		return
	}
	if err != nil {
		p.noUpgrade(rule.NoSuccessor, err.Error())
		return
	}
	if c.lacking != "" {
		p.notChecked("its channel lists " + c.lacking + ", which the catalog lacks")
		return
	}
	p.Installed.Channels, p.Installed.Head, p.Installed.Status = c.channels, c.head, result.Upgradable
	p.hops = append(p.hops, c.route(from.Name, pending)...)
	end := from.Name
	if len(p.hops) > 0 {
		end = p.hops[len(p.hops)-1].To
	}
	switch {
	case c.notBelow(end, c.head) && len(p.hops) == 0:
		p.Installed.Status = result.UpToDate
	case c.notBelow(end, c.head), len(p.hops) > 0 && p.hops[len(p.hops)-1].unlisted:
	case c.notBelow(end, c.goal):
		p.Installed.Why = fmt.Sprintf("its version range %q keeps it at %s; the head is %s", p.Operator.Range, end, c.head)
		if len(p.hops) == 0 {
			p.Installed.Status = result.Held
		}
	default:
		p.deadEnd(c, end, offer)
	}
}

func (p *planner) deadEnd(c *choices, end string, offer Offer) {
	why := fmt.Sprintf("nothing that OLM %s can take leads from %s toward the head, %s", p.Operator.OLM, end, c.head)
	if p.Operator.Range != "" {
		why += fmt.Sprintf(", within its version range %q", p.Operator.Range)
	}
	if defect := c.defect(); defect != "" {
		why += ": " + defect
	}
	if len(p.hops) > 0 {
		p.Installed.Why = why
		p.problem(rule.NoSuccessor, "the route of %s ends early: %s", p.Operator.Bundle, why)
		return
	}
	p.noUpgrade(rule.NoSuccessor, why)
	p.suggestChannel(offer, p.running)
}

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

// hasPlaceIn reports whether a bundle can go on in an offer, or has no need to.
func (p *planner) hasPlaceIn(offer Offer, b catalog.Bundle) bool {
	if offer.Package == nil {
		return false
	}
	c, err := p.choicesIn(offer, b)
	return err == nil && (c.notBelow(b.Name, cmp.Or(c.goal, c.head)) || len(c.from(b.Name)) > 0)
}
