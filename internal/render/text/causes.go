package text

import (
	"fmt"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/assess/triage"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/render/doc"
	"github.com/catalog-audit/catalog-audit/internal/render/plaintext"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/internal/render/view"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// shownPlaces is how many fields a cause names.
const shownPlaces = 2

// causes tells what happens on which upgrades, why, and what to do. Causes that do the same to the same upgrades share that sentence.
// A rule's fix is given once, for a cause that mendable says its author can still mend.
func (b builder) causes(v *view.Package, causes []*view.Cause, rank int, mendable func(*view.Cause) bool) []*doc.Block {
	var fixed []string
	ofRule := func(same []*view.Cause) *doc.Block {
		c := same[0]
		lines := doc.List(rankPlace, shownPlaces+1, "similar cause", lists.Map(same, b.cause)...)
		lines[0].Spare(doc.Essential, "similar cause")
		advise := mendable(c) && !waived(c)
		lines = append(lines, doc.Field("File: ", say.If(advise && c.File != "", fmt.Sprintf("%s:%d", c.File, c.Line))))
		if (advise || b.style.All) && !slices.Contains(fixed, c.Rule) {
			fixed = append(fixed, c.Rule)
			lines = append(lines, doc.Field("Fix:  ", say.If(!advise, "In future: ")+view.FindRule(b.r, c.Rule).Fix).In(doc.Action))
		}
		return doc.Group(lines...).Named(c.Rule)
	}
	return doc.List(rank, shownCauses, "cause", lists.Map(lists.Group(view.Spread(causes), func(c *view.Cause) string { return b.happening(v, c, mendable(c)) }), func(same []*view.Cause) *doc.Block {
		c, tone := same[0], doc.Warning
		if c.Weight == triage.Rejects {
			tone = doc.Bad
		}
		rules := doc.List(rank, view.ShownItems, "cause", lists.Map(lists.Group(same, func(c *view.Cause) string { return c.Rule }), ofRule)...)
		rules[0].Spare(doc.Essential, "cause")
		return doc.Item(b.happening(v, c, mendable(c)), rules...).In(tone).Named(c.Rule).To(doc.Link{Package: v.Name, Hop: c.Edges[len(c.Edges)-1].Hop()})
	})...)
}

func waived(c *view.Cause) bool {
	return !slices.ContainsFunc(c.Edges, func(e *view.Edge) bool { return !e.Waived })
}

// happening says what a cause does, to whom, and which bundle brought it, unless that is the one upgraded to.
func (b builder) happening(v *view.Package, c *view.Cause, mendable bool) string {
	origin := say.If(slices.ContainsFunc(c.Edges, func(e *view.Edge) bool { return e.To != c.Release }) || !mendable && triage.IsChange(b.r),
		"The cause came with "+v.Label(c.Release)+say.If(!mendable && triage.IsChange(b.r), ", which is published already")+".")
	if c.Standing {
		origin = "The cause is not new: the old bundle has it too."
	}
	return say.Join(" ", v.EffectWords(c, c.Edges, b.style), origin, say.If(waived(c), "A waiver covers this."))
}

func (b builder) cause(c *view.Cause) *doc.Block {
	// The explain command shows values that are too long for a list.
	const longestValues = 100
	showValues := len(c.Findings) == 1 && (b.style.All || len(c.Old)+len(c.New) <= longestValues) && !view.ValuesTold(c.Finding)
	return doc.Field("Cause:", view.CauseWords(c.Findings, b.style.Limit(shownPlaces))+
		say.If(showValues, ", from "+view.ValueWords(c.Old)+" to "+view.ValueWords(c.New))+" ("+c.Rule+")")
}

// stuck tells the bundles that cannot reach a head, or only with pinned versions. Channels that hold the same back share a sentence.
func (b builder) stuck(v *view.Package, bundles []view.StuckBundle, state string, tone doc.Tone) []*doc.Block {
	type kind struct {
		channel, where string
		by             result.Hop
		blocked        bool
	}
	groups := lists.Group(bundles, func(s view.StuckBundle) kind {
		k := kind{channel: s.Channel, where: s.Where, blocked: s.By != result.Hop{}}
		if b.style.All {
			k.by = s.By
		}
		return k
	})
	words := func(same []view.StuckBundle, channels string) string {
		names := lists.Map(same, func(s view.StuckBundle) string { return s.Bundle })
		hops := lists.Distinct(lists.Map(same, func(s view.StuckBundle) result.Hop { return s.By }))
		why := "the channel offers no upgrade that leads to its head"
		if hops[0] != (result.Hop{}) {
			why = "on the way to the channel's head, " + v.HopWords(hops, b.style) + say.Agree(len(hops), " is", " are") + " rejected"
		}
		return say.Join(" ", "A cluster that runs", strings.Replace(v.BundleWords(names, b.style), " and ", " or ", 1), state, "in", channels, same[0].Where) + ": " + why + "."
	}
	return lists.Map(lists.Group(groups, func(same []view.StuckBundle) string { return words(same, "") }), func(alike [][]view.StuckBundle) *doc.Block {
		last := alike[0][len(alike[0])-1]
		channels := view.ChannelWords(lists.Map(alike, func(same []view.StuckBundle) string { return same[0].Channel }), b.style)
		return doc.Item(words(alike[0], channels)).In(tone).To(doc.Link{Package: v.Name, Hop: result.Hop{From: v.Label(last.Bundle)}, Channel: last.Channel})
	})
}

// advice tells the edits that were tried. No other part of a report says how to edit a graph.
func (b builder) advice(v *view.Package) []*doc.Block {
	rank := rankFailure
	if v.Fails() {
		rank = doc.Essential
	}
	return lists.Map(v.AdviceFor(b.r, b.style), func(a view.Advice) *doc.Block {
		if a.Title == "" {
			return doc.Item(a.Lines[0])
		}
		// A patch no longer applies once a line of it is escaped.
		escaped := slices.ContainsFunc(strings.Split(a.Patch, "\n"), func(line string) bool { return plaintext.LogLine(plaintext.Line(line)) != line })
		return doc.Item(a.Title+": "+a.Lines[0], slices.Concat(
			lists.Map(a.Lines[1:], func(line string) *doc.Block { return doc.Text(line) }),
			[]*doc.Block{
				doc.Code("diff", say.If(!escaped, a.Patch)).Spare(rankPatch, "patch"), doc.Code("yaml", a.YAML),
				doc.Text(say.If(a.Command != "", "This command makes the edit. Without --write, it prints the patch."), doc.Code("sh", a.Command)),
			})...).In(doc.Action).Spare(rank, "edit")
	})
}

// preflightSwitch tells of the rejected edges for which users may switch the preflight off.
func (b builder) preflightSwitch(v *view.Package, edges []*view.Edge) *doc.Block {
	harmless := lists.Filter(edges, func(e *view.Edge) bool {
		return e.Harmless && !e.NoCluster && !slices.ContainsFunc(e.Parts(), func(part *view.Edge) bool { return part.Verdict == result.Rejected && !part.Harmless })
	})
	return doc.Item(say.If(len(harmless) > 0, "Users can switch OLM v1's preflight off for "+v.EdgeWords(harmless, b.style)+
		", as it objects only to harmless changes. The explain command shows how"+
		say.If(slices.ContainsFunc(harmless, (*view.Edge).HasHazard), ", and the hazards that would then take effect")+"."+
		say.If(slices.ContainsFunc(harmless, func(e *view.Edge) bool { return e.Fails }), " With --warn harmless, such an upgrade does not fail the run."))).Spare(rankWarning, "note")
}
