package view

import (
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/assess/fold"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// viewTogether shows the entries of one package as one, with each edge at its worst.
func viewTogether(r *result.Report, entries []*result.Package) *Package {
	if len(entries) == 1 {
		return Entry(r, entries[0])
	}
	v := viewOutline(r, fold.Worst(entries))
	v.Entries = lists.Map(entries, func(p *result.Package) *Package { return Entry(r, p) })
	v.Counting = lists.Filter(result.AllGates(), func(gate result.Gate) bool {
		return slices.ContainsFunc(v.Entries, func(entry *Package) bool { return entry.Counting.Has(gate) })
	})
	across := map[result.Hop][]*Edge{}
	for _, entry := range v.Entries {
		for _, e := range entry.Upgrades {
			across[e.Hop()] = append(across[e.Hop()], e)
		}
	}
	for i := range v.Edges {
		v.add(v.atItsWorst(across[v.Edges[i].Hop()]))
	}
	return v
}

func (v *Package) atItsWorst(across []*Edge) *Edge {
	worst := *across[len(across)-1]
	for _, e := range slices.Backward(across) {
		if fold.Worse(e.Edge, worst.Edge) || !fold.Worse(worst.Edge, e.Edge) && e.HasHazard() && !worst.HasHazard() {
			worst = *e
		}
	}
	worst.across = across
	asBad := func(e *Edge) bool {
		return e.Verdict == worst.Verdict && e.Likely == worst.Likely && e.Fails == worst.Fails && e.Warned == worst.Warned && (e.Harmless || !worst.Harmless)
	}
	if len(across) == len(v.Entries) && len(lists.Filter(across, asBad)) == len(across) || worst.Quiet() {
		return &worst
	}
	if on := v.on(ReleasesOfEdges(lists.Filter(across, asBad))); on != "" {
		on = strings.Replace(on, "OpenShift ", "", 1)
		alone := !slices.ContainsFunc(across, func(e *Edge) bool { return !asBad(e) && !worst.Verdict.WorseThan(e.Verdict) })
		worst.Where = on + say.If(alone, " only")
	}
	return &worst
}

// Parts gives the views of the report's entries for this package.
func (v *Package) Parts() []*Package {
	if v.Entries == nil {
		return []*Package{v}
	}
	return v.Entries
}

// LacksV1 reports whether none of the package's OpenShift releases has OLM v1.
func (v *Package) LacksV1() bool { return LacksV1(v.Package) }

// LacksV1 reports whether none of an entry's releases has OLM v1.
func LacksV1(p *result.Package) bool {
	return len(p.OpenShift) > 0 && len(release.WithoutV1(p.OpenShift)) == len(p.OpenShift)
}

// Parts gives the edge as it stands in each entry that has it.
func (e *Edge) Parts() []*Edge {
	if e.across == nil {
		return []*Edge{e}
	}
	return e.across
}

// Varies reports whether the edge fares better on some release than on another.
func (e *Edge) Varies() bool {
	return e.Where != "" || slices.ContainsFunc(e.across, func(other *Edge) bool { return QualifiedVerdictOf(other) != QualifiedVerdictOf(e) })
}

// QualifiedVerdict is a verdict with the words that go with it, such as "likely".
type QualifiedVerdict struct {
	verdict                                result.Verdict
	harmless, likely, waived, hypothetical bool
}

// QualifiedVerdictOf gives what must be equal for two edges to fare alike.
func QualifiedVerdictOf(e *Edge) QualifiedVerdict {
	return QualifiedVerdict{e.Verdict, e.Harmless, e.Likely, e.Waived, e.NoCluster}
}

// Words says it, as in "conditional, likely".
func (s QualifiedVerdict) Words() string {
	return say.Join(", ", string(s.verdict.Known()), say.If(s.hypothetical, "hypothetical"), say.If(s.harmless, "harmless"), say.If(s.likely, "likely"), say.If(s.waived, "waived"))
}

func inOrder(releases []string) []string {
	return slices.SortedFunc(slices.Values(lists.Distinct(releases)), release.Compare)
}

// ReleasesOfEdges lists the OpenShift releases that have any of the edges.
func ReleasesOfEdges(edges []*Edge) []string {
	return inOrder(slices.Concat(lists.Map(edges, func(e *Edge) []string { return e.In.OpenShift })...))
}

// ReleasesOfEntries lists the OpenShift releases of some entries of a package.
func ReleasesOfEntries(entries []*Package) []string {
	return inOrder(slices.Concat(lists.Map(entries, func(v *Package) []string { return v.OpenShift })...))
}

// on words some releases, as in "on OpenShift 4.18-4.20". It is empty if they are all that the package has.
func (v *Package) on(releases []string) string {
	return say.If(len(releases) > 0 && len(releases) < len(ReleasesOfEntries(v.Parts())), "on OpenShift "+release.Words(releases))
}

// OnThoseWith is on, for the releases whose entry holds an item.
func OnThoseWith[T comparable](v *Package, item T, list func(*result.Package) []T) string {
	return v.on(ReleasesOfEntries(lists.Filter(v.Entries, func(entry *Package) bool { return slices.Contains(list(entry.Package), item) })))
}

// whereStuck says under which OLM and on which releases a bundle is stuck, unless
// that is everywhere. olmsIn gives the OLM of each record of it in an entry.
func (v *Package) whereStuck(olmsIn func(entry *Package) []string) string {
	olmOf := func(entry *Package) string {
		if olms := olmsIn(entry); len(olms) == 1 {
			return olms[0]
		}
		return ""
	}
	stuck := lists.Filter(v.Parts(), func(entry *Package) bool { return len(olmsIn(entry)) > 0 })
	groups := lists.Group(stuck, olmOf)
	return say.Join("; ", lists.Map(groups, func(same []*Package) string {
		return say.Join(" ", say.If(olmOf(same[0]) != "", "under "+OLMName(olmOf(same[0]))), v.on(ReleasesOfEntries(same)))
	})...)
}

// PlatformWords names what the run judged for.
func PlatformWords(s result.Settings) string {
	olm := OLMName(s.OLM)
	if len(s.OpenShift) == 0 {
		return olm + say.If(s.KubeVersion != "", " on Kubernetes "+s.KubeVersion)
	}
	classic := lists.Filter(release.WithoutV1(s.OpenShift), func(string) bool { return s.OLM != result.V0 })
	rest := lists.Filter(s.OpenShift, func(name string) bool { return !slices.Contains(classic, name) })
	return say.Join(", and for ", say.If(len(classic) > 0, "classic OLM on OpenShift "+release.Words(classic)),
		say.If(len(rest) > 0, olm+" on OpenShift "+release.Words(rest)))
}

// RejectedOn names the releases on which any of the package's edges is rejected, unless that is all.
func (v *Package) RejectedOn() string {
	on := ReleasesOfEntries(lists.Filter(v.Entries, func(entry *Package) bool { return entry.Counts.Rejected > 0 }))
	return say.If(v.on(on) != "", release.Words(on)+" only")
}
