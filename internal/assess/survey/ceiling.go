package survey

import (
	"fmt"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// heldBack reports the channels that offer no bundle under which the target's
// cluster could move on to the next release of OpenShift.
func (s *Survey) heldBack(pkg *result.Package) (problems []result.Problem) {
	if s.options.Target.OpenShift == "" {
		return nil
	}
	for _, channel := range pkg.Channels {
		i := slices.IndexFunc(pkg.Bundles, func(b result.Bundle) bool { return b.Name == channel.Head })
		if i < 0 {
			continue
		}
		maximum := pkg.Bundles[i].MaxOpenShift
		holds, readable := release.HoldsBack(maximum, s.options.Target.OpenShift)
		if !holds {
			continue
		}
		effect := fmt.Sprintf("olm.maxOpenShiftVersion %s, so no cluster that runs it can be upgraded beyond that", maximum)
		if !readable {
			effect = fmt.Sprintf("an olm.maxOpenShiftVersion that OLM cannot use (%s), so no cluster that runs it can take a new release of OpenShift", maximum)
		}
		problems = append(problems, result.Problem{
			Kind: rule.HoldsClusterBack, Channel: channel.Name, Bundle: channel.Head,
			Message: fmt.Sprintf("%s, the head of channel %s, has %s", channel.Head, channel.Name, effect),
		})
	}
	return problems
}
