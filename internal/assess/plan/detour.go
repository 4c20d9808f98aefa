package plan

import (
	"context"
	"slices"

	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// detour looks for the way to the goal by pinned versions, with no step that is rejected or
// unknown. It tries the highest successor first. Only OLM v1 can pin, and it validates no object.
func (p *planner) detour(ctx context.Context, c *choices) ([]*step, error) {
	edges, reached := c.graph.Edges(), map[string]bool{p.running.Name: true}
	var search func(in *installation, from string) ([]*step, error)
	search = func(in *installation, from string) ([]*step, error) {
		for _, e := range slices.Backward(edges) {
			if e.From != from || reached[e.To] || c.notBelow(from, e.To) {
				continue
			}
			s, err := p.judge(ctx, in, c.hop(from, e.To))
			if err != nil {
				return nil, err
			}
			if s.verdict().WorseThan(result.Conditional) {
				continue
			}
			if e.To == c.goal {
				return []*step{s}, nil
			}
			reached[e.To] = true
			if rest, err := search(p.after(in, s), e.To); err != nil || rest != nil {
				return append([]*step{s}, rest...), err
			}
		}
		return nil, nil
	}
	return search(p.live(), p.running.Name)
}
