package survey

import (
	"context"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/parallel"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/graph"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// imageRequests is how many bundles' images are asked for side by side.
const imageRequests = 8

// askRegistries has the answers ready for the edges, which are then judged one by one.
func (s *Survey) askRegistries(ctx context.Context, names []string) error {
	if s.options.Target.Images == nil {
		return nil
	}
	return parallel.For(ctx, imageRequests, len(names), func(i int) { s.imagesOf(names[i]) })
}

func (s *Survey) imagesOf(name string) []result.Finding {
	if side, read := s.sides[name]; read {
		return s.installs.Images(nil, side.bundle)
	}
	return nil
}

// imagesOfLoneHeads tells, as problems, of the heads to which no edge leads. Every fresh install takes one.
func (s *Survey) imagesOfLoneHeads(pkg *result.Package) (problems []result.Problem) {
	if s.options.Target.Images == nil {
		return nil
	}
	for _, b := range pkg.Bundles {
		if !slices.ContainsFunc(pkg.Channels, func(c result.Channel) bool { return c.Head == b.Name }) ||
			slices.ContainsFunc(s.edges, func(e graph.Edge) bool { return e.To == b.Name }) {
			continue
		}
		for _, f := range s.imagesOf(b.Name) {
			problems = append(problems, rule.ProblemOf(&f, b.Name))
		}
		if err := s.unreadable(b.Name); err != nil {
			problems = append(problems, result.Problem{Kind: string(rule.ImageNotChecked), Bundle: b.Name, Message: "no image was checked of " + err.Error()})
		}
	}
	return problems
}
