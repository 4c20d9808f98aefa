// Package view indexes a result, and words what more than one format says about it.
package view

import (
	"cmp"
	"iter"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/assess/fold"
	"github.com/catalog-audit/catalog-audit/internal/assess/triage"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/sorting"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Package indexes a package for the renderers.
type Package struct {
	*result.Package
	Ranking
	origins  *triage.Origins
	Platform result.Platform
	Counts   result.Counts
	Tally    Tally
	Position map[string]int // of each bundle, in version order
	labels   map[string]string
	chosen   map[channelHop]bool
	// Upgrades parallels Package.Edges.
	Upgrades []*Edge
	// These are worked out when they are first needed, as is origins.
	unpublished sets.Set[string]
	measured    *triage.Harm
	// Entries is set if the report has several for the package, which Package then unites.
	Entries []*Package
	// strandedUnder and detoursUnder hold the OLM of each record in an entry.
	strandedUnder, detoursUnder map[place][]string
}

type place struct{ channel, bundle string }

type channelHop struct {
	channel string
	result.Hop
}

// Edge is an edge with what it means on the audited platform.
type Edge struct {
	*result.Edge
	Meaning result.Meaning
	// NoCluster means that no cluster with the audited OLM can be on the edge.
	NoCluster bool
	// In is the entry of the report that holds the edge with this verdict.
	In *Package
	// across holds the edge as it stands in each entry, if there are several.
	across []*Edge
	// Where names the OpenShift releases on which it has this verdict, as in "on 4.18 only", unless that is all.
	Where string
}

// Packages gives one view for each package, however many entries it has.
func Packages(r *result.Report) []*Package { return slices.Collect(EachPackage(r)) }

// EachPackage is Packages for those who need only one at a time.
func EachPackage(r *result.Report) iter.Seq[*Package] {
	return func(yield func(*Package) bool) {
		for _, entries := range fold.ByName(r.Packages) {
			if !yield(viewTogether(r, entries)) {
				return
			}
		}
	}
}

// Entry views a package on the OpenShift releases of one entry of the report.
func Entry(r *result.Report, p *result.Package) *Package {
	v := viewOutline(r, fold.Worst([]*result.Package{p}))
	v.strandedUnder, v.detoursUnder = map[place][]string{}, map[place][]string{}
	for _, s := range p.Stranded {
		v.strandedUnder[place{s.Channel, s.Bundle}] = append(v.strandedUnder[place{s.Channel, s.Bundle}], s.OLM)
	}
	for _, d := range p.Detours {
		v.detoursUnder[place{d.Channel, d.Bundle}] = append(v.detoursUnder[place{d.Channel, d.Bundle}], d.OLM)
	}
	interpreter := v.Platform.Interpreter(p.Findings)
	for i := range p.Edges {
		e := &p.Edges[i]
		v.add(&Edge{Edge: e, Meaning: interpreter.Meaning(e), NoCluster: v.Platform.Hypothetical(e), In: v})
	}
	return v
}

func (v *Package) add(e *Edge) {
	v.Counts.Add(e.Verdict)
	v.Tally.add(e)
	v.Upgrades = append(v.Upgrades, e)
}

// viewOutline leaves the edges to be added.
func viewOutline(r *result.Report, p *result.Package) *Package {
	v := &Package{
		Package: p, Platform: r.Platform(p), Ranking: Ranking{r.Platform(p).Counting()},
		Position: map[string]int{}, labels: map[string]string{},
		chosen: map[channelHop]bool{},
	}
	sharers := map[string]int{}
	for i, b := range p.Bundles {
		v.Position[b.Name] = i
		sharers[b.Version]++
	}
	for _, b := range p.Bundles {
		if sharers[b.Version] == 1 {
			v.labels[b.Name] = b.Version
		}
	}
	for _, c := range p.Channels {
		for _, entry := range c.Entries {
			v.chosen[channelHop{c.Name, result.Hop{From: entry.Bundle, To: entry.Next}}] = true
			v.chosen[channelHop{c.Name, result.Hop{From: entry.Bundle, To: entry.NextV1}}] = true
		}
	}
	return v
}

// Label is a bundle's short name: its version, if no other bundle shares it.
func (v *Package) Label(bundle string) string { return cmp.Or(v.labels[bundle], bundle) }

// Hop names an upgrade in a title.
func (v *Package) Hop(from, to string) string { return v.Label(from) + " -> " + v.Label(to) }

// BundleNamed gives a bundle with only that name if the package lacks it.
func (v *Package) BundleNamed(name string) result.Bundle {
	if i, ok := v.Position[name]; ok {
		return v.Bundles[i]
	}
	return result.Bundle{Name: name}
}

// IsChosen reports whether OLM takes e in the channel, or in any if channel is empty.
func (v *Package) IsChosen(e *Edge, channel string) bool {
	return slices.ContainsFunc(e.Channels, func(name string) bool {
		return (channel == "" || name == channel) && (slices.Contains(e.ChosenIn, name) || v.chosen[channelHop{name, e.Hop()}])
	})
}

// InVersionOrder sorts bundles, and keeps each once.
func (v *Package) InVersionOrder(bundles []string) []string {
	bundles = slices.Clone(bundles)
	slices.SortFunc(bundles, func(a, b string) int {
		return cmp.Or(cmp.Compare(v.Position[a], v.Position[b]), cmp.Compare(a, b))
	})
	return slices.Compact(bundles)
}

// distinctBundles counts each bundle once, however many channels strand it.
func distinctBundles(stranded []result.Stranded) int {
	return len(lists.Group(stranded, func(s result.Stranded) string { return s.Bundle }))
}

// WorstEdge picks the edge that is most worth explaining, or nil if all are quiet.
func (v *Package) WorstEdge(edges []*Edge) *Edge {
	var worst *Edge
	for _, e := range edges {
		if !e.Quiet() && (worst == nil || cmp.Or(CompareEdges(e, worst),
			sorting.TrueFirst(v.IsChosen(e, v.DefaultChannel), v.IsChosen(worst, v.DefaultChannel)), sorting.TrueFirst(v.IsChosen(e, ""), v.IsChosen(worst, ""))) <= 0) {
			worst = e
		}
	}
	return worst
}

// CompareEdges orders edges worst first.
func CompareEdges(a, b *Edge) int {
	return cmp.Or(sorting.TrueFirst(a.Fails, b.Fails), WorseFirst(a.Verdict, b.Verdict),
		sorting.TrueFirst(b.NoCluster, a.NoCluster), sorting.TrueFirst(a.Likely, b.Likely), sorting.TrueFirst(b.Harmless, a.Harmless))
}

// WorstPackagesFirst returns the packages in the order in which they need attention.
func WorstPackagesFirst(views []*Package) []*Package {
	views = slices.Clone(views)
	slices.SortStableFunc(views, func(a, b *Package) int {
		return cmp.Or(triage.CompareHarm(a.Harm(), b.Harm()), sorting.TrueFirst(b.Quiet(), a.Quiet()))
	})
	return views
}

// Harm is that of the package's most harmful entry.
func (v *Package) Harm() triage.Harm {
	if v.measured == nil {
		worst := slices.MinFunc(lists.Map(v.Parts(), func(entry *Package) triage.Harm { return triage.HarmOf(entry.Platform, entry.Package) }), triage.CompareHarm)
		v.measured = &worst
	}
	return *v.measured
}

// Quiet reports whether there is nothing to say but that every edge is accepted.
func (v *Package) Quiet() bool {
	return len(v.Stranded)+len(v.Problems) == 0 && !slices.ContainsFunc(v.Upgrades, (*Edge).NeedsAttention)
}

// Stopped words the gates that g stops, among those that count on this edge or those that do not.
func (e *Edge) Stopped(g result.Gates, counting bool) string {
	return Ranking{e.Meaning.Counting}.Stopped(g, counting)
}

// Quiet reports whether there is nothing to say but that the edge is accepted.
func (e *Edge) Quiet() bool {
	return e.Verdict == result.Accepted && !e.HasHazard() && !e.OverThreshold() && !e.Waived && !e.Assumed
}

// NeedsAttention is the opposite of Quiet.
func (e *Edge) NeedsAttention() bool { return !e.Quiet() }

// HasHazard leaves out a standing one, which is no news on this edge.
func (e *Edge) HasHazard() bool { return slices.ContainsFunc(e.Meaning.Hazards, e.IsNews) }

// IsNews is false for a finding that was already true of the old bundle.
func (e *Edge) IsNews(f *result.Finding) bool { return !e.OriginOf(f).Standing }

// WhyLikely gives the first reason why the edge is likely to fail.
func (e *Edge) WhyLikely() string {
	return cmp.Or(lists.Map(e.Meaning.Reasons, func(f *result.Finding) string { return f.Likely })...)
}

// Causes returns the reasons for the verdict, then the other hazards.
func (e *Edge) Causes() []*result.Finding {
	return slices.Concat(e.Meaning.Reasons, lists.Filter(e.Meaning.Hazards, func(f *result.Finding) bool {
		return f.Gates == result.Gates{} || !slices.Contains(e.Meaning.Reasons, f)
	}))
}

// Why returns the reasons for the verdict, or else the hazards.
func (e *Edge) Why() []*result.Finding {
	if len(e.Meaning.Reasons) > 0 {
		return e.Meaning.Reasons
	}
	return lists.Filter(e.Meaning.Hazards, func(f *result.Finding) bool { return e.OverThreshold() || e.IsNews(f) })
}

// BundleName is for lists.Map.
func BundleName(b result.Bundle) string { return b.Name }

// SourcesOf lists the bundle that each edge leaves.
func SourcesOf(edges []*Edge) []string {
	return lists.Map(edges, func(e *Edge) string { return e.From })
}

// TargetsOf lists the bundle that each edge leads to.
func TargetsOf(edges []*Edge) []string {
	return lists.Map(edges, func(e *Edge) string { return e.To })
}

// CountEdges counts edges by verdict.
func CountEdges(edges []*Edge) result.Counts {
	var counts result.Counts
	for _, e := range edges {
		counts.Add(e.Verdict)
	}
	return counts
}
