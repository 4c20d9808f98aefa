package dependencies

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
)

// maxTries bounds a search that can take exponential time.
const maxTries = 1000

// search looks for the bundles that OLM adds to one InstallPlan.
type search struct {
	*Among
	// earlier holds what earlier edges have brought.
	earlier []*release
	tries   int
}

// meet takes for each requirement the provider that OLM prefers, of those beside which the rest can be met.
// If there is no such set, it names the first requirement that was open. planned starts with the edge's target.
func (s *search) meet(needs []requirement, planned []*release) (all []Newcomer, failed *requirement) {
	i := slices.IndexFunc(needs, func(need requirement) bool {
		return !need.opaque && !slices.ContainsFunc(slices.Concat(planned, s.earlier), need.matches) && !s.peerMeets(need) && !s.peerWillMeet(need)
	})
	if i < 0 {
		return nil, nil
	}
	providers := lists.Filter(s.absentProviders(needs[i], planned[0]), func(r *release) bool { return !slices.ContainsFunc(planned, r.excludes) })
	for ; len(providers) > 0 && s.tries < maxTries; s.tries++ {
		n := s.newcomer(needs[i], providers, planned)
		if rest, failed := s.meet(slices.Concat(needs[i+1:], n.release.requirements), append(slices.Clip(planned), n.release)); failed == nil {
			return append([]Newcomer{n}, rest...), nil
		}
		providers = lists.Filter(providers, func(r *release) bool { return r != n.release })
	}
	return nil, &needs[i]
}

// newcomer is OLM's choice among providers. It resolves by API version, and so may choose one whose CRD another CSV owns.
func (a *Among) newcomer(need requirement, providers, planned []*release) Newcomer {
	chosen, certain := a.visible().choose(providers)
	n := Newcomer{Package: chosen.pkg, Bundle: chosen.name, Need: need.text, Certain: certain, release: chosen, meets: need.matches}
	nothing := &release{}
	n.Clashes = a.rivalries(nothing, chosen)
	for _, p := range a.peers {
		if chosen.takes(nothing, p.release) {
			n.Clashes = append(n.Clashes, p.inTheWay(nothing, chosen))
		}
	}
	for _, other := range planned {
		if chosen.takes(nothing, other) {
			n.Clashes = append(n.Clashes, clash(nothing, chosen, other, "is in the same InstallPlan, so one of the two CSVs fails"))
		}
	}
	return n
}
