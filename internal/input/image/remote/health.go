package remote

import (
	"context"
	"sync"
)

// strikes is how many images, with no success between them, condemn their
// repository, and how many repositories their registry.
const strikes = 3

// health stops us from waiting on a dead registry once per image. A registry
// that still serves anyone is never taken for dead.
type health struct {
	down     context.Context // Cancelled, with the failure, when the registry is given up.
	markDown context.CancelCauseFunc

	mu        sync.Mutex
	successes int
	struck    map[string]int      // Images given up since the last success, by repository.
	refused   map[string]*failure // The repositories given up.
}

func newHealth() *health {
	h := &health{struck: map[string]int{}, refused: map[string]*failure{}}
	h.down, h.markDown = context.WithCancelCause(context.Background())
	return h
}

// refusal returns the reason not to try a repository at all, if there is one.
func (h *health) refusal(repository string) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if f := h.refused[repository]; f != nil {
		return f
	}
	return context.Cause(h.down)
}

// mark returns the number of successes so far.
func (h *health) mark() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.successes
}

func (h *health) succeeded() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.successes++
	clear(h.struck)
}

// gaveUp records a request's final failure. Its last attempt began at mark.
func (h *health) gaveUp(repository string, f *failure, mark int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case f.kind == denied && f.onLogin: // Repeating a wrong password can lock an account.
		h.refused[repository] = f
	case h.successes > mark:
	case f.kind == unreachable, f.kind == stalled, f.kind == unavailable && f.onPing:
		h.markDown(f)
	case f.kind == unavailable, f.kind == throttled:
		if h.struck[repository]++; h.struck[repository] >= strikes {
			h.refused[repository] = f
		}
		if len(h.struck) >= strikes {
			h.markDown(f)
		}
	}
}
