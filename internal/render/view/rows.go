package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/sorting"
	"github.com/catalog-audit/catalog-audit/internal/render"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// EdgeRow is one line of a list of edges. Every edge of that list between its
// sources and its targets belongs to it, or looks the same.
type EdgeRow struct {
	Edges []*Edge
	Look  look
	// Rules names the reasons for the verdict, or else the hazards.
	Rules            []string
	sources, targets interval
}

// look is what the edges of a row have in common.
type look struct {
	Verdict string
	Fails   bool
	// byRelease spells how the edges stand on each release, if that varies.
	byRelease string
}

func lookOf(e *Edge) look {
	l := look{Verdict: VerdictWords(e), Fails: e.Fails}
	if e.varies() {
		for _, part := range e.across {
			l.byRelease += fmt.Sprint(part.In.OpenShift, StandingOf(part))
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

// EdgeRows folds edges that look alike: first the neighbouring sources of each
// target, and then the targets.
func (v *Package) EdgeRows(edges []*Edge, style render.Style) []EdgeRow {
	runs := lists.Map(lists.Runs(edges, func(a, b *Edge) bool { return !style.All && a.To == b.To && lookOf(a) == lookOf(b) }), v.edgeRow)
	if style.All {
		return runs
	}
	var rows []EdgeRow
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
	return lists.Map(rows, func(row EdgeRow) EdgeRow { return v.edgeRow(row.Edges) })
}

func (v *Package) edgeRow(edges []*Edge) EdgeRow {
	at := func(bundle string) interval { return interval{v.Position[bundle], v.Position[bundle]} }
	row := EdgeRow{Edges: edges, Look: lookOf(edges[0]), sources: at(edges[0].From), targets: at(edges[0].To)}
	for _, e := range edges {
		row.sources, row.targets = row.sources.with(at(e.From)), row.targets.with(at(e.To))
	}
	row.Rules = v.RulesOf(slices.Concat(lists.Map(edges, (*Edge).Why)...))
	return row
}

// canTake reports whether run tells the same story as the row, and no edge that
// looks otherwise would then seem to be part of it.
func (row *EdgeRow) canTake(run EdgeRow, all []EdgeRow) bool {
	if row.Look != run.Look || !row.sources.overlaps(run.sources) && !slices.Equal(row.Rules, run.Rules) {
		return false
	}
	sources, targets := row.sources.with(run.sources), row.targets.with(run.targets)
	return !slices.ContainsFunc(all, func(other EdgeRow) bool {
		return other.targets.overlaps(targets) && other.sources.overlaps(sources) && other.Look != row.Look
	})
}

func (row *EdgeRow) take(run EdgeRow) {
	row.Edges = append(row.Edges, run.Edges...)
	row.sources, row.targets = row.sources.with(run.sources), row.targets.with(run.targets)
}

// RowWords names a row's edges: "a -> .. -> d" for a chain of single steps, and otherwise "a .. c -> d .. f".
func (v *Package) RowWords(row EdgeRow) string {
	edges := row.Edges
	if len(edges) > 1 && len(lists.Runs(edges, func(a, b *Edge) bool { return a.To == b.From })) == 1 {
		between := ".."
		if len(edges) == 2 {
			between = v.Label(edges[0].To)
		}
		return v.Label(edges[0].From) + " -> " + between + " -> " + v.Label(edges[len(edges)-1].To)
	}
	return v.extent(SourcesOf(edges)) + " -> " + v.extent(TargetsOf(edges))
}

func (row *EdgeRow) RuleWords(limit int) string {
	rules, rest := lists.First(row.Rules, limit)
	return strings.Join(rules, ", ") + say.If(rest > 0, " +"+say.Number(rest))
}

// KeepRows keeps the worst rows, and of equals those nearest the head. It totals the edges of the others.
func KeepRows(rows []EdgeRow, limit int) (kept []EdgeRow, rest result.Counts) {
	ranked := lists.Map(rows, func(row EdgeRow) *Edge { return row.Edges[0] })
	slices.Reverse(ranked)
	slices.SortStableFunc(ranked, func(a, b *Edge) int {
		return cmp.Or(sorting.TrueFirst(a.Fails, b.Fails), WorseFirst(a.Verdict, b.Verdict), sorting.TrueFirst(a.Likely, b.Likely), sorting.TrueFirst(a.NeedsAttention(), b.NeedsAttention()))
	})
	ranked, over := lists.First(ranked, limit)
	for _, row := range rows {
		if over == 0 || slices.Contains(ranked, row.Edges[0]) {
			kept = append(kept, row)
			continue
		}
		for _, e := range row.Edges {
			rest.Add(e.Verdict)
		}
	}
	return kept, rest
}
