package render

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

// packageView indexes a package for the renderers.
type packageView struct {
	*result.Package
	ranking
	origins  *triage.Origins
	platform result.Platform
	counts   result.Counts
	tally    tally
	position map[string]int // of each bundle, in version order
	labels   map[string]string
	chosen   map[channelHop]bool
	// edges parallels Package.Edges.
	edges []*edgeView
	// These are worked out when they are first needed, as is origins.
	unpublished sets.Set[string]
	news        *news
	measured    *triage.Harm
	// entries is set if the report has several for the package, which Package then unites.
	entries []*packageView
	// strandedUnder and detoursUnder hold the OLM of each record in an entry.
	strandedUnder, detoursUnder map[place][]string
}

type place struct{ channel, bundle string }

type channelHop struct {
	channel string
	result.Hop
}

// edgeView is an edge with what it means on the audited platform.
type edgeView struct {
	*result.Edge
	meaning result.Meaning
	// hypothetical means that no cluster with the audited OLM can be on the edge.
	hypothetical bool
	// entry is the one in which the edge stands so.
	entry *packageView
	// across holds the edge as it stands in each entry, if there are several.
	across []*edgeView
	// where names the releases on which it stands so, as in "on 4.18 only", unless that is all.
	where string
}

// viewPackages gives one view for each package, however many entries it has.
func viewPackages(r *result.Report) []*packageView { return slices.Collect(eachPackage(r)) }

// eachPackage is viewPackages for those who need only one at a time.
func eachPackage(r *result.Report) iter.Seq[*packageView] {
	return func(yield func(*packageView) bool) {
		for _, entries := range fold.ByName(r.Packages) {
			if !yield(viewTogether(r, entries)) {
				return
			}
		}
	}
}

func viewEntry(r *result.Report, p *result.Package) *packageView {
	v := viewOutline(r, fold.Worst([]*result.Package{p}))
	v.strandedUnder, v.detoursUnder = map[place][]string{}, map[place][]string{}
	for _, s := range p.Stranded {
		v.strandedUnder[place{s.Channel, s.Bundle}] = append(v.strandedUnder[place{s.Channel, s.Bundle}], s.OLM)
	}
	for _, d := range p.Detours {
		v.detoursUnder[place{d.Channel, d.Bundle}] = append(v.detoursUnder[place{d.Channel, d.Bundle}], d.OLM)
	}
	interpreter := v.platform.Interpreter(p.Findings)
	for i := range p.Edges {
		e := &p.Edges[i]
		v.add(&edgeView{Edge: e, meaning: interpreter.Meaning(e), hypothetical: v.platform.Hypothetical(e), entry: v})
	}
	return v
}

func (v *packageView) add(e *edgeView) {
	v.counts.Add(e.Verdict)
	v.tally.add(e)
	v.edges = append(v.edges, e)
}

// viewOutline leaves the edges to be added.
func viewOutline(r *result.Report, p *result.Package) *packageView {
	v := &packageView{
		Package: p, platform: r.Platform(p), ranking: ranking{r.Platform(p).Counting()},
		position: map[string]int{}, labels: map[string]string{},
		chosen: map[channelHop]bool{},
	}
	sharers := map[string]int{}
	for i, b := range p.Bundles {
		v.position[b.Name] = i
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

// label is a bundle's short name: its version, if no other bundle shares it.
func (v *packageView) label(bundle string) string { return cmp.Or(v.labels[bundle], bundle) }

func (v *packageView) hop(from, to string) string { return v.label(from) + " -> " + v.label(to) }

func (v *packageView) bundle(name string) result.Bundle {
	if i, ok := v.position[name]; ok {
		return v.Bundles[i]
	}
	return result.Bundle{Name: name}
}

// isChosen reports whether OLM takes e in the channel, or in any if channel is empty.
func (v *packageView) isChosen(e *edgeView, channel string) bool {
	return slices.ContainsFunc(e.Channels, func(name string) bool {
		return (channel == "" || name == channel) && (slices.Contains(e.ChosenIn, name) || v.chosen[channelHop{name, e.Hop()}])
	})
}

func (v *packageView) inVersionOrder(bundles []string) []string {
	bundles = slices.Clone(bundles)
	slices.SortFunc(bundles, func(a, b string) int {
		return cmp.Or(cmp.Compare(v.position[a], v.position[b]), cmp.Compare(a, b))
	})
	return slices.Compact(bundles)
}

// distinctBundles counts each bundle once, however many channels strand it.
func distinctBundles(stranded []result.Stranded) int {
	return len(lists.Group(stranded, func(s result.Stranded) string { return s.Bundle }))
}

// worstEdge picks the edge that is most worth explaining, or nil if all are quiet.
func (v *packageView) worstEdge(edges []*edgeView) *edgeView {
	var worst *edgeView
	for _, e := range edges {
		if !e.quiet() && (worst == nil || cmp.Or(compareEdges(e, worst),
			sorting.TrueFirst(v.isChosen(e, v.DefaultChannel), v.isChosen(worst, v.DefaultChannel)), sorting.TrueFirst(v.isChosen(e, ""), v.isChosen(worst, ""))) <= 0) {
			worst = e
		}
	}
	return worst
}

// compareEdges orders edges worst first.
func compareEdges(a, b *edgeView) int {
	return cmp.Or(sorting.TrueFirst(a.Fails, b.Fails), worseFirst(a.Verdict, b.Verdict),
		sorting.TrueFirst(b.hypothetical, a.hypothetical), sorting.TrueFirst(a.Likely, b.Likely), sorting.TrueFirst(b.Harmless, a.Harmless))
}

// worstPackagesFirst returns the packages in the order in which they need attention.
func worstPackagesFirst(views []*packageView) []*packageView {
	views = slices.Clone(views)
	slices.SortStableFunc(views, func(a, b *packageView) int {
		return cmp.Or(triage.CompareHarm(a.harm(), b.harm()), sorting.TrueFirst(b.quiet(), a.quiet()))
	})
	return views
}

// harm is that of the package's most harmful entry.
func (v *packageView) harm() triage.Harm {
	if v.measured == nil {
		worst := slices.MinFunc(lists.Map(v.parts(), func(entry *packageView) triage.Harm { return triage.HarmOf(entry.platform, entry.Package) }), triage.CompareHarm)
		v.measured = &worst
	}
	return *v.measured
}

// quiet reports whether there is nothing to say but that every edge is accepted.
func (v *packageView) quiet() bool {
	return len(v.Stranded)+len(v.Problems) == 0 && !slices.ContainsFunc(v.edges, (*edgeView).needsAttention)
}

// stopped words the gates that g stops, among those that count on this edge or those that do not.
func (e *edgeView) stopped(g result.Gates, counting bool) string {
	return ranking{e.meaning.Counting}.stopped(g, counting)
}

func (e *edgeView) quiet() bool {
	return e.Verdict == result.Accepted && !e.hasHazard() && !e.overThreshold() && !e.Waived && !e.Assumed
}

func (e *edgeView) needsAttention() bool { return !e.quiet() }

// hasHazard leaves out a standing one, which is no news on this edge.
func (e *edgeView) hasHazard() bool { return slices.ContainsFunc(e.meaning.Hazards, e.isNews) }

func (e *edgeView) isNews(f *result.Finding) bool { return !e.origin(f).Standing }

// whyLikely gives the first reason why the edge is likely to fail.
func (e *edgeView) whyLikely() string {
	return cmp.Or(lists.Map(e.meaning.Reasons, func(f *result.Finding) string { return f.Likely })...)
}

// causes returns the reasons for the verdict, then the other hazards.
func (e *edgeView) causes() []*result.Finding {
	return slices.Concat(e.meaning.Reasons, lists.Filter(e.meaning.Hazards, func(f *result.Finding) bool {
		return f.Gates == result.Gates{} || !slices.Contains(e.meaning.Reasons, f)
	}))
}

// why returns the reasons for the verdict, or else the hazards.
func (e *edgeView) why() []*result.Finding {
	if len(e.meaning.Reasons) > 0 {
		return e.meaning.Reasons
	}
	return lists.Filter(e.meaning.Hazards, func(f *result.Finding) bool { return e.overThreshold() || e.isNews(f) })
}

func bundleName(b result.Bundle) string { return b.Name }

func sourcesOf(edges []*edgeView) []string {
	return lists.Map(edges, func(e *edgeView) string { return e.From })
}

func targetsOf(edges []*edgeView) []string {
	return lists.Map(edges, func(e *edgeView) string { return e.To })
}

func countEdges(edges []*edgeView) result.Counts {
	var counts result.Counts
	for _, e := range edges {
		counts.Add(e.Verdict)
	}
	return counts
}
