package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/sorting"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// edgeRow is one line of a list of edges. Every edge of that list between its
// sources and its targets belongs to it, or looks the same.
type edgeRow struct {
	edges []*edgeView
	look  look
	// rules names the reasons for the verdict, or else the hazards.
	rules            []string
	sources, targets interval
}

// look is what the edges of a row have in common.
type look struct {
	verdict string
	fails   bool
	// byRelease spells how the edges stand on each release, if that varies.
	byRelease string
}

func lookOf(e *edgeView) look {
	l := look{verdict: verdictWords(e), fails: e.Fails}
	if e.varies() {
		for _, part := range e.across {
			l.byRelease += fmt.Sprint(part.entry.OpenShift, standingOf(part))
		}
	}
	return l
}

// interval is a run of bundles in version order.
type interval struct{ first, last int }

func (a interval) overlaps(b interval) bool { return a.first <= b.last && b.first <= a.last }

func (a interval) with(b interval) interval {
	return interval{min(a.first, b.first), max(a.last, b.last)}
}

// edgeRows folds edges that look alike: first the neighbouring sources of each
// target, and then the targets.
func (v *packageView) edgeRows(edges []*edgeView, style Style) []edgeRow {
	runs := lists.Map(runsOf(edges, func(a, b *edgeView) bool { return !style.All && a.To == b.To && lookOf(a) == lookOf(b) }), v.edgeRow)
	if style.All {
		return runs
	}
	var rows []edgeRow
	// Only a row that took in a run of the previous target can grow.
	var previous, current []int
	for i, run := range runs {
		if i > 0 && run.targets != runs[i-1].targets {
			previous, current = current, nil
		}
		if at := slices.IndexFunc(previous, func(row int) bool { return rows[row].canTake(run, runs) }); at >= 0 {
			rows[previous[at]].take(run)
			current = append(current, previous[at])
		} else {
			rows, current = append(rows, run), append(current, len(rows))
		}
	}
	return lists.Map(rows, func(row edgeRow) edgeRow { return v.edgeRow(row.edges) })
}

func (v *packageView) edgeRow(edges []*edgeView) edgeRow {
	at := func(bundle string) interval { return interval{v.position[bundle], v.position[bundle]} }
	row := edgeRow{edges: edges, look: lookOf(edges[0]), sources: at(edges[0].From), targets: at(edges[0].To)}
	for _, e := range edges {
		row.sources, row.targets = row.sources.with(at(e.From)), row.targets.with(at(e.To))
	}
	row.rules = v.rulesOf(slices.Concat(lists.Map(edges, (*edgeView).why)...))
	return row
}

// canTake reports whether run tells the same story as the row, and no edge that
// looks otherwise would then seem to be part of it.
func (row *edgeRow) canTake(run edgeRow, all []edgeRow) bool {
	if row.look != run.look || !row.sources.overlaps(run.sources) && !slices.Equal(row.rules, run.rules) {
		return false
	}
	sources, targets := row.sources.with(run.sources), row.targets.with(run.targets)
	return !slices.ContainsFunc(all, func(other edgeRow) bool {
		return other.targets.overlaps(targets) && other.sources.overlaps(sources) && other.look != row.look
	})
}

func (row *edgeRow) take(run edgeRow) {
	row.edges = append(row.edges, run.edges...)
	row.sources, row.targets = row.sources.with(run.sources), row.targets.with(run.targets)
}

// rowWords names a row's edges: "a -> .. -> d" for a chain of single steps, and otherwise "a .. c -> d .. f".
func (v *packageView) rowWords(row edgeRow) string {
	edges := row.edges
	if len(edges) > 1 && len(runsOf(edges, func(a, b *edgeView) bool { return a.To == b.From })) == 1 {
		between := ".."
		if len(edges) == 2 {
			between = v.label(edges[0].To)
		}
		return v.label(edges[0].From) + " -> " + between + " -> " + v.label(edges[len(edges)-1].To)
	}
	return v.extent(sourcesOf(edges)) + " -> " + v.extent(targetsOf(edges))
}

func (row *edgeRow) ruleWords(limit int) string {
	rules, rest := firstOf(row.rules, limit)
	return strings.Join(rules, ", ") + when(rest > 0, " +"+number(rest))
}

// keepRows keeps the worst rows, and of equals those nearest the head. It totals the edges of the others.
func keepRows(rows []edgeRow, limit int) (kept []edgeRow, rest result.Counts) {
	ranked := lists.Map(rows, func(row edgeRow) *edgeView { return row.edges[0] })
	slices.Reverse(ranked)
	slices.SortStableFunc(ranked, func(a, b *edgeView) int {
		return cmp.Or(sorting.TrueFirst(a.Fails, b.Fails), worseFirst(a.Verdict, b.Verdict), sorting.TrueFirst(a.Likely, b.Likely), sorting.TrueFirst(a.needsAttention(), b.needsAttention()))
	})
	ranked, over := firstOf(ranked, limit)
	for _, row := range rows {
		if over == 0 || slices.Contains(ranked, row.edges[0]) {
			kept = append(kept, row)
			continue
		}
		for _, e := range row.edges {
			rest.Add(e.Verdict)
		}
	}
	return kept, rest
}
