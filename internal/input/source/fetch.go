package source

import (
	"context"
	"errors"
	"fmt"
	"slices"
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
	fetched memo.Table[string, Found]
	// unpinned records that an image was pulled by a tag that Identity left out.
	unpinned atomic.Bool
}

// Package starts on a package. Drop the result to free what it has read.
func (s *Sources) Package(ctx context.Context, name string) *Package {
	p := &Package{Sources: s, name: name, reader: bundle.NewReader()}
	p.local = sync.OnceValue(func() map[string][]folder { return readFolders(ctx, p.reader, s.folders[name], s.Jobs) })
	return p
}

// Found is a bundle's content, or why there is none.
type Found struct {
	*bundle.Bundle
	Err error
	// Rivals are other copies that differ, and that may as well be the published one.
	Rivals []*bundle.Bundle
	// Conflict names the places that hold differing copies, if there are any.
	Conflict string
}

func (f *Found) tell(format string, args ...any) {
	if f.Conflict != "" {
		f.Conflict += ". "
	}
	f.Conflict += fmt.Sprintf(format, args...)
}

// passOver names a folder that was not used.
func (f *Found) passOver(path, reason string) {
	if f.Err != nil {
		f.Err = fmt.Errorf("%s was not used, as %s. Otherwise, %w", path, reason, f.Err)
		return
	}
	f.tell("%s was not used, as %s", path, reason)
}

// Bundle looks in the local folders, then at the inline objects, and then pulls.
func (p *Package) Bundle(ctx context.Context, listed catalog.Bundle) Found {
	if listed.Defect != "" {
		return Found{Err: errors.New(listed.Defect)}
	}
	folders := p.foldersOf(listed)
	if !slices.ContainsFunc(folders, func(f folder) bool { return f.mayBe(listed) }) {
		found := p.Published(ctx, listed)
		if len(folders) > 0 {
			found.passOver(folders[0].path, fmt.Sprintf("its version is %s, and the catalog's is %s", folders[0].content.Version, listed.Version))
		}
		if broken := p.local()[""]; found.Err != nil && len(broken) > 0 {
			found.Err = fmt.Errorf("%w; it may be the folder that could not be read, %w", found.Err, broken[0].err)
		}
		return found
	}
	found, path := choose(folders, listed)
	if found.Err != nil || len(listed.Objects) == 0 {
		return found
	}
	// Inline objects that are incomplete say nothing against the folder.
	if inline, err := p.reader.ReadObjects(listed.Objects); err == nil && !same(found.Bundle, inline) {
		found.Rivals = append(found.Rivals, inline)
		found.tell("%s differs from the inline objects of %s in the catalog. Update the one that is out of date", path, listed.Name)
	}
	return found
}

// Rebuilt is Bundle for an entry whose image or inline objects have changed. A local folder may
// hold the old content, so it does not stand in.
func (p *Package) Rebuilt(ctx context.Context, listed catalog.Bundle) Found {
	found, folders := p.Published(ctx, listed), p.foldersOf(listed)
	for _, f := range folders {
		switch {
		case found.Err != nil:
			found.passOver(f.path, "the catalog's entry ("+listed.Image+") has changed and the folder may be out of date; if it is the new content, pass it as --candidate")
			return found
		case f.err == nil && !same(found.Bundle, f.content):
			found.passOver(f.path, "it differs from what the catalog now has for "+listed.Name+" ("+listed.Image+")")
		}
	}
	return found
}

func (p *Package) foldersOf(listed catalog.Bundle) []folder {
	return slices.Concat(p.local()[listed.Name], p.unlabelled()[listed.Name])
}

// Published is Bundle without the local folders.
func (p *Package) Published(ctx context.Context, listed catalog.Bundle) Found {
	return p.fetched.Get(listed.Fingerprint, func() Found {
		content, err := p.fetch(ctx, listed)
		return Found{Bundle: content, Err: err}
	})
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
