package triage

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Unpublished names the bundles that their author can still edit: candidates, and those that a change adds or rebuilds.
func Unpublished(p *result.Package) sets.Set[string] {
	fresh := sets.New[string]()
	if !recorded(p) {
		fresh = newTargets(p)
	}
	for _, b := range p.Bundles {
		if b.Candidate || b.New {
			fresh.Insert(b.Name)
		}
	}
	return fresh
}

// newTargets is for a report saved before bundles were marked: it finds those that have only new edges.
func newTargets(p *result.Package) sets.Set[string] {
	fresh, published := sets.New[string](), sets.New[string]()
	for i := range p.Edges {
		if e := &p.Edges[i]; e.Was != "" {
			published.Insert(e.From, e.To)
		} else if e.Change == result.New {
			fresh.Insert(e.To)
		}
	}
	return fresh.Difference(published)
}

// SwitchClears reports whether the preflight rejects an edge, and no other gate that
// counts does. Only then may anyone be told to switch it off.
func SwitchClears(m *result.Meaning) bool {
	return m.Verdict == result.Rejected && slices.Contains([]result.Verdict{result.Accepted, result.Conditional}, m.WithoutPreflight())
}
