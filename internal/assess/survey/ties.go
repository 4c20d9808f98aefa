package survey

import (
	"fmt"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// ties reports the bundles of a channel among which the target's OLM v1 picks at random.
func (s *Survey) ties(pkg *result.Package) (problems []result.Problem) {
	if s.options.Target.OLM == result.V0 {
		return nil
	}
	for _, channel := range pkg.Channels {
		for _, tied := range s.graph.Ties(channel.Name, !s.options.Target.V1.NoTieBreak) {
			if !slices.ContainsFunc(tied, func(name string) bool { return s.obstacle(name) == "" }) {
				continue
			}
			problems = append(problems, result.Problem{
				Kind: rule.PickedAtRandom, Channel: channel.Name, Bundle: tied[len(tied)-1],
				Message: fmt.Sprintf("in channel %s, OLM v1 cannot order the versions of %s, so it picks one at random on each reconcile, downgrades included; "+
					"give each its own patch or prerelease version", channel.Name, lists.Some(tied)),
			})
		}
	}
	return problems
}
