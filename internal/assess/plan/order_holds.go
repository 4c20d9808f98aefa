package plan

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/assess/kubectl"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// This file keeps OLM from running ahead of the plan, by a hold: manual approval for a namespace under classic OLM, or a
// pinned version under OLM v1. Each group of operators gets at most one hold, at the start of the plan. It replaces the
// holds that the group's remedies ask for, since a second pin would undo the first.

func (a *agenda) hold(g *group) {
	if g.isClassic() {
		a.holdNamespace(g)
		return
	}
	p := g.plans[0]
	if g.pinned = g.pinFrom(p.Installed.Version, p.holds); len(g.pinned) > 0 {
		a.add(pinWords(p, g.pinned), p.entry(a.kubectl.Pin(kubectl.Extension(p.Installed.Name), anyOf(g.pinned), g.pinned...)))
	}
}

// holdNamespace switches to manual approval if any upgrade must wait, since classic OLM never tries a failed InstallPlan again.
func (a *agenda) holdNamespace(g *group) {
	upgrades := slices.Concat(g.batches...)
	i := slices.IndexFunc(g.plans, func(p *Plan) bool {
		return len(p.holds) > 0 || slices.ContainsFunc(upgrades, func(u upgrade) bool { return u.of == p && u.mustWait() })
	})
	if i >= 0 && !g.manual {
		p := g.plans[i]
		a.add(holdWords(p), p.entry(a.kubectl.ApproveManually(kubectl.Subscription{Namespace: p.Installed.Namespace, Name: p.Installed.Name}, "")))
		g.manual = true
	}
}

// mustWait reports whether OLM must be kept from taking an upgrade by itself.
func (u upgrade) mustWait() bool {
	o, rejected := u.of.Installed, u.told.Verdict == result.Rejected
	switch obstacle := u.obstacle(); {
	case u.Stalls:
		return false
	case obstacle != noObstacle && (obstacle != fails || !rejected):
		return true
	case o.OLM == result.V1: // it tries again until the remedies have cleared the way
		return false
	case o.Status == result.Stuck && u.To == o.Next: // it waits already
		return false
	}
	return rejected || slices.ContainsFunc(o.Remedies, func(r result.Remedy) bool { return r.Before == u.To })
}

// versions lists the one that runs, and then those of the route.
func (p *Plan) versions() []string {
	return append([]string{p.Installed.Version}, lists.Map(p.Installed.Route, func(s result.Step) string { return s.Version })...)
}

// pinFrom lists the versions that a pin should allow an extension, starting at first. It takes the tightest limit among the holds
// and the upgrades that must wait. It is empty if nothing limits the extension, or if no version range can.
func (g *group) pinFrom(first string, holds []hold) (pinned []string) {
	p, upgrades, route := g.plans[0], slices.Concat(g.batches...), g.plans[0].versions()
	pins := lists.Map(holds, func(h hold) []string {
		if slices.Contains(route, h.last) {
			return versionsAlong(route, first, h.last)
		}
		return h.versions
	})
	for i, u := range upgrades {
		if u.mustWait() && i >= slices.Index(route, first) && (i > 0 || !p.Outlook.operator.HalfApplied) {
			pins = append(pins, versionsAlong(route, first, route[i]))
		}
	}
	for _, pin := range pins {
		if start := slices.Index(pin, first); start >= 0 && (pinned == nil || len(pin[start:]) < len(pinned)) {
			pinned = pin[start:]
		}
	}
	return pinned
}

// movePin is for an upgrade that a pin bars. If the plan takes that upgrade, it moves the pin on, or lifts it.
func (a *agenda) movePin(g *group, u upgrade) {
	p, route := u.of, u.of.versions()
	at := 1 + slices.IndexFunc(p.Installed.Route, func(s result.Step) bool { return s.To == u.To })
	ahead := lists.Filter(p.holds, func(h hold) bool { return slices.Index(route, h.last) >= at || slices.Contains(h.versions, route[at]) })
	from, versions := route[at-1], p.Outlook.operator.Range
	pinned := g.pinFrom(from, ahead)
	if g.stopped || u.obstacle() != noObstacle || len(ahead)+len(pinned) > 0 && !slices.Contains(pinned, route[at]) {
		return
	}
	if g.pinned = pinned; len(pinned) > 0 {
		versions = anyOf(pinned)
	}
	a.add(movePinWords(p, from, pinned), p.entry(a.kubectl.Pin(kubectl.Extension(p.Installed.Name), versions, from)))
}

func (g *group) isPinnedShortOf(u upgrade) bool {
	return len(g.pinned) > 0 && !slices.Contains(g.pinned, u.told.Version)
}

// unheld gives the commands of a remedy, without the holds that the group's one hold replaces.
func (p *Plan) unheld(r result.Remedy) []string {
	return lists.Filter(r.Commands, func(command string) bool {
		return !slices.ContainsFunc(p.holds, func(h hold) bool { return h.command == command })
	})
}
