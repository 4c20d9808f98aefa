package source

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/disk"
	"github.com/catalog-audit/catalog-audit/internal/input/image/filetree"
	"github.com/catalog-audit/catalog-audit/internal/input/repository"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Files are those of the work tree.
func (s *Sources) Files() disk.Disk { return s.workTree.Disk }

func overlayOf(texts map[string][]byte) *disk.Overlay {
	var overlay disk.Overlay
	for _, path := range slices.Sorted(maps.Keys(texts)) {
		overlay.Mount(path, filetree.FromBytes(map[string][]byte{"text": texts[path]}), "text")
	}
	return &overlay
}

// Edited is the later side of a change once more, for one package: with other texts in some files,
// by path, and other edges in the flags of some candidates, by name. It writes nothing.
func (p *Package) Edited(ctx context.Context, sides Sides, texts map[string][]byte, flags map[string]repository.Flags) (edited *Source, err error) {
	files := p.workTree.with(overlayOf(texts))
	if sides.history != nil {
		h := *sides.history
		if h.now, err = p.momentOf(ctx, sides.After.Origin.Source, files); err == nil {
			edited, _ = p.catalogsOf(h, sides.After.Origin)
		}
		return edited, err
	}
	origin := sides.plain.Origin
	switch {
	case origin.Kind == result.FromImage || origin.Kind == result.FromStdin || sides.plain.only != nil && origin.Kind != result.FromTemplate && !files.differs(origin.Source):
		edited = new(*sides.plain)
		edited.view, edited.amendments = files, nil
	case files.IsFolder(origin.Source):
		edited, err = p.openFolder(ctx, files, origin.Source, origin.Kind)
	default:
		var data []byte
		if data, err = files.ReadFile(origin.Source, catalog.MaxFileSize); err == nil {
			edited, err = p.openText(ctx, files, origin.Source, data)
		}
	}
	var candidates []*Proposed
	for _, c := range sides.Candidates {
		if err == nil && c.Package == p.name {
			c, err = p.reread(*c, files, flags)
			candidates = append(candidates, c)
		}
	}
	if err == nil {
		edited, _, err = p.withAndWithout(ctx, edited, candidates)
	}
	if err != nil {
		return nil, err
	}
	if edited.edited = sides.After.edited; edited.kept != nil {
		edited.kept.before, edited.kept.sameSource = sides.After.kept.before, sides.After.kept.sameSource
	}
	return edited, nil
}

func (p *Package) reread(c Proposed, files *view, flags map[string]repository.Flags) (_ *Proposed, err error) {
	own := *c.Flags
	if edges, edited := flags[c.Name]; edited {
		own.Replaces, own.Skips, own.SkipRange = edges.Replaces, edges.Skips, edges.SkipRange
	}
	if !c.isImage {
		read := readFolder(p.parser, c.Path, files.Disk(c.Path))
		c.Folder = repository.NewFolder(c.Path, files.Disk(c.Path), read.content.Listing(), read.err)
		c.config, err = repository.ReadReleaseConfig(files.Disk, c.Path, c.home)
	}
	c.Folder = c.AsCandidate(c.Package, &own)
	return &c, err
}

// TemplateOf finds the template that a package's catalog file is rendered from. It looks
// in the whole git work tree, since a source may be one catalog of a repository.
func (p *Package) TemplateOf(ctx context.Context, sides Sides, file string) string {
	top, found := disk.Climb(filepath.Dir(file), func(dir string) bool { return p.workTree.Exists(filepath.Join(dir, ".git")) })
	if !found || p.workTree.Same(top, sides.After.Origin.Source) && p.parts[sides.After.Origin.Source] == nil {
		return ""
	}
	// Of a folder that stands for several sources, p would search only those.
	plain := &Sources{Jobs: p.Jobs, workTree: p.workTree, layout: p.layout}
	kind := plain.kindOf(ctx, p.workTree, top, false)
	if kind != result.FromRepository && kind != result.FromCatalogs {
		return ""
	}
	whole, err := plain.openFolder(ctx, p.workTree, top, kind)
	if err != nil {
		return ""
	}
	whole.sources, whole.kept.sources = p.Sources, p.Sources
	catalogs, _ := whole.Catalogs(ctx, slices.Concat(whole.Releases, whole.Others)) // those of a repository are read later
	for _, c := range catalogs {
		listed, err := p.In(ctx, c)
		if err == nil && listed.Template != "" && slices.ContainsFunc(listed.Channels, func(c catalog.Channel) bool {
			return slices.ContainsFunc(c.Entries, func(e catalog.Entry) bool { return p.workTree.Same(e.File, file) })
		}) {
			return listed.Template
		}
	}
	return ""
}
