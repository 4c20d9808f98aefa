package engine

import (
	"slices"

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
}

// conclude applies the filters and the policy. Each step returns a copy, and
// leaves what the survey found as it is.
func (j *job) conclude(surveyed result.Package, p policy.Policy, judgedAll bool) *audited {
	surveyed.Problems = slices.Concat(surveyed.Problems, p.RemovedChannels(&surveyed))
	if judgedAll {
		surveyed.Problems = append(surveyed.Problems, p.Misplaced(&surveyed)...)
	}
	whole := judgedAll && !j.run.filters()
	if whole {
		surveyed.Withdrawn = p.Withdrawn(&surveyed)
	}
	if j.run.filters() {
		p.Blockers = blockersOf(surveyed)
	}
	shown := j.run.filtered(surveyed, p)
	j.warnOfHiddenChanges(surveyed, shown)
	j.warnOfLostBundles(surveyed)
	decided, incomplete := p.Apply(shown)
	decided.Channels, decided.Built = j.located(decided.Channels), j.listed.Built
	return &audited{&decided, whole, incomplete}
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
