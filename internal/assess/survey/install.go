package survey

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/gate/install"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// asListed adds to a bundle's content what only its catalog entry shows.
func asListed(content *install.Content, listed *catalog.Bundle) *install.Content {
	if content == nil || listed == nil {
		return content
	}
	completed := *content
	if len(listed.Requires) > 0 {
		completed.Obstacles = append(slices.Clip(content.Obstacles), rule.ObstacleDependencies)
	}
	if listed.Image == "" && len(listed.Objects) > 0 {
		completed.Sizes.Unpacked = 0 // classic OLM takes the inline objects, and unpacks nothing
	}
	return &completed
}

// obstacle says why OLM v1 cannot install a bundle, if that is known.
func (s *Survey) obstacle(name string) string {
	if side, read := s.sides[name]; read {
		return s.installs.Obstacle(side.bundle)
	}
	return s.obstacles[name]
}

func (x *extraFindings) addInstallFindings(e *judgedEdge) {
	installed := x.sides[e.From].installed
	installed.Leftovers = e.leftovers
	judged := x.installs.Check(installed, x.sides[e.To].bundle)
	e.Gates = e.Gates.Merge(judged.Gates)
	for _, f := range judged.Findings {
		x.add(e, f)
	}
}

// Unreached reports whether no cluster with the target's OLM can run a bundle.
func (s *Survey) Unreached(name string) bool {
	return s.options.Target.Hypothetical(&result.Edge{Hypothetical: s.obstacle(name) != ""})
}
