package view

import (
	"cmp"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// WorstOf gives the worst verdict of a route.
func WorstOf(steps []result.Step) result.Verdict {
	return result.Worst(lists.Map(steps, func(s result.Step) result.Verdict { return s.Verdict })...)
}

// Caveats gives sentences, each after a space, on the steps that may fail.
func Caveats(steps []result.Step) string {
	has := func(trait func(result.Step) bool) bool { return slices.ContainsFunc(steps, trait) }
	return say.If(has(func(s result.Step) bool { return IsUnknown(s.Verdict) }), " Part of the route could not be checked, and may fail.") + cmp.Or(
		say.If(has(func(s result.Step) bool { return s.Likely }), " Part of the route is likely to fail "+WhereUsed+"."),
		say.If(has(func(s result.Step) bool { return s.Verdict == result.Conditional }), " Part of the route fails on some clusters."))
}

// HowToPin says how to take a route that an OLM does not pick by itself.
func HowToPin(olm string) string {
	if olm == result.V0 {
		return "A Subscription cannot pin an upgrade, so under classic OLM this route needs a catalog that offers each version in turn."
	}
	return "Set spec.source.catalog.version in the ClusterExtension to each version in turn, and let it install before the next."
}

// WithoutPreflight gives the verdicts once the preflight is switched off.
func WithoutPreflight(gates result.Gates) result.Gates {
	gates.Preflight = result.Accepted
	return gates
}

// SwitchCosts says what harm follows from switching the preflight off for an edge.
func SwitchCosts(e *Edge) string {
	outcomes, unproven := map[result.WitnessOutcome]int{}, 0
	// What the API server or the install refuses does not go through either way.
	for _, f := range lists.Filter(e.Meaning.Reasons, func(f *result.Finding) bool { return !e.Meaning.Counting.Unavoidable(f.Gates).Stops() }) {
		if f.Witness != nil {
			outcomes[f.Witness.Outcome]++
		} else if f.Impact != result.Harmless {
			unproven++
		}
	}
	cost := func(n int, what string) string { return say.If(n > 0, what+" ("+say.Count(n, "finding")+")") }
	return cmp.Or(say.Join("; ",
		cost(outcomes[result.Refused], "objects that are valid now would be refused"),
		cost(outcomes[result.Pruned], "data in existing objects would be dropped"),
		cost(outcomes[result.Defaulted], "objects would get other defaults"),
		cost(unproven, "changes that are not proven harmless would go through")), "later upgrades would go unchecked too") + "."
}
