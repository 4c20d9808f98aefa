package survey

import (
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/graph"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// outline describes the package apart from its edges.
func (s *Survey) outline() *result.Package {
	p := s.subject
	pkg := &result.Package{
		Name: p.Name, DefaultChannel: p.DefaultChannel, Deprecation: p.Deprecation,
		PreflightOff: s.options.Target.PreflightOff && s.olm() == graph.V1,
	}
	for _, b := range s.graph.Bundles() {
		listed, content := s.listed[b.Name], p.Contents[b.Name]
		described := result.Bundle{
			Name: b.Name, Version: b.Version, Image: listed.Image, Deprecation: listed.Deprecation,
			Candidate: content.Candidate, Pruned: content.Pruned, Obstacle: s.obstacle(b.Name),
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
		for _, name := range routes.Entries() {
			next, _ := routes.Choice(name)
			if hop := (result.Hop{From: name, To: next}); p.Assumed[hop] || s.Unreached(name) {
				next = ""
			}
			// The graph takes a pruned bundle for present.
			if p.Contents[name].Pruned {
				pkg.Problems = append(pkg.Problems, result.Problem{
					Kind: rule.MissingBundle, Channel: c.Name, Bundle: name,
					Message: "channel " + c.Name + " still lists " + name + ", but the catalog no longer has that bundle; remove the entry too",
				})
			}
			channel.Entries = append(channel.Entries, result.Entry{Bundle: name, Next: next})
		}
		pkg.Channels = append(pkg.Channels, channel)
	}
	for _, message := range p.Problems {
		pkg.Problems = append(pkg.Problems, result.Problem{Kind: rule.CatalogDefect, Message: message})
	}
	for _, problem := range s.graph.Problems() {
		if !p.Contents[problem.Bundle].Pruned || problem.Channel != "" {
			pkg.Problems = append(pkg.Problems, result.Problem{Kind: problem.Kind, Channel: problem.Channel, Bundle: problem.Bundle, Message: problem.Message})
		}
	}
	for _, d := range s.graph.Dangling() {
		pkg.Dangling = append(pkg.Dangling, result.Dangling{Channel: d.Channel, Bundle: d.Bundle, Via: string(d.Via), Name: d.Name})
	}
	return pkg
}

func allOpen(_, _ string) graph.State { return graph.Open }
