package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/pkg/crdcheck"
)

// This file condenses thousands of edges and findings into what a person can
// read. The table and Markdown share it.

// edgeRow is one line of a list of edges.
type edgeRow struct {
	edges []*edgeView
	// sample speaks for all of them.
	sample                 *edgeView
	from, to, verdict, why string
}

// edgeRows folds neighbouring edges that look alike. Accepted and unknown ones
// fold across targets too, as they have no reasons to tell apart.
func (v *packageView) edgeRows(edges []*edgeView, channel string, style Style) []edgeRow {
	runs := runsOf(edges, func(a, b *edgeView) bool {
		if style.All || verdictWords(a) != verdictWords(b) || a.Fails != b.Fails {
			return false
		}
		if len(a.reasons)+len(b.reasons) == 0 && slices.Equal(v.rulesOf(a.hazards), v.rulesOf(b.hazards)) {
			return true
		}
		return a.To == b.To && v.isChosen(a, channel) == v.isChosen(b, channel)
	})
	return mapped(runs, func(run []*edgeView) edgeRow {
		var causes []*crdcheck.Finding
		for _, e := range run {
			causes = append(causes, e.causes()...)
		}
		return edgeRow{
			edges: run, sample: run[0], from: v.span(sourcesOf(run)), to: v.span(targetsOf(run)),
			verdict: when(len(run) > 1, number(len(run))+" ") + verdictWords(run[0]),
			why:     ruleWords(v.rulesOf(causes), style.limit(2)),
		}
	})
}

func ruleWords(rules []string, limit int) string {
	rules, rest := firstOf(rules, limit)
	return strings.Join(rules, ", ") + when(rest > 0, " +"+number(rest))
}

// latestRows keeps the rows nearest the head, and totals the edges of the others.
func latestRows(rows []edgeRow, limit int) (kept []edgeRow, rest Counts) {
	_, over := firstOf(rows, limit)
	// Rows that fail the run are the last to go.
	for _, fails := range []bool{false, true} {
		rows = filtered(rows, func(row edgeRow) bool {
			if over == 0 || row.sample.Fails != fails {
				return true
			}
			over--
			for _, e := range row.edges {
				rest.Add(e.Verdict)
			}
			return false
		})
	}
	return rows, rest
}

// findingUse is a finding with the edges on which it matters.
type findingUse struct {
	*crdcheck.Finding
	edges []*edgeView
	// latest is the index of its last edge, and order its own in the package.
	latest, order int
}

// uses gathers the findings that pick finds on the edges, in the package's order.
func (v *packageView) uses(edges []*edgeView, pick func(*edgeView) []*crdcheck.Finding) []*findingUse {
	found := map[*crdcheck.Finding]*findingUse{}
	for i, e := range edges {
		for _, f := range pick(e) {
			use := found[f]
			if use == nil {
				use = &findingUse{Finding: f}
				found[f] = use
			}
			use.edges, use.latest = append(use.edges, e), i
		}
	}
	var uses []*findingUse
	for i := range v.Findings {
		if use := found[&v.Findings[i]]; use != nil {
			use.order = i
			uses = append(uses, use)
		}
	}
	return uses
}

// choose keeps up to limit findings, in their order. It takes each rule's
// gravest and most recent in turn, so that one prolific rule hides no other.
func (v *packageView) choose(uses []*findingUse, limit int) (kept []*findingUse, rest int) {
	ranked := slices.Clone(uses)
	slices.SortStableFunc(ranked, func(a, b *findingUse) int {
		return cmp.Or(v.compareFindings(a.Finding, b.Finding), cmp.Compare(b.latest, a.latest))
	})
	turn, taken := map[*findingUse]int{}, map[string]int{}
	for _, use := range ranked {
		turn[use] = taken[use.Rule]
		taken[use.Rule]++
	}
	slices.SortStableFunc(ranked, func(a, b *findingUse) int { return cmp.Compare(turn[a], turn[b]) })
	kept, rest = firstOf(ranked, limit)
	slices.SortFunc(kept, func(a, b *findingUse) int { return cmp.Compare(a.order, b.order) })
	return kept, rest
}

// effect says what a finding does to the gates that count, and to objects.
func (j judge) effect(f *crdcheck.Finding, gates crdcheck.Gates) string {
	return joined("; ", j.stopped(gates, true), when(f.Hazard, "hazard"), string(f.Impact))
}

func (u *findingUse) gates() crdcheck.Gates {
	var worst crdcheck.Gates
	for _, e := range u.edges {
		worst = worst.Merge(e.Gates)
	}
	return onEdge(u.Gates, worst)
}

// ruleTotal counts the edges and packages in which a rule appears.
type ruleTotal struct {
	rule            string
	edges, packages int
}

// ruleTotals counts the rules of the findings that pick finds, commonest first.
func ruleTotals(views []*packageView, pick func(*edgeView) []*crdcheck.Finding) []ruleTotal {
	var totals []ruleTotal
	index := map[string]int{}
	for _, v := range views {
		seen := map[string]bool{}
		for _, e := range v.edges {
			for _, rule := range v.rulesOf(pick(e)) {
				if _, ok := index[rule]; !ok {
					index[rule], totals = len(totals), append(totals, ruleTotal{rule: rule})
				}
				total := &totals[index[rule]]
				if total.edges++; !seen[rule] {
					seen[rule] = true
					total.packages++
				}
			}
		}
	}
	slices.SortStableFunc(totals, func(a, b ruleTotal) int { return cmp.Compare(b.edges, a.edges) })
	return totals
}

func reasonsOf(e *edgeView) []*crdcheck.Finding { return e.reasons }

func hazardsOf(e *edgeView) []*crdcheck.Finding { return e.hazards }

// unknownCause is one reason why edges could not be checked.
type unknownCause struct {
	// example is one error in full, and bundle the bundle that it concerns, if any.
	example, bundle string
	bundles         map[string]bool
	edges           int
}

// unknownCauses groups the errors that differ only in the bundle and image they name.
func unknownCauses(views []*packageView) []*unknownCause {
	var causes []*unknownCause
	byPattern := map[string]*unknownCause{}
	for _, v := range views {
		for _, e := range filtered(v.edges, func(e *edgeView) bool { return isUnknown(e.Verdict) }) {
			unread := filtered([]Bundle{v.bundle(e.To), v.bundle(e.From)}, func(b Bundle) bool { return b.Error != "" })
			if len(unread) == 0 {
				unread = []Bundle{{Error: cmp.Or(e.Error, "no cause was recorded")}}
			}
			for _, same := range grouped(unread, errorPattern) {
				cause := byPattern[errorPattern(same[0])]
				if cause == nil {
					cause = &unknownCause{example: same[0].Error, bundle: same[0].Name, bundles: map[string]bool{}}
					byPattern[errorPattern(same[0])], causes = cause, append(causes, cause)
				}
				cause.edges++
				for _, b := range same {
					cause.bundles[b.Name] = true
				}
			}
		}
	}
	slices.SortStableFunc(causes, func(a, b *unknownCause) int { return cmp.Compare(b.edges, a.edges) })
	return causes
}

func errorPattern(b Bundle) string {
	return strings.ReplaceAll(strings.ReplaceAll(b.Error, b.Image, ""), b.Name, "")
}

func (c *unknownCause) words() string {
	which := counted(len(c.bundles), "bundle") + " could not be read, such as " + c.bundle
	if len(c.bundles) == 1 {
		which = c.bundle + " could not be read"
	}
	return counted(c.edges, "upgrade") + ": " + when(c.bundle != "", which+": ") + c.example
}

// blockade is a bundle and the edge in its way.
type blockade struct {
	bundle string
	by     Hop
}

// blockadeLines words the bundles, grouped by the target that they cannot reach, latest first.
func (v *packageView) blockadeLines(blockades []blockade, style Style) []string {
	groups := grouped(blockades, func(b blockade) string { return b.by.To })
	slices.Reverse(groups)
	return mapped(groups, func(group []blockade) string {
		by := group[0].by
		why := v.hop(by.From, by.To) + " is rejected"
		if by == (Hop{}) {
			why = "no upgrade leads on to the head"
		} else if slices.ContainsFunc(group, func(b blockade) bool { return b.by != by }) {
			why = "the upgrades to " + v.label(by.To) + " are rejected"
		}
		return v.bundleWords(mapped(group, func(b blockade) string { return b.bundle }), style) + ": " + why
	})
}

func (s Stranded) blockade() blockade { return blockade{s.Bundle, s.BlockedBy} }

// isGate reports whether the run is about a change, and not about a whole catalog.
func isGate(r *Report) bool { return r.Baseline != nil || len(r.Settings.Candidates) > 0 }

// isNew reports whether an edge is part of the change that a gate judges.
func (v *packageView) isNew(e *edgeView) bool {
	return e.Fails || e.Change == New || v.bundle(e.To).Candidate
}

func (s Stranded) isNew() bool { return s.Fails || s.Change == New }

// newCauses leaves out the findings that the baseline's edge had too, unless that leaves none.
func newCauses(e *edgeView) []*crdcheck.Finding {
	causes := e.causes()
	if fresh := filtered(causes, func(f *crdcheck.Finding) bool { return slices.Contains(e.NewFindings, f.ID) }); len(fresh) > 0 {
		return fresh
	}
	return causes
}

// changeTotals sorts a gate's edges by how they compare with the baseline.
type changeTotals struct {
	fresh, fixed, rest  Counts
	stranded, withdrawn int
}

func totalChanges(views []*packageView) changeTotals {
	var t changeTotals
	for _, v := range views {
		t.stranded += len(filtered(v.Stranded, Stranded.isNew))
		t.withdrawn += len(v.Withdrawn)
		for _, e := range v.edges {
			switch {
			case v.isNew(e):
				t.fresh.Add(e.Verdict)
			case e.Change == Fixed:
				t.fixed.Add(e.Verdict)
			default:
				t.rest.Add(e.Verdict)
			}
		}
	}
	return t
}

func (t changeTotals) headline() string {
	stranded := counted(t.stranded, "bundle") + agree(t.stranded, " is", " are") + " newly stranded"
	if t.fresh.Total == 0 {
		return "no upgrade is new or worse" + when(t.stranded > 0, ", but "+stranded)
	}
	return strings.Replace(t.fresh.headline(), "upgrade", "new upgrade", 1) + when(t.stranded > 0, "; "+stranded)
}

func (t changeTotals) restWords(r *Report) string {
	lead := "Unchanged, and not counted: "
	if r.Baseline == nil {
		lead = "Already in the catalog, and not counted: "
	}
	same := r.Summary.UnchangedPackages
	return joined(" ", when(t.rest.Total > 0, lead+counted(t.rest.Total, "upgrade")+" ("+t.rest.byVerdict()+")."),
		when(same > 0, counted(same, "package")+agree(same, " is", " are")+" as in the baseline, and "+agree(same, "was", "were")+" not read."))
}
