// Package layout finds, in a tree of files, the catalogs, templates, bundles and CRDs, by what the
// files hold. It only says where they are and which OpenShift releases they are for.
package layout

import (
	"bytes"
	"context"
	"io/fs"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/catalog-audit/catalog-audit/internal/base/parallel"
	"github.com/catalog-audit/catalog-audit/internal/input/disk"
	"github.com/catalog-audit/catalog-audit/internal/input/manifest"
)

// Tree is what some files and folders hold.
type Tree struct {
	// Root is the nearest folder that holds all of them.
	Root string

	disk  disk.Disk
	paths []string
	// files holds only those that are of some use, in order of path.
	files []file
	// bundles holds the folders with manifests/ and metadata/, in order.
	bundles  []string
	declared []Declared
	// hasIgnored means that the config file has left out some files or bundles.
	hasIgnored bool
}

// folder is one that is yet to be searched.
type folder struct {
	path string
	// parts leads to it from where the search began.
	parts   []string
	ignored []gitignore.Pattern
	// shallow means that it is searched only for Containerfiles, as it lies above what the user named.
	shallow bool
}

// listing is what one folder holds.
type listing struct {
	folders  []folder
	files    []file
	isBundle bool
}

// Scan searches files and folders. It passes over hidden folders, vendored code, other git repositories, links to
// folders, and what a .gitignore excludes, unless tracked says that git has that path all the same.
// It leaves out what declared says to ignore.
func Scan(ctx context.Context, d disk.Disk, paths []string, declared []Declared, tracked func(path string) bool) (*Tree, error) {
	t := &Tree{Root: Common(paths), disk: d, declared: declared}
	var level []folder
	above := map[string]bool{}
	for _, path := range paths {
		path = filepath.Clean(path)
		t.paths = append(t.paths, path)
		if d.IsFolder(path) {
			level = append(level, folder{path: path})
		} else if f := sniff(d(filepath.Dir(path)), path, &bytes.Buffer{}); f.holds != 0 {
			t.files = append(t.files, f)
		}
		for _, dir := range t.upFrom(path)[1:] {
			if !above[dir] {
				above[dir], level = true, append(level, folder{path: dir, shallow: true})
			}
		}
	}
	for len(level) > 0 {
		listings := make([]listing, len(level))
		if err := parallel.For(ctx, runtime.GOMAXPROCS(0), len(level), func(i int) { listings[i] = level[i].list(d, tracked) }); err != nil {
			return nil, err
		}
		var next []folder
		for i, l := range listings {
			next, t.files = append(next, l.folders...), append(t.files, l.files...)
			if l.isBundle {
				t.bundles = append(t.bundles, level[i].path)
			}
		}
		level = next
	}
	slices.SortFunc(t.files, func(a, b file) int { return strings.Compare(a.path, b.path) })
	slices.Sort(t.bundles)
	t.files, t.bundles = slices.CompactFunc(t.files, func(a, b file) bool { return a.path == b.path }), slices.Compact(t.bundles)
	count := len(t.files) + len(t.bundles)
	t.files, t.bundles = slices.DeleteFunc(t.files, func(f file) bool { return t.ignores(f.path) }), slices.DeleteFunc(t.bundles, t.ignores)
	t.hasIgnored = len(t.files)+len(t.bundles) < count
	return t, nil
}

func (t *Tree) ignores(path string) bool {
	i := slices.IndexFunc(t.declared, func(d Declared) bool { return d.covers(Place{Path: path}) })
	return i >= 0 && t.declared[i].Ignore
}

func (f folder) list(d disk.Disk, tracked func(path string) bool) (l listing) {
	files := d(f.path)
	entries, _ := fs.ReadDir(files, ".") // a folder that cannot be listed shows nothing of what it holds
	has := func(name string) bool {
		return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name })
	}
	if has(".git") && len(f.parts) > 0 {
		return l
	}
	if has(".gitignore") {
		f.ignored = slices.Concat(f.ignored, patternsIn(d, f))
	}
	l.isBundle = !f.shallow && has(manifest.ManifestsDir) && has(manifest.MetadataDir) && d.Exists(filepath.Join(f.path, manifest.AnnotationsFile))
	buffer := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(buffer)
	ignored := gitignore.NewMatcher(f.ignored)
	for _, e := range entries {
		name := e.Name()
		switch {
		case strings.HasPrefix(name, "."), f.shallow && (e.IsDir() || !isContainerfile(name)):
			continue
		case e.IsDir() && (isVendored(name) || l.isBundle && (name == manifest.ManifestsDir || name == manifest.MetadataDir)):
			continue
		case !e.IsDir() && !isData(name) && !isContainerfile(name):
			continue
		}
		path, parts := filepath.Join(f.path, name), append(slices.Clip(f.parts), name)
		switch {
		case e.IsDir() && (!ignored.Match(parts, true) || tracked(path)):
			l.folders = append(l.folders, folder{path: path, parts: parts, ignored: f.ignored})
		case e.Type().IsRegular() || isLinkToFile(files, e):
			// Few files are of any use, and reading one costs less than matching it against a long .gitignore.
			if found := sniff(files, path, buffer); found.holds != 0 && (!ignored.Match(parts, false) || tracked(path)) {
				l.files = append(l.files, found)
			}
		}
	}
	return l
}

func isLinkToFile(files fs.FS, e fs.DirEntry) bool {
	if e.Type()&fs.ModeSymlink == 0 {
		return false
	}
	info, err := fs.Stat(files, e.Name())
	return err == nil && info.Mode().IsRegular()
}

func patternsIn(d disk.Disk, f folder) (patterns []gitignore.Pattern) {
	text, _ := d.ReadFile(filepath.Join(f.path, ".gitignore"), headSize) // git too goes on without one that it cannot read
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimRight(line, " \r\n"); line != "" && line[0] != '#' {
			patterns = append(patterns, gitignore.ParsePattern(line, f.parts))
		}
	}
	return patterns
}

// isVendored goes by the names that the tools of Go and JavaScript fix.
func isVendored(name string) bool {
	return name == "vendor" || name == "testdata" || name == "node_modules"
}

var (
	trials  = regexp.MustCompile(`(?i)^_?((tests?|e2e)([-_].*)?|testing|testdata|fixtures|examples?|samples)$`)
	foreign = regexp.MustCompile(`(?i)^_?((third|3rd)[-_]?party|external|vendored)$`)
)

// isAside reports whether a folder lies among tests, examples or copies of other projects. What those
// hold is just like the real thing, so only a name tells. A folder that the user named is never aside.
func (t *Tree) isAside(dir string) bool {
	for _, path := range t.upFrom(dir) {
		if slices.Contains(t.paths, path) {
			break
		}
		// Other projects have folders of their own in such a folder, so a bundle that is itself named external is a variant.
		if name := filepath.Base(path); trials.MatchString(name) || foreign.MatchString(name) && !slices.Contains(t.bundles, path) {
			return true
		}
	}
	return false
}

// upFrom lists a path and the folders above it, as far as the root.
func (t *Tree) upFrom(path string) []string {
	all := []string{path}
	for path != t.Root && Within(t.Root, path) {
		path = filepath.Dir(path)
		all = append(all, path)
	}
	return all
}

// Within reports whether a path is a folder or lies in it. Both are clean, and start from one place.
func Within(dir, path string) bool {
	if dir == "." {
		return filepath.IsLocal(path)
	}
	rest, found := strings.CutPrefix(path, strings.TrimSuffix(dir, string(filepath.Separator)))
	return found && (rest == "" || rest[0] == filepath.Separator && !strings.HasPrefix(rest[1:], ".."))
}

// Common is the nearest folder that holds all of some paths, or the path itself if there is one.
func Common(paths []string) string {
	root := filepath.Clean(paths[0])
	for _, path := range paths[1:] {
		for !Within(root, filepath.Clean(path)) && root != filepath.Dir(root) {
			root = filepath.Dir(root)
		}
	}
	return root
}

// IsEmpty reports whether nothing was found that an audit could use.
func (t *Tree) IsEmpty() bool {
	return len(t.holding(holdsObjects|holdsTemplate|holdsOldTemplate|holdsCRD)) == 0 && !slices.ContainsFunc(t.bundles, func(dir string) bool { return !t.isAside(dir) })
}
