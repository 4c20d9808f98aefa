package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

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
	p.Installed.Channels, p.Installed.Head, p.Installed.Status = c.channels, c.head, result.Upgradable
	p.hops = append(p.hops, c.route(from.Name, pending)...)
	if p.cutCircle() {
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
