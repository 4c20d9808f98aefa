// Package git shows a work tree as it was at a revision. It runs the git
// program, with commands that write nothing to the repository.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"
)

// Revision is the commit from which a work tree's changes start. It is safe for concurrent use.
type Revision struct {
	// Commit is the merge base of the ref and HEAD, or from OpenAt, the ref's own.
	Commit string

	git     runner
	top     string // the work tree's folder, with its links resolved
	entries map[string]*entry
	// edited holds the paths that git says differ, and above the folders that hold them.
	edited, above map[string]bool
	blobs         blobReader
	// head is HEAD, if the checkout is sparse.
	head *Revision
}

type runner struct {
	dir     string
	offline bool
}

func (r runner) command(ctx context.Context, args ...string) *exec.Cmd {
	// Without these, "git status" would refresh the index, and might start a daemon.
	cmd := exec.CommandContext(ctx, "git", append([]string{"--no-optional-locks", "-c", "core.fsmonitor=false", "-C", r.dir}, args...)...)
	cmd.Env = append(os.Environ(), "GIT_TERMINAL_PROMPT=0", "LC_ALL=C")
	if r.offline { // a partial clone fetches what it lacks
		cmd.Env = append(cmd.Env, "GIT_ALLOW_PROTOCOL=")
	}
	return cmd
}

func (r runner) output(ctx context.Context, args ...string) (string, error) {
	out, err := r.command(ctx, args...).Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok && len(failed.Stderr) > 0 {
		err = fmt.Errorf("git %s: %s", args[0], strings.Join(strings.Fields(string(bytes.TrimPrefix(failed.Stderr, []byte("fatal: ")))), " "))
	}
	return strings.TrimSuffix(string(out), "\n"), err
}

// Open finds the work tree that holds a folder, and where its HEAD branched from ref.
// Call Close when done.
func Open(ctx context.Context, dir, ref string, offline bool) (*Revision, error) {
	return open(ctx, dir, ref, offline, false)
}

// OpenAt is Open for the commit that a ref names, which need not be an ancestor of HEAD.
func OpenAt(ctx context.Context, dir, ref string, offline bool) (*Revision, error) {
	return open(ctx, dir, ref, offline, true)
}

func open(ctx context.Context, dir, ref string, offline, exact bool) (*Revision, error) {
	r, err := findBase(ctx, dir, ref, offline, exact)
	if err != nil {
		return nil, err
	}
	var group errgroup.Group
	group.Go(func() error { return r.listFiles(ctx) })
	group.Go(func() error { return r.listEdits(ctx) })
	if err := group.Wait(); err != nil {
		return nil, err
	}
	r.markLinks()
	return r, nil
}

// findBase returns a revision whose files and edits are yet to be listed.
func findBase(ctx context.Context, dir, ref string, offline, exact bool) (*Revision, error) {
	if _, err := exec.LookPath("git"); err != nil {
		return nil, errors.New("the git program is not on PATH; install it, or use --baseline")
	}
	r := &Revision{git: runner{dir, offline}, edited: map[string]bool{}, above: map[string]bool{}}
	top, err := r.git.output(ctx, "rev-parse", "--show-toplevel")
	if err != nil && strings.Contains(err.Error(), "not a git repository") {
		return nil, fmt.Errorf("%s is not in a git work tree; to compare with another copy, use --baseline", dir)
	}
	if err != nil {
		return nil, err
	}
	r.top, err = filepath.EvalSymlinks(filepath.FromSlash(top))
	if err != nil {
		return nil, err
	}
	r.git.dir = r.top
	r.blobs.start = func() *exec.Cmd { return r.git.command(ctx, "cat-file", "--batch") }
	r.Commit, err = r.mergeBase(ctx, ref, exact)
	return r, err
}

// Close stops the git processes, if any were needed. A later read starts them again.
func (r *Revision) Close() {
	r.blobs.close()
	if r.head != nil {
		r.head.Close()
	}
}

// mergeBase gives the ref's own commit if exact is set.
func (r *Revision) mergeBase(ctx context.Context, ref string, exact bool) (string, error) {
	const deepen = "run `git fetch --unshallow origin`, or set `fetch-depth: 0` for actions/checkout"
	shallow := func() bool {
		answer, _ := r.git.output(ctx, "rev-parse", "--is-shallow-repository")
		return answer == "true"
	}
	commit, err := r.git.output(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	if err != nil {
		remedy := r.fetchAdvice(ctx, ref)
		if shallow() {
			remedy += "; the clone is shallow too, so " + deepen
		}
		return "", fmt.Errorf("git knows no commit %q; %s", ref, remedy)
	}
	if exact {
		return commit, nil
	}
	base, err := r.git.output(ctx, "merge-base", commit, "HEAD")
	switch {
	case err == nil:
		return base, nil
	case shallow():
		return "", fmt.Errorf("the clone is shallow, and lacks the commit where HEAD left %s; %s", ref, deepen)
	}
	return "", fmt.Errorf("HEAD and %s share no history; name a commit that HEAD descends from", ref)
}

// fetchAdvice spells out the refspec, since a clone of one branch would not keep another without it.
func (r *Revision) fetchAdvice(ctx context.Context, ref string) string {
	remotes, _ := r.git.output(ctx, "remote")
	for remote := range strings.FieldsSeq(remotes) {
		if branch, found := strings.CutPrefix(ref, remote+"/"); found {
			return fmt.Sprintf("fetch it with `git fetch %s %s:refs/remotes/%s`", remote, branch, ref)
		}
		if _, err := r.git.output(ctx, "rev-parse", "--verify", "--quiet", "refs/remotes/"+remote+"/"+ref); err == nil {
			return fmt.Sprintf("did you mean %s/%s?", remote, ref)
		}
	}
	return "fetch it with `git fetch --tags origin`, or list what there is with `git branch --all`"
}

// listEdits takes in commits, the index, the work tree, and files that git
// does not track or even ignores, since an audit reads those too.
func (r *Revision) listEdits(ctx context.Context) error {
	committed, err := r.git.output(ctx, "diff-tree", "-r", "-z", "--name-only", "--no-renames", "--ignore-submodules=none", r.Commit, "HEAD")
	if err != nil {
		return err
	}
	status, err := r.git.output(ctx, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal", "--ignored=matching", "--ignore-submodules=none")
	if err != nil {
		return err
	}
	for name := range records(committed) {
		r.markEdited(name)
	}
	for line := range records(status) {
		r.markEdited(path.Clean(line[len("XY "):]))
	}
	return nil
}

func (r *Revision) markEdited(name string) {
	r.edited[name] = true
	for name != "." {
		name = path.Dir(name)
		r.above[name] = true
	}
}

// markLinks counts a link as edited if what it leads to is.
func (r *Revision) markLinks() {
	var links []string
	for name, e := range r.entries {
		if e.mode&os.ModeSymlink != 0 {
			links = append(links, name)
		}
	}
	for count := -1; count != len(r.edited); {
		count = len(r.edited)
		for _, name := range links {
			now, _ := filepath.EvalSymlinks(r.onDisk(name))
			was, _ := r.resolve(r.top, name, true)
			if target, inside := r.within(was); now != was || inside && r.differs(target) {
				r.markEdited(name)
			}
		}
	}
}

// Changed reports whether a file, or anything in a folder, may differ from the revision.
func (r *Revision) Changed(file string) bool {
	absolute, _ := filepath.Abs(file)
	now, errNow := filepath.EvalSymlinks(absolute)
	was, errWas := r.locate(absolute)
	if errWas != nil {
		return errNow == nil
	}
	name, inside := r.within(was)
	return errNow == nil && now != was || inside && r.differs(name)
}

// Holds reports whether a file lies in the work tree, wherever its links lead.
func (r *Revision) Holds(file string) bool {
	absolute, _ := filepath.Abs(file)
	now, _ := filepath.EvalSymlinks(absolute)
	_, inside := r.within(now)
	return inside
}

// differs also looks upward, as git names an untracked folder and not its files.
func (r *Revision) differs(name string) bool {
	if r.above[name] {
		return true
	}
	for ; name != "."; name = path.Dir(name) {
		if r.edited[name] {
			return true
		}
	}
	return false
}

func records(text string) func(func(string) bool) {
	return strings.FieldsFuncSeq(text, func(r rune) bool { return r == 0 })
}
