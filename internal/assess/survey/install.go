package survey

import (
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/install"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// listedAs is what a bundle's catalog entry adds to its content. It is zero if there is no entry.
type listedAs struct{ isListed, hasDependencies, isOnlyInline bool }

func entryOf(listed *catalog.Bundle) listedAs {
	if listed == nil {
		return listedAs{}
	}
	return listedAs{true, len(listed.Requires) > 0, listed.Image == "" && len(listed.Objects) > 0}
}

// asListed completes a bundle's content by its catalog entry. That alone says what it depends on, as neither OLM looks further.
func asListed(content *install.Content, entry listedAs) *install.Content {
	if content == nil || !entry.isListed {
		return content
	}
	completed := *content
	completed.Obstacles = lists.Filter(content.Obstacles, func(cause rule.Cause) bool { return cause != rule.ObstacleDependencies })
	if entry.hasDependencies {
		completed.Obstacles = append(completed.Obstacles, rule.ObstacleDependencies)
	}
	if entry.isOnlyInline {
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
	installed := *x.sides[e.From].installed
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

// Frozen lists the objects of an edge's source that cannot be updated to those of its target.
func (s *Survey) Frozen(hop result.Hop) []gate.Object {
	if s.unreadable(hop.From, hop.To) != nil {
		return nil
	}
	return install.RefusedUpdates(*s.sides[hop.From].installed, s.sides[hop.To].bundle)
}
