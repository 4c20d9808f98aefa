package promises

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
)

// settled is how long to wait until the cache trusts the state of a file that has just changed.
const settled = 120 * time.Millisecond

// history is a source that goes through a series of states, and is checked with one cache throughout.
type history struct {
	*trial
	root, cache string
	source      []string
	commits     []string
	seen        map[string]int
}

func (t *trial) newHistory(seen map[string]int) *history {
	h := &history{trial: t, root: t.newPath(), cache: t.newPath(), seen: seen}
	t.must(os.MkdirAll(h.root, 0o755))
	fixture.Git(t, h.root, "init", "--quiet")
	return h
}

// walk takes random steps: it changes the files as next lays them out, checks an earlier commit out, or changes the flags.
func (h *history) walk(next func(dir string)) {
	var flags []string
	for i := range 7 {
		step := pick(h.trial, "edit", "edit", "edit", "checkout", "flags")
		switch {
		case i == 0 || step == "edit":
			step = "edit"
			wanted := h.newPath()
			next(wanted)
			h.become(wanted)
			h.commits = append(h.commits, fixture.Commit(h, h.root))
		case step == "checkout":
			fixture.Git(h, h.root, "checkout", "--quiet", "--force", pick(h.trial, h.commits...))
		default:
			flags = h.someFlags()
		}
		args := slices.Concat([]string{"check"}, h.source, flags, []string{"--offline", "-o", "json"})
		// The first warm run starts before the files have settled, and the second stores what the third reuses.
		warm := slices.Concat(args, []string{"--cache-dir", h.cache})
		answers := []string{h.answer(warm)}
		time.Sleep(settled)
		answers = append(answers, h.answer(warm))
		stored := h.files(h.cache)
		answers = append(answers, h.answer(warm))
		cold := h.answer(append(args, "--no-cache"))
		for _, answer := range answers {
			if diff := cmp.Diff(cold, answer); diff != "" {
				h.Fatalf("at step %d (%s), %q differs with a cache (-cold +warm):\n%s", i, step, args, diff)
			}
		}
		if !maps.EqualFunc(stored, h.files(h.cache), os.SameFile) {
			h.Errorf("at step %d (%s), %q stored again what it had stored", i, step, args)
		}
		h.seen[step]++
		h.seen[cold[:len("exit 0")]]++
		h.seen["dependency-dropped"] += strings.Count(cold, `"dependency-dropped"`)
	}
	h.seen["stored"] += len(h.files(filepath.Join(h.cache, "v1", "result")))
}

func (h *history) answer(args []string) string {
	code, stdout, stderr := h.exec(args...)
	return fmt.Sprintf("exit %d\n%s%s", code, stderr, stdout)
}

func (h *history) someFlags() []string {
	waivers := `{"version": 1, "waivers": [{"package": "widgets", "reason": "Known.", "rule": "` + pick(h.trial, "type-changed", "field-removed", "stranded") + `"}]}`
	choices := [][]string{
		nil, {"--olm", "v0"}, {"--olm", "v1"}, {"--prove=false"}, {"--fail-on", "conditional"}, {"--channel", "stable"}, {"--edges", "replaces"},
		{"--openshift", "4.18"}, {"--openshift", "4.18-4.20"}, {"--enable", "frozen-schema-changed"}, {"--config", h.write([]byte(waivers))},
		{"--config", h.write([]byte(`{"version": 1, "updateGraph": "semver-mode"}`))},
	}
	return slices.Concat(pick(h.trial, choices...), pick(h.trial, choices[:9]...))
}

// files lists the files under a folder, but for git's own.
func (h *history) files(dir string) map[string]fs.FileInfo {
	all := map[string]fs.FileInfo{}
	h.must(fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case name == ".git" || os.IsNotExist(err):
			return fs.SkipDir
		case err == nil && !entry.IsDir():
			all[name], err = entry.Info()
		}
		return err
	}))
	return all
}

// become makes the source equal to a folder, in the way that is hardest to notice:
// it writes only the files that differ, in place, and keeps their sizes and their times.
func (h *history) become(wanted string) {
	old := h.files(h.root)
	for name := range h.files(wanted) {
		path, was := filepath.Join(h.root, name), old[name]
		delete(old, name)
		text, err := os.ReadFile(filepath.Join(wanted, name))
		h.must(err)
		const block = 32 << 10
		text = append(text, bytes.Repeat([]byte(" "), block-len(text)%block)...)
		if former, _ := os.ReadFile(path); bytes.Equal(former, text) {
			continue
		}
		h.put(h.root, name, text)
		if was != nil {
			h.must(os.Chtimes(path, was.ModTime(), was.ModTime()))
			h.seen["hidden edit"]++
		}
	}
	for name := range old {
		for path := filepath.Join(h.root, name); os.Remove(path) == nil; { // and the folders that this leaves empty
			path = filepath.Dir(path)
		}
	}
}

// histories is how many to try: a few, or ten times as many if THOROUGH is set.
func histories(few int) int {
	if os.Getenv("THOROUGH") != "" {
		return 10 * few
	}
	return few
}

func mustHaveSeen(t *testing.T, seen map[string]int, wanted ...string) {
	if runtime.GOOS != "windows" { // there, the state of a file does not show every change, so folders are not cached
		wanted = append(wanted, "stored")
	}
	for _, want := range wanted {
		if seen[want] == 0 && !t.Failed() {
			t.Errorf("no seed gives %q, of %v", want, seen)
		}
	}
}

func TestAWarmRunOnACatalogEqualsAColdOne(t *testing.T) {
	t.Parallel()
	seen := map[string]int{}
	eachSeed(t, histories(4), func(t *trial) {
		h, g, inFolders := t.newHistory(seen), t.generate(), t.oneIn(2)
		h.source = []string{filepath.Join(h.root, "catalog")}
		if inFolders {
			h.source = append(h.source, "--bundles", filepath.Join(h.root, "bundles"))
		}
		h.walk(func(dir string) {
			i := pick(t, g.indexes()...)
			if t.oneIn(3) {
				g.channels["stable"][i] = t.entry(i, i-1)
			} else {
				g.bundles[i] = listing{traits: t.vary(t.vary(g.bundles[i].traits))}
			}
			listed := g
			if inFolders {
				listed = g.unreadable()
				for i, b := range g.bundles {
					t.folder(filepath.Join(dir, "bundles"), i, b.traits)
				}
			}
			text, err := os.ReadFile(t.save(listed))
			t.must(err)
			t.put(dir, "catalog/catalog.json", text)
		})
	})
	mustHaveSeen(t, seen, "hidden edit", "checkout", "flags", "exit 1")
}

func TestAWarmRunOnARepositoryEqualsAColdOne(t *testing.T) {
	t.Parallel()
	seen := map[string]int{}
	eachSeed(t, histories(8), func(t *trial) {
		h, k, needed := t.newHistory(seen), t.repository(), ">0.0.0"
		h.source = []string{h.root}
		h.walk(func(dir string) {
			if t.oneIn(3) {
				needed = pick(t, "<=1.1.0", "<=1.2.0", ">0.0.0")
			} else {
				k = t.nextState(k)
			}
			t.lay(dir, k)
			t.layDependents(dir, needed)
		})
	})
	mustHaveSeen(t, seen, "hidden edit", "checkout", "flags", "exit 1", "exit 3", "dependency-dropped")
}

// nextState changes one thing in a repository.
func (t *trial) nextState(k kept) kept {
	k = k.clone()
	k.broken = ""
	some := pick(t, k.versions()...)
	switch f := k.folders[some]; t.IntN(9) {
	case 0:
		some, f = t.newFolder(k)
		k.folders[some] = f
		k.list(some)
	case 1:
		f.entry.SkipRange = pick(t, "", "<"+some)
		k.folders[some] = f
		k.list(some)
	case 2:
		k.catalogued = maps.Clone(k.listed)
	case 3, 5:
		k.broken = home + "/" + some + "/manifests/csv.json"
	case 4:
		k.releases, k.rendered = pick(t, []string{"v4.18"}, []string{"v4.16", "v4.18", "v4.20"}), t.oneIn(2)
	default:
		for f.traits == k.folders[some].traits {
			f.traits = t.vary(f.traits)
		}
		k.folders[some] = f
	}
	return k
}

// layDependents adds so many packages that the repository is audited as a large one is.
// The first requires some versions of widgets, and so bears on the upgrades of widgets from outside its files.
func (t *trial) layDependents(root, needed string) {
	for i := range 8 {
		pkg := fmt.Sprint("dependent", i)
		dir := filepath.Join(root, "operators", pkg, "1.0.0")
		t.put(dir, "manifests/csv.json", fmt.Appendf(nil, `{"apiVersion": "operators.coreos.com/v1alpha1", "kind": "ClusterServiceVersion",
			"metadata": {"name": "%s.v1.0.0"}, "spec": {"version": "1.0.0"}}`, pkg))
		t.put(dir, "metadata/annotations.yaml", fmt.Appendf(nil, "annotations:\n  operators.operatorframework.io.bundle.package.v1: %s\n"+
			"  operators.operatorframework.io.bundle.channels.v1: stable\n", pkg))
		if i == 0 {
			t.put(dir, "metadata/dependencies.yaml", fmt.Appendf(nil, "dependencies: [{type: olm.package, value: {packageName: widgets, version: %q}}]\n", needed))
		}
	}
}
