package source

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/catalog-audit/catalog-audit/internal/base/memo"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/image"
	"github.com/catalog-audit/catalog-audit/internal/input/manifest"
	"github.com/catalog-audit/catalog-audit/pkg/bundle"
)

// Package fetches the bundles of one package, which share most of their content.
type Package struct {
	*Sources
	name    string
	reader  *bundle.Reader
	local   func() map[string][]folder
	fetched memo.Table[string, fetched]
	// unpinned records that an image was pulled by a tag that Identity left out.
	unpinned atomic.Bool
}

type fetched struct {
	content *bundle.Bundle
	err     error
}

// Package starts on a package. Drop the result to free what it has read.
func (s *Sources) Package(ctx context.Context, name string) *Package {
	p := &Package{Sources: s, name: name, reader: bundle.NewReader()}
	p.local = sync.OnceValue(func() map[string][]folder { return readFolders(ctx, p.reader, s.folders[name], s.Jobs) })
	return p
}

// Bundle returns a bundle's content, or why there is none.
func (p *Package) Bundle(ctx context.Context, listed catalog.Bundle) (*bundle.Bundle, error) {
	for _, byName := range []map[string][]folder{p.local(), p.unlabelled()} {
		if folders := byName[listed.Name]; len(folders) > 0 {
			return choose(folders, listed)
		}
	}
	content, err := p.Published(ctx, listed)
	if broken := p.local()[""]; err != nil && len(broken) > 0 {
		return nil, fmt.Errorf("%w; it may be the folder that could not be read, %w", err, broken[0].err)
	}
	return content, err
}

// Published is Bundle without the local folders.
func (p *Package) Published(ctx context.Context, listed catalog.Bundle) (*bundle.Bundle, error) {
	result := p.fetched.Get(listed.Fingerprint, func() fetched {
		content, err := p.fetch(ctx, listed)
		return fetched{content, err}
	})
	return result.content, result.err
}

func (p *Package) fetch(ctx context.Context, listed catalog.Bundle) (*bundle.Bundle, error) {
	if listed.Defect != "" {
		return nil, errors.New(listed.Defect)
	}
	noInline := errors.New("the catalog holds no CRDs for it")
	if len(listed.Objects) > 0 {
		content, err := p.reader.ReadObjects(listed.Objects)
		if err == nil {
			return content, nil
		}
		noInline = fmt.Errorf("its inline objects cannot be used (%w)", err)
		if !strings.Contains(listed.Image, "@") {
			p.unpinned.Store(true)
		}
	}
	if listed.Image == "" {
		return nil, fmt.Errorf("%w, and it names no image", noInline)
	}
	p.pulling <- struct{}{}
	defer func() { <-p.pulling }()
	pulled, err := p.images.Bundle(ctx, registryOnly(listed.Image), manifest.Distill)
	if errors.Is(err, image.ErrOffline) {
		return nil, fmt.Errorf("%w, and --offline forbids pulling its image; drop --offline or pass --bundles", noInline)
	}
	if err != nil {
		return nil, err
	}
	content, err := p.reader.Read(pulled.FS)
	return content, within(listed.Image, err)
}

// registryOnly keeps a catalog from naming a local file as an image.
func registryOnly(reference string) string {
	return "docker://" + strings.TrimPrefix(reference, "docker://")
}

// Identity names the content of a bundle without fetching it. It is empty if
// local folders are in play, or a tag cannot be resolved.
func (p *Package) Identity(ctx context.Context, listed catalog.Bundle) string {
	if len(p.folders[p.name])+len(p.folders[""]) > 0 {
		return ""
	}
	if len(listed.Objects) > 0 {
		return listed.Fingerprint
	}
	p.pulling <- struct{}{}
	defer func() { <-p.pulling }()
	digest, err := p.images.Resolve(ctx, registryOnly(listed.Image))
	if err != nil {
		return ""
	}
	return listed.Fingerprint + digest
}

// IdentitiesHeld reports whether Identity covered all that has been fetched.
func (p *Package) IdentitiesHeld() bool { return !p.unpinned.Load() }
