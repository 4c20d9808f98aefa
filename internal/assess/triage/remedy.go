package triage

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Unpublished names the bundles that their author can still edit: candidates, the
// targets that a change adds, and those that it rebuilds, as their known edges have new findings.
func Unpublished(p *result.Package) sets.Set[string] {
	fresh, published, rebuilt := sets.New[string](), sets.New[string](), sets.New[string]()
	for i := range p.Edges {
		switch e := &p.Edges[i]; {
		case e.Was != "" && e.Was != result.Unknown && len(e.NewFindings) > 0:
			rebuilt.Insert(e.To)
		case e.Was != "":
			published.Insert(e.From, e.To)
		case e.Change == result.New:
			fresh.Insert(e.To)
		}
	}
	fresh = fresh.Difference(published).Union(rebuilt)
	for _, b := range p.Bundles {
		if b.Candidate {
			fresh.Insert(b.Name)
		}
	}
	return fresh
}

// SwitchClears reports whether the preflight rejects an edge, and no other gate that
// counts does. Only then may anyone be told to switch it off.
func SwitchClears(m *result.Meaning) bool {
	return m.Verdict == result.Rejected && slices.Contains([]result.Verdict{result.Accepted, result.Conditional}, m.WithoutPreflight())
}
