package git

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/input/disk"
)

// IsSparse reports whether a folder lies in a sparse checkout.
func IsSparse(ctx context.Context, dir string) bool {
	sparse, _ := runner{dir: dir, offline: true}.output(ctx, "config", "--type=bool", "core.sparseCheckout")
	return sparse == "true"
}

// WorkTree is the files as they are, with those that a sparse checkout leaves out read from HEAD.
// dir is the folder that was given to Open.
func (r *Revision) WorkTree(ctx context.Context, dir string) (disk.Disk, error) {
	if !IsSparse(ctx, r.top) {
		return disk.Now, nil
	}
	head, err := Open(ctx, r.top, "HEAD", r.git.offline)
	if err != nil {
		return nil, err
	}
	r.head = head
	// A partial clone would fetch each file that it lacks by itself, which takes hours for a whole repository.
	objects, err := r.git.output(ctx, "rev-list", "--objects", "--no-walk", "--missing=print", "HEAD")
	absent := map[string]bool{}
	for line := range strings.Lines(objects) {
		if object, missing := strings.CutPrefix(strings.TrimSpace(line), "?"); missing {
			absent[object] = true
		}
	}
	r.blobs.absent, head.blobs.absent = absent, absent
	var overlay disk.Overlay
	head.mountUnchecked(&overlay, head.entries["."])
	whole := overlay.On(disk.Now)
	// The overlay knows the work tree by its real path, and the user may name it through a link.
	given, _ := filepath.Abs(dir)
	resolved, _ := filepath.EvalSymlinks(given)
	return func(folder string) fs.FS {
		absolute, _ := filepath.Abs(folder)
		relative, _ := filepath.Rel(given, absolute)
		return whole(filepath.Join(resolved, relative))
	}, err
}

// mountUnchecked finds what is not on disk, though git does not call it deleted.
func (r *Revision) mountUnchecked(overlay *disk.Overlay, folder *entry) {
	for _, e := range folder.children {
		if _, err := os.Lstat(r.onDisk(e.path)); err != nil && !r.differs(e.path) {
			overlay.Copy(r.onDisk(e.path), r.Disk(), r.onDisk(e.path))
		} else {
			r.mountUnchecked(overlay, e)
		}
	}
}

// Lacks reports whether a sparse checkout of a partial clone has no content for a file, or for some file in a folder.
func (r *Revision) Lacks(file string) bool {
	if r.head == nil || len(r.blobs.absent) == 0 {
		return false
	}
	var lacks func(e *entry) bool
	lacks = func(e *entry) bool { return r.blobs.absent[e.object] || slices.ContainsFunc(e.children, lacks) }
	_, e, _ := r.head.Disk()(file).(folder).lookup("stat", ".", true)
	return e != nil && lacks(e)
}
