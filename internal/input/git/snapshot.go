package git

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/input/disk"
)

// Snapshot is a revision of which only a few files are wanted.
type Snapshot struct {
	// Commit is the merge base of the ref and HEAD.
	Commit string

	r *Revision
}

// OpenSnapshot is Open without the search for what has changed, which is slow in a large work tree.
func OpenSnapshot(ctx context.Context, dir, ref string, offline bool) (*Snapshot, error) {
	r, err := findBase(ctx, dir, ref, offline, false)
	if err != nil && CloneOf(dir).IsTag(ctx, ref) { // a shallow clone may have a release's tag, and none of the history between
		r, err = findBase(ctx, dir, ref, offline, true)
	}
	if err != nil {
		return nil, err
	}
	return &Snapshot{r.Commit, r}, nil
}

// Close stops the git process, if one was needed.
func (s *Snapshot) Close() { s.r.Close() }

// PlainlySame reports whether a path was absent and still is, or was a regular file with the content that it has now.
// It is much quicker than Files. False means only that Files must tell.
func (s *Snapshot) PlainlySame(ctx context.Context, path string) bool {
	absolute, _ := filepath.Abs(path)
	name, inside := s.r.within(absolute)
	if dir, _ := filepath.EvalSymlinks(filepath.Dir(absolute)); dir != filepath.Dir(absolute) {
		return false
	}
	if !inside {
		info, err := os.Lstat(path) // only a link can lead back into the work tree
		return errors.Is(err, fs.ErrNotExist) || err == nil && info.Mode().IsRegular()
	}
	listed, err := s.r.git.output(ctx, "--literal-pathspecs", "ls-tree", s.Commit, "--", name)
	facts := strings.Fields(listed) // mode, type, object and name
	if len(facts) < 3 || !strings.HasPrefix(facts[0], "100") {
		return err == nil && listed == "" && !disk.Disk(disk.Now).Exists(path)
	}
	then, errThen := s.r.blobs.read(facts[2])
	now, errNow := disk.Disk(disk.Now).ReadFile(path, int64(len(then)))
	return errThen == nil && errNow == nil && bytes.Equal(now, then)
}

// Files are as they were. What lies outside the work tree, or in a submodule, is as it is now.
func (s *Snapshot) Files(ctx context.Context) (disk.Disk, error) {
	err := s.r.listFiles(ctx)
	// Any file may have changed, so none is taken from the work tree.
	for name, e := range s.r.entries {
		s.r.edited[name] = !e.mode.IsDir()
	}
	return s.r.Disk(), err
}
