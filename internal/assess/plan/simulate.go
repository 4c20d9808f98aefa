package plan

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/catalog-audit/catalog-audit/internal/assess/dependencies"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/cluster"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Leg is what OLM does to an operator in one stage, which is the time that the cluster spends on one release of OpenShift.
type Leg struct {
	offered []dependencies.Move
	// taken is how many of those come before the cluster moves on.
	taken int
}

// Together groups the operators that OLM upgrades together: those of a namespace under classic OLM, and each extension alone.
func Together(operators []*cluster.Operator) [][]*cluster.Operator {
	return lists.Group(operators, groupOf)
}

func groupOf(o *cluster.Operator) [2]string {
	if o.OLM == result.V0 {
		return [2]string{o.Namespace}
	}
	return [2]string{o.Namespace, o.Name}
}

// traveller is an operator in a simulation.
type traveller struct {
	*planner
	at   catalog.Bundle
	legs []Leg
	// within is nil if it is offered nothing in this stage. ended means that it gets nothing in later ones either.
	within *choices
	ended  bool
}

// Simulate follows one group of Together through every stage, and gives each operator's legs. It reads no bundle.
// Before a move of the cluster it takes only the InstallPlans that the move needs.
func Simulate(ctx context.Context, group []*cluster.Operator, requestFor func(*cluster.Operator) Request) [][]Leg {
	all := lists.Map(group, func(o *cluster.Operator) *traveller {
		p := newPlanner(requestFor(o).outlined())
		return &traveller{planner: p, at: p.running}
	})
	running := lists.Filter(all, func(t *traveller) bool { return t.Operator.Bundle != "" })
	var brought dependencies.Brought
	for stage := range all[0].stages {
		if len(running) == 0 {
			break
		}
		course := courseOn(ctx, stage, running, brought)
		rounds := math.MaxInt
		if stage < len(all[0].stages)-1 {
			rounds = roundsBeforeMove(stage, running, course)
		}
		for i, t := range running {
			t.take(course.Moves[i], rounds)
		}
		if len(course.Brought) > 0 {
			brought = course.Brought[min(rounds, len(course.Brought)-1)]
		}
	}
	return lists.Map(all, func(t *traveller) []Leg { return t.legs })
}

// outlined drops the inline objects of a request's packages, so that a whole namespace fits into memory.
func (r Request) outlined() Request {
	outline := func(offers Offers) Offers {
		offers.From = lists.Map(offers.From, func(offer Offer) Offer {
			if offer.Package != nil {
				offer.Package = offer.Package.Clone().Outline()
			}
			return offer
		})
		return offers
	}
	r.Offers, r.Moves = outline(r.Offers), lists.Map(r.Moves, outline)
	if r.Former != nil {
		r.Former = r.Former.Clone().Outline()
	}
	return r
}

func (t *traveller) take(moves []dependencies.Move, rounds int) {
	leg := Leg{offered: moves}
	for _, m := range lists.Filter(moves, func(m dependencies.Move) bool { return m.Round < rounds }) {
		leg.taken, t.ended = leg.taken+1, m.Stalls
		if !m.Stalls {
			t.at, _ = bundleIn(t.within.pkg, m.To)
		}
	}
	t.legs = append(t.legs, leg)
}

// courseOn is all that OLM would do under the catalogs of one stage.
func courseOn(ctx context.Context, stage int, running []*traveller, brought dependencies.Brought) dependencies.Course {
	first := running[0]
	namespace := dependencies.Namespace{Brought: brought, Visible: sync.OnceValue(first.stages[stage].resolver.Visible)}
	for _, t := range running {
		namespace.Operators = append(namespace.Operators, t.enter(stage))
	}
	if first.Operator.OLM == result.V1 {
		var moves []dependencies.Move
		if first.within != nil {
			for round, h := range first.within.route(first.at.Name, first.pendingOn(stage)) {
				moves = append(moves, dependencies.Move{Hop: result.Hop{From: h.From, To: h.To}, Round: round})
			}
		}
		return dependencies.Course{Moves: [][]dependencies.Move{moves}}
	}
	for _, o := range first.Cluster.Operators {
		if o.OLM == result.V0 && o.Bundle != "" && !o.SharesPlans(first.Operator) && o.Overlaps(first.Operator) {
			namespace.Overlapping = append(namespace.Overlapping, dependencies.Operator{Package: o.Package, Runs: asInstalled(o, catalog.Bundle{Name: o.Bundle, Version: o.Version})})
		}
	}
	return namespace.Run(ctx)
}

// enter finds what the operator is offered in a stage.
func (t *traveller) enter(stage int) dependencies.Operator {
	offer := t.stages[stage]
	o := dependencies.Operator{Package: t.Operator.Package, Runs: t.at, Catalog: offer.Source}
	if t.within = nil; t.ended || t.Operator.Name == "" {
		return o
	}
	t.within, o.Unseen = t.usable(offer, t.at)
	if t.within == nil {
		t.ended = stage > 0
		return o
	}
	o.Offered = t.within.pkg
	if pending := t.pendingOn(stage); pending != "" {
		b, listed := bundleIn(o.Offered, pending)
		if o.Pending = &b; !listed {
			b.Relations = t.at.Relations // nothing better is known
		}
	}
	return o
}

// pendingOn is the upgrade that OLM has begun, if it is still to come. Around a move, that needs a catalog that has it.
func (t *traveller) pendingOn(stage int) string {
	if _, listed := bundleIn(t.stages[stage].Package, t.Operator.Pending); t.at.Name == t.running.Name && (listed || len(t.Moves) == 0) {
		return t.Operator.Pending
	}
	return ""
}

// roundsBeforeMove is the least number of InstallPlans after which as many operators as possible are ready for the next release
// of OpenShift. An InstallPlan is approved whole, so it also upgrades operators that were ready before.
func roundsBeforeMove(stage int, running []*traveller, course dependencies.Course) (rounds int) {
	gains := map[int]readiness{} // by round
	if !slices.ContainsFunc(running, func(t *traveller) bool { return t.knowsLimit() && t.readinessOf(stage, t.at) < goesOn }) {
		return 0
	}
	last := 0
	for i, t := range running {
		was := t.readinessOf(stage, t.at)
		for _, m := range course.Moves[i] {
			to, _ := bundleIn(t.within.pkg, m.To)
			if is := t.readinessOf(stage, to); t.knowsLimit() {
				gains[m.Round], was, last = gains[m.Round]+is-was, is, max(last, m.Round)
			}
		}
	}
	var sum, best readiness
	for round := range last + 1 {
		if sum += gains[round]; sum > best {
			best, rounds = sum, round+1
		}
	}
	return rounds
}
