package advice

import (
	"bytes"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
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
	// withheld names the bundles that the draft takes out of some releases of OpenShift on purpose.
	withheld []string
}

func newDraft(files disk.Disk) *Draft {
	return &Draft{Texts: map[string][]byte{}, Generated: map[string]bool{}, Flags: map[string]repository.Flags{}, files: files, originals: map[string][]byte{}}
}

func (d *Draft) clone() *Draft {
	return &Draft{maps.Clone(d.Texts), maps.Clone(d.Generated), maps.Clone(d.Flags), d.Next, d.files, d.originals, slices.Clone(d.sentences), slices.Clone(d.ranges), slices.Clone(d.withheld)}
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

// Rewrites lists, in order, the edited files that are to be written.
func (d *Draft) Rewrites() []Rewrite {
	paths := slices.DeleteFunc(slices.Sorted(maps.Keys(d.Texts)), func(path string) bool { return d.Generated[path] })
	return lists.Map(paths, func(path string) Rewrite { return Rewrite{path, d.originals[path], d.Texts[path]} })
}

func (d *Draft) edit(pkg string) *result.Edit {
	e, rewrites := &result.Edit{Package: pkg, Summary: summary(d.sentences)}, d.Rewrites()
	e.Root, e.Patch = Patch(d.files, rewrites)
	if i := slices.IndexFunc(rewrites, func(r Rewrite) bool { return r.Old != nil }); i >= 0 {
		e.File, e.Line = filepath.ToSlash(rewrites[i].Path), rewrites[i].firstLine()
	}
	for _, path := range slices.Sorted(maps.Keys(d.Generated)) {
		e.Render = append(e.Render, filepath.ToSlash(path))
	}
	return e
}
