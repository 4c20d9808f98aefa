// Package image turns an image reference into the files of a catalog or a
// bundle. With its subpackages it is the only code that talks to a registry.
//
// It uses containers/image under the import path go.podman.io/image/v5, as operator-registry
// does; the older path would link a second copy. That library's signature package needs a C
// library or a build tag, so it is left out, and a plain go build works.
package image

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/opencontainers/go-digest"
	"github.com/sirupsen/logrus"
	"go.podman.io/image/v5/types"

	"github.com/catalog-audit/catalog-audit/internal/base/memo"
	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/input/cache"
	"github.com/catalog-audit/catalog-audit/internal/input/image/remote"
)

// The kinds of cache entry.
const (
	kindTag     = "tag"
	kindCatalog = "catalog"
	kindBundle  = "bundle"
	kindFile    = "file"
)

// ErrOffline is wrapped by the error for an image that only the network could supply.
var ErrOffline = errors.New("it is not in the cache, and --offline forbids pulling it")

// Options configures a Client. The zero value is usable.
type Options struct {
	Offline, SkipTLSVerify bool
	AuthFile, CertDir      string
	Remaps                 []Remap
	Cache                  *cache.Store
	Warn                   func(string) // Called by one goroutine at a time, once per message.

	// DistillVersion names what Bundle's distill function keeps. Bundles cached
	// under another name are pulled again.
	DistillVersion string
	// RegistriesConf replaces the search for registries.conf.
	RegistriesConf string
	// Timeout is how long a registry may stay silent, and Backoff the first wait
	// before a retry. Zero means the default.
	Timeout, Backoff time.Duration
}

// Image is the part of an image that an audit reads.
type Image struct {
	FS fs.FS
	// Digest is what the reference resolved to: for a multi-arch image, the list.
	Digest string
}

// Client reads images. It is safe for concurrent use.
type Client struct {
	opts        Options
	registries  *remote.Client
	tags        sync.Map // Reference to *resolution.
	probes      memo.Table[string, gate.Image]
	largeBundle chan struct{} // Held while a large bundle is in memory.
	used        atomic.Bool

	mu       sync.Mutex
	warned   map[string]bool
	cleanups []func() error
}

// NewClient returns a Client. It dials nothing.
//
// The image library logs to logrus's global logger and to no other, so
// NewClient silences that.
func NewClient(opts Options) *Client {
	logrus.SetOutput(io.Discard)
	c := &Client{opts: opts, largeBundle: make(chan struct{}, 1), warned: map[string]bool{}}
	c.registries = remote.NewClient(remote.Options{
		SkipTLSVerify:  opts.SkipTLSVerify,
		AuthFile:       opts.AuthFile,
		CertDir:        opts.CertDir,
		RegistriesConf: opts.RegistriesConf,
		Timeout:        opts.Timeout,
		Backoff:        opts.Backoff,
		Warn:           c.warn,
	})
	return c
}

// Close closes connections and removes temporary files. The file systems that
// Catalog returned stop working.
func (c *Client) Close() error {
	c.registries.Close()
	c.mu.Lock()
	defer c.mu.Unlock()
	var errs []error
	for _, cleanup := range slices.Backward(c.cleanups) {
		errs = append(errs, cleanup())
	}
	c.cleanups = nil
	return errors.Join(errs...)
}

func (c *Client) onClose(cleanup func() error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.cleanups = append(c.cleanups, cleanup)
}

func (c *Client) warn(message string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.opts.Warn != nil && !c.warned[message] {
		c.warned[message] = true
		c.opts.Warn(message)
	}
}

// store is where an image lies: a registry, or something on disk. It returns
// only content that matches its digest.
type store interface {
	Manifest(ctx context.Context, d digest.Digest) (data []byte, mediaType string, err error)
	Blob(ctx context.Context, blob types.BlobInfo, consume func(io.Reader) error) error
	Close()
}

// located is an image whose digest is known.
type located struct {
	store
	digest   digest.Digest
	staleTag bool // The digest is what an earlier run saw.
}

// withImage locates source and calls read, under a deadline.
func (c *Client) withImage(ctx context.Context, source string, limit time.Duration, read func(context.Context, located) error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("it did not arrive within %.0f minutes", limit.Minutes()))
	defer cancel()
	img, err := c.locate(ctx, source)
	if err == nil {
		defer img.Close()
		err = read(ctx, img)
	}
	if err != nil {
		return fmt.Errorf("cannot read image %s: %w", displayName(source), err)
	}
	c.used.Store(true)
	return nil
}

// Used reports whether any image has been found.
func (c *Client) Used() bool { return c.used.Load() }
