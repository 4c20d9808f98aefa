package render

import (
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
		return e.Verdict == worst.Verdict && e.Likely == worst.Likely && e.Fails == worst.Fails && e.Warned == worst.Warned && (e.Harmless || !worst.Harmless)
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

// rejectedOn names the releases on which any of the package's edges is rejected, unless that is all.
func (v *packageView) rejectedOn() string {
	on := releasesOfEntries(lists.Filter(v.entries, func(entry *packageView) bool { return entry.counts.Rejected > 0 }))
	return when(v.on(on) != "", release.Words(on)+" only")
}
