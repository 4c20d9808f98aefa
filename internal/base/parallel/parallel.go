// Package parallel spreads a loop over goroutines.
package parallel

import (
	"context"
	"sync"
	"sync/atomic"
)

// For calls work for 0 to n-1, starting them in order, on at most that many
// workers. It returns early only when ctx ends, with the cause.
func For(ctx context.Context, workers, n int, work func(i int)) error {
	var next atomic.Int64
	var group sync.WaitGroup
	for range min(max(workers, 1), n) {
		group.Go(func() {
			for i := next.Add(1) - 1; i < int64(n) && ctx.Err() == nil; i = next.Add(1) - 1 {
				work(int(i))
			}
		})
	}
	group.Wait()
	return context.Cause(ctx)
}
