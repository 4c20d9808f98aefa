// Package memo remembers the results of pure functions between goroutines.
package memo

import (
	"math"
	"sync"
)

// Table computes each key's value once. The zero value is ready to use.
type Table[K comparable, V any] struct {
	mu      sync.Mutex
	entries map[K]*entry[V]
}

type entry[V any] struct {
	mu    sync.Mutex
	done  bool
	value V
}

// Get returns the value for key, calling compute if there is none yet. Other
// callers of that key wait. If compute panics, the next caller tries again.
func (t *Table[K, V]) Get(key K, compute func() V) V { return t.get(key, compute, math.MaxInt) }

// Recent is a Table that starts afresh when it is full. It is for pairs, which may be
// the square of the input in number, and of which most then occur once.
type Recent[K comparable, V any] struct{ table Table[K, V] }

// Get is as for a Table.
func (r *Recent[K, V]) Get(key K, compute func() V) V { return r.table.get(key, compute, mostRecent) }

const mostRecent = 12_000

func (t *Table[K, V]) get(key K, compute func() V, most int) V {
	t.mu.Lock()
	e := t.entries[key]
	if e == nil {
		if t.entries == nil || len(t.entries) >= most {
			t.entries = map[K]*entry[V]{}
		}
		e = &entry[V]{}
		t.entries[key] = e
	}
	t.mu.Unlock()

	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.done {
		e.value, e.done = compute(), true
	}
	return e.value
}
