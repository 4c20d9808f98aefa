package text

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/assess/triage"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/sorting"
	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/render/doc"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/internal/render/view"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// detailedChannels is how many channels get a matrix, unless the reader asks for all.
const detailedChannels = 4

// wholePackage tells every channel of a package, the causes on all its edges, and what is left to do about them.
func (b builder) wholePackage(v *view.Package) []*doc.Block {
	channels := channelsOf(v)
	detailed, _ := lists.First(channels, b.style.Limit(detailedChannels))
	blocks := items(rankAside, "note", b.notices(v)...)
	for i, c := range detailed {
		blocks = append(blocks, b.channel(v, c, detailed[:i]))
	}
	// Every bundle is taken to be published, so only what a head has can still be mended, by the bundle after it.
	isHead := func(bundle string) bool {
		return slices.ContainsFunc(v.Channels, func(c result.Channel) bool { return c.Head == bundle })
	}
	mendable := func(c *view.Cause) bool {
		return isHead(c.Release) || c.Standing && slices.ContainsFunc(view.TargetsOf(c.Edges), isHead)
	}
	causes := v.CausesOf(v.Upgrades, (*view.Edge).Causes, b.style)
	slices.SortStableFunc(causes, func(x, y *view.Cause) int { return sorting.TrueFirst(y.Standing, x.Standing) })
	return append(blocks, b.otherChannels(v, channels[len(detailed):]),
		doc.Section("Defects that fail the run", items(doc.Essential, "defect", v.FailingDefectLines()...)...),
		b.problems(rankWarning, []*view.Package{v}, false),
		doc.Section("Causes", b.causes(v, causes, rankFailure, mendable)...),
		doc.Section("What can still be done",
			doc.Item(say.If(slices.ContainsFunc(causes, mendable), "A published bundle cannot be edited. Where a cause has a fix above, a channel's head has that cause, and the next bundle can mend it. "+
				"--candidate checks such a bundle.")),
			doc.Item(say.If(len(v.Stranded) > 0, "For a stranded bundle, the path command looks for a channel entry with which the next bundle would open a route.")),
			b.preflightSwitch(v, v.Upgrades), ifSo(!triage.IsChange(b.r), doc.Group(b.advice(v)...))),
		section(rankAside, "deprecated bundles", "Deprecated bundles", b.bundlesBy(v, func(one result.Bundle) string { return one.Deprecation })),
		section(rankAside, "olm.maxOpenShiftVersion", "Bundles that hold a cluster back, with their olm.maxOpenShiftVersion", b.bundlesBy(v, func(one result.Bundle) string { return one.MaxOpenShift })),
		b.notes(v))
}

// bundlesBy groups the bundles that have a trait by its value, the latest first.
func (b builder) bundlesBy(v *view.Package, trait func(result.Bundle) string) []string {
	bundles := lists.Filter(v.Bundles, func(one result.Bundle) bool { return trait(one) != "" })
	slices.Reverse(bundles)
	return lists.Map(lists.Group(bundles, trait), func(same []result.Bundle) string {
		return v.BundleWords(lists.Map(same, view.BundleName), b.style) + ": " + trait(same[0])
	})
}

// switchedOff reports whether the preflight would count, but for its switch.
func switchedOff(v *view.Package) bool {
	return v.PreflightOff && result.Platform{OLM: v.Platform.OLM}.Counting().Has(result.Preflight)
}

// notices say what a reader must know of a package as a whole.
func (b builder) notices(v *view.Package) []string {
	return append(say.NonEmpty(
		say.If(switchedOff(v), "The preflight is switched off for this package, so its verdict does not count."),
		say.If(v.Deprecation != "", "The package is deprecated: "+v.Deprecation),
		say.If(b.on(v) != "", "These results are for the catalogs"+b.on(v)+"."),
	), v.BuiltLines()...)
}

// on names the OpenShift releases for which the report has the package, unless those are all that were judged.
func (b builder) on(v *view.Package) string {
	releases := view.ReleasesOfEntries(v.Parts())
	return say.If(len(releases) > 0 && len(releases) < len(b.r.Settings.OpenShift), " on OpenShift "+release.Words(releases))
}

// channel is a channel with the edges that it offers.
type channel struct {
	result.Channel
	edges             []*view.Edge
	counts            result.Counts
	stranded, detours []view.StuckBundle
}

// channelsOf puts the default channel first, then those in trouble, then those with the latest head.
func channelsOf(v *view.Package) []channel {
	stranded, detours := lists.Map(v.Stranded, v.StrandedAt), lists.Map(v.Detours, v.DetourAt)
	channels := lists.Map(v.Channels, func(c result.Channel) channel {
		edges := lists.Filter(v.Upgrades, func(e *view.Edge) bool { return slices.Contains(e.Channels, c.Name) })
		here := func(s view.StuckBundle) bool { return s.Channel == c.Name }
		return channel{c, edges, view.CountEdges(edges), lists.Filter(stranded, here), lists.Filter(detours, here)}
	})
	slices.SortStableFunc(channels, func(a, b channel) int {
		return cmp.Or(sorting.TrueFirst(a.Name == v.DefaultChannel, b.Name == v.DefaultChannel),
			sorting.TrueFirst(a.counts.Accepted < a.counts.Total, b.counts.Accepted < b.counts.Total),
			cmp.Compare(v.Position[b.Head], v.Position[a.Head]))
	})
	return channels
}

// channel leaves out the matrix if an earlier channel has the same.
func (b builder) channel(v *view.Package, c channel, earlier []channel) *doc.Block {
	twin := slices.IndexFunc(earlier, func(other channel) bool {
		return slices.Equal(other.edges, c.edges) && !slices.ContainsFunc(c.edges, func(e *view.Edge) bool { return v.IsChosen(e, c.Name) != v.IsChosen(e, other.Name) })
	})
	var matrix *doc.Block
	if twin >= 0 && len(c.edges) > 0 && !b.style.All {
		matrix = doc.Text("They are the same as in channel " + earlier[twin].Name + ".")
	} else {
		matrix = b.matrix(v, c)
	}
	head := cmp.Or(say.If(c.Head != "", "head "+v.Label(c.Head)), "no single head")
	return doc.Section("Channel "+c.Name+say.If(c.Name == v.DefaultChannel, " (default)")+", "+head, slices.Concat(
		[]*doc.Block{doc.Text(say.If(c.Deprecation != "", "Deprecated: "+c.Deprecation)).In(doc.Warning), doc.Text(say.Capitalized(view.CountWords(c.counts))), matrix},
		doc.List(rankFailure, view.ShownItems, "group of stranded bundles", b.stuck(v, c.stranded, "is stranded", doc.Bad)...),
		doc.List(rankWarning, view.ShownItems, "detour", b.stuck(v, c.detours, "must pin versions", doc.Warning)...))...)
}

func (b builder) otherChannels(v *view.Package, channels []channel) *doc.Block {
	return doc.Section("Other channels (--channel NAME or --all shows their upgrades)", doc.Table(titles("CHANNEL", "HEAD", "UPGRADES", "STRANDED#", "DETOURS#"),
		doc.List(rankTable, shownRows, "channel", lists.Map(channels, func(c channel) *doc.Block {
			return doc.Row(cell(c.Name+say.If(c.Deprecation != "", " (deprecated)")), cell(v.Label(c.Head)), cell(cmp.Or(view.ByVerdict(c.counts), "none")),
				count(len(c.stranded), doc.Bad), count(len(c.detours), doc.Warning))
		})...)...))
}

// notes tells of the findings that decide no verdict.
func (b builder) notes(v *view.Package) *doc.Block {
	// What stops an edge on one OpenShift release is no note for being idle on another.
	causes := sets.New(lists.Map(v.Uses(v.Upgrades, (*view.Edge).Causes), func(u *view.FindingUse) string { return u.ID })...)
	uses := lists.Filter(v.Uses(v.Upgrades, view.NotesOf), func(u *view.FindingUse) bool { return !causes.Has(u.ID) })
	// What OLM v1 cannot install is why edges are hypothetical, so it is spelled out.
	isPlain := func(u *view.FindingUse) bool {
		return view.StopsNoGate(u.Finding) || u.Rule == string(rule.CannotInstall)
	}
	lines := b.uncounted(v, lists.Filter(uses, func(u *view.FindingUse) bool { return !isPlain(u) }))
	for _, same := range lists.Group(lists.Filter(uses, isPlain), func(u *view.FindingUse) string { return u.Rule + say.If(b.style.All, u.ID) }) {
		latest := slices.MaxFunc(same, func(x, y *view.FindingUse) int { return cmp.Compare(x.Latest, y.Latest) })
		lines = append(lines, say.Join(" ", "In", v.BundleWords(view.TargetsOf(latest.Edges), b.style), v.OnOf(latest))+": "+view.FindingLine(latest.Finding)+
			say.If(len(same) > 1, ", and "+say.Number(len(same)-1)+" more like it"))
	}
	dangling := v.InVersionOrder(lists.Map(v.Dangling, func(d result.Dangling) string { return d.Name }))
	lines = append(lines, say.If(len(dangling) > 0, "Named by replaces or skips, but not in the catalog, so not checked: "+say.List(dangling, b.style.Limit(3))+"."))
	return doc.Section("Notes", doc.List(rankDetail, shownRows, "note", lists.Map(lines, func(line string) *doc.Block { return doc.Item(line).In(doc.Faint) })...)...)
}

// uncounted tells of findings that stop only gates that do not count.
func (b builder) uncounted(v *view.Package, uses []*view.FindingUse) []string {
	if b.style.All || len(uses) == 0 {
		return lists.Map(uses, func(u *view.FindingUse) string {
			return fmt.Sprintf("Does not count here, but %s: %s, on %s", view.Ranking{}.Stopped(u.Gates, false), view.FindingLine(u.Finding), v.EdgeWords(u.Edges, b.style))
		})
	}
	var worst result.Gates
	for _, use := range uses {
		worst = worst.Merge(use.Gates)
	}
	names := lists.Map(lists.Filter(result.AllGates(), func(gate result.Gate) bool { return worst.At(gate).Stops() }), view.GateName)
	return []string{fmt.Sprintf("%s %s only to %s, which %s not count here (%s). --all shows %s.", say.Count(len(uses), "finding"), say.Agree(len(uses), "matters", "matter"),
		say.List(names, 0), say.Agree(len(names), "does", "do"), view.RuleCounts(lists.Map(uses, func(u *view.FindingUse) *result.Finding { return u.Finding })), say.Agree(len(uses), "it", "them"))}
}
