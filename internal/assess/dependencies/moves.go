package dependencies

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Move is an upgrade of one operator.
type Move struct {
	result.Hop
	// Round counts the InstallPlans of the namespace before the one that holds it. Place orders the upgrades of that one, providers first.
	Round, Place int
	// Stalls means that OLM never takes it. It is the operator's last.
	Stalls bool
	// Fallback means that OLM prefers another successor, and cannot take that.
	Fallback bool
	Findings []result.Finding
	// Needs lists the upgrades of other operators without which OLM cannot take it. They come in the same round, or an earlier one.
	Needs []Upgrade
	// Arrivals are what OLM installs for it.
	Arrivals []Arrival
}

// Upgrade names the bundle to which another operator of the namespace goes.
type Upgrade struct{ Package, Bundle string }

// Arrival is a bundle of a package that the namespace has no Subscription for, and that OLM installs as a dependency.
type Arrival struct {
	Package, Bundle, Catalog string
	// Need is the requirement that it meets. It is empty for a later upgrade, which OLM takes as it has subscribed to the package.
	Need string
	// Earlier names the bundle of the package that it replaces, if any.
	Earlier string
	// Later means that it comes in a later InstallPlan than the move that has it.
	Later bool
	// Certain is false if a catalog that was not read may have a bundle that OLM prefers.
	Certain bool
	// Clashes are with the operators that are installed.
	Clashes []result.Finding
}

// describe tells a series of states as each operator's upgrades.
func (n *simulation) describe(states []state, c chances) Course {
	course := Course{Moves: make([][]Move, len(n.Operators))}
	for _, s := range states {
		course.Brought = append(course.Brought, Brought{s[len(n.Operators):]})
	}
	since := make([]int, len(n.Operators)) // the first state with the bundle that each operator runs
	broughtBy := map[string]int{}          // the operator for which a package was first installed
	for round, after := range states[1:] {
		before, resolved := states[round], n.resolved[states[round].key()]
		movers := providersFirst(before[:len(n.Operators)], after)
		for place, i := range movers {
			from, to := before[i].bundle, after[i].bundle
			m := Move{Hop: result.Hop{From: from.name, To: to.name}, Round: round, Place: place, Needs: n.needs(i, states[since[i]:round+2])}
			m.Findings = slices.Concat(resolved.unresolved, n.clashes(from, i, after), c.doubt(i, from, len(m.Needs) > 0), n.passedOver(resolved, i, before))
			_, m.Fallback = resolved.held[i]
			course.Moves[i], since[i] = append(course.Moves[i], m), round+1
		}
		n.addArrivals(course.Moves, movers, before, after, broughtBy)
	}
	end := states[len(states)-1]
	resolved := n.resolved[end.key()]
	for i, m := range end[:len(n.Operators)] {
		if h, held := resolved.held[i]; held {
			stall := Move{Hop: result.Hop{From: m.name, To: h.to.name}, Round: len(states) - 1, Place: i, Stalls: true, Findings: c.doubt(i, m.bundle, false)}
			if len(stall.Findings) == 0 {
				stall.Findings = h.findings()
			}
			stall.Findings = append(stall.Findings, resolved.unresolved...)
			course.Moves[i] = append(course.Moves[i], stall)
		}
	}
	return course
}

// passedOver gives a finding if OLM takes an operator to a successor that it does not prefer, because
// the preferred one needs something that a catalog which was not read may have.
func (n *simulation) passedOver(r resolution, i int, now state) []result.Finding {
	h, held := r.held[i]
	if !held || n.Visible().ReadInFull() && !slices.ContainsFunc(now, func(m member) bool { return m.unseen }) ||
		slices.ContainsFunc(h.findings(), func(f result.Finding) bool { return f.Gates == rejectedUnderV0 }) {
		return nil
	}
	return []result.Finding{rule.Finding(rule.UpgradeOrder, result.Finding{
		New: rule.Fact(h.to.name), Gates: conditionalUnderV0, Message: "OLM takes " + h.to.name + " instead of this upgrade, if a catalog that was not seen meets that bundle's requirements",
	})}
}

// providersFirst lists the members that upgrade in a round, each after those that it requires.
func providersFirst(before, after state) (movers []int) {
	met := make([]bool, len(before))
	var visit func(i int)
	visit = func(i int) {
		if met[i] || before[i].bundle == after[i].bundle {
			return
		}
		met[i] = true
		for j := range before {
			if after[i].needs(after[j].bundle) {
				visit(j)
			}
		}
		movers = append(movers, i)
	}
	for i := range before {
		visit(i)
	}
	return movers
}

// needs finds the upgrades of other operators that make one operator's upgrade possible. The
// states run from that operator's last upgrade to the end of this one.
func (n *simulation) needs(i int, states []state) (needs []Upgrade) {
	last := len(states) - 1
	from, to := states[0][i].bundle, states[last][i].bundle
	for j := range n.Operators {
		for t := last - 1; t >= 0 && j != i; t-- {
			old, final := states[t][j].bundle, states[last][j].bundle
			if old != final && (old.sharesAPI(to) ||
				slices.ContainsFunc(to.requirements, func(need requirement) bool { return need.lost(final, old) }) ||
				slices.ContainsFunc(old.requirements, func(need requirement) bool { return need.lost(from, to) })) {
				needs = append(needs, Upgrade{old.pkg, states[t+1][j].name})
				break
			}
		}
	}
	return needs
}

// clashes finds the other owners of a kind that a member's new bundle adds. The resolver lets those pass
// that are in another namespace, or that own the CRD at another version. The CSV then fails.
func (n *simulation) clashes(from *bundle, i int, after state) (findings []result.Finding) {
	to := after[i].bundle
	added := to.apis.Difference(from.apis)
	if added.Len() == 0 {
		return nil
	}
	for j, other := range after {
		if j != i && to.takes(from, other.bundle) {
			findings = append(findings, clash(from, to, other.bundle, "is in the same namespace, so one of the two CSVs fails"))
		}
	}
	for _, other := range n.overlapping {
		if added.Intersection(other.apis).Len() > 0 {
			findings = append(findings, clash(from, to, other, "serves the same namespaces, so the new CSV fails"))
		}
	}
	return findings
}

// doubt gives a finding if it depends on chance whether OLM takes an operator's upgrade from a bundle.
func (c chances) doubt(i int, from *bundle, needsOthers bool) []result.Finding {
	other := c.excluders[i]
	if len(c.next[from]) < 2 && (!c.partial || other == nil && !needsOthers) {
		return nil
	}
	f := result.Finding{Gates: conditionalUnderV0, Message: "OLM may never take this upgrade: two upgrades in the namespace exclude each other, and OLM picks one of them by chance"}
	if other != nil {
		f.Old = rule.Fact(other.pkg)
		f.Message = "OLM never takes this upgrade, and reports no error, if it first upgrades " + other.pkg + " to " + other.name + ", as the two exclude each other; it picks one by chance"
	}
	return []result.Finding{rule.Finding(rule.UpgradeOrder, f)}
}

// addArrivals gives each dependency that OLM installs or upgrades in a round to the operators' latest moves that cause it.
func (n *simulation) addArrivals(moves [][]Move, movers []int, before, after state, broughtBy map[string]int) {
	for k := len(n.Operators); k < len(after); k++ {
		earlier := &bundle{}
		if k < len(before) {
			earlier = before[k].bundle
		}
		if after[k].bundle == earlier {
			continue
		}
		a := Arrival{Package: after[k].pkg, Bundle: after[k].name, Catalog: after[k].catalog, Earlier: earlier.name, Certain: n.Visible().ReadInFull()}
		a.Clashes = n.clashes(earlier, k, after)
		causes := 0
		for _, i := range movers {
			if need, found := n.cause(i, k, before, after); found {
				a.Need, broughtBy[a.Package], causes = need.text, i, causes+1
				moves[i][len(moves[i])-1].Arrivals = append(moves[i][len(moves[i])-1].Arrivals, a)
			}
		}
		i, known := broughtBy[a.Package]
		if !known && len(movers) > 0 {
			i, known = movers[0], true
		}
		if known && causes == 0 && len(moves[i]) > 0 {
			a.Later = !slices.Contains(movers, i)
			moves[i][len(moves[i])-1].Arrivals = append(moves[i][len(moves[i])-1].Arrivals, a)
		}
	}
}

// cause finds the requirement for which the upgrade of an operator brings a dependency: one of the new bundle, one of
// another operator that the old bundle met, or one of a further dependency that the upgrade brings.
func (n *simulation) cause(i, dependency int, before, after state) (requirement, bool) {
	needs, met := slices.Clone(after[i].requirements), map[int]bool{}
	for _, other := range after {
		needs = append(needs, lists.Filter(other.requirements, func(need requirement) bool { return need.lost(before[i].bundle, after[i].bundle) })...)
	}
	for ; len(needs) > 0; needs = needs[1:] {
		for k := len(n.Operators); k < len(after); k++ {
			if met[k] || !needs[0].matches(after[k].bundle) || k < len(before) && before[k].bundle == after[k].bundle {
				continue
			}
			if k == dependency {
				return needs[0], true
			}
			met[k], needs = true, append(needs, after[k].requirements...)
		}
	}
	return requirement{}, false
}
