package advice

import (
	"slices"
	"strings"

	"github.com/blang/semver/v4"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/assess/triage"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// proposals lists the edits that may help, the smallest first. Most will not, which only a trial shows.
func proposals(now state) (all []proposal) {
	for _, s := range editableSites(now.outcomes) {
		all = append(all, s.change(replacingHead), s.change(withoutFailing(false)), s.change(withValidRange), s.change(skippingHeads), s.change(rescuing), s.change(skippingDropped), s.change(asBefore))
	}
	return append(all, bundleProposals(now.outcomes)...)
}

// compareVersions puts a version that does not parse first.
func compareVersions(a, b string) int {
	x, _ := semver.Parse(a)
	y, _ := semver.Parse(b)
	return x.Compare(y)
}

// versions gives, by bundle name, the version of every bundle that clusters may run where the site is used.
func (s *site) versions() map[string]string {
	versions := map[string]string{}
	for _, u := range s.uses {
		for _, p := range lists.Filter([]*catalog.Package{u.Before, u.After}, func(p *catalog.Package) bool { return p != nil }) {
			for _, b := range p.Bundles {
				versions[b.Name] = b.Version
			}
		}
	}
	return versions
}

// breaksGraph reports whether anything fails, wherever the site is used, that is not an edge.
func (s *site) breaksGraph() bool {
	return slices.ContainsFunc(s.uses, func(u use) bool {
		return slices.ContainsFunc(u.troubles(false).UnsortedList(), func(t trouble) bool { return t.From == "" })
	})
}

// predecessors lists, highest first, the lower bundles of a channel before or after the change. For a new channel it lists all lower ones.
func (u use) predecessors(bundle catalog.Bundle) []catalog.Bundle {
	lower := lists.Filter(u.After.Bundles, func(b catalog.Bundle) bool { return compareVersions(b.Version, bundle.Version) < 0 })
	slices.SortStableFunc(lower, func(a, b catalog.Bundle) int { return compareVersions(b.Version, a.Version) })
	inChannel := lists.Filter(lower, func(b catalog.Bundle) bool {
		return u.After.Entries(b.Name)[u.channel].Name != "" || u.isNew(b.Name) && b.Placed || u.Before != nil && u.Before.Entries(b.Name)[u.channel].Name != ""
	})
	if len(inChannel) == 0 {
		return lower
	}
	return inChannel
}

// heads names the highest bundle below the site's own in each channel and release of OpenShift where the site is used. common is
// the highest bundle that all of those have. The index builder refuses a replaces that names any other.
func (s *site) heads() (heads []string, common string) {
	var shared []catalog.Bundle
	first := true
	for _, u := range s.uses {
		predecessors := u.predecessors(*u.After.Bundle(s.entry.Name))
		if len(predecessors) == 0 {
			continue
		}
		if heads = append(heads, predecessors[0].Name); first {
			shared, first = predecessors, false
		}
		shared = lists.Filter(shared, func(b catalog.Bundle) bool {
			return slices.ContainsFunc(predecessors, func(other catalog.Bundle) bool { return other.Name == b.Name })
		})
	}
	if len(shared) > 0 {
		common = shared[0].Name
	}
	return sets.List(sets.New(heads...)), common
}

// replacingHead mends a replaces that is missing or mistyped, and skips that cut the chain behind the head.
func replacingHead(s *site, _ sets.Set[result.Hop]) catalog.Entry {
	entry := s.entry
	heads, common := s.heads()
	if common == "" || !s.breaksGraph() && !s.failsFrom(entry.Replaces) {
		return entry
	}
	versions := s.versions()
	// If no catalog publishes this folder yet, the bundle that it replaces is most likely unpublished too. So keep that replaces.
	waits := slices.ContainsFunc(s.uses, func(u use) bool { return u.After.Published != nil && !u.After.Published.Holds(entry.Name) })
	if waits && entry.Replaces != "" && versions[entry.Replaces] == "" && !strings.HasSuffix(entry.Replaces, versions[common]) {
		return entry
	}
	entry.Replaces = common
	behind := s.chainFrom(common)
	entry.Skips = lists.Filter(entry.Skips, func(name string) bool { return name != common && (s.entry.Replaces != common || !behind.Has(name)) })
	// A cluster that comes from an earlier release of OpenShift may still run the
	// replaced bundle, so keep offering the upgrade from it.
	if slices.ContainsFunc(s.uses, func(u use) bool { return u.isRetired(s.entry.Replaces) }) && !s.failsFrom(s.entry.Replaces) {
		heads = append(heads, s.entry.Replaces)
	}
	entry.Skips = append(entry.Skips, lists.Filter(heads, func(name string) bool { return name != common && !slices.Contains(entry.Skips, name) })...)
	return entry
}

// chainFrom names a bundle and all that it replaces, step by step, wherever the site is used.
func (s *site) chainFrom(bundle string) sets.Set[string] {
	all := sets.New[string]()
	for _, u := range s.uses {
		chain := sets.New("")
		for name := bundle; !chain.Has(name); name = u.After.Entries(name)[u.channel].Replaces {
			chain.Insert(name)
		}
		all = all.Union(chain)
	}
	return all
}

// skippingHeads keeps a replaces of an older bundle, and skips the head that it passes over.
func skippingHeads(s *site, _ sets.Set[result.Hop]) catalog.Entry {
	entry := s.entry
	if heads, _ := s.heads(); s.breaksGraph() && s.versions()[entry.Replaces] != "" {
		entry.Skips = append(slices.Clone(entry.Skips), lists.Filter(heads, func(name string) bool { return !entry.BuildsOn(name) })...)
	}
	return entry
}

func (s *site) failsFrom(source string) bool { return s.needless(false).Has(source) }

// needless names the bundles from which the site should not offer an upgrade: it fails for a change that another
// bundle introduced, or it is a downgrade that fails. Other failures are the fault of the site's own bundle, and
// to stop offering those upgrades would only hide what its author has to mend.
func (s *site) needless(warnings bool) sets.Set[string] {
	sources, versions := sets.New[string](), s.versions()
	for _, u := range lists.Filter(s.uses, func(u use) bool { return u.Decided != nil }) {
		troubles, interpreter, origins := u.troubles(warnings), u.Platform.Interpreter(u.Decided.Findings), triage.OriginsOf(u.Decided)
		for i := range u.Decided.Edges {
			e := &u.Decided.Edges[i]
			if e.To != s.entry.Name || !troubles.Has(trouble{Hop: e.Hop()}) {
				continue
			}
			meaning := interpreter.Meaning(e)
			inherited := slices.ContainsFunc(slices.Concat(meaning.Failing(result.FailOnLikely), meaning.Failing(u.FailOn)), func(f *result.Finding) bool {
				origin := origins.Of(e, f)
				return !origin.Standing && origin.Release != e.To
			})
			if inherited || compareVersions(versions[e.From], versions[e.To]) > 0 {
				sources.Insert(e.From)
			}
		}
	}
	return sources
}

// withoutFailing narrows skips and a skipRange that are too wide.
func withoutFailing(warnings bool) rewrite {
	return func(s *site, _ sets.Set[result.Hop]) catalog.Entry {
		entry, failing := s.entry, s.needless(warnings)
		entry.Skips = lists.Filter(entry.Skips, func(name string) bool { return !failing.Has(name) })
		if s.inRange().HasAny(failing.UnsortedList()...) {
			versions := s.versions()
			entry.SkipRange = narrowedRange(entry.SkipRange, ordered(versions, entry.Name, sets.KeySet(versions).Difference(failing).Delete(entry.Name)))
		}
		return entry
	}
}

func (s *site) inRange() sets.Set[string] {
	names := sets.New[string]()
	for name, text := range s.versions() {
		if version, err := semver.Parse(text); err == nil && name != s.entry.Name && s.entry.TakesIn(version) {
			names.Insert(name)
		}
	}
	return names
}

// stranded names the bundles that fail the run as stranded where the site is used, except those whose upgrade to the site's bundle
// is in avoid. dropped has the ones that the change has dropped from the index, and listed has the others.
func (s *site) stranded(avoid sets.Set[result.Hop]) (listed, dropped sets.Set[string]) {
	listed, dropped = sets.New[string](), sets.New[string]()
	for _, u := range s.uses {
		for t := range u.troubles(false) {
			switch {
			case t.channel != u.channel || t.stranded == "" || avoid.Has(result.Hop{From: t.stranded, To: s.entry.Name}):
			case u.dropsFromIndex(t.stranded, t.channel):
				dropped.Insert(t.stranded)
			default:
				listed.Insert(t.stranded)
			}
		}
	}
	return listed, dropped
}

// rescuing widens a skipRange to the bundles that are newly stranded. One that the change has dropped from the index needs a replaces instead.
func rescuing(s *site, avoid sets.Set[result.Hop]) catalog.Entry {
	entry, versions := s.entry, s.versions()
	listed, _ := s.stranded(avoid)
	stranded := sets.New(lists.Filter(listed.UnsortedList(), func(name string) bool {
		return compareVersions(versions[name], versions[entry.Name]) < 0 && !entry.BuildsOn(name)
	})...)
	// If the upgrade from the bundle that it replaces fails, so would these.
	blocked := slices.ContainsFunc(s.uses, func(u use) bool {
		return u.troubles(false).Has(trouble{Hop: result.Hop{From: entry.Replaces, To: entry.Name}})
	})
	if stranded = stranded.Difference(s.inRange()); stranded.Len() == 0 || blocked {
		return entry
	}
	// What the range takes in stays, as clusters may run versions that the catalog has pruned.
	wider := rangeOver(versions, entry.Name, stranded)
	if entry.SkipRange != "" && catalog.IsRange(entry.SkipRange) {
		wider += " || " + entry.SkipRange
	}
	entry.SkipRange = wider
	return entry
}

// skippingDropped adds to the skips the bundles that the change has dropped from the index, which brings them
// back. It is for the case in which no single replaces suits all releases of OpenShift.
func skippingDropped(s *site, avoid sets.Set[result.Hop]) catalog.Entry {
	entry := s.entry
	if _, common := s.heads(); common != "" {
		return entry
	}
	_, dropped := s.stranded(avoid)
	entry.Skips = slices.Concat(entry.Skips, sets.List(dropped.Delete(entry.Skips...)))
	return entry
}

// asBefore takes back what the change did to a published bundle's entry.
func asBefore(s *site, _ sets.Set[result.Hop]) catalog.Entry {
	entry := s.entry
	if u := s.uses[0]; u.Before != nil && !u.isNew(entry.Name) {
		if was, listed := u.Before.Entries(entry.Name)[u.channel]; listed {
			entry.ChannelEntry = was.ChannelEntry
		}
	}
	return entry
}

// withValidRange mends the usual slips in a range: a v before a version, and commas.
func withValidRange(s *site, _ sets.Set[result.Hop]) catalog.Entry {
	entry := s.entry
	mended := strings.Join(strings.Fields(strings.NewReplacer(",", " ", "&&", " ", "=v", "=", "<v", "<", ">v", ">", " v", " ").Replace(entry.SkipRange)), " ")
	if entry.SkipRange != "" && !catalog.IsRange(entry.SkipRange) && catalog.IsRange(mended) {
		entry.SkipRange = mended
	}
	return entry
}
