package gzipsize

import (
	"cmp"
	"slices"
	"sync"
)

// Estimates remembers what is known of one text. The zero value is ready, and safe for concurrent use.
type Estimates struct {
	mu    sync.Mutex
	known []int // from each estimator in turn
}

// Part is one of several texts that are compressed apart.
type Part struct {
	*Estimates
	// Most is a size that it cannot exceed.
	Most int
	// Data is called only if Most is not enough to go by.
	Data func() []byte
}

// MayExceed is false if the parts together compress to no more than limit. It
// compresses the largest first, and no more of them and no better than it takes to show that.
func MayExceed(limit int, parts []Part) bool {
	parts = slices.SortedFunc(slices.Values(parts), func(a, b Part) int { return cmp.Compare(b.Most, a.Most) })
	total := 0
	for i := range parts {
		parts[i].Most = parts[i].lowest(0)
		total += parts[i].Most
	}
	for effort := 1; effort <= len(estimators); effort++ {
		for i := 0; i < len(parts) && total > limit; i++ {
			size := parts[i].lowest(effort)
			total, parts[i].Most = total+size-parts[i].Most, size
		}
	}
	return total > limit
}

var estimators = [...]func([]byte) int{Rougher, Rough}

// lowest tries at least so many estimators.
func (p Part) lowest(effort int) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(p.known) < effort {
		p.known = append(p.known, estimators[len(p.known)](p.Data()))
	}
	return slices.Min(append(slices.Clip(p.known), p.Most))
}
