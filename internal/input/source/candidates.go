package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/blang/semver/v4"

	"github.com/catalog-audit/catalog-audit/internal/input/bundle"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/disk"
	"github.com/catalog-audit/catalog-audit/internal/input/manifest"
	"github.com/catalog-audit/catalog-audit/internal/input/repository"
	"github.com/catalog-audit/catalog-audit/internal/input/template"
)

// Candidate is an unpublished bundle, as a user names it.
type Candidate struct {
	// Source is a bundle folder or image.
	Source string
	repository.Flags
}

// Proposed is a Candidate that has been read. Its Path is the source that was named.
type Proposed struct {
	*repository.Folder
	// Package is the one that it is for, even if its annotations name another.
	Package string
	isImage bool
	version semver.Version
	// config is nil unless the folder has a release-config.yaml.
	config *repository.ReleaseConfig
	// home is the folder of its package in the source, if that is a repository.
	home string
}

// PlacedBy names what says on which OpenShift releases the candidate is published.
func (c *Proposed) PlacedBy() string {
	if c.config != nil {
		return c.config.Path
	}
	return "its com.redhat.openshift.versions (" + cmp.Or(c.OpenShift, "not set") + ")"
}

// readCandidates puts the lowest version first, so that each may replace the one before.
func (s *Sources) readCandidates(ctx context.Context, into *Source, change Change) (all []*Proposed, err error) {
	reader := bundle.NewReader()
	for _, given := range change.Candidates {
		c, err := s.readCandidate(ctx, reader, into, given, change.Packages)
		if err == nil && !c.isImage {
			c.home = into.home(c.Package)
			c.config, err = repository.ReadReleaseConfig(s.workTree.Disk, c.Path, c.home)
		}
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(all, func(other *Proposed) bool { return other.Package == c.Package && other.Name == c.Name }) {
			return nil, fmt.Errorf("%s: another candidate is named %s too", given.Source, c.Name)
		}
		all = append(all, c)
	}
	slices.SortStableFunc(all, func(a, b *Proposed) int {
		return cmp.Or(cmp.Compare(a.Package, b.Package), a.version.Compare(b.version))
	})
	return all, nil
}

func (s *Sources) readCandidate(ctx context.Context, reader *bundle.Reader, into *Source, given Candidate, packages []string) (*Proposed, error) {
	if within, _ := manifest.Find(ctx, s.workTree.Disk, given.Source); len(within) == 1 { // it may lie one folder below its version's
		given.Source = within[0].Path
	}
	files, err := s.bundleFiles(ctx, given.Source)
	if err != nil {
		return nil, err
	}
	content, err := reader.Read(files)
	if err != nil {
		return nil, within(given.Source, err)
	}
	pkg := content.Package
	if into.kept != nil {
		pkg = cmp.Or(into.kept.Owner(given.Source), pkg)
	}
	if pkg == "" && len(packages) == 1 {
		pkg = packages[0]
	}
	version, errVersion := semver.Parse(content.Version)
	switch {
	case errVersion != nil:
		err = fmt.Errorf("the CSV's spec.version %q is not a semantic version", content.Version)
	case content.AnnotationsErr != nil: // even with --package, since the file also names the channels
		err = content.AnnotationsErr
	case pkg == "":
		err = errors.New("it has no metadata/annotations.yaml that names a package; give the folder that holds manifests/ and metadata/, or add --package")
	case !filepath.IsLocal(pkg) || filepath.Base(pkg) != pkg:
		err = fmt.Errorf("%q is not the name of a package", pkg)
	case len(packages) > 0 && !slices.Contains(packages, pkg):
		err = fmt.Errorf("it belongs to %s, which --package leaves out", pkg)
	case given.SkipRange != "" && !catalog.IsRange(given.SkipRange):
		err = fmt.Errorf("%q is not a range that OLM reads; write one such as \">=1.0.0 <2.0.0\"", given.SkipRange)
	}
	folder := repository.NewFolder(given.Source, files, content.Listing(), nil).AsCandidate(pkg, &given.Flags)
	return &Proposed{Folder: folder, Package: pkg, isImage: !s.workTree.IsFolder(given.Source), version: version}, within(given.Source, err)
}

// withAndWithout gives a source after and before the pull request that adds some candidates. With none, there is no before.
func (s *Sources) withAndWithout(ctx context.Context, plain *Source, candidates []*Proposed) (with, without *Source, err error) {
	if len(candidates) == 0 {
		return plain, nil, nil
	}
	if plain.kept == nil {
		with = new(*plain)
		for _, c := range candidates {
			with.amend(c.Package, c.addTo)
		}
		return with, plain, nil
	}
	var added, removed disk.Overlay
	spots := make([]repository.Spot, len(candidates))
	for i, c := range candidates {
		outliner := s.Package(ctx, c.Package)
		outliner.lister = manifest.NewParser()
		spots[i] = plain.kept.SpotFor(ctx, plain.Origin.Source, c.Package, c.Folder, reader{outliner, plain.view})
	}
	for i, c := range slices.Backward(candidates) {
		// Without a folder that a published one follows, the older ones would seem never to have been published.
		taken := plain.view.Exists(spots[i].Bundle)
		if taken && !slices.ContainsFunc(spots[i].Followers, func(path string) bool { return !removed.Touches(path) }) {
			removed.Hide(spots[i].Version)
		}
		if taken && !spots[i].Inside {
			s.WarnOfStandIn(c.Name)
		}
		if !spots[i].Inside {
			added.Mount(spots[i].Bundle, c.Files, ".")
		}
		if !spots[i].Inside && c.config != nil { // which may lie above the bundle
			added.Copy(filepath.Join(spots[i].Bundle, filepath.Base(c.config.Path)), plain.view.Disk, c.config.Path)
		}
	}
	with, err = s.openFolder(ctx, plain.view.with(&added), plain.Origin.Source, plain.Origin.Kind)
	if err != nil {
		return nil, nil, err
	}
	for i, c := range candidates {
		with.kept.Propose(spots[i].Bundle, c.Flags)
		with.amend(c.Package, func(_ context.Context, _ *Catalog, p *catalog.Package) { c.relocate(p, spots[i].Bundle) })
	}
	without, err = s.openFolder(ctx, plain.view.with(&removed), plain.Origin.Source, plain.Origin.Kind)
	return with, without, err
}

// addTo is for a catalog or a template that lies in no repository.
func (c *Proposed) addTo(ctx context.Context, to *Catalog, p *catalog.Package) {
	s := to.source
	if admitted, _ := repository.Admits(c.OpenShift, to.release); !admitted && s.only == nil && c.config == nil && len(c.Flags.Channels) == 0 {
		return
	}
	site := repository.Site{Package: p, Release: cmp.Or(s.Release(), to.release), CSVOf: func(b catalog.Bundle) manifest.Listing {
		fetcher := reader{s.sources.Package(ctx, p.Name), s.view}
		if whole, err := to.readAny(ctx, fetcher.Package); err == nil && !b.Candidate && whole.Holds(b.Name) { // p may be an outline
			b = *whole.Bundle(b.Name)
		}
		return fetcher.CSVOf(ctx, b)
	}}
	if p.Built != nil {
		site.Template = filepath.Base(p.Built.File)
	}
	if p.Built != nil && p.Built.Mode == template.Semver {
		site.Schema = template.Semver
	}
	site.Add(ctx, c.Folder, c.config)
	c.relocate(p, c.Path)
}

// relocate makes a package name the candidate's real files, and none for an image, in place of those in the folder where it was put.
func (c *Proposed) relocate(p *catalog.Package, folder string) {
	rename := func(file string) string {
		rest, inFolder := strings.CutPrefix(file+"/", path.Clean(filepath.ToSlash(folder))+"/")
		switch {
		case !inFolder:
			return file
		case c.isImage:
			return ""
		}
		return path.Join(filepath.ToSlash(c.Path), rest)
	}
	p.Relocate(rename)
	for i, b := range p.Bundles {
		if b.Name == c.Name && len(b.Folders) == 1 {
			p.Bundles[i].Folders = []catalog.Folder{{Path: filepath.FromSlash(rename(filepath.ToSlash(filepath.Clean(b.Folders[0].Path)))), Files: b.Folders[0].Files, Stamp: b.Folders[0].Stamp}}
		}
	}
	for i, n := range p.Notices {
		p.Notices[i].Message = strings.ReplaceAll(n.Message, filepath.ToSlash(folder)+"/", path.Clean(filepath.ToSlash(c.Path))+"/")
	}
}

// WarnOfStandIn tells the user that a candidate has the name of a published bundle.
func (s *Sources) WarnOfStandIn(bundle string) {
	s.Warn(bundle + " is listed already, so the candidate stands in for it; if that bundle is published, the candidate needs a new CSV name")
}
