package remote

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net/http/httptrace"
	"time"
)

// maxBackoffFactor caps the wait between attempts, as a multiple of the first wait.
const maxBackoffFactor = 100

// request is one exchange with the session's source.
type request func(context.Context, *watchdog) error

// do makes a request, and retries it as often as the kind of failure allows.
func (s *Session) do(ctx context.Context, req request) error {
	failures := map[kind]int{}
	for factor := time.Duration(1); ; factor = min(2*factor, maxBackoffFactor) {
		if err := s.health.refusal(s.ref.Name()); err != nil {
			return err
		}
		mark := s.health.mark()
		err := s.attempt(ctx, req)
		switch {
		case err == nil:
			s.health.succeeded()
			return nil
		case ctx.Err() != nil:
			return context.Cause(ctx)
		}
		f := s.explain(err)
		if s.dropStaleSource(f) {
			continue
		}
		// It may have been a mirror that stalled, and the next attempt skips that.
		patient := s.health.mark() > 0 || f.kind == stalled && s.hasMirrors()
		failures[f.kind]++
		if failures[f.kind] >= f.kind.attempts(patient) {
			s.health.gaveUp(s.ref.Name(), f, mark)
			return f
		}
		wait := factor * s.client.backoff
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-s.health.down.Done():
		case <-time.After(wait/2 + rand.N(wait)):
		}
	}
}

// dropStaleSource lets go of a source that may itself be the trouble: its token
// was revoked, or it is tied to a mirror. It reports whether the source was
// another image's, in which case the failure does not count.
func (s *Session) dropStaleSource(f *failure) bool {
	if s.source == nil || f.kind == badContent || (f.kind != denied && !s.hasMirrors()) {
		return false
	}
	if f.kind != missing {
		s.client.pool.retire(s.source)
	}
	s.Close()
	s.fresh = true
	return s.borrowed
}

func (s *Session) attempt(ctx context.Context, req request) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stop := context.AfterFunc(s.health.down, func() { cancel(context.Cause(s.health.down)) })
	defer stop()
	dog := newWatchdog(s.client.timeout, func() { cancel(errStalled) })
	defer dog.timer.Stop()

	ctx = httptrace.WithClientTrace(ctx, dog.trace())
	err := s.lease(ctx)
	if err == nil {
		err = req(ctx, dog)
	}
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

var errStalled = errors.New("stalled")

// watchdog notices a registry that has gone silent. A plain deadline would
// also cut off a large layer that is arriving well.
type watchdog struct {
	timeout time.Duration
	timer   *time.Timer
}

// newWatchdog returns a watchdog that the first request will start.
func newWatchdog(timeout time.Duration, bark func()) *watchdog {
	dog := &watchdog{timeout, time.AfterFunc(time.Hour, bark)}
	dog.timer.Stop()
	return dog
}

func (d *watchdog) trace() *httptrace.ClientTrace {
	return &httptrace.ClientTrace{
		GetConn: func(string) { d.timer.Reset(d.timeout) },
		// The answer may be a 429, which the library waits out for up to a minute.
		GotFirstResponseByte: func() { d.timer.Reset(2 * d.timeout) },
	}
}

// watch times each read of body, and not what the caller does between reads.
func (d *watchdog) watch(body io.Reader) io.Reader {
	d.timer.Stop()
	return watchedReader{body, d}
}

type watchedReader struct {
	body io.Reader
	dog  *watchdog
}

func (r watchedReader) Read(p []byte) (int, error) {
	r.dog.timer.Reset(r.dog.timeout)
	defer r.dog.timer.Stop()
	return r.body.Read(p)
}
