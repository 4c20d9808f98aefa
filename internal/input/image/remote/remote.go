// Package remote fetches verified manifests and blobs from registries. It adds
// what the image library lacks for thousands of pulls: shared connections,
// retries, time-outs, Docker's credential store, and errors fit for a report.
package remote

import (
	"cmp"
	"context"
	"io"
	"os"
	"sync"
	"time"

	"github.com/opencontainers/go-digest"
	"go.podman.io/image/v5/docker"
	"go.podman.io/image/v5/docker/reference"
	"go.podman.io/image/v5/manifest"
	"go.podman.io/image/v5/types"
	"golang.org/x/net/http/httpproxy"

	"github.com/catalog-audit/catalog-audit/internal/input/image/verify"
)

const (
	// defaultTimeout outlasts the library's 30 s for dialling, after which it
	// can still move on from a mirror.
	defaultTimeout = 35 * time.Second
	defaultBackoff = 50 * time.Millisecond
)

// Options configures a Client. Only Warn is required.
type Options struct {
	SkipTLSVerify     bool
	AuthFile, CertDir string
	RegistriesConf    string
	Timeout           time.Duration // How long a registry may stay silent.
	Backoff           time.Duration // The first wait before a retry.
	Warn              func(string)
}

// Client talks to registries. It is safe for concurrent use.
type Client struct {
	system           types.SystemContext
	timeout, backoff time.Duration
	keychain         *keychain
	pool             pool
	shared           sharedBlobs
	silences         silences
	hosts            sync.Map // Host name to *health.
}

// NewClient returns a Client. It reads no file and dials nothing.
func NewClient(opts Options) *Client {
	system := types.SystemContext{
		AuthFilePath:             cmp.Or(opts.AuthFile, os.Getenv("REGISTRY_AUTH_FILE")),
		DockerCertPath:           opts.CertDir,
		SystemRegistriesConfPath: opts.RegistriesConf,
		DockerRegistryUserAgent:  "catalog-audit",
		DockerProxy:              httpproxy.FromEnvironment().ProxyFunc(),
	}
	if opts.SkipTLSVerify { // Left unset, registries.conf decides.
		system.DockerInsecureSkipTLSVerify = types.OptionalBoolTrue
	}
	return &Client{
		system:   system,
		timeout:  cmp.Or(opts.Timeout, defaultTimeout),
		backoff:  cmp.Or(opts.Backoff, defaultBackoff),
		keychain: &keychain{system: system, warn: opts.Warn},
		shared:   sharedBlobs{blobs: map[string]*sharedBlob{}},
	}
}

// Close closes the idle connections.
func (c *Client) Close() { c.pool.trim(0) }

// Resolve asks the registry which digest a tag stands for.
func (c *Client) Resolve(ctx context.Context, ref reference.NamedTagged) (d digest.Digest, err error) {
	s := c.Open(ref)
	defer s.Close()
	s.fresh = true // A source can be asked for other digests, but not for other tags.
	err = s.do(ctx, func(context.Context, *watchdog) error {
		d = s.source.top
		return nil
	})
	return d, err
}

// Session reads one image. It is not safe for concurrent use.
type Session struct {
	client *Client
	ref    reference.Named
	health *health

	source   *source // Leased from the pool, or nil.
	borrowed bool    // The source was opened for another image.
	fresh    bool    // The next source must be opened for this one.
}

// Open starts on the image that ref pins by digest. It dials nothing yet.
func (c *Client) Open(ref reference.Named) *Session {
	h, _ := c.hosts.LoadOrStore(reference.Domain(ref), newHealth())
	return &Session{client: c, ref: ref, health: h.(*health)}
}

// Close hands the session's connection on to other images.
func (s *Session) Close() {
	if s.source != nil {
		s.client.pool.release(s.source)
		s.source = nil
	}
}

// Manifest returns a manifest of the image, with its media type.
func (s *Session) Manifest(ctx context.Context, d digest.Digest) (data []byte, mediaType string, err error) {
	err = s.do(ctx, func(ctx context.Context, _ *watchdog) (err error) {
		instance := &d
		if s.source.top == d {
			instance = nil // Came with opening the source.
		}
		data, mediaType, err = s.source.GetManifest(ctx, instance)
		if err != nil {
			return err
		}
		return verify.Manifest(data, d)
	})
	return data, mediaType, err
}

func (s *Session) download(ctx context.Context, blob types.BlobInfo, consume func(io.Reader) error) error {
	return s.do(ctx, func(ctx context.Context, dog *watchdog) error {
		body, err := verify.Fetch(ctx, s.source, blob)
		if err != nil {
			return err
		}
		defer body.Close()
		return verify.Blob(ctx, dog.watch(body), blob.Digest, consume)
	})
}

// lease makes sure that the session has a source.
func (s *Session) lease(ctx context.Context) error {
	var want digest.Digest
	if pinned, ok := s.ref.(reference.Digested); ok {
		want = pinned.Digest()
	}
	for s.source == nil {
		src, mustOpen := s.client.pool.acquire(s.ref.Name(), want, s.fresh)
		s.source, s.borrowed = src, !mustOpen
		if mustOpen {
			opened, top, err := s.client.openSource(ctx, s.ref)
			s.client.pool.finishOpening(src, opened, top)
			if err != nil {
				s.Close()
			}
			return err
		}
		select {
		case <-ctx.Done():
			s.Close()
			return ctx.Err()
		case <-src.ready:
		}
		if src.ImageSource == nil { // The failure may have been the other image's own.
			s.Close()
		}
	}
	return nil
}

// openSource connects, and fetches ref's manifest, whose digest it returns.
func (c *Client) openSource(ctx context.Context, ref reference.Named) (types.ImageSource, digest.Digest, error) {
	system := c.system
	login, err := c.keychain.lookup(ctx, ref)
	if err != nil {
		return nil, "", err
	}
	system.DockerAuthConfig = &login
	imageRef, err := docker.NewReference(ref)
	if err != nil {
		return nil, "", err
	}
	ctx, done := c.skipSilentMirrors(ctx, &system, ref)
	defer done()
	src, err := imageRef.NewImageSource(ctx, &system)
	if err != nil {
		return nil, "", err
	}
	var top digest.Digest
	data, _, err := src.GetManifest(ctx, nil)
	if err == nil {
		top, err = manifest.Digest(data)
	}
	if err != nil {
		src.Close()
		return nil, "", err
	}
	return src, top, nil
}
