package engine

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/input/source"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// warnOfHiddenChanges keeps a filter, which may come from a config file, from hiding a new edge in silence.
func (j *job) warnOfHiddenChanges(surveyed, shown result.Package) {
	if !j.run.filters() {
		return
	}
	known := sets.New(lists.Map(shown.Edges, hopOf)...)
	if j.baseline != nil {
		known.Insert(lists.Map(j.baseline.judged.Edges, hopOf)...)
	}
	hidden := lists.Filter(surveyed.Edges, func(e result.Edge) bool {
		return !known.Has(e.Hop()) && e.Verdict != result.Accepted && (j.baseline != nil || j.touchesCandidate(e.Hop()))
	})
	if len(hidden) > 0 {
		j.run.sources.Warn("--channel, --edges or --chosen leaves out new upgrades that are not accepted: " +
			nameSome(lists.Map(hidden, func(e result.Edge) string { return e.From + " -> " + e.To + " (" + string(e.Verdict) + ")" })))
	}
}

func hopOf(e result.Edge) result.Hop { return e.Hop() }

// warnOfLostBundles is for a saved report, which holds too little of a bundle to judge its edges.
func (j *job) warnOfLostBundles(surveyed result.Package) {
	if j.baseline == nil || j.run.baseline.isCatalog() {
		return
	}
	present := sets.New(lists.Map(surveyed.Bundles, func(b result.Bundle) string { return b.Name })...)
	lost := lists.Filter(j.baseline.judged.Bundles, func(b result.Bundle) bool { return !b.Candidate && !b.Pruned && !present.Has(b.Name) })
	if len(lost) > 0 {
		j.run.sources.Warn("bundles of the baseline are gone, and the upgrades from them were not checked, which takes a catalog as the baseline: " +
			nameSome(lists.Map(lost, func(b result.Bundle) string { return b.Name })))
	}
}

// warnOfWithdrawal is for a package that a saved report has on a release, and that the source has only on others.
func (j *job) warnOfWithdrawal() {
	if on := j.run.target.OpenShift; j.baseline != nil && !j.run.baseline.isCatalog() && slices.Contains(j.baseline.judged.OpenShift, on) && j.run.catalog.Has(j.listed.Name) {
		j.run.sources.Warn(j.listed.Name + " is gone from OpenShift " + on + "; what becomes of its users was not checked, which takes --since or a catalog as the baseline")
	}
}

// warnOfReleasesOfReport is for a source that has catalogs for fewer releases than a saved report.
func (all runs) warnOfReleasesOfReport(now *source.Source) {
	if b := all[0].baseline; b != nil && len(now.Releases) > 0 {
		all.warnOfLostReleases(now, b.saved.Settings.OpenShift)
	}
}

func (all runs) warnOfLostReleases(now *source.Source, before []string) {
	if gone := lists.Filter(before, func(name string) bool { return !slices.Contains(now.Releases, name) }); len(gone) > 0 {
		all[0].sources.Warn("the baseline has catalogs for OpenShift " + release.Words(gone) + ", which the source lacks; what becomes of those clusters was not judged")
	}
}

// warnOfOtherReleases is for a source and a baseline that have catalogs for different releases of OpenShift.
func (all runs) warnOfOtherReleases(now, before *source.Source) {
	if len(before.Releases) == 0 || len(now.Releases) == 0 && before.Origin.Since == "" {
		return
	}
	all.warnOfLostReleases(now, before.Releases)
	isNew := func(name string) bool {
		return slices.Contains(now.Releases, name) && !slices.Contains(before.Releases, name)
	}
	if added := lists.Filter(all.openShift(), isNew); len(added) > 0 {
		all[0].sources.Warn("the baseline has no catalog for OpenShift " + release.Words(added) + ", so every upgrade there counts as new")
	}
}
