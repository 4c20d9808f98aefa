package dependencies

import (
	"context"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
)

// Operator is one that classic OLM has installed.
type Operator struct {
	Package string
	Runs    catalog.Bundle
	// Pending is a bundle for which OLM has made an InstallPlan already. It may be nil.
	Pending *catalog.Bundle
	// Offered is its package, as Successors takes it. It is nil if the operator is offered nothing.
	Offered *catalog.Package
	// Catalog names the Source that has Offered. Unseen means that its catalog was not read.
	Catalog string
	Unseen  bool
}

// Namespace is what classic OLM resolves together, under one set of catalogs.
type Namespace struct {
	Operators []Operator
	// Brought holds the dependencies that OLM has installed under earlier catalogs.
	Brought Brought
	// Overlapping lists the operators of other namespaces that serve a namespace which these serve too.
	Overlapping []Operator
	// Visible is called only if it matters, as catalogs may have to be pulled.
	Visible func() Visible
}

// Brought is the dependencies that OLM has installed by itself.
type Brought struct{ members []member }

// Course is what OLM does to a namespace, if every upgrade that it begins goes through.
type Course struct {
	// Moves has the upgrades of each operator, in order.
	Moves [][]Move
	// Brought has an entry for the start, and one for the end of each round.
	Brought []Brought
}

type simulation struct {
	Namespace
	memory      Memory
	upgrades    []upgrades
	overlapping []*bundle
	// resolved remembers each state's resolution, by its key.
	resolved map[string]resolution
}

// Run resolves the namespace and applies the result, until nothing moves. Each round is one InstallPlan. It stops early if ctx ends.
func (namespace Namespace) Run(ctx context.Context) Course {
	n := &simulation{Namespace: namespace, resolved: map[string]resolution{}}
	var start state
	for _, o := range n.Operators {
		start = append(start, member{bundle: n.memory.bundleOf(o.Package, o.Runs), catalog: o.Catalog, unseen: o.Unseen})
		n.upgrades = append(n.upgrades, n.upgradesIn(o.Offered))
	}
	n.overlapping = lists.Map(n.Overlapping, func(o Operator) *bundle { return bundleOf(o.Package, o.Runs) })
	states := []state{append(start, n.Brought.members...)}
	if slices.ContainsFunc(n.Operators, func(o Operator) bool { return o.Pending != nil }) {
		states = append(states, n.begun(states[0]))
	}
	begun := len(states) - 1
	// A catalog can lead round in a circle, so the course ends at a state that comes again.
	for met := map[string]bool{}; ctx.Err() == nil && !met[states[len(states)-1].key()]; {
		now := states[len(states)-1]
		met[now.key()] = true
		if next := n.resolve(now).outcomes[0]; next.key() != now.key() {
			states = append(states, next)
		}
	}
	return n.describe(states, n.chances(ctx, states[begun:]))
}

func (n *simulation) resolve(now state) resolution {
	key := now.key()
	if _, known := n.resolved[key]; !known {
		q := question{visible: n.Visible}
		for i, m := range now {
			if i < len(n.upgrades) {
				q.seats = append(q.seats, seat{m, append(n.upgrades[i](m.bundle), m.bundle)})
			} else {
				q.seats = append(q.seats, seat{m, append(n.upgradesOf(m), m.bundle)})
			}
		}
		n.resolved[key] = q.resolve()
	}
	return n.resolved[key]
}

// begun is the state after the InstallPlan that OLM has made already. Its upgrades are
// known, so the resolver only finds the dependencies that come with them.
func (n *simulation) begun(now state) state {
	q := question{visible: n.Visible}
	for i, m := range now {
		next := m.bundle
		if i < len(n.Operators) && n.Operators[i].Pending != nil {
			next = n.memory.bundleOf(m.pkg, *n.Operators[i].Pending)
		}
		q.seats = append(q.seats, seat{m, []*bundle{next}})
	}
	return q.resolve().outcomes[0]
}

// chances is what else OLM may do, where upgrades exclude each other.
type chances struct {
	// next has the bundles to which OLM may take an operator from a given one. A bundle leads to itself if the operator may stay there for good.
	next map[*bundle][]*bundle
	// excluders has, by operator, another operator's upgrade that excludes one of its own.
	excluders map[int]*bundle
	// partial means that there were too many ways to follow them all.
	partial bool
}

// mostMembers bounds the work of chances: the number of further states that it tries, times the number of operators in each.
const mostMembers = 2000

// chances follows every outcome of every resolution, from the states of the course.
func (n *simulation) chances(ctx context.Context, course []state) chances {
	c, met := chances{next: map[*bundle][]*bundle{}, excluders: map[int]*bundle{}}, map[string]bool{}
	for queue := slices.Clone(course); len(queue) > 0 && ctx.Err() == nil; queue = queue[1:] {
		now := queue[0]
		if met[now.key()] {
			continue
		}
		if met[now.key()] = true; (len(met)-len(course))*len(now) > mostMembers {
			c.partial = true
			break
		}
		r := n.resolve(now)
		c.partial = c.partial || len(r.outcomes) > mostOrders
		for _, next := range r.outcomes {
			atRest := next.key() == now.key()
			for i, m := range now[:len(n.Operators)] {
				if to := next[i].bundle; (atRest || to != m.bundle) && !slices.Contains(c.next[m.bundle], to) {
					c.next[m.bundle] = append(c.next[m.bundle], to)
				}
				if c.excluders[i] == nil {
					c.excluders[i] = r.excluders[i]
				}
			}
		}
		queue = append(queue, r.outcomes...)
	}
	return c
}
