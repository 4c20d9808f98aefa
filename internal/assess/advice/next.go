package advice

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/blang/semver/v4"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Next is a bundle that ships what the head of a channel does, and replaces it. A
// trial adds it where that is the head, and compares the package with what it was.
type Next struct {
	result.Suggestion
	Version string
}

// maxEdgesForNext bounds the search for next entries in a very large package, where each trial
// takes seconds. It counts the package's edges once for each trial.
const maxEdgesForNext = 200_000

// NextEntries finds, for a catalog whose bundles are all published, the entries with which a
// further bundle would give stranded ones a route. It looks only at those that are wanted. Each
// edit comes with a test for the routes that it opens.
func (b *Bench) NextEntries(wanted func(result.Stranded) bool) (edits []result.Edit, opens []func(result.Route) bool) {
	stranded := map[[2]string]sets.Set[string]{} // by channel and head
	for _, o := range b.Start {
		if o.Decided == nil {
			continue
		}
		heads := map[string]string{}
		for _, c := range slices.Backward(o.Decided.Channels) {
			if o.After.Holds(c.Head) {
				heads[c.Name] = c.Head
			}
		}
		for _, s := range o.Decided.Stranded {
			if head, held := heads[s.Channel]; held && wanted(s) {
				key := [2]string{s.Channel, head}
				if stranded[key] == nil {
					stranded[key] = sets.New[string]()
				}
				stranded[key].Insert(s.Bundle)
			}
		}
	}
	for _, key := range slices.SortedFunc(maps.Keys(stranded), func(x, y [2]string) int { return slices.Compare(x[:], y[:]) }) {
		if edit, opened := b.nextEntry(key[0], key[1], stranded[key]); edit != nil {
			edits, opens = append(edits, *edit), append(opens, func(r result.Route) bool {
				releases, isOpened := opened[route{olm: result.Platform{OLM: r.OLM}.Line(), channel: r.Channel, from: r.From}]
				return isOpened && sets.New(releases...).HasAll(r.OpenShift...)
			})
		}
	}
	return edits, opens
}

// nextEntry starts with a range over all that are stranded, and drops those from which the upgrade turns out to fail.
func (b *Bench) nextEntry(channel, head string, wanted sets.Set[string]) (*result.Edit, map[route][]string) {
	versions, sources, edges := map[string]string{}, sets.New[string](), 0
	for _, o := range b.Start {
		if surveyed := o.Surveyed(); surveyed != nil {
			edges = max(edges, len(surveyed.Edges))
			for _, bundle := range surveyed.Bundles {
				versions[bundle.Name] = bundle.Version
			}
			// Take in every stranded bundle, since one that was not asked about may lie on the route of one that was.
			for _, s := range surveyed.Stranded {
				if s.Channel == channel && compareVersions(versions[s.Bundle], versions[head]) < 0 {
					sources.Insert(s.Bundle)
				}
			}
		}
	}
	next := nextAfter(head, versions)
	versions[next.Entry], next.Channel = next.Version, channel
	for sources.Len() > 0 && b.trials < maxTrials && (b.trials+1)*edges <= maxEdgesForNext {
		draft := newDraft(b.Files)
		next.SkipRange, draft.Next = rangeOver(versions, next.Entry, sources), next
		e, opened := b.weighNext(draft, wanted)
		if len(e.losses) == 0 && len(e.gains) > 0 {
			return &result.Edit{Package: b.Package, Mends: e.gains.phrases(0), Next: &next.Suggestion, Summary: fmt.Sprintf(
				"In channel %s, let the next bundle replace %s and give it the skipRange %s. The trial assumed that the next bundle ships the same manifests as %[2]s.", channel, head, inQuotes(next.SkipRange))}, opened
		}
		count := sources.Len()
		for hop := range e.failing {
			sources.Delete(hop.From)
		}
		if sources.Len() == count {
			break
		}
	}
	return nil, nil
}

// nextAfter takes the first free patch version.
func nextAfter(head string, versions map[string]string) *Next {
	version, _ := semver.Parse(versions[head])
	taken := sets.New(slices.Collect(maps.Values(versions))...)
	for version.Pre, version.Build = nil, nil; taken.Has(version.String()) || compareVersions(version.String(), versions[head]) <= 0; {
		version.Patch++
	}
	stem, found := strings.CutSuffix(head, versions[head])
	if !found {
		stem = head + "-next.v"
	}
	return &Next{result.Suggestion{Entry: stem + version.String(), Replaces: head}, version.String()}
}

// weighNext tries a draft that adds the next bundle. It also returns the releases of OpenShift on which each route is opened.
func (b *Bench) weighNext(draft *Draft, wanted sets.Set[string]) (effect, map[route][]string) {
	b.trials++
	opened := map[route][]string{}
	e, on, next := effect{gains: tally{}, losses: tally{}, failing: sets.New[result.Hop]()}, b.Try(draft), draft.Next
	next.Verdict = result.Accepted
	for i, was := range slices.Backward(b.Start) {
		is := on(i)
		if is == nil {
			return effect{}, nil
		}
		if is == was {
			continue
		}
		if e.noteHarm(was, is, nil, nil); len(e.losses) > 0 {
			break
		}
		for r := range is.allRoutes().Difference(was.allRoutes()) {
			if !r.own && wanted.Has(r.from) {
				e.gains.add(routeFrom(r.from, r.channel), was.OpenShift)
				opened[r] = append(opened[r], was.OpenShift)
			}
		}
		for _, edge := range is.Decided.Edges {
			if edge.To == next.Entry {
				next.Verdict = result.Worst(next.Verdict, edge.Verdict)
			}
		}
	}
	return e, opened
}

// AddTo returns a package with the bundle, or nil if the package's channel has another head.
func (n *Next) AddTo(p *catalog.Package) *catalog.Package {
	if p.Head(n.Channel) != n.Replaces {
		return nil
	}
	added, b := p.Clone(), *p.Bundle(n.Replaces)
	b.Name, b.Version, b.Release, b.Deprecation = n.Entry, n.Version, "", ""
	added.Bundles = append(added.Bundles, b)
	var entry catalog.Entry
	entry.Name, entry.Replaces, entry.SkipRange = n.Entry, n.Replaces, n.SkipRange
	added.Put(n.Channel, entry)
	return added.Seal()
}
