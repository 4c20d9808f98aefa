package git

import (
	"context"
	"path/filepath"
	"strings"
)

// Committed names a file that the change adds or edits at a path or beneath it, wherever the path's links lead.
// It is empty if there is none. Unlike Changed, it ignores the files that git does not track.
func (r *Revision) Committed(ctx context.Context, path string) (string, error) {
	absolute, _ := filepath.Abs(path)
	resolved, _ := filepath.EvalSymlinks(absolute)
	name, inside := r.within(resolved)
	if !inside {
		return "", nil
	}
	edits, err := r.git.output(ctx, "diff-index", "--cached", "-z", "--name-only", "--diff-filter=d", "--ignore-submodules=none", r.Commit)
	for edited := range records(edits) {
		// An edit above the path is that of a submodule.
		if strings.HasPrefix(edited+"/", name+"/") || strings.HasPrefix(name, edited+"/") {
			return edited, nil
		}
	}
	return "", err
}
