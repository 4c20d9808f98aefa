package source

import "github.com/catalog-audit/catalog-audit/internal/input/disk"

// view is the files in one state: in the work tree, at a git revision, or with an overlay.
type view struct {
	disk.Disk
	// under is the view from which this one was made, and is nil for the work tree.
	under *view
	// differs reports whether a file, or anything in a folder, may be otherwise there.
	differs func(path string) bool
	// isPast is set for a git revision.
	isPast bool
}

func (v *view) with(overlay *disk.Overlay) *view {
	return &view{overlay.On(v.Disk), v, overlay.Touches, v.isPast}
}

// at is the plainest view that has the same content at a path. So two views
// with the same answer agree there, and what one has read serves the other.
func (v *view) at(path string) *view {
	for v.under != nil && !v.differs(path) {
		v = v.under
	}
	return v
}

// differsFrom returns a test for the paths at which two views may disagree.
func (v *view) differsFrom(other *view) func(path string) bool {
	return func(path string) bool { return v.at(path) != other.at(path) }
}
