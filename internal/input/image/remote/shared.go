package remote

import (
	"bytes"
	"context"
	"io"
	"sync"

	"go.podman.io/image/v5/types"

	"github.com/catalog-audit/catalog-audit/internal/input/image/verify"
)

const (
	maxSharedBlobSize = 16 << 10
	maxSharedBlobs    = 512
)

// sharedBlobs remembers small blobs. A bundle's metadata layer seldom changes
// between releases, so this saves a quarter of an audit's requests.
type sharedBlobs struct {
	mu    sync.Mutex
	blobs map[string]*sharedBlob
	order []string // Oldest first.
}

type sharedBlob struct {
	done chan struct{}
	data []byte // Verified; nil if the download failed.
}

// claim returns a blob's slot. If first is true, the caller must fill it.
func (b *sharedBlobs) claim(key string) (blob *sharedBlob, first bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if blob := b.blobs[key]; blob != nil {
		return blob, false
	}
	if len(b.order) == maxSharedBlobs {
		delete(b.blobs, b.order[0])
		b.order = b.order[1:]
	}
	blob = &sharedBlob{done: make(chan struct{})}
	b.blobs[key], b.order = blob, append(b.order, key)
	return blob, true
}

// Blob passes a blob to consume, and again from its start after each failed
// download. The last call's bytes are verified if Blob returns nil.
func (s *Session) Blob(ctx context.Context, blob types.BlobInfo, consume func(io.Reader) error) error {
	if blob.Size <= 0 || blob.Size > maxSharedBlobSize {
		return s.download(ctx, blob, consume)
	}
	// The key includes the repository. Otherwise a blob that one repository lacks could come
	// from another, and the result would depend on the order of pulls.
	shared, first := s.client.shared.claim(s.ref.Name() + "@" + blob.Digest.String())
	if first {
		var data []byte
		err := s.download(ctx, blob, func(r io.Reader) (err error) {
			data, err = io.ReadAll(io.LimitReader(r, maxSharedBlobSize+1))
			return err
		})
		if err == nil && len(data) <= maxSharedBlobSize {
			shared.data = data
		}
		close(shared.done)
		if err != nil {
			return err
		}
	}
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-shared.done:
	}
	if shared.data == nil {
		return s.download(ctx, blob, consume)
	}
	return verify.Blob(ctx, bytes.NewReader(shared.data), blob.Digest, consume)
}
