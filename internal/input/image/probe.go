package image

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.podman.io/image/v5/docker/reference"
	"go.podman.io/image/v5/manifest"

	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/input/image/remote"
)

const probeDeadline = 5 * time.Minute

// Probe asks a registry for an image that a pod runs, once in the Client's life. It reads no layer, and nothing
// from the cache or from disk: whatever the text, it is taken for a reference, as a kubelet would take it.
func (c *Client) Probe(ctx context.Context, text string) gate.Image {
	if _, err := reference.ParseDockerRef(text); err != nil {
		return gate.Image{Malformed: true}
	}
	if c.opts.Offline {
		return gate.Image{Err: errors.New("--offline forbids asking its registry")}
	}
	ref, err := parseReference(text, c.opts.Remaps)
	if err != nil {
		return gate.Image{Err: err}
	}
	return c.probes.Get(ref.String(), func() gate.Image {
		ctx, cancel := context.WithTimeoutCause(ctx, probeDeadline, fmt.Errorf("no answer came within %.0f minutes", probeDeadline.Minutes()))
		defer cancel()
		architectures, err := c.architectures(ctx, ref)
		if remote.IsGone(err) {
			return gate.Image{Gone: true}
		}
		return gate.Image{Architectures: architectures, Err: err}
	})
}

// architectures reads them from a manifest list, or else from the image's configuration.
func (c *Client) architectures(ctx context.Context, ref reference.Named) ([]string, error) {
	img, err := c.locateInRegistry(ctx, ref)
	if err != nil {
		return nil, err
	}
	defer img.Close()
	data, mediaType, err := img.manifest(ctx, img.digest)
	if err != nil {
		return nil, err
	}
	if !manifest.MIMETypeIsMultiImage(mediaType) {
		only, err := newInstance(img, data, mediaType)
		if err != nil {
			return nil, err
		}
		info, err := only.inspect(ctx)
		if err != nil || info.Architecture == "" {
			return nil, err
		}
		return []string{info.Architecture}, nil
	}
	index, err := parseList(data)
	var architectures []string
	for _, m := range index.Manifests {
		if m.Platform == nil { // it may be for any
			return nil, nil
		}
		if m.Platform.OS == "linux" {
			architectures = append(architectures, m.Platform.Architecture)
		}
	}
	return architectures, err
}
