package source

import (
	"cmp"
	"context"

	"github.com/catalog-audit/catalog-audit/internal/input/bundle"
)

// Side is one of two things to compare.
type Side struct {
	*bundle.Bundle
	// Label is the CSV's name, or else the source as given.
	Label string
}

// Pair opens two bundles, CRD files or folders of CRDs.
func (s *Sources) Pair(ctx context.Context, old, next string) (from, to Side, err error) {
	reader := bundle.NewReader()
	from.Bundle, err = s.crds(ctx, reader, old)
	if err != nil {
		return from, to, err
	}
	to.Bundle, err = s.crds(ctx, reader, next)
	if err != nil {
		return from, to, err
	}
	from.Label, to.Label = cmp.Or(from.Name, old), cmp.Or(to.Name, next)
	if from.Label == to.Label {
		from.Label, to.Label = old, next
	}
	return from, to, nil
}
