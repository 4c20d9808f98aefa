package image

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/opencontainers/go-digest"
	ociv1 "github.com/opencontainers/image-spec/specs-go/v1"
	"go.podman.io/image/v5/manifest"
	"go.podman.io/image/v5/types"

	"github.com/catalog-audit/catalog-audit/internal/input/image/layer"
	"github.com/catalog-audit/catalog-audit/internal/input/image/remote"
)

const (
	labelConfigs  = "operators.operatorframework.io.index.configs.v1"
	labelDatabase = "operators.operatorframework.io.index.database.v1"
	labelPackage  = "operators.operatorframework.io.bundle.package.v1"

	maxListDepth  = 4
	maxLayers     = 256
	maxConfigSize = 4 << 20
)

// instance is the image for one platform.
type instance struct {
	store    store
	manifest manifest.Manifest
}

// loadInstance fetches the image's manifest, going through any multi-arch list.
func loadInstance(ctx context.Context, img located) (instance, error) {
	d := img.digest
	for range maxListDepth {
		data, mediaType, err := img.manifest(ctx, d)
		if err != nil {
			return instance{}, err
		}
		if !manifest.MIMETypeIsMultiImage(mediaType) {
			return newInstance(img, data, mediaType)
		}
		d, err = choosePlatform(data)
		if err != nil {
			return instance{}, err
		}
	}
	return instance{}, fmt.Errorf("%w: its manifest lists are nested more than %d deep", layer.ErrLimit, maxListDepth-1)
}

// manifest takes the media type from the content, since the digest does not cover the type that it was served as.
func (img located) manifest(ctx context.Context, d digest.Digest) (data []byte, mediaType string, err error) {
	data, mediaType, err = img.Manifest(ctx, d)
	if err != nil {
		return nil, "", err
	}
	return data, cmp.Or(manifest.GuessMIMEType(data), mediaType), nil
}

func newInstance(img located, data []byte, mediaType string) (instance, error) {
	m, err := manifest.FromBlob(data, mediaType)
	if err != nil {
		return instance{}, fmt.Errorf("its manifest is not that of a container image: %w", err)
	}
	return instance{img.store, m}, nil
}

// parseList also reads Docker's list, which has the same shape.
func parseList(list []byte) (index ociv1.Index, err error) {
	if err := json.Unmarshal(list, &index); err != nil {
		return ociv1.Index{}, fmt.Errorf("its manifest list is malformed: %w", err)
	}
	return index, nil
}

// choosePlatform ignores the host's platform: nothing is run, and every machine
// should get the same report.
func choosePlatform(list []byte) (digest.Digest, error) {
	index, err := parseList(list)
	if err != nil {
		return "", err
	}
	var best digest.Digest
	bestRank := 0
	for _, m := range index.Manifests {
		if rank := platformRank(m.Platform); rank > bestRank && m.Digest.Validate() == nil {
			best, bestRank = m.Digest, rank
		}
	}
	if best == "" {
		return "", errors.New("its manifest list holds no image")
	}
	return best, nil
}

func platformRank(p *ociv1.Platform) int {
	switch {
	case p == nil:
		return 2
	case p.OS == "linux" && p.Architecture == "amd64":
		return 4
	case p.OS == "linux":
		return 3
	case p.OS == "unknown": // An attestation.
		return 0
	}
	return 1
}

func (i instance) labels(ctx context.Context) (map[string]string, error) {
	info, err := i.inspect(ctx)
	if err != nil {
		return nil, err
	}
	return info.Labels, nil
}

// inspect reads the image's configuration.
func (i instance) inspect(ctx context.Context) (*types.ImageInspectInfo, error) {
	var fetchErr error
	info, err := i.manifest.Inspect(func(blob types.BlobInfo) (config []byte, _ error) {
		fetchErr = i.store.Blob(ctx, blob, func(r io.Reader) (err error) {
			config, err = io.ReadAll(io.LimitReader(r, maxConfigSize+1))
			if len(config) > maxConfigSize {
				return fmt.Errorf("%w: its configuration is larger than %d MiB", layer.ErrLimit, maxConfigSize>>20)
			}
			return err
		})
		return config, fetchErr
	})
	switch {
	case fetchErr != nil:
		return nil, fetchErr
	case err != nil:
		return nil, fmt.Errorf("it is not a container image, so neither a catalog nor a bundle: %w", err)
	}
	return info, nil
}

func (i instance) layers(ctx context.Context) ([]layer.Layer, error) {
	var layers []layer.Layer
	for _, info := range i.manifest.LayerInfos() {
		if info.EmptyLayer {
			continue
		}
		number := len(layers) + 1
		layers = append(layers, func(consume func(io.Reader) error) error {
			err := i.store.Blob(ctx, info.BlobInfo, consume)
			switch {
			case !errors.Is(err, remote.ErrNotFound):
				return err
			case len(info.URLs) > 0:
				return fmt.Errorf("layer %d is not in the registry, and its foreign URL is not followed; push the layer with the image", number)
			}
			return fmt.Errorf("layer %d: %w", number, err)
		})
	}
	if len(layers) > maxLayers {
		return nil, fmt.Errorf("%w: it has more than %d layers", layer.ErrLimit, maxLayers)
	}
	return layers, nil
}
