package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/memo"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/git"
	"github.com/catalog-audit/catalog-audit/internal/input/layout"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Change is how a user names a change to a source. The zero value names none.
type Change struct {
	// Since is a git ref, and Baseline a catalog or a saved report. At most one is set.
	Since, Baseline string
	Candidates      []Candidate
	// Packages are those that the user has asked about, if any.
	Packages []string
	// Released is the git ref of the release that users run, for an operator's own repository.
	Released string
	Layout
	// Texts stand in for some files of the work tree, by path.
	Texts map[string][]byte
	// Scans is optional.
	Scans *Scans
}

// Scans holds what takes a pass over a whole repository. The runs of one fix share it, since
// their edits are only in memory, and change nothing that a package provides or requires.
type Scans struct {
	revision *git.Revision
	mentions mentions
}

// Sides is a source before and after a change.
type Sides struct {
	After *Source
	// Before is nil if there is no change, or if Report holds the text of a saved report instead.
	Before *Source
	Report []byte
	// Candidates is in order of package and version.
	Candidates []*Proposed
	// Released is set for an operator's own repository.
	Released *result.Released

	// plain is After without the candidates.
	plain *Source
	// history is set instead of plain for an operator's own repository.
	history *history
}

// Sides opens a source, and what it is compared with. Every way to name a change ends in the same two sides.
func (s *Sources) Sides(ctx context.Context, name string, change Change) (sides Sides, err error) {
	s.layout, s.scans = change.Layout, cmp.Or(change.Scans, s.scans)
	if name, err = s.together(name); err != nil {
		return sides, err
	}
	name = s.pastLink(ctx, name)
	then, err := s.baseOf(ctx, name, change)
	if err != nil {
		return sides, err
	}
	// What a sparse checkout lacks is neither removed nor out of reach, whatever names the change.
	if change.Since == "" && (change.Baseline != "" || len(change.Candidates) > 0) && s.workTree.IsFolder(name) && git.IsSparse(ctx, name) {
		if _, err := s.openRevision(ctx, name, "HEAD"); err != nil {
			return sides, err
		}
	}
	if len(change.Texts) > 0 {
		s.workTree = s.workTree.with(overlayOf(change.Texts))
	}
	switch {
	case s.isOperator(ctx, name, change):
		return s.operatorSides(ctx, name, change, then)
	case change.Released != "":
		return sides, fmt.Errorf("--released is for an operator's own repository, and %s holds no bundle or CRDs that are being worked on; to compare a catalog with a git ref, use --since", name)
	}
	plain, err := s.Catalog(ctx, name)
	if err != nil {
		return sides, err
	}
	sides.plain = plain
	sides.Candidates, err = s.readCandidates(ctx, plain, change)
	if err != nil {
		return sides, fmt.Errorf("candidate: %w", err)
	}
	// earlier is the same source before the change, where that is known.
	var earlier *Source
	sides.After, earlier, err = s.withAndWithout(ctx, plain, sides.Candidates)
	switch {
	case err != nil:
		return sides, err
	case change.Since != "":
		earlier, err = s.asItWas(ctx, sides.After, then, change.Since)
		if err != nil {
			return sides, fmt.Errorf("--since %s: %w", change.Since, err)
		}
		sides.Before = earlier
	case change.Baseline != "":
		sides.Before, sides.Report, err = s.Baseline(ctx, change.Baseline)
		if err != nil {
			return sides, fmt.Errorf("baseline (a catalog or a JSON report): %w", err)
		}
	default:
		sides.Before = earlier
	}
	if sides.After.kept != nil {
		sides.After.kept.mentions = &s.scans.mentions
	}
	sides.link(earlier)
	return sides, nil
}

// link tells the later side what it has changed from, and takes the candidates out of the earlier one.
func (sides Sides) link(earlier *Source) {
	after, before := sides.After, sides.Before
	if before == earlier {
		after.earlier = earlier
	}
	switch {
	case after.kept == nil:
	case before != nil && before.kept != nil:
		after.kept.follow(before.kept, before == earlier)
	case earlier != nil && earlier.kept != nil:
		after.kept.follow(earlier.kept, true)
	}
	for _, c := range slices.Backward(sides.Candidates) {
		if before != nil {
			before.amend(c.Package, func(_ context.Context, _ *Catalog, p *catalog.Package) { p.Withhold(c.Name) })
		}
	}
}

// baseOf opens the revision that --since names. It is nil if there is none, or if that is the tag of an operator's release.
func (s *Sources) baseOf(ctx context.Context, name string, change Change) (*view, error) {
	if change.Since == "" || change.Released == "" && git.CloneOf(name).IsTag(ctx, change.Since) && s.isOperator(ctx, name, change) {
		return nil, nil
	}
	then, err := s.openRevision(ctx, name, change.Since)
	if err != nil {
		return nil, fmt.Errorf("--since %s: %w", change.Since, err)
	}
	return then, nil
}

// openRevision also completes the work tree, if that is a sparse checkout.
func (s *Sources) openRevision(ctx context.Context, name, ref string) (*view, error) {
	kind, err := classify(name)
	if err != nil {
		return nil, err
	}
	if kind == result.FromStdin || kind == result.FromImage {
		return nil, errors.New("the source must be a file or a folder in a git work tree; to compare anything else, use --baseline")
	}
	dir := name
	if kind != result.FromFolder {
		dir = filepath.Dir(name)
	}
	if s.scans.revision == nil {
		if s.scans.revision, err = git.Open(ctx, dir, ref, s.offline); err != nil {
			return nil, err
		}
	}
	s.revision = s.scans.revision
	if !s.revision.Holds(name) {
		return nil, fmt.Errorf("%s is a link to outside the work tree, of which git knows nothing; use --baseline", name)
	}
	if err := s.refuseCommitted(ctx); err != nil {
		return nil, err
	}
	s.workTree.Disk, err = s.revision.WorkTree(ctx, dir)
	s.trees = memo.Table[folderAt, func() (*layout.Tree, error)]{} // they may lack what a sparse checkout leaves out
	return &view{s.revision.Disk(), s.workTree, s.revision.Changed, true}, err
}

// asItWas opens a source at the revision where HEAD left a git ref.
func (s *Sources) asItWas(ctx context.Context, now *Source, then *view, ref string) (before *Source, err error) {
	name, kind := now.Origin.Source, now.Origin.Kind
	existed := then.Exists(name)
	if !existed {
		s.Warn(fmt.Sprintf("%s is not in %s, so all of it counts as new", name, ref))
	}
	switch {
	case now.kept != nil || then.IsFolder(name):
		before, err = s.openFolder(ctx, then, name, kind)
	case existed:
		var data []byte
		if data, err = then.ReadFile(name, catalog.MaxFileSize); err == nil {
			before, err = s.openText(ctx, then, name, data)
		}
	}
	if before == nil && (err == nil || errors.Is(err, catalog.ErrEmpty)) {
		before, err = &Source{Origin: result.Catalog{Source: name, Kind: kind}, only: built{}}, nil
	}
	if err != nil {
		return nil, fmt.Errorf("as it was then, %w", err)
	}
	before.sources, before.view, before.Origin.Since, before.Origin.Commit = s, then, ref, s.revision.Commit
	return before, s.noteEditedFolders(ctx, now, before)
}

// noteEditedFolders gives each side its own --bundles folders, so that an edit to one is seen.
func (s *Sources) noteEditedFolders(ctx context.Context, now, before *Source) error {
	then := before.view
	if !slices.ContainsFunc(s.bundleDirs, then.differs) {
		return nil
	}
	former, err := findFolders(ctx, then, lists.Filter(s.bundleDirs, then.Exists))
	now.edited, before.edited = maps.Clone(s.folders), former
	for _, folders := range []map[string][]string{now.edited, before.edited} {
		maps.DeleteFunc(folders, func(pkg string, _ []string) bool {
			return !slices.ContainsFunc(slices.Concat(s.folders[pkg], former[pkg]), then.differs)
		})
	}
	return err
}

// Untouched reports whether a package is known to be as it was before the change, so that it need not be read.
func (c *Catalog) Untouched(pkg string) bool {
	s := c.source
	switch {
	case s.earlier == nil || len(s.amendments[pkg])+len(s.edited[pkg])+len(s.earlier.edited[pkg]) > 0:
		return false
	case s.kept != nil:
		return !s.kept.changed(pkg) && !s.earlier.kept.predates(c.release)
	}
	return s.view == s.earlier.view
}

// Stray is something that was found in a source, and is not judged.
type Stray struct {
	Path string
	// Why is a clause that says why not.
	Why string
	// feeds lists the catalogs that may be made from it. A change that reaches one of them is judged there.
	feeds []string
}

// ChangedStrays lists those that a change touches.
func (s *Source) ChangedStrays() []Stray {
	if s.earlier == nil {
		return nil
	}
	changed := s.view.differsFrom(s.earlier.view)
	strays := lists.Filter(slices.Concat(s.lostCatalogs(), s.strays), func(stray Stray) bool { return changed(stray.Path) && !slices.ContainsFunc(stray.feeds, changed) })
	slices.SortStableFunc(strays, func(a, b Stray) int { return cmp.Compare(a.Path, b.Path) })
	return slices.CompactFunc(strays, func(a, b Stray) bool { return a.Path == b.Path })
}

// Unseen lists the packages of which a sparse checkout of a partial clone lacks files.
func (s *Source) Unseen() []string {
	if s.kept == nil || s.sources.revision == nil {
		return nil
	}
	return lists.Filter(s.kept.Around(), func(pkg string) bool { return slices.ContainsFunc(s.kept.Places(pkg), s.sources.revision.Lacks) })
}

// IsWhole reports whether a source has all the packages that are published together, as a repository does.
// Any other may be a few packages of a larger catalog.
func (s *Source) IsWhole() bool {
	if s.Origin.Kind == result.FromCatalogs { // a product's packages are published among others
		return false
	}
	return s.Origin.Kind == result.FromReleases || s.kept != nil && s.kept.IsWhole()
}
