package view

import (
	"cmp"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/render"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// shownNames is how many names a sentence holds, unless the reader asks for all.
const shownNames = 3

// ChannelWords names channels, as in "channels fast and stable".
func ChannelWords(names []string, style render.Style) string {
	return say.Agree(len(names), "channel ", "channels ") + say.List(names, style.Limit(shownNames))
}

// OLMName gives the name by which a sentence calls an OLM, such as "v0" or "v1.5".
func OLMName(olm string) string {
	return cmp.Or(map[string]string{result.V0: "classic OLM", result.Both: "both OLMs"}[olm], "OLM "+olm)
}

// BundleWords names bundles in version order, as in "0.9.0, 1.0.0 through 1.4.0 and 2.0.0".
// A range stands only for neighbours, so it takes in no other bundle of the package.
func (v *Package) BundleWords(bundles []string, style render.Style) string {
	const shortestRange = 4
	var names []string
	unnamed := 0
	for _, run := range lists.Runs(v.InVersionOrder(bundles), func(a, b string) bool { return v.Position[a]+1 == v.Position[b] }) {
		if len(run) >= shortestRange && len(names) < shownNames && !style.All {
			names = append(names, v.Label(run[0])+" through "+v.Label(run[len(run)-1]))
			continue
		}
		for _, bundle := range run {
			if len(names) < shownNames || style.All {
				names = append(names, v.Label(bundle))
			} else {
				unnamed++
			}
		}
	}
	return say.List(append(names, say.NonEmpty(say.Some(unnamed, "more (--all lists them)"))...), 0)
}

// EdgeWords names upgrades, as in "the upgrades to 2.0.0 from 1.0.0, 1.1.0 and 1.2.0". It is empty if there are none.
func (v *Package) EdgeWords(edges []*Edge, style render.Style) string {
	return v.HopWords(lists.Map(edges, func(e *Edge) result.Hop { return e.Hop() }), style)
}

// HopWords is EdgeWords for upgrades that the package need not hold.
func (v *Package) HopWords(hops []result.Hop, style render.Style) string {
	hops = lists.Distinct(hops)
	slices.SortStableFunc(hops, func(a, b result.Hop) int { return cmp.Compare(v.Position[a.To], v.Position[b.To]) })
	words := func(same []result.Hop) string {
		from := "from " + v.BundleWords(lists.Map(same, func(h result.Hop) string { return h.From }), style)
		to := "to " + v.BundleWords(lists.Map(same, func(h result.Hop) string { return h.To }), style)
		return say.Agree(len(same), from+" "+to, to+" "+from)
	}
	targets := lists.Group(hops, func(h result.Hop) string { return h.To })
	if len(targets) > 2 && !style.All {
		return say.Count(len(hops), "upgrade") + " " + words(hops)
	}
	return say.If(len(hops) > 0, say.Agree(len(hops), "the upgrade ", "the "+say.If(len(hops) > shownNames, say.Number(len(hops))+" ")+"upgrades ")+strings.Join(lists.Map(targets, words), " and "))
}
