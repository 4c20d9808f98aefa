package image

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/catalog-audit/catalog-audit/internal/input/image/filetree"
	"github.com/catalog-audit/catalog-audit/internal/input/image/layer"
)

const catalogDeadline = 2 * time.Hour

func catalogLimits() layer.Limits {
	return layer.Limits{FileSize: 8 << 30, WantedSize: 16 << 30, UnpackedSize: 32 << 30, Entries: 250_000}
}

// Catalog returns a catalog image's configs folder. The files lie on disk,
// implement io.ReaderAt, and can be read until Close.
func (c *Client) Catalog(ctx context.Context, source string) (*Image, error) {
	var result *Image
	err := c.withImage(ctx, source, catalogDeadline, func(ctx context.Context, img located) (err error) {
		p, ok := c.cachedCatalog(img.digest.String())
		if !ok {
			p, err = c.pullCatalog(ctx, img)
			if err != nil {
				return err
			}
			c.opts.Cache.PutFile(kindCatalog, img.digest.String(), p.write)
		}
		if img.staleTag {
			c.warn(fmt.Sprintf("offline: using %s as an earlier run saw it (%s); the tag may have moved", displayName(source), img.digest))
		}
		for _, link := range p.outbound {
			c.warn(fmt.Sprintf("%q in %s is a link out of the catalog's folder: opm follows it, but OLM v1 finds it broken", link, displayName(source)))
		}
		result = &Image{FS: filetree.New(p.files), Digest: img.digest.String()}
		return nil
	})
	return result, err
}

func (c *Client) cachedCatalog(key string) (*pack, bool) {
	f, ok := c.opts.Cache.OpenFile(kindCatalog, key)
	if !ok {
		return nil, false
	}
	p, err := readPack(f.SectionReader)
	if err != nil {
		f.Close()
		return nil, false
	}
	c.onClose(f.Close)
	return p, true
}

func (c *Client) pullCatalog(ctx context.Context, img located) (*pack, error) {
	inst, err := loadInstance(ctx, img)
	if err != nil {
		return nil, err
	}
	labels, err := inst.labels(ctx)
	if err != nil {
		return nil, err
	}
	dir, err := configsDir(labels)
	if err != nil {
		return nil, err
	}
	layers, err := inst.layers(ctx)
	if err != nil {
		return nil, err
	}
	spool, err := newSpool()
	if err != nil {
		return nil, err
	}
	c.onClose(spool.close)
	found, err := layer.Unpack(layer.Request[*io.SectionReader]{
		Layers: layers, Dirs: []string{dir}, Limits: catalogLimits(), Keep: spool.add,
	})
	if err != nil {
		return nil, err
	}
	if len(found.Missing) > 0 {
		return nil, fmt.Errorf("its label %s names the folder %q, which is not in the image", labelConfigs, labels[labelConfigs])
	}
	p := &pack{files: map[string]*io.SectionReader{}, outbound: found.Outbound}
	for name, content := range found.Files {
		p.files[strings.TrimPrefix(name, dir+"/")] = content
	}
	return p, nil
}

// configsDir returns the catalog's folder, or says what else the image is.
func configsDir(labels map[string]string) (string, error) {
	switch {
	case labels[labelConfigs] != "":
		return layer.Clean(labels[labelConfigs]), nil
	case labels[labelDatabase] != "":
		return "", errors.New(`it is a SQLite index, not a File-Based Catalog; ` +
			`convert it with "opm migrate IMAGE DIR", then run "catalog-audit check DIR"`)
	case labels[labelPackage] != "":
		return "", fmt.Errorf(`it is a bundle of the package %q, not a catalog; compare two bundles with `+
			`"catalog-audit diff OLD NEW", or try it in a catalog with "catalog-audit check CATALOG --candidate IMAGE"`, labels[labelPackage])
	}
	return "", fmt.Errorf(`it is neither a catalog nor a bundle, as it lacks the label %s; `+
		`name the image of your ClusterCatalog or CatalogSource, or build one with "opm generate dockerfile DIR"`, labelConfigs)
}
