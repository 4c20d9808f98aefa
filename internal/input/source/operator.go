package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/memo"
	"github.com/catalog-audit/catalog-audit/internal/input/bundle"
	"github.com/catalog-audit/catalog-audit/internal/input/git"
	"github.com/catalog-audit/catalog-audit/internal/input/layout"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// moment is an operator's own repository in one state.
type moment struct {
	*view
	// ref and commit are empty for the work tree.
	ref, commit string
	// isBase means that the ref is where a change starts from, and no release.
	isBase bool
	// root is the folder that was searched.
	root  string
	found layout.Operator
	// variants are always judged. The rest of what was found is read only if it changes.
	variants []*variant
	reader   *bundle.Reader
	read     memo.Table[string, *variant]
}

// history is the states of an operator's own repository that a change involves.
type history struct {
	// released is what users run, and now what they will upgrade to.
	released, now *moment
	// base is the branch that the change is meant for. It is nil if all since the release counts as the change.
	base *moment
	// given is now before any edit that is being tried. It decides which copies are judged, so that the packages stay the same.
	given *moment
	// tagged is the tag of now, if that is itself a release.
	tagged string
	// how says why released was taken for the release.
	how string
	// isCandidate means that all of the work tree's bundle is new, as only the release is there to compare it with.
	isCandidate bool
}

// isOperator reports whether a source is to be read as an operator's own repository. A candidate needs a catalog.
func (s *Sources) isOperator(ctx context.Context, name string, change Change) bool {
	return name != "-" && len(change.Candidates) == 0 && s.workTree.IsFolder(name) && s.kindOf(ctx, s.workTree, name, true) == result.FromOperator
}

func (s *Sources) momentOf(ctx context.Context, dir string, from *view) (*moment, error) {
	tree, err := s.scan(ctx, from, dir)
	if err != nil {
		return nil, err
	}
	m := &moment{view: from, root: tree.Root, found: tree.Operator(), reader: bundle.NewReader()}
	m.variants = lists.Map(m.found.Bundles, m.bundleAt)
	if len(m.found.CRDs) > 0 {
		m.variants = append(m.variants, m.crdsIn(m.found.CRDs...))
	}
	return m, nil
}

// momentAt reads the commit that a ref names.
func (s *Sources) momentAt(ctx context.Context, dir, ref string) (*moment, error) {
	revision, err := git.OpenAt(ctx, dir, ref, s.offline)
	if err != nil {
		return nil, err
	}
	s.releases = append(s.releases, revision)
	m, err := s.momentOf(ctx, dir, &view{Disk: revision.Disk(), under: s.workTree, differs: revision.Changed, isPast: true})
	if err == nil {
		m.ref, m.commit = ref, revision.Commit
	}
	return m, err
}

// historyOf finds the release: the one that the user names, or else the highest version tag, or else the base of the change.
func (s *Sources) historyOf(ctx context.Context, dir string, change Change, then *view) (h history, err error) {
	if h.now, err = s.momentOf(ctx, dir, s.workTree); err != nil {
		return h, err
	}
	ref := change.Released
	h.given, h.how = h.now, "as --released says"
	var tag git.Tag
	switch {
	case then != nil:
		if h.base, err = s.momentOf(ctx, dir, then); err != nil {
			return h, err
		}
		h.base.ref, h.base.commit, h.base.isBase = change.Since, s.revision.Commit, true
	case ref == "":
		ref, h.how = change.Since, "as --since says"
	}
	if ref == "" {
		place := dir // in a repository of several projects, each may have tags of its own
		if len(h.now.variants) > 0 && h.now.variants[0].files == nil {
			place = layout.Common(lists.Map(h.now.variants, func(v *variant) string { return v.path }))
		}
		tag, _ = git.CloneOf(place).LastRelease(ctx, change.Since, lists.Map(h.now.variants, func(v *variant) string { return v.pkg }))
		ref, h.how = tag.Name, "the highest version tag"
		if tag.OnLine {
			h.how += " of this release branch's line"
		}
	}
	switch {
	case ref == "" && h.base == nil:
		return h, fmt.Errorf("%q holds an operator's bundle or CRDs, and git shows no version tag, such as v1.2.0, of a release to compare them with. "+
			"Run `git fetch --tags`, or name the release with --released REF, or a branch with --since. Without git, run `catalog-audit diff OLD NEW`", dir)
	case ref == "":
		h.released, h.base, h.how = h.base, nil, "the base of the change, as the clone has no version tag"
		return h, nil
	}
	h.released, err = s.momentAt(ctx, dir, ref)
	if err == nil && tag.IsHead && !h.hasEdits() { // the release itself is being built
		if tag.Previous == "" {
			h.how += ", which is this very commit, with no release before it"
		} else {
			ref, h.tagged, h.how = tag.Previous, ref, "the one before "+ref+", which is this very commit"
			h.released, err = s.momentAt(ctx, dir, ref)
		}
	}
	if err != nil {
		return h, fmt.Errorf("the release %s: %w", ref, err)
	}
	return h, nil
}

// hasEdits reports whether anything that could be judged differs from the release. A new installer, which a build may write, could not.
func (h history) hasEdits() bool {
	now, was := h.now.found, h.released.found
	files := lists.Map(was.Loose, func(f layout.CRDFile) string { return f.Path })
	return slices.ContainsFunc(slices.Concat(now.Bundles, now.Archived, was.Bundles, files), h.now.differsFrom(h.released.view))
}

// operatorSides makes a small catalog for each side of a change. Each has the release, and a bundle that replaces it.
// then is nil unless --since names a branch.
func (s *Sources) operatorSides(ctx context.Context, dir string, change Change, then *view) (sides Sides, err error) {
	h, err := s.historyOf(ctx, dir, change, then)
	if err != nil {
		return sides, err
	}
	h.isCandidate = h.base == nil && change.Baseline == ""
	sides.history = &h
	sides.After, sides.Before = s.catalogsOf(h, result.Catalog{Source: dir, Kind: result.FromOperator})
	sides.Released = &result.Released{Ref: h.released.ref, Commit: h.released.commit, How: h.how}
	if change.Since != "" {
		sides.Before.Origin.Since, sides.Before.Origin.Commit = change.Since, cmp.Or(h.base, h.released).commit
	}
	tree, err := s.scan(ctx, h.now.view, dir)
	if err != nil {
		return sides, err
	}
	for _, place := range tree.Product(s.layout.Declared).Catalogs {
		sides.After.note(result.Found{Kind: result.FoundCatalog, Path: place.Path}, errors.New("it is a catalog beside the operator; check it by itself, as SOURCE"))
	}
	if then != nil {
		sides.After.earlier = sides.Before
	}
	if change.Baseline != "" {
		if sides.Before, sides.Report, err = s.Baseline(ctx, change.Baseline); err == nil && sides.Report == nil {
			err = fmt.Errorf("an operator's own repository is compared with a saved report or a git ref; to try a bundle against a catalog, run `catalog-audit check %s --candidate BUNDLE`", change.Baseline)
		}
	}
	return sides, err
}

func (s *Sources) catalogsOf(h history, origin result.Catalog) (after, before *Source) {
	later, earlier := newDrafts(), newDrafts()
	after = &Source{Origin: origin, sources: s, view: h.now.view, only: later, variants: map[string]*variant{}}
	before = &Source{Origin: origin, sources: s, view: cmp.Or(h.base, h.released).view, only: earlier}
	for _, line := range h.lines() {
		if line.now == nil {
			later.addGone(line)
			continue
		}
		earlier.add(line, line.base, false)
		later.add(line, line.now, h.isCandidate)
		after.variants[line.name] = line.now
		if found := (result.Found{Kind: line.now.kind(), Path: filepath.ToSlash(line.now.path)}); !slices.ContainsFunc(after.Found, func(f result.Found) bool { return f.Path == found.Path && f.Kind == found.Kind }) {
			after.note(found, nil)
		}
	}
	return after, before
}

// line is one variant through the history. Any of its states may be nil.
type line struct {
	// name is that of its package in the report.
	name                string
	released, base, now *variant
	// from is where released was read.
	from *moment
	// tagged is the tag that gives now its version, if any.
	tagged string
	// isArchived means that released keeps one version, which need not be that of the tag.
	isArchived bool
}

// lines follows each variant of the work tree back, and adds those that the change removes, and what else has changed.
func (h history) lines() (lines []line) {
	earlier := cmp.Or(h.base, h.released)
	for _, v := range h.now.variants {
		l := line{now: v, released: h.released.match(v, true), from: h.released, tagged: h.tagged}
		if h.base != nil {
			l.base = h.base.match(v, false)
		}
		if l.released == nil && l.base != nil { // it has had no release, so the change is compared with the base
			l.released, l.base, l.from = l.base, nil, h.base
		}
		lines = append(lines, l)
	}
	for _, gone := range earlier.variants {
		isFollowed := slices.ContainsFunc(lines, func(l line) bool { return l.base == gone || l.released == gone })
		if released := h.released.match(gone, false); !isFollowed && released != nil && gone.files == nil {
			lines = append(lines, line{released: released, from: h.released})
		}
	}
	for i, l := range lines {
		v := cmp.Or(l.now, l.released)
		lines[i].name = v.pkg
		samePackage := lists.Filter(lines, func(other line) bool { return cmp.Or(other.now, other.released).pkg == v.pkg })
		if len(samePackage) > 1 {
			lines[i].name += "/" + filepath.ToSlash(v.label(lists.Map(samePackage, func(other line) string { return cmp.Or(other.now, other.released).path })))
		}
	}
	return h.withLoose(h.withArchived(lines))
}

// match finds a variant as it was: in the same folder, or else in one of that name, or else as the only bundle of its package.
// With orOther, a variant that is new follows any bundle of its package, or the CRDs from before there was a bundle.
func (m *moment) match(v *variant, orOther bool) *variant {
	kin := lists.Filter(m.variants, func(other *variant) bool { return other.pkg == v.pkg })
	for _, fits := range []func(*variant) bool{
		func(other *variant) bool { return other.path == v.path },
		func(other *variant) bool {
			return other.pkg == v.pkg && filepath.Base(other.path) == filepath.Base(v.path)
		},
		func(other *variant) bool { return other.pkg == v.pkg && (len(kin) == 1 || orOther) },
		func(other *variant) bool { return orOther && (other.files != nil || v.files != nil) },
	} {
		if i := slices.IndexFunc(m.variants, fits); i >= 0 {
			return m.variants[i]
		}
	}
	return nil
}

// Upgrades gives, for each variant in an operator's own repository, the release and what follows it: the work tree, or the ref next.
// A branch in change.Since stands for the release. It reports false for a source of any other kind.
func (s *Sources) Upgrades(ctx context.Context, dir string, change Change, next string) (pairs [][2]Side, isOperator bool, err error) {
	if !s.isOperator(ctx, dir, change) {
		return nil, false, nil
	}
	then, err := s.baseOf(ctx, dir, change)
	if err != nil {
		return nil, true, err
	}
	h, err := s.historyOf(ctx, dir, change, then)
	if err == nil && next != "" {
		h.now, err = s.momentAt(ctx, dir, next)
		h.given = h.now
	}
	if err != nil {
		return nil, true, err
	}
	if h.base != nil && change.Released == "" {
		h.released = h.base
	}
	h.base = nil
	for _, l := range h.lines() {
		if l.now == nil || l.released == nil || len(change.Packages) > 0 && !slices.Contains(change.Packages, l.name) {
			continue
		}
		if err := cmp.Or(within(h.released.ref, l.released.err), l.now.err); err != nil {
			return nil, true, err
		}
		pairs = append(pairs, [2]Side{{l.released.content, l.name + " " + h.released.ref}, {l.now.content, cmp.Or(next, h.tagged, "the work tree")}})
	}
	if len(pairs) == 0 {
		return nil, true, fmt.Errorf("%s has no such bundle or CRDs at %s to compare with", dir, h.released.ref)
	}
	return pairs, true, nil
}
