package survey

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/graph"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// outline describes the package apart from its edges.
func (s *Survey) outline() *result.Package {
	p := s.subject
	pkg := &result.Package{
		Name: p.Name, DefaultChannel: p.DefaultChannel, Deprecation: p.Deprecation,
		PreflightOff: s.options.Target.PreflightOff && s.options.Target.OLM != result.V0,
	}
	for _, b := range s.graph.Bundles() {
		listed, content := s.listed[b.Name], p.Contents[b.Name]
		described := result.Bundle{
			Name: b.Name, Version: b.Version, Release: b.Release, Prohibited: b.Prohibited, Image: listed.Image, Deprecation: listed.Deprecation,
			Candidate: listed.Candidate, Pruned: content.Pruned, Obstacle: s.obstacle(b.Name), MaxOpenShift: listed.MaxOpenShift,
		}
		if content.Err != nil {
			described.Error = content.Err.Error()
		} else if content.Name != b.Name && content.Name != "" {
			pkg.Problems = append(pkg.Problems, result.Problem{
				Kind: rule.WrongBundle, Bundle: b.Name,
				Message: "the content of " + b.Name + " is that of " + content.Name + ", and was judged as it is; check the entry's image",
			})
		}
		if content.Conflict != "" {
			pkg.Problems = append(pkg.Problems, result.Problem{Kind: rule.DifferingCopies, Bundle: b.Name, Message: content.Conflict})
		}
		pkg.Bundles = append(pkg.Bundles, described)
	}
	for _, c := range p.Channels {
		routes := s.graph.Routes(c.Name, s.olm(), allOpen)
		channel := result.Channel{Name: c.Name, Head: routes.Head(), Deprecation: c.Deprecation}
		for _, e := range c.Entries {
			channel.Listed = append(channel.Listed, result.Listing{Bundle: e.Name, Replaces: e.Replaces, Skips: e.Skips, SkipRange: e.SkipRange})
		}
		for _, name := range routes.Entries() {
			// The graph takes a pruned bundle for present.
			if p.Contents[name].Pruned {
				pkg.Problems = append(pkg.Problems, result.Problem{
					Kind: rule.MissingBundle, Channel: c.Name, Bundle: name,
					Message: "channel " + c.Name + " still lists " + name + ", but the catalog no longer has that bundle; remove the entry too",
				})
			}
			channel.Entries = append(channel.Entries, result.Entry{Bundle: name, Next: s.next(routes, name)})
		}
		s.addChoicesOfV1(&channel)
		pkg.Channels = append(pkg.Channels, channel)
	}
	for _, message := range p.Problems {
		pkg.Problems = append(pkg.Problems, result.Problem{Kind: rule.CatalogDefect, Message: message})
	}
	explained := map[string]bool{}
	for _, n := range p.Notices {
		explained[n.Bundle] = explained[n.Bundle] || n.Kind == rule.LeftOut || n.Kind == rule.UnresolvedImage && n.Bundle != ""
		pkg.Problems = append(pkg.Problems, n.Problem())
	}
	for _, problem := range s.graph.Problems() {
		if !p.Contents[problem.Bundle].Pruned && !explained[problem.Bundle] || problem.Channel != "" {
			pkg.Problems = append(pkg.Problems, result.Problem{Kind: problem.Kind, Channel: problem.Channel, Bundle: problem.Bundle, Message: problem.Message})
		}
	}
	pkg.Problems = append(pkg.Problems, slices.Concat(s.heldBack(pkg), s.ties(pkg))...)
	for _, d := range s.graph.Dangling() {
		pkg.Dangling = append(pkg.Dangling, result.Dangling{Channel: d.Channel, Bundle: d.Bundle, Via: string(d.Via), Name: d.Name})
	}
	return pkg
}

// next is the upgrade that a real cluster takes by itself from a bundle, if any.
func (s *Survey) next(routes *graph.Routes, from string) string {
	to, _ := routes.Choice(from)
	if s.assumed[result.Hop{From: from, To: to}] || s.Unreached(from) {
		return ""
	}
	return to
}

func allOpen(_, _ string) graph.State { return graph.Open }
