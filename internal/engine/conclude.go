package engine

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/assess/policy"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// audited is what a package comes to on one target.
type audited struct {
	// pkg is nil if the baseline catalog has the very same package.
	pkg *result.Package
	// whole means that every edge was judged and is listed.
	whole      bool
	incomplete bool
	// hidesChange means that a filter leaves out a new edge.
	hidesChange bool
	// surveyed has every edge, before any filter or policy. It is nil unless all were judged.
	surveyed *result.Package
	// obscured means that a gap has kept the whole package from being judged.
	obscured bool
}

// conclude applies the filters and the policy. Each step returns a copy, and
// leaves what the survey found as it is.
func (j *job) conclude(surveyed result.Package, p policy.Policy, judgedAll bool) (*audited, error) {
	if j.run.sides.Released != nil { // an operator's own repository has no channel, and so nobody to strand
		surveyed.Stranded = nil
	}
	done, shown := &audited{whole: judgedAll && !j.run.filters()}, surveyed
	if judgedAll {
		done.surveyed = &surveyed
	}
	if done.whole {
		shown.Withdrawn = p.Withdrawn(&surveyed)
	}
	if j.run.filters() {
		p.Whole, p.Blockers, shown = &surveyed, blockersOf(surveyed), j.run.filtered(surveyed, p)
		done.hidesChange = j.warnOfHiddenEdges(p.NewEdges(&surveyed), shown)
		if err := j.checkFilters(surveyed, shown); err != nil {
			return nil, err
		}
	}
	decided, incomplete := p.Apply(shown)
	decided = j.withSources(decided)
	decided.WaiverFile = j.waiverFile()
	done.pkg, done.incomplete = &decided, incomplete
	return done, nil
}

// warnOfHiddenEdges reports whether a filter, which may come from a config file, leaves out any of the new edges.
func (j *job) warnOfHiddenEdges(added []result.Edge, shown result.Package) bool {
	known := sets.New(lists.Map(shown.Edges, func(e result.Edge) result.Hop { return e.Hop() })...)
	hidden := lists.Filter(added, func(e result.Edge) bool { return !known.Has(e.Hop()) })
	if troubled := lists.Filter(hidden, func(e result.Edge) bool { return e.Verdict != result.Accepted }); len(troubled) > 0 && !j.run.isTrial {
		j.run.sources.Warn("--channel, --edges or --chosen leaves out new upgrades that are not accepted: " +
			lists.Some(lists.Map(troubled, func(e result.Edge) string { return e.From + " -> " + e.To + " (" + string(e.Verdict) + ")" })))
	}
	return len(hidden) > 0
}

// withSources adds which files the package was built from, and which were left out.
func (j *job) withSources(pkg result.Package) result.Package {
	pkg.Channels, pkg.Built, pkg.Pending = j.located(pkg.Channels), j.listed.Built, j.listed.Pending
	return pkg
}

// located points each entry at its file and line.
func (j *job) located(channels []result.Channel) []result.Channel {
	places := map[[2]string]catalog.Entry{}
	for _, channel := range j.subject.Channels {
		for _, entry := range slices.Backward(channel.Entries) {
			places[[2]string{channel.Name, entry.Name}] = entry
		}
	}
	return lists.Map(channels, func(channel result.Channel) result.Channel {
		channel.Entries = lists.Map(channel.Entries, func(entry result.Entry) result.Entry {
			if place := places[[2]string{channel.Name, entry.Bundle}]; place.File != "" {
				entry.File, entry.Line = place.File, place.Line
			}
			return entry
		})
		return channel
	})
}

func (done *audited) fails() bool {
	edges, stranded, defects := done.pkg.Failures()
	return edges+stranded+defects > 0
}
