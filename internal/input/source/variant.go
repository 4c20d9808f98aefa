package source

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/blang/semver/v4"
	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/disk"
	"github.com/catalog-audit/catalog-audit/internal/input/git"
	"github.com/catalog-audit/catalog-audit/internal/input/layout"
	"github.com/catalog-audit/catalog-audit/internal/input/repository"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// variant is a bundle of an operator's own repository, or its CRDs if it has none.
type variant struct {
	folder
	pkg string
	// files is nil for a bundle.
	files []string
	// stamp is equal for equal content.
	stamp string
}

// crdsName stands for the package of CRDs that come with no bundle.
const crdsName = "crds"

// bundleAt reads a bundle's folder.
func (m *moment) bundleAt(path string) *variant {
	return m.read.Get(path, func() *variant {
		read := readFolder(m.reader, path, m.Disk(path))
		stem, _, _ := strings.Cut(read.content.Name, ".")
		return &variant{folder: read, pkg: cmp.Or(read.content.Package, stem, disk.Base(path)), stamp: read.content.Listing().Stamp}
	})
}

// crdsIn reads some files as one set of CRDs.
func (m *moment) crdsIn(files ...string) *variant {
	return m.read.Get(strings.Join(files, "\x00"), func() *variant {
		dir, sum := layout.Common(lists.Map(files, filepath.Dir)), sha256.New()
		for _, path := range files {
			data, _ := m.ReadFile(path, catalog.MaxDocumentSize) // reading the CRDs reports a fault
			fmt.Fprintf(sum, "%x", sha256.Sum256(data))
		}
		content, err := m.reader.ReadCRDs(onlyFiles(m.Disk, files)(dir), ".")
		return &variant{folder: folder{path: dir, content: content, err: within(dir, err)}, pkg: crdsName, files: files, stamp: string(sum.Sum(nil))}
	})
}

func (v *variant) kind() result.FoundKind {
	if v.files != nil {
		return result.FoundCRDs
	}
	return result.FoundBundle
}

// label tells a variant from the others of its package.
func (v *variant) label(all []string) string {
	if len(lists.Filter(all, func(path string) bool { return disk.Base(path) == disk.Base(v.path) })) == 1 {
		return disk.Base(v.path)
	}
	label, _ := filepath.Rel(layout.Common(all), v.path)
	return label
}

// drafts holds the packages that were made of an operator's own repository, with their bundles' content.
type drafts struct {
	built
	contents map[[2]string]folder // by path and stamp
}

func newDrafts() drafts { return drafts{built{}, map[[2]string]folder{}} }

func (d drafts) read(ctx context.Context, into *Package) (*catalog.Package, error) {
	for key, content := range d.contents {
		into.contents.Get(key, func() folder { return content })
	}
	return d.built.read(ctx, into)
}

// versions gives the release the version of its tag, and the work tree a higher one, since a CSV in git often holds a placeholder.
func (l line) versions() (released, next semver.Version) {
	if l.released != nil {
		released, _ = semver.ParseTolerant(l.released.content.Version)
	}
	if tag, isVersion := git.ParseTag(l.from.ref); isVersion && !l.from.isBase && !l.isArchived {
		released = tag.Version
	}
	next, _ = semver.ParseTolerant(l.now.content.Version)
	if tag, isVersion := git.ParseTag(l.tagged); isVersion {
		next = tag.Version
	}
	if next.LTE(released) {
		next = semver.Version{Major: released.Major, Minor: released.Minor, Patch: released.Patch + 1, Pre: []semver.PRVersion{{VersionStr: gate.Unreleased}}}
	}
	return released, next
}

// add makes the package in which next, unless it is nil, replaces the release. No file declares that, so its entries name none.
func (d drafts) add(l line, next *variant, isCandidate bool) {
	if l.released == nil && next == nil {
		return
	}
	const channel = "next"
	p := &catalog.Package{Name: l.name, DefaultChannel: channel}
	from, to := l.versions()
	var entry declcfg.ChannelEntry
	put := func(v *variant, version semver.Version, isDraft bool) {
		b := d.bundle(l.now.pkg, v, version, isDraft)
		b.Candidate, b.Placed = isDraft && isCandidate, isDraft
		entry = declcfg.ChannelEntry{Name: b.Name, Replaces: entry.Name}
		p.Bundles = append(p.Bundles, b)
		p.Put(channel, catalog.Entry{ChannelEntry: entry})
	}
	if l.released != nil {
		put(l.released, from, false)
	}
	if next != nil {
		put(next, to, true)
	}
	if l.released == nil {
		p.Notices = append(p.Notices, catalog.Notice{
			Kind: rule.Unjudged, Bundle: entry.Name, File: filepath.ToSlash(next.path),
			Message: fmt.Sprintf("no upgrade to %s was checked, as %s has no such bundle or CRDs; if it is a first release, waive the rule %s", filepath.ToSlash(next.path), l.from.ref, rule.Unjudged),
		})
	}
	d.built[l.name] = p.Seal()
}

// addGone keeps a run from passing if a released variant is no longer found.
func (d drafts) addGone(l line) {
	what := filepath.ToSlash(l.released.path) + " was a bundle"
	if l.released.files != nil {
		what = filepath.ToSlash(l.released.files[0]) + " held a CRD that was"
	}
	d.built[l.name] = (&catalog.Package{Name: l.name, Notices: []catalog.Notice{{
		Kind:    rule.Unjudged,
		Message: fmt.Sprintf("%s in %s, and is gone, so no upgrade from it was checked; if that is meant, waive the rule %s", what, l.from.ref, rule.Unjudged),
	}}}).Seal()
}

// bundle lists a variant under a version of our choosing. It gets no relations, as there is no catalog that could meet them.
func (d drafts) bundle(pkg string, v *variant, version semver.Version, isDraft bool) catalog.Bundle {
	content := *v.content
	content.Name, content.Version = pkg+".v"+version.String(), version.String()
	listing := v.content.Listing()
	listing.Name, listing.Package = content.Name, pkg
	b := repository.Render(listing, "")
	if v.files != nil || v.err != nil {
		b = catalog.Bundle{Name: content.Name}
	}
	place := catalog.Folder{Path: v.path, Stamp: content.Name + v.stamp}
	b.Version, b.Release, b.Relations, b.Folders = content.Version, "", nil, []catalog.Folder{place}
	d.contents[[2]string{place.Path, place.Stamp}] = folder{path: v.path, content: &content, err: v.err, isDraft: isDraft}
	return b
}

// Manifests lists the files in the work tree of a package's newest bundle, if the source is an operator's own repository.
func (s *Source) Manifests(pkg string) Manifests {
	v := s.variants[pkg]
	if v == nil {
		return Manifests{}
	}
	if v.files != nil {
		return Manifests{s.view.Disk, slices.Clone(v.files)}
	}
	return s.sources.Manifests(v.path)
}
