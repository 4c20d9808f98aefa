package registry

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Fault is one way to answer badly.
type Fault int

// The faults that a Proxy can inject.
const (
	None        Fault = iota
	Throttle          // 429.
	Unavailable       // 503.
	Cut               // The connection ends halfway through the body.
	Corrupt           // One byte of the body is changed.
	Stall             // No answer comes.
	StallBody         // Half the body comes, then nothing.
)

// Faults says how a Proxy misbehaves. The zero value is a healthy registry.
type Faults struct {
	Rate       float64 // The share of requests that get Throttle, Unavailable or Cut.
	Seed       uint64
	RetryAfter string        // That header of a 429; empty for none.
	Latency    time.Duration // Added to every request.
	Missing    []string      // Digests and tags that are answered with 404.
	// Choose, if set, picks each request's fault in place of Rate. Its calls
	// never overlap.
	Choose func(*http.Request) Fault
}

// Counts is what a Proxy has seen.
type Counts struct {
	Requests, Connections, Faults int
	Manifests, Blobs, Tokens      int // Among Requests; the rest are pings.
}

// Proxy stands in front of a registry, counts its traffic and injects faults.
type Proxy struct {
	next http.Handler

	mu     sync.Mutex
	faults Faults
	random *rand.Rand
	counts Counts
}

// NewProxy returns a Proxy that does not yet misbehave.
func NewProxy(next http.Handler) *Proxy { return &Proxy{next: next} }

// SetFaults changes how the proxy misbehaves.
func (p *Proxy) SetFaults(f Faults) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.faults, p.random = f, rand.New(rand.NewPCG(f.Seed, 0))
}

// TakeCounts returns the traffic since the last call.
func (p *Proxy) TakeCounts() Counts {
	p.mu.Lock()
	defer p.mu.Unlock()
	counts := p.counts
	p.counts = Counts{}
	return counts
}

// ConnState counts connections, as the hook of that name in http.Server.
func (p *Proxy) ConnState(_ net.Conn, state http.ConnState) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if state == http.StateNew {
		p.counts.Connections++
	}
}

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	fault, faults := p.admit(r)
	time.Sleep(faults.Latency)
	switch {
	case fault == Throttle:
		if faults.RetryAfter != "" {
			w.Header().Set("Retry-After", faults.RetryAfter)
		}
		writeError(w, http.StatusTooManyRequests, "TOOMANYREQUESTS")
	case fault == Unavailable:
		http.Error(w, "try later", http.StatusServiceUnavailable)
	case fault == Stall:
		<-r.Context().Done()
	case slices.Contains(faults.Missing, path.Base(r.URL.Path)):
		code := "MANIFEST_UNKNOWN"
		if strings.Contains(r.URL.Path, "/blobs/") {
			code = "BLOB_UNKNOWN"
		}
		writeError(w, http.StatusNotFound, code)
	case fault == None:
		p.next.ServeHTTP(w, r)
	default:
		p.spoilBody(w, r, fault)
	}
}

func (p *Proxy) admit(r *http.Request) (Fault, Faults) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.counts.Requests++
	switch {
	case strings.Contains(r.URL.Path, "/manifests/"):
		p.counts.Manifests++
	case strings.Contains(r.URL.Path, "/blobs/"):
		p.counts.Blobs++
	case r.URL.Path == tokenPath:
		p.counts.Tokens++
	}
	fault := None
	if p.faults.Choose != nil {
		fault = p.faults.Choose(r)
	} else if p.faults.Rate > 0 && p.random.Float64() < p.faults.Rate {
		fault = []Fault{Throttle, Unavailable, Cut}[p.random.IntN(3)]
	}
	if fault != None {
		p.counts.Faults++
	}
	return fault, p.faults
}

func (p *Proxy) spoilBody(w http.ResponseWriter, r *http.Request, fault Fault) {
	answer := httptest.NewRecorder()
	p.next.ServeHTTP(answer, r)
	body := answer.Body.Bytes()
	maps.Copy(w.Header(), answer.Header())
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(answer.Code)
	if len(body) == 0 {
		return
	}
	if fault == Corrupt {
		body[len(body)/2] ^= 1
		_, _ = w.Write(body)
		return
	}
	_, _ = w.Write(body[:len(body)/2])
	_ = http.NewResponseController(w).Flush()
	if fault == StallBody {
		<-r.Context().Done()
	}
	panic(http.ErrAbortHandler)
}

func writeError(w http.ResponseWriter, status int, code string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprintf(w, `{"errors":[{"code":%q,"message":%q}]}`, code, strings.ToLower(strings.ReplaceAll(code, "_", " ")))
}
