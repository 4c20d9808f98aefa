package image

import (
	"context"
	"io"

	"github.com/opencontainers/go-digest"
	"go.podman.io/image/v5/docker/reference"
	"go.podman.io/image/v5/types"
)

const staleBundleTags = "offline: bundle images named by tag are read as an earlier run saw them"

// Resolve returns the digest of a bundle image. A reference that is pinned by
// digest costs no request, and a tag is looked up once in the Client's life.
func (c *Client) Resolve(ctx context.Context, source string) (string, error) {
	var resolved digest.Digest
	err := c.withImage(ctx, source, bundleDeadline, func(_ context.Context, img located) error {
		if img.staleTag {
			c.warn(staleBundleTags)
		}
		resolved = img.digest
		return nil
	})
	return resolved.String(), err
}

func (c *Client) locate(ctx context.Context, source string) (located, error) {
	if transport, rest, ok := cutLocalTransport(source); ok {
		return openLocal(ctx, transport, rest)
	}
	ref, err := parseReference(source, c.opts.Remaps)
	if err != nil {
		return located{}, err
	}
	return c.locateInRegistry(ctx, ref)
}

func (c *Client) locateInRegistry(ctx context.Context, ref reference.Named) (img located, err error) {
	switch ref := ref.(type) {
	case reference.Digested:
		img.digest = ref.Digest()
	case reference.NamedTagged:
		img.staleTag = c.opts.Offline
		img.digest, err = c.resolveTag(ctx, ref)
		if err != nil {
			return located{}, err
		}
	}
	if c.opts.Offline {
		img.store = offlineStore{}
		return img, nil
	}
	pinned, err := reference.WithDigest(reference.TrimNamed(ref), img.digest)
	if err != nil {
		return located{}, err
	}
	img.store = c.registries.Open(pinned)
	return img, nil
}

// resolution is a tag's digest for this run, so that the run sees one image.
type resolution struct {
	turn   chan struct{} // A lock that can be waited for under a context.
	digest digest.Digest
	err    error
}

func (c *Client) resolveTag(ctx context.Context, ref reference.NamedTagged) (digest.Digest, error) {
	if c.opts.Offline {
		if seen, ok := c.opts.Cache.Get(kindTag, ref.String()); ok {
			return digest.Parse(string(seen))
		}
		return "", ErrOffline
	}
	value, _ := c.tags.LoadOrStore(ref.String(), &resolution{turn: make(chan struct{}, 1)})
	r := value.(*resolution)
	select {
	case <-ctx.Done():
		return "", context.Cause(ctx)
	case r.turn <- struct{}{}:
		defer func() { <-r.turn }()
	}
	if r.digest != "" || r.err != nil {
		return r.digest, r.err
	}
	d, err := c.registries.Resolve(ctx, ref)
	if err == nil {
		c.opts.Cache.Put(kindTag, ref.String(), []byte(d))
	}
	if ctx.Err() == nil { // A cancelled lookup is not remembered.
		r.digest, r.err = d, err
	}
	return d, err
}

// offlineStore stands in for every registry when the network is forbidden.
type offlineStore struct{}

func (offlineStore) Manifest(context.Context, digest.Digest) ([]byte, string, error) {
	return nil, "", ErrOffline
}

func (offlineStore) Blob(context.Context, types.BlobInfo, func(io.Reader) error) error {
	return ErrOffline
}

func (offlineStore) Close() {}
