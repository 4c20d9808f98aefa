package dependencies

import (
	"errors"
	"slices"
	"strings"

	"github.com/operator-framework/operator-lifecycle-manager/pkg/controller/registry/resolver/solver"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// state is what a namespace runs: its operators, and then the dependencies that OLM has installed.
type state []member

func (s state) key() string {
	return strings.Join(lists.Map(s, func(m member) string { return m.name + "\x00" + m.channel }), "\x00")
}

// resolution is what OLM can make of a state with one InstallPlan.
type resolution struct {
	// outcomes has several states if upgrades exclude each other, as chance then decides which one OLM takes.
	outcomes []state
	// excluders has, by seat, another operator's upgrade that excludes the seat's own.
	excluders map[int]*bundle
	// held has, by seat, the successor that OLM prefers and cannot take.
	held map[int]hold
	// unresolved says why OLM makes no InstallPlan at all. The outcome is then what it would do once that is mended.
	unresolved []result.Finding
}

type hold struct {
	to       *bundle
	findings func() []result.Finding
}

// resolve finds the next InstallPlan. Resolving a whole namespace is slow, so it avoids that where it
// can: mostly every operator's preferred upgrade fits, and an upgrade that does not fit mostly
// conflicts with a few related operators, which can be asked about alone.
func (q question) resolve() resolution {
	r := resolution{held: map[int]hold{}, excluders: map[int]*bundle{}, unresolved: q.unreadable()}
	q.seats = slices.Clone(q.seats)
	misfits := q.misfits()
	for struck := true; struck; misfits = q.misfits() {
		struck = false
		for _, i := range misfits {
			for len(q.seats[i].options) > 1 {
				_, err := q.forcing(i).ask(q.near(i))
				if err == nil {
					break
				}
				if !isConflict(err) {
					r.fail(q, err)
				}
				r.hold(q, i, question.near)
				q.seats[i].options, struck = q.seats[i].options[1:], true
			}
		}
	}
	if len(misfits) > 0 {
		r.askInTurn(q)
	}
	if len(r.outcomes) == 0 {
		r.outcomes = []state{q.after(answer{picks: lists.Map(q.seats, func(s seat) *bundle { return s.options[0] })})}
	}
	return r
}

// unreadable finds the faulty requirements of the bundles that the resolver looks at: every upgrade on offer, and whatever
// may meet an open requirement. One is enough to stop the namespace, even in a bundle that OLM would not have picked.
func (q question) unreadable() (findings []result.Finding) {
	var queue []*bundle
	running, asked, told := sets.New[*bundle](), sets.New[string](), sets.New[string]()
	for _, s := range q.seats {
		queue, running = append(queue, s.options...), running.Insert(s.bundle)
	}
	for order := q.everySeat(); len(queue) > 0; queue = queue[1:] {
		r := queue[0]
		for _, fault := range r.faults {
			if !running.Has(r) && !told.Has(fault) {
				f := invalid(fault)
				f.Message = "because of " + r.name + ", " + f.Message
				findings, told = append(findings, f), told.Insert(fault)
			}
		}
		for _, need := range r.requirements {
			if asked.Has(need.text) || q.holds(need.pkg) || q.settles(r, need, order) {
				continue
			}
			asked.Insert(need.text)
			for _, source := range q.visible().Sources {
				queue = append(queue, source.providersOf(need)...)
			}
		}
	}
	return findings
}

func isConflict(err error) bool { return errors.As(err, new(solver.NotSatisfiable)) }

// fail records that the resolver gives up on the namespace, unless a cause is known already.
func (r *resolution) fail(q question, err error) {
	if len(r.unresolved) > 0 {
		return
	}
	f := result.Finding{Gates: rejectedUnderV0, Message: "OLM cannot use a channel of a package that an upgrade requires"}
	if isConflict(err) { // the bundles that run do not fit, which OLM itself would report, so the cluster may have more than was seen
		f = result.Finding{Gates: conditionalUnderV0, Message: q.conflict()}
	}
	f.Message += "; until that is resolved, OLM upgrades nothing in the namespace"
	r.unresolved = []result.Finding{rule.Finding(rule.SharedPlan, f)}
}

// hold records the first option of a seat that proves impossible. scope lists the seats that it takes to show that.
func (r *resolution) hold(q question, i int, scope func(question, int) []int) {
	if _, known := r.held[i]; !known {
		forced := q.forcing(i)
		r.held[i] = hold{q.seats[i].options[0], func() []result.Finding { return forced.explain(i, scope) }}
	}
}

// mostOrders bounds the search among upgrades that exclude each other.
const mostOrders = 32

// askInTurn resolves the whole namespace. It then lets each seat choose first that did not get its first option, to see whether the order matters.
func (r *resolution) askInTurn(q question) {
	first, err := q.best(q.everySeat())
	if err != nil {
		r.fail(q, err)
		return
	}
	answers, orders := []answer{first}, [][]int{q.everySeat()}
	best := map[int]*bundle{}
	for n := 0; n < min(len(answers), mostOrders); n++ {
		for i, s := range q.seats {
			if pick := answers[n].picks[i]; pick == s.options[0] || pick == best[i] {
				continue
			}
			order := append([]int{i}, slices.DeleteFunc(slices.Clone(orders[n]), func(j int) bool { return j == i })...)
			other, _ := q.best(order) // the order does not decide whether there is an answer
			if best[i] = other.picks[i]; best[i] != s.options[0] {
				r.hold(q, i, func(q question, _ int) []int { return q.everySeat() })
			}
			if !slices.ContainsFunc(answers, func(a answer) bool { return slices.Equal(a.picks, other.picks) }) {
				r.noteExcluders(q, i, answers[n], other)
				answers, orders = append(answers, other), append(orders, order)
			}
		}
	}
	r.outcomes = lists.Map(answers, q.after)
}

// best gives each seat the best option that the seats before it leave possible. After backtracking, the
// solver may pass over such an option, and a real OLM then takes that upgrade at a later try. So each
// option that was passed over is asked about again, as the seat's only one.
func (q question) best(order []int) (answer, error) {
	a, err := q.ask(order)
	if err != nil {
		return a, err
	}
	passedOver := false
	for _, i := range order {
		for a.picks[i] != q.seats[i].options[0] {
			if forced, err := q.forcing(i).ask(order); err == nil {
				a = forced
			} else {
				q.seats = slices.Clone(q.seats)
				q.seats[i].options = q.seats[i].options[1:]
			}
			passedOver = true
		}
		q = q.forcing(i)
	}
	if passedOver {
		return q.ask(order) // for the same reason, it may have passed over a provider
	}
	return a, nil
}

// noteExcluders finds the upgrades that exclude each other. It compares an answer
// with the one that comes of letting seat i choose first.
func (r *resolution) noteExcluders(q question, i int, was, is answer) {
	for j, s := range q.seats {
		if slices.Index(s.options, is.picks[j]) > slices.Index(s.options, was.picks[j]) {
			r.excluders[i], r.excluders[j] = was.picks[j], is.picks[i]
		}
	}
}

func (q question) after(a answer) state {
	next := make(state, len(q.seats))
	for i, s := range q.seats {
		next[i], next[i].bundle = s.member, a.picks[i]
	}
	return append(next, a.added...)
}

// conflict names a requirement of a bundle that runs, if one is not met.
func (q question) conflict() string {
	for _, s := range q.seats {
		for _, need := range s.requirements {
			if !slices.ContainsFunc(q.seats, func(other seat) bool { return need.matches(other.bundle) }) {
				return s.name + " requires " + need.text + ", which nothing installed meets"
			}
		}
	}
	return "two installed operators have the same package or provide the same API, so they cannot share a namespace"
}
