package tree

import "sync"

// Table remembers values that are cheap enough to compute twice in a race. Unlike
// memo.Table, it makes no caller wait. The zero value is ready to use.
type Table[K comparable, V any] struct {
	mu     sync.Mutex
	values map[K]V
}

// Load returns the value for key, if there is one.
func (t *Table[K, V]) Load(key K) (V, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	value, found := t.values[key]
	return value, found
}

// Keep stores value unless key has one already, and returns the one that is stored.
func (t *Table[K, V]) Keep(key K, value V) V {
	t.mu.Lock()
	defer t.mu.Unlock()
	if earlier, found := t.values[key]; found {
		return earlier
	}
	if t.values == nil {
		t.values = map[K]V{}
	}
	t.values[key] = value
	return value
}
