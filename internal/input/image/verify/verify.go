// Package verify checks manifests and blobs against their digests, which the
// image library leaves to its caller.
package verify

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/opencontainers/go-digest"
	"go.podman.io/image/v5/manifest"
	"go.podman.io/image/v5/pkg/blobinfocache/none"
	"go.podman.io/image/v5/types"

	"github.com/catalog-audit/catalog-audit/internal/input/image/layer"
)

// maxBlobSize bounds the stored size of a blob.
const maxBlobSize = 16 << 30

// MismatchError says that content is not what its digest promised.
type MismatchError struct{ Want digest.Digest }

func (e *MismatchError) Error() string {
	return fmt.Sprintf("the content received for %s does not match that digest; the copy is damaged or was altered", e.Want)
}

// ContentError is a failure that fetching the blob again would not mend.
type ContentError struct{ error }

func (e ContentError) Unwrap() error { return e.error }

// Manifest checks a manifest's bytes.
func Manifest(data []byte, want digest.Digest) error {
	if want.Validate() == nil && want.Algorithm().FromBytes(data) == want {
		return nil
	}
	// A signed schema 1 manifest is hashed without its signatures.
	if ok, err := manifest.MatchesDigest(data, want); ok && err == nil {
		return nil
	}
	return &MismatchError{want}
}

// Fetch opens a blob. It asks by digest alone, because the library would
// follow a descriptor's URLs to any host.
func Fetch(ctx context.Context, src types.ImageSource, blob types.BlobInfo) (io.ReadCloser, error) {
	if err := blob.Digest.Validate(); err != nil {
		return nil, ContentError{fmt.Errorf("its manifest holds the invalid digest %q", blob.Digest)}
	}
	if blob.Size > maxBlobSize {
		return nil, ContentError{errTooLarge()}
	}
	body, _, err := src.GetBlob(ctx, types.BlobInfo{Digest: blob.Digest, Size: blob.Size}, none.NoCache)
	return body, err
}

// Blob hands a fetched body to consume, reads whatever that leaves, and checks
// the digest. What consume saw may be trusted only if Blob returns nil.
//
// The error is the body's own, a *MismatchError or a ContentError, in that
// order, as a cut or damaged download also looks like a broken archive.
func Blob(ctx context.Context, body io.Reader, want digest.Digest, consume func(io.Reader) error) error {
	verifier := want.Verifier()
	r := &reader{ctx: ctx, body: io.TeeReader(body, verifier)}
	err := consume(r)
	if errors.Is(err, layer.ErrLimit) {
		return ContentError{err}
	}
	if _, err := io.Copy(io.Discard, r); err != nil {
		return err
	}
	if !verifier.Verified() {
		return &MismatchError{want}
	}
	if err != nil {
		return ContentError{err}
	}
	return nil
}

// reader keeps returning its first error.
type reader struct {
	ctx  context.Context
	body io.Reader
	read int64
	err  error
}

func (r *reader) Read(p []byte) (n int, err error) {
	if r.err == nil {
		r.err = r.ctx.Err()
	}
	if r.err != nil {
		return 0, r.err
	}
	n, r.err = r.body.Read(p)
	r.read += int64(n)
	if r.read > maxBlobSize {
		r.err = ContentError{errTooLarge()}
	}
	return n, r.err
}

func errTooLarge() error {
	return fmt.Errorf("%w: a layer is larger than %d GiB", layer.ErrLimit, maxBlobSize>>30)
}
