package plan

import (
	"cmp"
	"maps"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/assess/kubectl"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/sorting"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// upgrade is a step of one operator's route.
type upgrade struct {
	of *Plan
	foreseen
	told result.Step
	edge *result.Edge
}

// obstacle is what keeps the plan from going on past an upgrade.
type obstacle int

const (
	noObstacle obstacle = iota
	losesData
	unchecked
	fails
)

func (u upgrade) obstacle() obstacle {
	switch rejected := u.told.Verdict == result.Rejected; {
	case u.edge.Fails && u.loses():
		return losesData
	case u.told.Verdict == result.Unknown && !u.edge.Waived:
		return unchecked
	case rejected && !u.of.mended[u.To], u.edge.Fails && !rejected:
		return fails
	}
	return noObstacle
}

func (u upgrade) loses() bool {
	return slices.ContainsFunc(u.of.Package.Findings, func(f result.Finding) bool { return f.LosesData() && slices.Contains(u.edge.Findings, f.ID) })
}

// group is the operators that OLM upgrades together, as the plan gets on with them.
type group struct {
	plans []*Plan
	// batches are its InstallPlans, in order. Under OLM v1 each has one upgrade.
	batches [][]upgrade
	manual  bool
	// pinned lists the versions to which the plan has limited an extension by now.
	pinned []string
	// stopped means that the plan has reached an upgrade that it cannot clear. It then lists only what to mend further on.
	stopped bool
}

func newGroup(plans []*Plan) *group {
	g := &group{plans: plans}
	var all []upgrade
	for _, p := range plans {
		g.manual = g.manual || p.Outlook.operator.Manual
		g.stopped = g.stopped || p.Installed.Status == result.Stuck || len(p.Installed.Detour) > 0
		for i, s := range p.Outlook.steps {
			all = append(all, upgrade{p, s, p.Installed.Route[i], &p.Package.Edges[i]})
		}
	}
	slices.SortStableFunc(all, func(a, b upgrade) int { return cmp.Or(a.compare(b.foreseen), cmp.Compare(a.Place, b.Place)) })
	g.batches = lists.Group(all, func(u upgrade) [2]int { return [2]int{u.stage, u.Round} })
	return g
}

func (g *group) isClassic() bool { return g.plans[0].Installed.OLM == result.V0 }

// agenda is the plan of a cluster, as it is being put in order. It goes through one
// stage for each release of OpenShift that the cluster runs.
type agenda struct {
	kubectl  kubectl.Client
	releases []string
	stage    int
	steps    []result.PlanStep
	// unready names the operators that keep the cluster from its next move.
	unready []string
}

// Order makes one plan of all operators' plans, whose packages say by now which edges fail the run.
// releases has the release of OpenShift for each stage.
func Order(plans []*Plan, releases []string, k kubectl.Client) []result.PlanStep {
	a := &agenda{kubectl: k, releases: releases}
	byGroup := lists.Group(plans, func(p *Plan) [2]string { return groupOf(p.Outlook.operator) })
	slices.SortStableFunc(byGroup, func(x, y []*Plan) int {
		return cmp.Or(sorting.TrueFirst(slices.ContainsFunc(x, (*Plan).goesFirst), slices.ContainsFunc(y, (*Plan).goesFirst)), cmp.Compare(x[0].Installed.Namespace, y[0].Installed.Namespace))
	})
	groups := lists.Map(byGroup, newGroup)
	// The holds come first for all, as OLM may be about to upgrade by itself.
	for _, g := range groups {
		a.hold(g)
	}
	for a.stage = range releases {
		if a.stage > 0 {
			a.move(plans)
		}
		for _, g := range groups {
			a.atOnce(g)
		}
		for _, g := range groups {
			a.upgrades(g)
		}
	}
	return a.steps
}

// goesFirst reports whether an upgrade lacks a version of a CRD that an upgrade in another namespace would make a stored one.
func (p *Plan) goesFirst() bool {
	return slices.ContainsFunc(p.Package.Findings, func(f result.Finding) bool { return f.Rule == string(rule.UpgradeOrder) && f.Version != "" })
}

// add gives some entries the next number.
func (a *agenda) add(action string, entries ...result.PlanStep) {
	number := 1
	if len(a.steps) > 0 {
		number += a.steps[len(a.steps)-1].Number
	}
	for _, e := range entries {
		e.Number, e.Action, e.Commands = number, action, lists.OrEmpty(e.Commands)
		if len(a.releases) > 1 {
			e.OpenShift, e.When = a.releases[a.stage], cmp.Or(e.When, result.BeforeMove)
			if a.stage == len(a.releases)-1 && e.When != result.Move {
				e.When = result.AfterMove
			}
		}
		a.steps = append(a.steps, e)
	}
}

func (p *Plan) entry(commands ...string) result.PlanStep {
	return result.PlanStep{Package: p.Installed.Package, Namespace: p.Installed.Namespace, Commands: commands}
}

func (a *agenda) move(plans []*Plan) {
	var unknown []string
	for _, p := range plans {
		if p.Installed.BlocksOpenShift == nil && p.Installed.Bundle != "" {
			unknown = appendNew(unknown, p.Installed.Package)
		}
		if slices.Contains(p.barsMoveTo, a.releases[a.stage]) {
			a.unready = append(a.unready, p.Installed.Package)
		}
	}
	slices.Sort(a.unready)
	a.add(moveWords(a.releases[a.stage], slices.Compact(a.unready), unknown), result.PlanStep{When: result.Move})
	a.unready = nil
}

// remedies adds those of an operator that are due. waitsFor is the version that must run first, if the plan does not lead there.
func (a *agenda) remedies(p *Plan, waitsFor string, due func(result.Remedy) bool) (added bool) {
	for _, r := range lists.Filter(p.Installed.Remedies, due) {
		e := p.entry(p.unheld(r)...)
		e.Separate, added = r.Separate, true
		a.add(remedyWords(p, waitsFor, r), e)
	}
	return added
}

// atOnce adds what is due as soon as the stage begins. That includes saving objects, which the first remedies do.
func (a *agenda) atOnce(g *group) {
	dueFor := func(p *Plan) func(result.Remedy) bool {
		return func(r result.Remedy) bool {
			onRoute := slices.ContainsFunc(p.Installed.Route, func(s result.Step) bool { return s.To == r.Before || s.To == r.After })
			return !onRoute && max(0, slices.Index(a.releases, r.OpenShift)) == a.stage
		}
	}
	for _, p := range g.plans {
		for _, r := range lists.Filter(p.Installed.Remedies, dueFor(p)) {
			g.manual = g.manual || slices.Contains(r.Commands, p.channelSwitch)
		}
	}
	for _, p := range g.plans {
		a.remedies(p, "", dueFor(p))
		if a.stage == 0 && p.Installed.Status == result.Stuck && len(p.Installed.Remedies) == 0 {
			a.add(stuckWords(p), p.entry())
		}
	}
}

func (a *agenda) upgrades(g *group) {
	var run []upgrade // upgrades of one operator that OLM takes by itself, one after another
	flush := func() {
		if len(run) > 0 {
			a.add(runWords(run), lists.Map(run, upgrade.entry)...)
		}
		run = nil
	}
	for _, batch := range lists.Filter(g.batches, func(batch []upgrade) bool { return batch[0].stage == a.stage }) {
		u := batch[0]
		if u.Stalls {
			flush()
			a.stalls(batch)
			continue
		}
		if g.isPinnedShortOf(u) {
			flush()
			a.movePin(g, u)
		}
		if len(batch) > 1 || g.stopped || g.manual || !u.isPlain() {
			flush()
			a.batch(g, batch)
			continue
		}
		if len(run) > 0 && run[0].of != u.of {
			flush()
		}
		run = append(run, u)
	}
	flush()
	// A stuck operator that has no remedy got its step in atOnce.
	stuck := lists.Filter(g.plans, func(p *Plan) bool { return p.Installed.Status == result.Stuck && len(p.Installed.Remedies) > 0 })
	if len(stuck) > 0 && len(g.batches) > 0 && g.batches[0][0].stage == a.stage {
		a.add(freedWords(stuck[0]), stuck[0].entry())
	}
}

// isPlain reports whether there is nothing to say of an upgrade but that OLM takes it.
func (u upgrade) isPlain() bool {
	return u.told.Verdict == result.Accepted && u.obstacle() == noObstacle && len(u.told.Dependencies) == 0 &&
		!slices.ContainsFunc(u.of.Installed.Remedies, func(r result.Remedy) bool { return r.Before == u.To || r.After == u.To })
}

func (u upgrade) entry() result.PlanStep {
	e := u.of.entry()
	e.Bundle = u.To
	return e
}

// stalls adds a step for each upgrade that OLM never takes, with its cause and its remedies. They come last in their namespace, and are in no InstallPlan.
func (a *agenda) stalls(batch []upgrade) {
	for _, u := range batch {
		due := func(r result.Remedy) bool { return r.Before == u.To || r.After == u.To }
		isAdvice := func(r result.Remedy) bool { return due(r) && len(r.Commands) == 0 }
		a.add(stallWords(u, batch, lists.Filter(u.of.Installed.Remedies, isAdvice)), u.of.entry())
		a.remedies(u.of, "", func(r result.Remedy) bool { return due(r) && !isAdvice(r) })
	}
	a.notReady(batch)
}

// notReady records the operators whose upgrades the plan does not get through.
// If the cluster is to move, they keep it from doing so.
func (a *agenda) notReady(batch []upgrade) {
	a.unready = append(a.unready, lists.Map(batch, func(u upgrade) string { return u.of.Installed.Package })...)
}

// batch adds one InstallPlan, with what must be mended before it and what is due once it has begun.
func (a *agenda) batch(g *group, batch []upgrade) {
	wasStopped := g.stopped
	each := func(due func(upgrade, result.Remedy) bool) (added bool) {
		for _, u := range batch {
			waitsFor := ""
			if wasStopped && u.From != u.of.Installed.Bundle {
				waitsFor = u.From
			}
			added = a.remedies(u.of, waitsFor, func(r result.Remedy) bool { return due(u, r) }) || added
		}
		return added
	}
	// A remedy that needs the upgrade to fail first comes after the upgrade's step, unless the upgrade has failed already.
	during := func(r result.Remedy) bool { return r.During && !wasStopped && g.isClassic() }
	mended := each(func(u upgrade, r result.Remedy) bool { return r.Before == u.To && !during(r) })
	worst := slices.MaxFunc(batch, func(x, y upgrade) int { return cmp.Compare(x.obstacle(), y.obstacle()) })
	failsFirst := slices.ContainsFunc(batch, func(u upgrade) bool {
		return slices.ContainsFunc(u.of.Installed.Remedies, func(r result.Remedy) bool { return r.Before == u.To && during(r) })
	})
	switch {
	case g.stopped:
	case worst.obstacle() != noObstacle:
		a.add(stopWords(worst, len(batch) > 1, g.manual || g.isPinnedShortOf(worst)), worst.of.entry())
		g.stopped = true
	default:
		entries := lists.Map(batch, upgrade.entry)
		if g.manual {
			entries[0].Commands = []string{a.approval(batch, !failsFirst)}
		}
		a.add(batchWords(batch, len(entries[0].Commands) > 0, mended, failsFirst), entries...)
	}
	if g.stopped {
		a.notReady(batch)
	}
	each(func(u upgrade, r result.Remedy) bool { return r.Before == u.To && during(r) })
	each(func(u upgrade, r result.Remedy) bool { return r.After == u.To })
	g.stopped = g.stopped || failsFirst
	if versions, repins := batch[0].of.pinnedAfter[batch[0].To]; repins {
		g.pinned = versions
	}
}

func (a *agenda) approval(batch []upgrade, wait bool) string {
	o, bundles := batch[0].of.Outlook.operator, map[string]string{}
	for _, u := range batch {
		bundles[u.To] = u.From
		for _, arrival := range u.Arrivals {
			if !arrival.Later {
				bundles[arrival.Bundle] = arrival.Earlier
			}
		}
	}
	var replaced []string
	if wait {
		replaced = lists.Filter(slices.Sorted(maps.Values(bundles)), func(name string) bool { return name != "" })
	}
	return a.kubectl.Approve(kubectl.Subscription{Namespace: o.Namespace, Name: o.Name}, batch[0].From, batch[0].To, slices.Sorted(maps.Keys(bundles)), replaced)
}
