package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/sorting"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// TotalLines totals a catalog in sentences.
func TotalLines(r *result.Report, views []*Package) []string {
	var hypothetical, likely, harmless, hazards, stranded, strandedIn, detours int
	for _, v := range views {
		hypothetical += v.Tally.Hypothetical.Total
		likely += len(lists.Filter(v.Upgrades, func(e *Edge) bool { return e.Likely }))
		harmless += len(lists.Filter(v.Upgrades, func(e *Edge) bool { return e.Harmless }))
		hazards += len(lists.Filter(v.Upgrades, (*Edge).HasHazard))
		stranded += distinctBundles(v.Stranded)
		strandedIn += min(len(v.Stranded), 1)
		detours += len(v.InVersionOrder(lists.Map(v.Detours, func(d result.Detour) string { return d.Bundle })))
	}
	return lists.Filter([]string{
		CountWords(r.Summary.Edges) + say.If(hypothetical > 0, ", counting "+say.Number(hypothetical)+" hypothetical") + ".",
		say.If(likely > 0, "Of the conditional upgrades, "+say.Number(likely)+say.Agree(likely, " is", " are")+" likely to fail "+WhereUsed+"."),
		say.If(harmless > 0, say.Count(harmless, "upgrade")+say.Agree(harmless, " is", " are")+" rejected only for changes that are proven harmless."),
		say.If(hazards > 0, say.Count(hazards, "upgrade")+say.Agree(hazards, " has", " have")+" a hazard: harm that follows although OLM does not stop for it."),
		say.If(stranded > 0, say.Count(stranded, "bundle")+" in "+say.Count(strandedIn, "package")+say.Agree(stranded, " is", " are")+" stranded, with no route to a channel's head."),
		builtTotal(views),
		say.If(detours > 0, say.Count(detours, "bundle")+say.Agree(detours, " reaches", " reach")+" a head only if versions are pinned, as the upgrade that OLM picks is rejected."),
	}, func(line string) bool { return line != "" })
}

// RuleTotal counts the edges and packages in which a rule appears.
type RuleTotal struct {
	Rule            string
	Edges, Packages int
}

// RuleTotals counts the rules of the findings that pick finds, commonest first.
func RuleTotals(views []*Package, pick func(*Edge) []*result.Finding) []RuleTotal {
	var totals []RuleTotal
	index := map[string]int{}
	for _, v := range views {
		seen := map[string]bool{}
		for _, e := range v.Upgrades {
			for _, id := range v.RulesOf(pick(e)) {
				if _, ok := index[id]; !ok {
					index[id], totals = len(totals), append(totals, RuleTotal{Rule: id})
				}
				total := &totals[index[id]]
				total.Edges++
				if !seen[id] {
					seen[id] = true
					total.Packages++
				}
			}
		}
	}
	slices.SortStableFunc(totals, func(a, b RuleTotal) int {
		return cmp.Or(sorting.TrueFirst(rule.IsRoutine(b.Rule), rule.IsRoutine(a.Rule)), cmp.Compare(b.Edges, a.Edges))
	})
	return totals
}

// ReasonsOf picks the findings that stop a gate which counts.
func ReasonsOf(e *Edge) []*result.Finding { return e.Meaning.Reasons }

// NotesOf picks the findings that decide nothing.
func NotesOf(e *Edge) []*result.Finding { return e.Meaning.Notes }

// HazardsOf picks the hazards that the old bundle did not have already.
func HazardsOf(e *Edge) []*result.Finding { return lists.Filter(e.Meaning.Hazards, e.IsNews) }

// MainCause names the rule that most often leads the rejected edges that OLM takes, or else the package's worst.
func (v *Package) MainCause() string {
	notable := lists.Filter(v.Upgrades, (*Edge).NeedsAttention)
	taken := lists.Filter(notable, func(e *Edge) bool {
		return e.Verdict == result.Rejected && !e.Harmless && !e.NoCluster && v.IsChosen(e, "")
	})
	if len(taken) > 0 {
		notable = taken
	}
	worst := result.Worst(lists.Map(notable, func(e *Edge) result.Verdict { return e.Verdict })...)
	var leaders []*result.Finding
	for _, e := range notable {
		if e.Verdict == worst {
			leaders = append(leaders, v.Gravest(e.Why(), 1)...)
		}
	}
	switch {
	case len(notable) > 0 && IsUnknown(worst):
		return "not checked"
	case len(leaders) > 0:
		byRule := lists.Group(leaders, func(f *result.Finding) string { return f.Rule })
		return slices.MaxFunc(byRule, func(a, b []*result.Finding) int { return cmp.Compare(len(a), len(b)) })[0].Rule
	case len(v.Problems) > 0:
		return v.Problems[0].Kind
	}
	return ""
}

// HarmLegend explains the columns by which packages are put in order.
const HarmLegend = "Stuck counts the bundles that OLM does not bring to a channel's head by itself. Breaks counts the versions on its way that are proven to break objects. " +
	"At head counts the heads that it cannot upgrade to, which the next bundle can still mend."

// SharedLines tell once each change that stops edges in the same place in several packages, as a common generator makes it.
func SharedLines(views []*Package) []string {
	const several = 3
	type change struct{ rule, path, message string }
	var changes []change
	packages := map[change][]string{}
	for _, v := range views {
		for _, use := range v.Uses(v.Upgrades, ReasonsOf) {
			c := change{use.Rule, use.Path, use.Message}
			if packages[c] == nil {
				changes = append(changes, c)
			}
			if use.Path != "" && !slices.Contains(packages[c], v.Name) {
				packages[c] = append(packages[c], v.Name)
			}
		}
	}
	changes = lists.Filter(changes, func(c change) bool { return len(packages[c]) >= several })
	slices.SortStableFunc(changes, func(a, b change) int { return cmp.Compare(len(packages[b]), len(packages[a])) })
	return lists.Map(lists.Group(changes, func(c change) string { return c.rule + strings.Join(packages[c], " ") }), func(same []change) string {
		c := same[0]
		return fmt.Sprintf("%s%s: %s (%s), in %s", c.path, say.If(len(same) > 1, " and "+say.Number(len(same)-1)+" more"), c.message, c.rule, say.List(packages[c], 3))
	})
}
