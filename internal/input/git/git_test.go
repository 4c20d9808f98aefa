package git_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/catalog-audit/catalog-audit/internal/input/git"
	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
)

// repo is a real repository in a temporary folder.
type repo struct {
	*testing.T
	dir string
}

// files maps names to contents. "-> TARGET" is a link, and an empty content removes the name.
type files map[string]string

// newRepo commits the files on main, and switches to the branch topic.
func newRepo(t *testing.T, base files) repo {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	r := repo{t, dir}
	r.must(err)
	r.git("init", "-b", "main")
	r.commit(base)
	r.git("switch", "-c", "topic")
	return r
}

func (r repo) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r repo) git(args ...string) string { return fixture.Git(r, r.dir, args...) }

func (r repo) path(name string) string { return filepath.Join(r.dir, name) }

func (r repo) write(edits files) {
	for name, content := range edits {
		r.must(os.RemoveAll(r.path(name)))
		r.must(os.MkdirAll(filepath.Dir(r.path(name)), 0o755))
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			r.must(os.Symlink(target, r.path(name)))
		} else if content != "" {
			r.must(os.WriteFile(r.path(name), []byte(content), 0o644))
		}
	}
}

func (r repo) commit(edits files) string {
	r.write(edits)
	return fixture.Commit(r, r.dir)
}

func (r repo) clone(flags ...string) repo {
	clone := repo{r.T, r.TempDir()}
	clone.git(append(append([]string{"clone"}, flags...), "file://"+r.dir, ".")...)
	return clone
}

func (r repo) open(ref string) *git.Revision {
	r.Helper()
	revision, err := git.Open(r.Context(), r.dir, ref, true)
	r.must(err)
	r.Cleanup(revision.Close)
	return revision
}

// refusal returns the error for a ref, which must hold some words.
func (r repo) refusal(ref, want string) string {
	r.Helper()
	_, err := git.Open(r.Context(), r.dir, ref, true)
	if err == nil || !strings.Contains(err.Error(), want) {
		r.Fatalf("%s: got %v, want an error with %q", ref, err, want)
	}
	return err.Error()
}

// follow runs the first git command that an error advises.
func (r repo) follow(advice string) {
	r.git(strings.Fields(regexp.MustCompile("`git (.*?)`").FindStringSubmatch(advice)[1])...)
}

func (r repo) requireFiles(folder fs.FS, want files) {
	r.Helper()
	got := files{}
	r.must(fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || entry.IsDir():
			return err
		case entry.Type()&fs.ModeSymlink != 0:
			target, err := fs.ReadLink(folder, name)
			got[name] = "-> " + target
			return err
		}
		data, err := fs.ReadFile(folder, name)
		got[name] = string(data)
		return err
	}))
	if diff := cmp.Diff(want, got); diff != "" {
		r.Error(diff)
	}
}

func (r repo) requireChanged(revision *git.Revision, want bool, names ...string) {
	r.Helper()
	for _, name := range names {
		if got := revision.Changed(r.path(name)); got != want {
			r.Errorf("Changed(%q) = %v", name, got)
		}
	}
}

func TestEveryKindOfEditIsSeenAndUndone(t *testing.T) {
	base := files{
		".gitignore": "*.tmp", "same/file": "same", "a/committed": "1", "a/same": "2", "b/staged": "3", "c/unstaged": "4",
		"d/deleted": "5", "e/renamed": "6", "f/na\u00efve \"name\"\n": "7", "g/same": "8", "was-a-file": "9",
	}
	r := newRepo(t, base)
	r.commit(files{"a/committed": "new", "e/renamed": "", "e/moved": "6"})
	r.write(files{"b/staged": "new", "was-a-file": ""})
	r.git("add", "b")
	r.write(files{"c/unstaged": "new", "d": "", "f/na\u00efve \"name\"\n": "new", "g/ignored.tmp": "new", "untracked/deep/file": "new", "was-a-file/file": "new"})

	revision := r.open("main")
	r.requireFiles(revision.Disk()(r.dir), base)
	r.requireChanged(revision, true, ".", "a", "a/committed", "b/staged", "c/unstaged", "d", "d/deleted", "e/renamed", "e/moved",
		"f", "g", "g/ignored.tmp", "untracked/deep/file", "was-a-file")
	r.requireChanged(revision, false, "same", "same/file", "a/same", "g/same", "never-there")
	if _, err := revision.Disk().Stat(r.path("untracked/deep/file")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a new file gives %v at the base", err)
	}

	snapshot, err := git.OpenSnapshot(t.Context(), r.path("same"), "main", true)
	r.must(err)
	defer snapshot.Close()
	for name, want := range map[string]bool{
		"same/file": true, "a/same": true, "never-there": true,
		"a/committed": false, "c/unstaged": false, "d/deleted": false, "g/ignored.tmp": false, "was-a-file": false, "a": false,
	} {
		if got := snapshot.PlainlySame(t.Context(), r.path(name)); got != want {
			t.Errorf("PlainlySame(%q) = %v", name, got)
		}
	}
	outside, err := filepath.EvalSymlinks(t.TempDir())
	r.must(err)
	r.must(os.WriteFile(filepath.Join(outside, "file"), nil, 0o600))
	r.must(os.Symlink(r.path("c/unstaged"), filepath.Join(outside, "to-edited")))
	r.must(os.Symlink(r.path("d/deleted"), filepath.Join(outside, "to-deleted")))
	for name, want := range map[string]bool{"file": true, "never-there": true, "to-edited": false, "to-deleted": false} {
		if got := snapshot.PlainlySame(t.Context(), filepath.Join(outside, name)); got != want {
			t.Errorf("outside the work tree, PlainlySame(%q) = %v", name, got)
		}
	}
	then, err := snapshot.Files(t.Context())
	r.must(err)
	r.requireFiles(then(r.dir), base)
}

func TestTheBaseIsWhereHEADLeftTheRef(t *testing.T) {
	r := newRepo(t, files{"file": "base"})
	fork := r.git("rev-parse", "HEAD")
	r.commit(files{"ours": "topic"})
	r.git("switch", "main")
	r.commit(files{"file": "later"})
	r.git("tag", "--annotate", "--message=release", "v1")
	r.git("switch", "topic")
	for _, ref := range []string{"main", "v1", "HEAD^", fork} {
		revision := r.open(ref)
		if revision.Commit != fork {
			t.Errorf("%s gives %s, want %s", ref, revision.Commit, fork)
		}
		r.requireChanged(revision, false, "file")
	}
}

func TestLinksLeadWhereTheyDid(t *testing.T) {
	outside := repo{t, t.TempDir()}
	outside.write(files{"file": "outside"})
	r := newRepo(t, files{
		"one/file": "1", "two/file": "2", "moved": "-> one", "links/to-edited": "-> ../two/file", "chain": "-> links/to-edited",
		"steady": "-> one/file", "away": "-> " + outside.dir, "loop": "-> loop",
	})
	r.write(files{"moved": "-> two", "two/file": "new"})
	revision := r.open("main")
	for name, want := range map[string]string{"moved/file": "1", "chain": "2", "steady": "1", "away/file": "outside"} {
		if got, err := revision.Disk().ReadFile(r.path(name), 100); string(got) != want {
			t.Errorf("%s holds %q, %v; want %q", name, got, err, want)
		}
	}
	r.requireChanged(revision, true, "moved", "moved/file", "links", "chain")
	r.requireChanged(revision, false, "one", "steady", "away/file")
	if _, err := revision.Disk().Stat(r.path("loop")); err == nil || !strings.Contains(err.Error(), "too many links") {
		t.Errorf("a loop gives %v", err)
	}
	if !revision.Holds(r.path("chain")) || revision.Holds(r.path("away/file")) {
		t.Error("Holds does not go by where a link leads")
	}
}

func TestASubmoduleIsReadOnlyWhileItIsUnchanged(t *testing.T) {
	inner, r := newRepo(t, files{"file": "inner"}), newRepo(t, files{"file": "outer"})
	r.git("-c", "protocol.file.allow=always", "submodule", "add", inner.dir, "inner")
	r.commit(nil)
	if got, err := r.open("HEAD").Disk().ReadFile(r.path("inner/file"), 100); string(got) != "inner" {
		t.Errorf("got %q, %v", got, err)
	}
	r.write(files{"inner/file": "new"})
	if _, err := r.open("HEAD").Disk().ReadFile(r.path("inner/file"), 100); err == nil || !strings.Contains(err.Error(), "the submodule inner has changed") {
		t.Errorf("got %v", err)
	}
}

func TestASparseCheckoutStillHasTheWholeBase(t *testing.T) {
	base := files{"in/file": "1", "out/file": "2"}
	r := newRepo(t, base)
	r.git("sparse-checkout", "set", "in")
	revision := r.open("main")
	r.requireFiles(revision.Disk()(r.dir), base)
	r.requireChanged(revision, false, ".", "out")
}

func TestASparseWorkTreeIsCompletedFromHEAD(t *testing.T) {
	r := newRepo(t, files{"in/file": "1", "in/deleted": "2", "out/file": "3"})
	r.commit(files{"out/file": "committed"})
	r.git("sparse-checkout", "set", "in")
	r.git("rm", "--quiet", "in/deleted")
	r.write(files{"in/file": "edited", "new/file": "4"})
	whole, err := r.open("main").WorkTree(t.Context(), r.dir)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range (files{"in/file": "edited", "in/deleted": "", "out/file": "committed", "new/file": "4"}) {
		if got, _ := whole.ReadFile(r.path(name), 100); string(got) != want {
			t.Errorf("%s holds %q, want %q", name, got, want)
		}
	}
	if folders, _, _ := whole.Names(r.dir); !slices.Equal(folders, []string{"in", "new", "out"}) {
		t.Errorf("the folders are %q", folders)
	}
}

func TestAPartialCloneFetchesOnlyIfItMay(t *testing.T) {
	t.Setenv("GIT_NO_LAZY_FETCH", "0")
	origin := newRepo(t, files{"file": "old"})
	origin.commit(files{"file": "new"})
	origin.git("config", "uploadpack.allowFilter", "true")
	r := origin.clone("--filter=blob:none")
	_, err := r.open("origin/main").Disk().ReadFile(r.path("file"), 100)
	if err == nil || !strings.Contains(err.Error(), "the clone lacks its old content") {
		t.Fatalf("offline, got %v", err)
	}
	r.follow(err.Error())
	r.requireFiles(r.open("origin/main").Disk()(r.dir), files{"file": "old"})

	r = origin.clone("--filter=blob:none")
	online, err := git.Open(t.Context(), r.dir, "origin/main", false)
	r.must(err)
	defer online.Close()
	r.requireFiles(online.Disk()(r.dir), files{"file": "old"})
}

func TestTheAdviceForAMissingBaseWorks(t *testing.T) {
	origin := newRepo(t, files{"file": "old"})
	origin.commit(files{"file": "new"})
	r := origin.clone("--depth=1")
	r.follow(r.refusal("origin/main", "the clone is shallow too"))
	r.git("fetch", "--depth=1", "origin", "topic")
	r.follow(r.refusal("origin/main", "lacks the commit where HEAD left origin/main"))
	r.refusal("main", "did you mean origin/main?")
	r.requireFiles(r.open("origin/main").Disk()(r.dir), files{"file": "old"})
}

func TestWhatHasNoBaseIsRefused(t *testing.T) {
	r := newRepo(t, files{"file": "old"})
	r.refusal("--all", `git knows no commit "--all"`)
	r.git("switch", "--orphan", "unrelated")
	r.commit(files{"file": "other"})
	r.refusal("main", "share no history")
	repo{t, t.TempDir()}.refusal("main", "is not in a git work tree")

	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
	r.refusal("main", "git config --global --add safe.directory")
	t.Setenv("PATH", "")
	r.refusal("main", "the git program is not on PATH")
}

func TestReadingLeavesTheIndexAlone(t *testing.T) {
	r := newRepo(t, files{"touched": "same", "edited": "old"})
	r.write(files{"touched": "same", "edited": "new"}) // a plain git status would note the new times
	before, err := os.Stat(r.path(".git/index"))
	r.must(err)
	revision := r.open("main")
	r.requireChanged(revision, false, "touched")
	r.requireFiles(revision.Disk()(r.dir), files{"touched": "same", "edited": "old"})
	if after, err := os.Stat(r.path(".git/index")); err != nil || !os.SameFile(before, after) {
		t.Errorf("the index was replaced: %v", err)
	}
}
