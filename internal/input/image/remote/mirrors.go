package remote

import (
	"context"
	"errors"
	"net/http/httptrace"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"go.podman.io/image/v5/docker/reference"
	"go.podman.io/image/v5/pkg/sysregistriesv2"
	"go.podman.io/image/v5/types"
)

// mirrorHosts returns the hosts that registries.conf puts before ref's registry.
func (c *Client) mirrorHosts(ref reference.Named) []string {
	registry, err := sysregistriesv2.FindRegistry(&c.system, ref.Name())
	if err != nil || registry == nil {
		return nil
	}
	var hosts []string
	for _, mirror := range registry.Mirrors {
		host, _, _ := strings.Cut(mirror.Location, "/")
		hosts = append(hosts, host)
	}
	return hosts
}

func (s *Session) hasMirrors() bool { return len(s.client.mirrorHosts(s.ref)) > 0 }

// skipSilentMirrors prepares the opening of a source, which goes through the
// mirrors in turn and would wait on a dead one every time. It makes the ping of
// a mirror that has been silent too long fail at once. The library's proxy
// hook is the only place where a request can be refused.
//
// The caller opens the source under the returned context, and then calls done.
func (c *Client) skipSilentMirrors(ctx context.Context, system *types.SystemContext, ref reference.Named) (_ context.Context, done func()) {
	mirrors, proxy := c.mirrorHosts(ref), system.DockerProxy
	var asked atomic.Value // The host of the latest request.
	var opened atomic.Bool
	system.DockerProxy = func(u *url.URL) (*url.URL, error) {
		asked.Store(u.Host)
		if !opened.Load() && u.Path == "/v2/" && slices.Contains(mirrors, u.Host) && c.silences.extend(u.Host) > c.timeout/2 {
			return nil, errors.New("the mirror does not answer")
		}
		return proxy(u)
	}
	trace := &httptrace.ClientTrace{GotFirstResponseByte: func() {
		if ctx.Err() == nil { // what a host says on being hung up on is no answer
			c.silences.Delete(asked.Load())
		}
	}}
	return httptrace.WithClientTrace(ctx, trace), func() { opened.Store(true) }
}

// silences maps a host to the time of its oldest unanswered ping.
type silences struct{ sync.Map }

// extend records a ping, and returns how long the host has been silent.
func (s *silences) extend(host string) time.Duration {
	since, _ := s.LoadOrStore(host, time.Now())
	return time.Since(since.(time.Time))
}
