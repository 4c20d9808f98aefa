package image

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/opencontainers/go-digest"

	"github.com/catalog-audit/catalog-audit/internal/input/image/filetree"
	"github.com/catalog-audit/catalog-audit/internal/input/image/layer"
	"github.com/catalog-audit/catalog-audit/internal/input/image/verify"
)

const (
	bundleDeadline = 15 * time.Minute
	// largeBundleSize is the size above which one bundle is read at a time, so that
	// memory does not grow to the number of workers times the limit.
	largeBundleSize = 12 << 20
)

func bundleLimits() layer.Limits {
	return layer.Limits{FileSize: 64 << 20, WantedSize: 128 << 20, UnpackedSize: 1 << 30, Entries: 50_000}
}

// Bundle returns a bundle image's manifests and metadata folders, in memory.
//
// distill, which may be nil, gets those files by slash path, and returns the
// ones to serve, and whether to cache them. It must not change their bytes in
// place, and is not called for a cached bundle.
func (c *Client) Bundle(ctx context.Context, source string, distill func(files map[string][]byte) (map[string][]byte, bool)) (*Image, error) {
	var result *Image
	err := c.withImage(ctx, source, bundleDeadline, func(ctx context.Context, img located) (err error) {
		key := img.digest.String()
		if distill != nil {
			key += " distilled " + c.opts.DistillVersion
		}
		files, ok := c.cachedBundle(key)
		if !ok {
			memory := &bundleMemory{turn: c.largeBundle}
			defer memory.release()
			files, err = pullBundle(ctx, img, memory)
			if err != nil {
				return err
			}
			storable := true
			if distill != nil {
				files, storable = distill(files)
			}
			if storable {
				c.cacheBundle(key, files)
			}
		}
		if img.staleTag {
			c.warn(staleBundleTags)
		}
		result = &Image{FS: filetree.FromBytes(files), Digest: img.digest.String()}
		return nil
	})
	return result, err
}

// pullBundle fetches the configuration only to explain a failure: OLM reads the
// two folders whatever the labels say.
func pullBundle(ctx context.Context, img located, memory *bundleMemory) (map[string][]byte, error) {
	inst, err := loadInstance(ctx, img)
	if err != nil {
		return nil, err
	}
	layers, err := inst.layers(ctx)
	if err != nil {
		return nil, err
	}
	found, err := layer.Unpack(layer.Request[[]byte]{
		Layers: layers,
		Dirs:   []string{"manifests", "metadata"},
		Limits: bundleLimits(),
		Keep:   func(r io.Reader, size int64) ([]byte, error) { return memory.read(ctx, r, size) },
	})
	if err == nil {
		for name := range found.Files {
			if strings.HasPrefix(name, "manifests/") {
				return found.Files, nil
			}
		}
		err = errors.New("it has no files under manifests/, so it is not an operator bundle")
	}
	if _, isContent := errors.AsType[verify.ContentError](err); isContent || found != nil {
		if labels, _ := inst.labels(ctx); labels[labelConfigs] != "" || labels[labelDatabase] != "" {
			return nil, errors.New(`it is a catalog, not a bundle; audit it with "catalog-audit check"`)
		}
	}
	return nil, err
}

// bundleMemory reads one bundle's files into memory.
type bundleMemory struct {
	turn    chan struct{}
	size    int64
	hasTurn bool
}

func (m *bundleMemory) read(ctx context.Context, r io.Reader, size int64) ([]byte, error) {
	m.size += size
	if m.size > largeBundleSize && !m.hasTurn {
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case m.turn <- struct{}{}:
			m.hasTurn = true
		}
	}
	data := make([]byte, size)
	_, err := io.ReadFull(r, data)
	return data, err
}

func (m *bundleMemory) release() {
	if m.hasTurn {
		<-m.turn
	}
}

// cacheBundle stores each file under its own digest, as most releases repeat
// files of the one before. The list of names goes last, and completes the entry.
func (c *Client) cacheBundle(key string, files map[string][]byte) {
	if c.opts.Cache == nil {
		return
	}
	sums := make(map[string]string, len(files))
	for name, data := range files {
		sums[name] = digest.FromBytes(data).Encoded()
		if !c.opts.Cache.Has(kindFile, sums[name]) {
			c.opts.Cache.Put(kindFile, sums[name], data)
		}
	}
	if list, err := json.Marshal(sums); err == nil {
		c.opts.Cache.Put(kindBundle, key, list)
	}
}

func (c *Client) cachedBundle(key string) (map[string][]byte, bool) {
	var sums map[string]string
	list, ok := c.opts.Cache.Get(kindBundle, key)
	if !ok || json.Unmarshal(list, &sums) != nil {
		return nil, false
	}
	files := make(map[string][]byte, len(sums))
	for name, sum := range sums {
		files[name], ok = c.opts.Cache.Get(kindFile, sum)
		if !ok {
			return nil, false
		}
	}
	return files, true
}
