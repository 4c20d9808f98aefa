// Package parallel runs a counted loop on an errgroup.
package parallel

import (
	"context"

	"golang.org/x/sync/errgroup"
)

// For calls work for 0 to n-1, starting them in order, on at most that many
// workers. It returns early only when ctx ends, with the cause.
func For(ctx context.Context, workers, n int, work func(i int)) error {
	var group errgroup.Group
	group.SetLimit(max(workers, 1))
	for i := 0; i < n && ctx.Err() == nil; i++ {
		group.Go(func() error {
			work(i)
			return nil
		})
	}
	_ = group.Wait() // no work fails
	return context.Cause(ctx)
}
