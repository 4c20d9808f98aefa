package remote

import (
	"context"
	"sync"
)

// maxFailures is how many images may fail, with no success between them, before their
// repository is given up. That many failing repositories give up the registry.
const maxFailures = 3

// health stops us from waiting on a dead registry once per image. A registry
// that still serves anyone is never taken for dead.
type health struct {
	down     context.Context // Cancelled, with the failure, when the registry is given up.
	markDown context.CancelCauseFunc

	mu        sync.Mutex
	successes int
	failures  map[string]int      // Images given up since the last success, by repository.
	refused   map[string]*failure // The repositories given up.
}

func newHealth() *health {
	h := &health{failures: map[string]int{}, refused: map[string]*failure{}}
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

// mark returns the number of successes so far, which gaveUp compares with the number then.
func (h *health) mark() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.successes
}

func (h *health) succeeded() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.successes++
	clear(h.failures)
}

// gaveUp records a request's final failure. It counts against the registry only if no other
// request has succeeded since mark was taken, at the start of the last attempt.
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
		h.failures[repository]++
		if h.failures[repository] >= maxFailures {
			h.refused[repository] = f
		}
		if len(h.failures) >= maxFailures {
			h.markDown(f)
		}
	}
}
