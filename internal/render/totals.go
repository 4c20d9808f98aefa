package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/sorting"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// totalLines totals a catalog in sentences.
func totalLines(r *result.Report, views []*packageView) []string {
	var hypothetical, likely, harmless, hazards, stranded, strandedIn, detours int
	for _, v := range views {
		hypothetical += v.tally.hypothetical.Total
		likely += len(lists.Filter(v.edges, func(e *edgeView) bool { return e.Likely }))
		harmless += len(lists.Filter(v.edges, func(e *edgeView) bool { return e.Harmless }))
		hazards += len(lists.Filter(v.edges, (*edgeView).hasHazard))
		stranded += distinctBundles(v.Stranded)
		strandedIn += min(len(v.Stranded), 1)
		detours += len(v.inVersionOrder(lists.Map(v.Detours, func(d result.Detour) string { return d.Bundle })))
	}
	return lists.Filter([]string{
		countWords(r.Summary.Edges) + when(hypothetical > 0, ", counting "+number(hypothetical)+" hypothetical") + ".",
		when(likely > 0, "Of the conditional, "+likelyWords(likely)+"."),
		when(harmless > 0, counted(harmless, "upgrade")+agree(harmless, " is", " are")+" rejected only for changes that are proven harmless."),
		when(hazards > 0, counted(hazards, "upgrade")+agree(hazards, " has", " have")+" a hazard: harm that follows even if every gate passes."),
		when(stranded > 0, counted(stranded, "bundle")+" in "+counted(strandedIn, "package")+agree(stranded, " is", " are")+" stranded, with no route to a channel's head."),
		builtTotal(views),
		when(detours > 0, counted(detours, "bundle")+agree(detours, " reaches", " reach")+" a head only by a detour from OLM's own choice."),
	}, func(line string) bool { return line != "" })
}

// ruleTotal counts the edges and packages in which a rule appears.
type ruleTotal struct {
	rule            string
	edges, packages int
}

// ruleTotals counts the rules of the findings that pick finds, commonest first.
func ruleTotals(views []*packageView, pick func(*edgeView) []*result.Finding) []ruleTotal {
	var totals []ruleTotal
	index := map[string]int{}
	for _, v := range views {
		seen := map[string]bool{}
		for _, e := range v.edges {
			for _, id := range v.rulesOf(pick(e)) {
				if _, ok := index[id]; !ok {
					index[id], totals = len(totals), append(totals, ruleTotal{rule: id})
				}
				total := &totals[index[id]]
				total.edges++
				if !seen[id] {
					seen[id] = true
					total.packages++
				}
			}
		}
	}
	slices.SortStableFunc(totals, func(a, b ruleTotal) int {
		return cmp.Or(sorting.TrueFirst(rule.IsRoutine(b.rule), rule.IsRoutine(a.rule)), cmp.Compare(b.edges, a.edges))
	})
	return totals
}

func reasonsOf(e *edgeView) []*result.Finding { return e.meaning.Reasons }

func notesOf(e *edgeView) []*result.Finding { return e.meaning.Notes }

func hazardsOf(e *edgeView) []*result.Finding { return lists.Filter(e.meaning.Hazards, e.isNews) }

// mainCause names the rule that most often leads the rejected edges that OLM takes, or else the package's worst.
func (v *packageView) mainCause() string {
	notable := lists.Filter(v.edges, (*edgeView).needsAttention)
	taken := lists.Filter(notable, func(e *edgeView) bool {
		return e.Verdict == result.Rejected && !e.Harmless && !e.hypothetical && v.isChosen(e, "")
	})
	if len(taken) > 0 {
		notable = taken
	}
	worst := result.Worst(lists.Map(notable, func(e *edgeView) result.Verdict { return e.Verdict })...)
	var leaders []*result.Finding
	for _, e := range notable {
		if e.Verdict == worst {
			leaders = append(leaders, v.gravest(e.why(), 1)...)
		}
	}
	switch {
	case len(notable) > 0 && isUnknown(worst):
		return "not checked"
	case len(leaders) > 0:
		byRule := lists.Group(leaders, func(f *result.Finding) string { return f.Rule })
		return slices.MaxFunc(byRule, func(a, b []*result.Finding) int { return cmp.Compare(len(a), len(b)) })[0].Rule
	case len(v.Problems) > 0:
		return v.Problems[0].Kind
	}
	return ""
}

// unlistedWords totals the packages that a list leaves out.
func unlistedWords(views []*packageView) string {
	var notable, rejected, accepted, empty int
	for _, v := range views {
		switch {
		case !v.quiet():
			notable, rejected = notable+1, rejected+v.counts.Rejected
		case v.counts.Total > 0:
			accepted++
		default:
			empty++
		}
	}
	return joined("; ", when(notable > 0, counted(notable, "more package")+when(rejected > 0, ", with "+counted(rejected, "rejected upgrade"))),
		when(accepted > 0, counted(accepted, "package")+" in which every upgrade is accepted"), when(empty > 0, counted(empty, "package")+" with no upgrades"))
}

var harmColumns = []string{"Stuck", "Breaks", "At head", "Rejected", "Unknown", "Conditional", "Accepted", "Hypothetical"}

// harmCounts fills the harmColumns. It leaves zero blank, so that the eye finds the rest.
func (v *packageView) harmCounts() []string {
	harm, c := v.harm(), v.tally.real
	counts := []int{harm.Stuck, harm.Breaks, harm.Mendable, c.Rejected, c.Unknown, c.Conditional, c.Accepted, v.tally.hypothetical.Total}
	return lists.Map(counts, func(n int) string { return when(n > 0, number(n)) })
}

const harmLegend = "Stuck: bundles that OLM's own choices do not bring to a head. Breaks: releases on its way with a proven break. " +
	"At head: heads that it cannot upgrade to, which the next release can still mend."

const sharedTitle = "Causes that several packages share"

// sharedLines tell once each change that stops edges in the same place in several packages, as a common generator makes it.
func sharedLines(views []*packageView) []string {
	const several = 3
	type change struct{ rule, path, message string }
	var changes []change
	packages := map[change][]string{}
	for _, v := range views {
		for _, use := range v.uses(v.edges, reasonsOf) {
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
		return fmt.Sprintf("%s%s: %s (%s), in %s", c.path, when(len(same) > 1, " and "+number(len(same)-1)+" more"), c.message, c.rule, listed(packages[c], 3))
	})
}
