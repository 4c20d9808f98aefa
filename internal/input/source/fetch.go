package source

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/catalog-audit/catalog-audit/internal/base/memo"
	"github.com/catalog-audit/catalog-audit/internal/input/bundle"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/image"
	"github.com/catalog-audit/catalog-audit/internal/input/manifest"
	"github.com/catalog-audit/catalog-audit/internal/input/repository"
)

// Package fetches the bundles of one package, which share most of their content.
type Package struct {
	*Sources
	name   string
	parser *bundle.Reader
	local  func() map[string][]folder
	// stamp is that of the --bundles folders that may hold its bundles. It is nil if there are none.
	stamp   func() string
	fetched memo.Table[string, Found] // by fingerprint
	pulled  memo.Table[string, Found] // by image
	// What a repository or a template has read of the package.
	operators memo.Table[*kept, operator]
	listed    memo.Table[folderAt, *repository.Folder]
	rendered  memo.Table[folderAt, func() (*catalog.Package, error)]
	parsed    memo.Table[string, func() (*catalog.Package, error)] // by the name and the digest of a catalog's only file
	contents  memo.Table[[2]string, folder]                        // by path and stamp
	// lister is set if only the outline of the package is wanted.
	lister *manifest.Parser
	// unnamed records that something was used which Identity does not name.
	unnamed atomic.Bool
	// unstamped records that the state of a repository's files does not explain all that was read: an image was asked for, or the disk failed.
	unstamped atomic.Bool
}

// Package starts on a package. Drop the result to free what it has read.
func (s *Sources) Package(ctx context.Context, name string) *Package {
	p := &Package{Sources: s, name: name, parser: bundle.NewReader()}
	var ownStamp func() string
	p.local, ownStamp = s.stampedFolders(ctx, p.parser, s.folders[name])
	if len(s.folders[name])+len(s.folders[""]) > 0 {
		p.stamp = func() string {
			if ownStamp() == "" || s.unlabelledStamp() == "" {
				return ""
			}
			return ownStamp() + s.unlabelledStamp()
		}
	}
	return p
}

// Found is a bundle's content, or why there is none.
type Found struct {
	*bundle.Bundle
	Err error
	// Rivals are other copies that differ, and that may as well be the published one.
	Rivals []*bundle.Bundle
	// Former is what a published bundle held before its folder was edited. Clusters that run it keep that.
	Former *bundle.Bundle
	// Conflict names the places that hold differing copies, if there are any.
	Conflict string
	// isDraft means that no cluster runs it, so that what it held before does not matter.
	isDraft bool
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

// Was notes what a bundle held when it was published, if the gates could tell that from what it holds now.
func (f *Found) Was(published Found) {
	if f.Err == nil && published.Err == nil && !f.isDraft && !sameFolders(f.Bundle, published.Bundle) {
		f.Former = published.Bundle
		f.tell("%s is published, and its folder has changed. Clusters that run it keep what it was, so the upgrades from it were judged with both", f.Name)
	}
}

// Bundle looks in the catalog's own folders and the --bundles ones, then at the inline objects, and then pulls.
func (p *Package) Bundle(ctx context.Context, listed catalog.Bundle) Found {
	if listed.Defect != "" {
		return Found{Err: errors.New(listed.Defect)}
	}
	folders := p.foldersOf(listed)
	if !anyMayBe(folders, listed) {
		found := p.fromCatalog(ctx, listed)
		if len(folders) > 0 {
			found.passOver(folders[0].path, fmt.Sprintf("its version is %s, and the catalog's is %s", folders[0].content.Version, listed.Version))
		}
		broken := p.local()[""]
		if len(broken)+len(p.unlabelled()[""]) > 0 {
			p.unnamed.Store(true) // that folder may be readable next time
		}
		if found.Err != nil && len(broken) > 0 {
			found.Err = fmt.Errorf("%w; it may be the folder that could not be read, %w", found.Err, broken[0].err)
		}
		return found
	}
	return p.fromFolders(folders, listed)
}

func anyMayBe(folders []folder, listed catalog.Bundle) bool {
	return slices.ContainsFunc(folders, func(f folder) bool { return f.mayBe(listed) })
}

func (p *Package) fromFolders(folders []folder, listed catalog.Bundle) Found {
	found, path := choose(folders, listed)
	if found.Err != nil || len(listed.Objects) == 0 {
		return found
	}
	// Inline objects that are incomplete say nothing against the folder.
	if inline, err := p.parser.ReadObjects(listed.Objects); err == nil && !same(found.Bundle, inline) {
		found.Rivals = append(found.Rivals, inline)
		found.tell("%s differs from the inline objects of %s in the catalog. Update the one that is out of date", path, listed.Name)
	}
	return found
}

// Rebuilt is Bundle for an entry whose image or inline objects have changed. A local folder may
// hold the old content, so it does not stand in.
func (p *Package) Rebuilt(ctx context.Context, listed catalog.Bundle) Found {
	found, folders := p.fromCatalog(ctx, listed), p.foldersOf(listed)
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
	own := p.ownFolders(listed)
	if anyMayBe(own, listed) {
		return own
	}
	return slices.Concat(own, p.local()[listed.Name], p.unlabelled()[listed.Name])
}

// Published is Bundle without the --bundles folders.
func (p *Package) Published(ctx context.Context, listed catalog.Bundle) Found {
	if own := p.ownFolders(listed); listed.Defect == "" && anyMayBe(own, listed) {
		return p.fromFolders(own, listed)
	}
	return p.fromCatalog(ctx, listed)
}

// fromCatalog takes the inline objects, or else the image.
func (p *Package) fromCatalog(ctx context.Context, listed catalog.Bundle) Found {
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
		content, err := p.parser.ReadObjects(listed.Objects)
		if err == nil {
			return content, nil
		}
		noInline = fmt.Errorf("its inline objects cannot be used (%w)", err)
	}
	if p.stamp != nil || len(listed.Objects) > 0 && !strings.Contains(listed.Image, "@") {
		p.unnamed.Store(true)
	}
	if listed.Image == "" {
		return nil, fmt.Errorf("%w, and it names no image", noInline)
	}
	found := p.pull(ctx, listed.Image)
	if errors.Is(found.Err, image.ErrOffline) && len(p.folders) > 0 {
		return nil, fmt.Errorf("%w, no --bundles folder holds it, and --offline forbids pulling its image", noInline)
	}
	if errors.Is(found.Err, image.ErrOffline) {
		return nil, fmt.Errorf("%w, and --offline forbids pulling its image; drop --offline or pass --bundles", noInline)
	}
	return found.Bundle, found.Err
}

func (p *Package) pull(ctx context.Context, name string) Found {
	p.unstamped.Store(true)
	return p.pulled.Get(name, func() Found {
		p.pulling <- struct{}{}
		defer func() { <-p.pulling }()
		pulled, err := p.images.Bundle(ctx, registryOnly(name), manifest.Distill)
		if err != nil {
			return Found{Err: err}
		}
		content, err := p.parser.Read(pulled.FS)
		return Found{Bundle: content, Err: within(name, err)}
	})
}

// registryOnly keeps a catalog from naming a local file as an image.
func registryOnly(reference string) string {
	return "docker://" + strings.TrimPrefix(reference, "docker://")
}

// Identity names the content of a bundle without fetching it. It is empty for a
// catalog's own folders, for others that may be changing, and for a tag that cannot be resolved.
func (p *Package) Identity(ctx context.Context, listed catalog.Bundle) string {
	switch {
	case len(listed.Folders) > 0, p.stamp != nil && p.stamp() == "":
		return ""
	case p.stamp != nil:
		return listed.Fingerprint + p.stamp()
	case len(listed.Objects) > 0:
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
func (p *Package) IdentitiesHeld() bool { return !p.unnamed.Load() }
