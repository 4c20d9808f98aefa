package view

import (
	"cmp"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Locate finds a bundle's entry in one of the channels. For a bundle that has
// none, such as a pruned one, it gives the channel's file with no line.
func (v *Package) Locate(bundle string, channels ...string) result.Entry {
	var near result.Entry
	for _, c := range v.Channels {
		if !slices.Contains(channels, c.Name) {
			continue
		}
		for _, entry := range c.Entries {
			if entry.Bundle == bundle && entry.File != "" {
				return entry
			}
			near.File = cmp.Or(near.File, entry.File)
		}
	}
	return near
}

// FromWords is empty for what the target itself introduced.
func (v *Package) FromWords(e *Edge, f *result.Finding) string {
	if origin := e.OriginOf(f); origin.Standing {
		return "standing, as it was already true of " + v.Label(e.From)
	} else if origin.Release != e.To {
		return "inherited from " + v.Label(origin.Release)
	}
	return ""
}

func WithoutPreflight(gates result.Gates) result.Gates {
	gates.Preflight = result.Accepted
	return gates
}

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

func MarkdownRow(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

func WorstOf(steps []result.Step) result.Verdict {
	return result.Worst(lists.Map(steps, func(s result.Step) result.Verdict { return s.Verdict })...)
}

func Caveats(steps []result.Step) string {
	has := func(trait func(result.Step) bool) bool { return slices.ContainsFunc(steps, trait) }
	return say.If(has(func(s result.Step) bool { return IsUnknown(s.Verdict) }), " Part of the route could not be checked, and may fail.") + cmp.Or(
		say.If(has(func(s result.Step) bool { return s.Likely }), " Part of the route is likely to fail "+WhereUsed+"."),
		say.If(has(func(s result.Step) bool { return s.Verdict == result.Conditional }), " Part of the route fails on some clusters."))
}

func HowToPin(olm string) string {
	if olm == result.V0 {
		return "A Subscription cannot pin an upgrade, so under OLM v0 this route needs a catalog that offers each version in turn."
	}
	return "Set spec.source.catalog.version in the ClusterExtension to each version in turn, and let it install before the next."
}

// How much the table shows without --all.
const (
	DetailedPackages = 4
	UnfoldedPackages = 20
	DetailedChannels = 4
	shownEdgeRows    = 30
	ShownRows        = 20
	ShownFindings    = 12
	ShownItems       = 5
)
