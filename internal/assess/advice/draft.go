package advice

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/disk"
	"github.com/catalog-audit/catalog-audit/internal/input/repository"
	"github.com/catalog-audit/catalog-audit/internal/input/yamledit"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Draft holds edits in memory.
type Draft struct {
	// Texts has the new text of each file, by its path. Generated marks the catalogs among
	// them, which stand for what their edited templates render to and are never written.
	Texts     map[string][]byte
	Generated map[string]bool
	// Flags has the edges of each candidate that has no file to edit, by name.
	Flags map[string]repository.Flags
	// Next is a bundle that is yet to be published, or nil.
	Next *Next

	files disk.Disk
	// originals has each file as it was first read. All drafts for a package share it.
	originals map[string][]byte
	sentences []string
	ranges    []result.RangeAdvice
}

func newDraft(files disk.Disk) *Draft {
	return &Draft{Texts: map[string][]byte{}, Generated: map[string]bool{}, Flags: map[string]repository.Flags{}, files: files, originals: map[string][]byte{}}
}

func (d *Draft) clone() *Draft {
	return &Draft{maps.Clone(d.Texts), maps.Clone(d.Generated), maps.Clone(d.Flags), d.Next, d.files, d.originals, slices.Clone(d.sentences), slices.Clone(d.ranges)}
}

// key is equal for drafts that come to the same.
func (d *Draft) key() string { return fmt.Sprintf("%s %v %v", d.Texts, d.Flags, d.Next) }

func (d *Draft) say(format string, args ...any) {
	if sentence := fmt.Sprintf(format, args...); !slices.Contains(d.sentences, sentence) {
		d.sentences = append(d.sentences, sentence)
	}
}

func summary(sentences []string) string { return strings.Join(sentences, " ") }

func (d *Draft) read(path string) (text []byte, err error) {
	path = filepath.Clean(path)
	if text, edited := d.Texts[path]; edited {
		return text, nil
	}
	if d.originals[path] == nil {
		d.originals[path], err = d.files.ReadFile(path, catalog.MaxDocumentSize)
	}
	return d.originals[path], err
}

// Original is the text from which a file's edit was made, and nil for a new file.
func (d *Draft) Original(path string) []byte { return d.originals[path] }

// change edits the documents of a file that mention a word, and reports whether that changed anything.
func (d *Draft) change(path, word string, edit func(*yamledit.Document)) (changed bool, err error) {
	text, err := d.read(path)
	if err != nil {
		return false, err
	}
	edited, err := yamledit.Edit(text, word, edit)
	if changed = err == nil && !bytes.Equal(text, edited); changed {
		d.Texts[filepath.Clean(path)] = edited
	}
	return changed, err
}

// Sources lists, in order, the edited files that are to be written.
func (d *Draft) Sources() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(d.Texts)), func(path string) bool { return d.Generated[path] })
}

func (d *Draft) edit(pkg string) *result.Edit {
	e := &result.Edit{Package: pkg, Summary: summary(d.sentences)}
	for _, path := range d.Sources() {
		old := d.originals[path]
		root, patch := Patch(d.files, path, old, d.Texts[path])
		if e.File == "" && old != nil {
			same := 0
			for same < min(len(old), len(d.Texts[path])) && old[same] == d.Texts[path][same] {
				same++
			}
			e.File, e.Line = filepath.ToSlash(path), 1+bytes.Count(old[:min(same, max(len(old)-1, 0))], []byte("\n"))
		}
		e.Root, e.Patch = cmp.Or(e.Root, filepath.ToSlash(root)), e.Patch+patch
	}
	for _, path := range slices.Sorted(maps.Keys(d.Generated)) {
		e.Render = append(e.Render, filepath.ToSlash(path))
	}
	return e
}

// Patch is the change to one file in git's form, and the folder in which to apply it: the top of
// the file's git work tree, or else the current folder or the nearest above it that holds the file.
func Patch(files disk.Disk, path string, old, next []byte) (root, patch string) {
	name, _ := filepath.Abs(path)
	nameFrom := func(dir string) string {
		absolute, _ := filepath.Abs(dir)
		relative, _ := filepath.Rel(absolute, name)
		return relative
	}
	root = filepath.Dir(path)
	for !files.Exists(filepath.Join(root, ".git")) && nameFrom(root) != nameFrom(disk.Parent(root)) {
		root = disk.Parent(root)
	}
	if !files.Exists(filepath.Join(root, ".git")) {
		for root = "."; !filepath.IsLocal(nameFrom(root)) && nameFrom(root) != nameFrom(disk.Parent(root)); {
			root = disk.Parent(root)
		}
	}
	from, to := quoted("a/"+filepath.ToSlash(nameFrom(root))), quoted("b/"+filepath.ToSlash(nameFrom(root)))
	header := "diff --git " + from + " " + to + "\n"
	if old == nil {
		header, from = header+"new file mode 100644\n", "/dev/null"
	}
	return root, header + udiff.Unified(from, to, string(old), string(next))
}

// quoted is as git writes a name that has unusual characters.
func quoted(name string) string {
	if !strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r == '"' || r == '\\' }) {
		return name
	}
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\t", `\t`, "\r", `\r`).Replace(name) + `"`
}
