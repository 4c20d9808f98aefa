// Package memo remembers the results of pure functions between goroutines.
package memo

import "sync"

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
func (t *Table[K, V]) Get(key K, compute func() V) V {
	t.mu.Lock()
	e := t.entries[key]
	if e == nil {
		if t.entries == nil {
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
