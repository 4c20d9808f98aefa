package remote

import (
	"slices"
	"sync"

	"github.com/opencontainers/go-digest"
	"go.podman.io/image/v5/types"
)

const (
	// usersPerSource is the number of idle connections that a source keeps.
	// With more users it would keep opening new TLS connections.
	usersPerSource = 2
	maxIdleSources = 64
)

// source is the library's client for one repository, with its token and
// connections. It is opened for one image, and serves any other by digest.
type source struct {
	types.ImageSource               // Nil until ready, and if opening failed.
	top               digest.Digest // The manifest that came with opening.
	ready             chan struct{}

	repository string
	users      int
	retired    bool
}

// pool shares sources between sessions.
type pool struct {
	mu      sync.Mutex
	sources []*source // Least recently released first.
}

// acquire leases a source, preferably one that already has the manifest want.
// If mustOpen is true the source is new, and the caller must call finishOpening.
func (p *pool) acquire(repository string, want digest.Digest, fresh bool) (src *source, mustOpen bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, s := range p.sources {
		usable := !fresh && s.repository == repository && s.users < usersPerSource && !s.retired
		if usable && (src == nil || s.top == want) {
			src = s
		}
	}
	mustOpen = src == nil
	if mustOpen {
		src = &source{repository: repository, ready: make(chan struct{})}
		p.sources = append(p.sources, src)
	}
	src.users++
	return src, mustOpen
}

func (p *pool) finishOpening(src *source, opened types.ImageSource, top digest.Digest) {
	p.mu.Lock()
	defer p.mu.Unlock()
	src.ImageSource, src.top, src.retired = opened, top, opened == nil
	close(src.ready)
}

// retire keeps a source from being leased again.
func (p *pool) retire(src *source) {
	p.mu.Lock()
	defer p.mu.Unlock()
	src.retired = true
}

func (p *pool) release(src *source) {
	p.mu.Lock()
	src.users--
	p.sources = append(slices.DeleteFunc(p.sources, func(s *source) bool { return s == src }), src)
	p.mu.Unlock()
	p.trim(maxIdleSources)
}

// trim closes the unused sources that are retired or not among the keep newest.
func (p *pool) trim(keep int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i := len(p.sources) - 1; i >= 0; i-- {
		switch s := p.sources[i]; {
		case s.users > 0:
		case keep > 0 && !s.retired:
			keep--
		default:
			if s.ImageSource != nil {
				s.Close()
			}
			p.sources = slices.Delete(p.sources, i, i+1)
		}
	}
}
