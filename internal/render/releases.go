package render

import (
	"cmp"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/assess/fold"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// viewTogether shows the entries of one package as one, with each edge at its worst.
func viewTogether(r *result.Report, entries []*result.Package) *packageView {
	if len(entries) == 1 {
		return viewEntry(r, entries[0])
	}
	v := viewOutline(r, fold.Worst(entries))
	v.entries = lists.Map(entries, func(p *result.Package) *packageView { return viewEntry(r, p) })
	v.counting = lists.Filter(result.AllGates(), func(gate result.Gate) bool {
		return slices.ContainsFunc(v.entries, func(entry *packageView) bool { return entry.counting.Has(gate) })
	})
	across := map[result.Hop][]*edgeView{}
	for _, entry := range v.entries {
		for _, e := range entry.edges {
			across[e.Hop()] = append(across[e.Hop()], e)
		}
	}
	for i := range v.Edges {
		v.add(v.atItsWorst(across[v.Edges[i].Hop()]))
	}
	return v
}

func (v *packageView) atItsWorst(across []*edgeView) *edgeView {
	worst := *across[len(across)-1]
	for _, e := range slices.Backward(across) {
		if fold.Worse(e.Edge, worst.Edge) || !fold.Worse(worst.Edge, e.Edge) && e.hasHazard() && !worst.hasHazard() {
			worst = *e
		}
	}
	worst.across = across
	asBad := func(e *edgeView) bool {
		return e.Verdict == worst.Verdict && e.Likely == worst.Likely && e.Fails == worst.Fails && (e.Harmless || !worst.Harmless)
	}
	if on := v.on(releasesOfEdges(lists.Filter(across, asBad))); on != "" && worst.needsAttention() {
		alone := !slices.ContainsFunc(across, func(e *edgeView) bool { return !asBad(e) && !worst.Verdict.WorseThan(e.Verdict) })
		worst.where = on + when(alone, " only")
	}
	return &worst
}

// parts gives the views of the report's entries for this package.
func (v *packageView) parts() []*packageView {
	if v.entries == nil {
		return []*packageView{v}
	}
	return v.entries
}

func (v *packageView) lacksV1() bool { return lacksV1(v.Package) }

// lacksV1 reports whether none of an entry's releases has OLM v1.
func lacksV1(p *result.Package) bool {
	return len(p.OpenShift) > 0 && len(release.WithoutV1(p.OpenShift)) == len(p.OpenShift)
}

// parts gives the edge as it stands in each entry that has it.
func (e *edgeView) parts() []*edgeView {
	if e.across == nil {
		return []*edgeView{e}
	}
	return e.across
}

// onRelease is nil if the release's catalog does not offer the edge.
func (e *edgeView) onRelease(name string) *edgeView {
	for _, part := range e.parts() {
		if slices.Contains(part.entry.OpenShift, name) {
			return part
		}
	}
	return nil
}

// varies reports whether the edge fares better on some release than on another.
func (e *edgeView) varies() bool {
	return e.where != "" || slices.ContainsFunc(e.across, func(other *edgeView) bool { return standingOf(other) != standingOf(e) })
}

// standing is what a mark says of an edge.
type standing struct {
	verdict                                result.Verdict
	harmless, likely, waived, hypothetical bool
}

func standingOf(e *edgeView) standing {
	return standing{e.Verdict, e.Harmless, e.Likely, e.Waived, e.hypothetical}
}

func (s standing) words() string {
	return joined(", ", string(s.verdict.Known()), when(s.hypothetical, "hypothetical"), when(s.harmless, "harmless"), when(s.likely, "likely"), when(s.waived, "waived"))
}

func inOrder(releases []string) []string {
	return slices.Compact(slices.SortedFunc(slices.Values(releases), release.Compare))
}

func releasesOfEdges(edges []*edgeView) []string {
	return inOrder(slices.Concat(lists.Map(edges, func(e *edgeView) []string { return e.entry.OpenShift })...))
}

func releasesOfEntries(entries []*packageView) []string {
	return inOrder(slices.Concat(lists.Map(entries, func(v *packageView) []string { return v.OpenShift })...))
}

// on words some releases, as in "on 4.18-4.20". It is empty if they are all that the package has.
func (v *packageView) on(releases []string) string {
	return when(len(releases) > 0 && len(releases) < len(releasesOfEntries(v.parts())), "on "+release.Words(releases))
}

// onThoseWith is on, for the releases whose entry holds an item.
func onThoseWith[T comparable](v *packageView, item T, list func(*result.Package) []T) string {
	return v.on(releasesOfEntries(lists.Filter(v.entries, func(entry *packageView) bool { return slices.Contains(list(entry.Package), item) })))
}

// whereStuck says under which OLM and on which releases a bundle is stuck, unless
// that is everywhere. olmsIn gives the OLM of each record of it in an entry.
func (v *packageView) whereStuck(olmsIn func(entry *packageView) []string) string {
	olmOf := func(entry *packageView) string {
		if olms := olmsIn(entry); len(olms) == 1 {
			return olms[0]
		}
		return ""
	}
	stuck := lists.Filter(v.parts(), func(entry *packageView) bool { return len(olmsIn(entry)) > 0 })
	groups := lists.Group(stuck, olmOf)
	return joined("; ", lists.Map(groups, func(same []*packageView) string {
		return joined(" ", when(olmOf(same[0]) != "", "under OLM "+olmOf(same[0])), v.on(releasesOfEntries(same)))
	})...)
}

// platformWords names what the run judged for.
func platformWords(s result.Settings) string {
	olm := "OLM " + s.OLM
	if s.OLM == result.Both {
		olm = "both OLMs"
	}
	if len(s.OpenShift) == 0 {
		return olm + when(s.KubeVersion != "", " on Kubernetes "+s.KubeVersion)
	}
	classic := lists.Filter(release.WithoutV1(s.OpenShift), func(string) bool { return s.OLM != result.V0 })
	rest := lists.Filter(s.OpenShift, func(name string) bool { return !slices.Contains(classic, name) })
	return joined(", and for ", when(len(classic) > 0, "OLM v0 on OpenShift "+release.Words(classic)),
		when(len(rest) > 0, olm+" on OpenShift "+release.Words(rest)))
}

// failingReleases says on which of several releases the run fails, unless it does on all.
func failingReleases(r *result.Report) string {
	var failing []string
	for i := range r.Packages {
		if edges, stranded, defects := r.Packages[i].Failures(); edges+stranded+defects > 0 {
			failing = inOrder(append(failing, r.Packages[i].OpenShift...))
		}
	}
	return when(len(failing) > 0 && len(failing) < len(r.Settings.OpenShift), "on OpenShift "+release.Words(failing)+" only")
}

// releaseTotal totals neighbouring releases that come to the same.
type releaseTotal struct {
	Releases []string      `json:"releases"`
	Counts   result.Counts `json:"counts"`
	Stranded int           `json:"stranded"`
	Failing  int           `json:"failing"`
}

// releaseTotals is empty unless the run was for several releases.
func releaseTotals(r *result.Report, views []*packageView) []releaseTotal {
	if len(r.Settings.OpenShift) < 2 {
		return nil
	}
	each := lists.Map(r.Settings.OpenShift, func(name string) releaseTotal {
		total := releaseTotal{Releases: []string{name}}
		for _, v := range views {
			for _, entry := range lists.Filter(v.parts(), func(entry *packageView) bool { return slices.Contains(entry.OpenShift, name) }) {
				for _, e := range entry.edges {
					total.Counts.Add(e.Verdict)
				}
				edges, stranded, defects := entry.Failures()
				total.Stranded, total.Failing = total.Stranded+distinctBundles(entry.Stranded), total.Failing+edges+stranded+defects
			}
		}
		return total
	})
	runs := runsOf(each, func(a, b releaseTotal) bool {
		return a.Counts == b.Counts && a.Stranded == b.Stranded && a.Failing == b.Failing
	})
	return lists.Map(runs, func(run []releaseTotal) releaseTotal {
		total := run[0]
		total.Releases = lists.Map(run, func(one releaseTotal) string { return one.Releases[0] })
		return total
	})
}

// releaseGrid sets the edges that vary against the releases.
type releaseGrid struct {
	// columns groups the neighbouring releases on which all those edges stand alike.
	columns [][]string
	rows    []edgeRow
	rest    result.Counts
}

func (v *packageView) releaseGrid(edges []*edgeView, limit int, style Style) releaseGrid {
	edges = lists.Filter(edges, (*edgeView).varies)
	var grid releaseGrid
	grid.rows, grid.rest = keepRows(v.edgeRows(edges, style), style.limit(limit))
	grid.columns = runsOf(releasesOfEntries(v.parts()), func(a, b string) bool {
		return !slices.ContainsFunc(edges, func(e *edgeView) bool {
			x, y := e.onRelease(a), e.onRelease(b)
			return x != y && (x == nil || y == nil || standingOf(x) != standingOf(y))
		})
	})
	for i := range grid.rows {
		grid.rows[i].rules = v.partingRules(grid.rows[i])
	}
	return grid
}

// partingRules names the rules that stop a row's edges on some releases and not on
// others. If none does, it names those that stop them at all.
func (v *packageView) partingRules(row edgeRow) []string {
	var parting []*result.Finding
	for _, e := range row.edges {
		verdicts := map[string][]result.Verdict{}
		for _, part := range e.parts() {
			for _, f := range part.meaning.Reasons {
				verdicts[f.ID] = append(verdicts[f.ID], part.meaning.Counting.Verdict(f.Gates))
			}
		}
		parting = append(parting, lists.Filter(e.meaning.Reasons, func(f *result.Finding) bool {
			return len(verdicts[f.ID]) < len(e.parts()) || len(slices.Compact(slices.Clone(verdicts[f.ID]))) > 1
		})...)
	}
	if len(parting) == 0 {
		return row.rules
	}
	return v.rulesOf(parting)
}

// rejectedOn names the releases on which any of the package's edges is rejected, unless that is all.
func (v *packageView) rejectedOn() string {
	on := releasesOfEntries(lists.Filter(v.entries, func(entry *packageView) bool { return entry.counts.Rejected > 0 }))
	return when(v.on(on) != "", release.Words(on)+" only")
}

// ceilingLines groups the bundles by their olm.maxOpenShiftVersion, the latest bundles first.
func (v *packageView) ceilingLines(style Style) []string {
	groups := lists.Group(lists.Filter(v.Bundles, func(b result.Bundle) bool { return b.MaxOpenShift != "" }), func(b result.Bundle) string { return b.MaxOpenShift })
	slices.SortStableFunc(groups, func(a, b []result.Bundle) int {
		return cmp.Compare(v.position[b[len(b)-1].Name], v.position[a[len(a)-1].Name])
	})
	return lists.Map(groups, func(same []result.Bundle) string {
		return v.bundleWords(lists.Map(same, bundleName), style) + ": " + same[0].MaxOpenShift
	})
}

const ceilingTitle = "Bundles that hold a cluster back, with their olm.maxOpenShiftVersion"
