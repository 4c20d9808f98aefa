package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/assess/dependencies"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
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
	if len(p.Moves) > 0 && !p.knowsLimit() {
		p.unseen("its olm.maxOpenShiftVersion: neither the cluster nor a catalog shows %s", p.running.Name)
		p.problem(rule.NotChecked, "it is not known whether %s holds the cluster back; pass the catalog that it came from as --baseline", p.running.Name)
	}
	// The route goes on to the last stage, unless one before it offers the operator nothing.
	at, last, from := p.running, len(p.Moves), catalog.Bundle{}
	for stage := range p.stages {
		if c, _ := p.usable(p.stages[stage], at); stage == last || stage > 0 && stage < last && c == nil {
			last, from = stage, at
		}
		if stage < len(p.Moves) {
			at = p.prepareMove(stage, at)
		}
	}
	switch {
	case o.Name == "":
		p.Installed.Status, p.Installed.Why, p.Installed.Catalog = result.Unmanaged, "no Subscription was seen for it, so nothing upgrades it", ""
	case p.running.Version == "":
		p.notChecked(fmt.Sprintf("neither the cluster nor the catalog shows the version of %s", o.Bundle))
	case p.stalls():
		p.Installed.Status, p.Installed.Head = result.Upgradable, p.hops[len(p.hops)-1].within.head
	default:
		earlier := len(p.Installed.Remedies)
		p.follow(last, from)
		p.deferFrom(earlier, last)
		p.noteGone(last)
	}
}

// stalls reports whether the route ends with an upgrade that OLM never takes.
func (p *planner) stalls() bool { return len(p.hops) > 0 && p.hops[len(p.hops)-1].move.Stalls }

// noteGone is for a package or channel that the catalog of a stage lacks. Classic OLM then resolves nothing in the namespace.
func (p *planner) noteGone(stage int) {
	for _, problem := range p.Package.Problems {
		if problem.Kind == rule.PackageGone || problem.Kind == rule.ChannelGone {
			p.unresolvedOn = append(p.unresolvedOn, stage)
		}
		if problem.Kind == rule.PackageGone {
			p.remedyOn(max(0, stage-1), "It gets no more upgrades, as "+p.Installed.Why+". Take it from a catalog that has it, or else uninstall the operator")
		}
	}
}

// offeredOn lists all that OLM would do to the operator in a stage that it enters with a bundle.
func (p *planner) offeredOn(stage int, from catalog.Bundle) []hop {
	if stage >= len(p.Legs) || len(p.Legs[stage].offered) == 0 {
		return nil
	}
	c, _ := p.usable(p.stages[stage], from)
	if c == nil { // its catalog has failed since the simulation
		return nil
	}
	return lists.Map(p.Legs[stage].offered, func(m dependencies.Move) hop {
		h := c.hop(m.From, m.To)
		h.stage, h.move = stage, m
		return h
	})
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

// follow takes the upgrades of the last stage of the route.
func (p *planner) follow(stage int, from catalog.Bundle) {
	offer := p.stages[stage]
	if offer.Package == nil && offer.Problem != rule.NotChecked {
		p.noUpgrade(offer.Problem, offer.Missing)
		return
	}
	if offer.Package == nil {
		p.notChecked(offer.Missing)
		return
	}
	if offer.Doubt != "" {
		p.unseen("%s", offer.Doubt)
	}
	c, err := p.choicesIn(offer, from)
	if errors.Is(err, errChannelGone) {
		p.noUpgrade(rule.ChannelGone, err.Error())
		p.suggestChannel(offer, from, true)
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
	p.Installed.Head, p.Installed.Status = c.head, result.Upgradable
	if c.defect() != "" {
		p.unresolvedOn = append(p.unresolvedOn, stage)
	}
	p.hops = append(p.hops, p.offeredOn(stage, from)...)
	if p.cutCircle() || p.stalls() {
		return
	}
	end := from.Name
	if len(p.hops) > 0 {
		end = p.hops[len(p.hops)-1].To
	}
	switch {
	case c.excluded && len(p.hops) == 0:
		p.noUpgrade(rule.NoSuccessor, fmt.Sprintf("its version range %q holds neither %s nor any upgrade from there", p.Operator.Range, end))
	case p.findsNothing(c, from) && c.notBelow(end, cmp.Or(c.goal, c.head)):
		p.noUpgrade(rule.NoSuccessor, fmt.Sprintf(`its channels list neither %s nor an upgrade from there, so OLM v1 reports "no bundles found"`, end))
		p.suggestChannel(offer, from, true)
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

// cutCircle ends a route at the downgrade by which it would come round again, as where an older entry's skipRange covers a newer one.
func (p *planner) cutCircle() (found bool) {
	for i, h := range p.hops {
		start := slices.IndexFunc(p.hops[:i+1], func(earlier hop) bool { return earlier.From == h.To })
		if start < 0 {
			continue
		}
		down := start + max(0, slices.IndexFunc(p.hops[start:i+1], func(h hop) bool { return !h.within.notBelow(h.To, h.From) }))
		why := fmt.Sprintf("OLM goes round in a circle, from %s back to %s, and may hang there", p.hops[down].From, p.hops[down].To)
		p.problem(rule.NoSuccessor, "%s; approve no InstallPlan that leads back, and tell the operator's publisher", why)
		p.hops = p.hops[:down]
		if down == 0 {
			p.Installed.Status, p.Installed.Why = result.NoUpgrade, why
		}
		return true
	}
	return false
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
	p.suggestChannel(offer, p.running, false)
}

// hasPlaceIn reports whether a bundle can go on in an offer, or has no need to.
func (p *planner) hasPlaceIn(offer Offer, b catalog.Bundle) bool {
	if offer.Package == nil {
		return false
	}
	c, err := p.choicesIn(offer, b)
	return err == nil && !p.findsNothing(c, b) && (c.notBelow(b.Name, cmp.Or(c.goal, c.head)) || len(c.from(b.Name)) > 0)
}
