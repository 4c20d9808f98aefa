// Package layer reads some folders out of an image's layers, honouring
// whiteouts and links, within fixed limits of time and memory.
package layer

import (
	"archive/tar"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
)

// Layer passes a layer's bytes to consume. It may do so again after a failed
// download; the last call counts, and only if Layer returns nil.
type Layer func(consume func(io.Reader) error) error

// Request says what to take from an image. T stands for a file's content.
type Request[T any] struct {
	Layers []Layer  // Lowest first.
	Dirs   []string // As Clean returns them.
	Limits Limits
	// Keep stores the content of a file that may be wanted.
	Keep func(content io.Reader, size int64) (T, error)
}

// Result is what lies under the requested folders. Links appear as their targets.
type Result[T any] struct {
	Files    map[string]T // By slash path from the image's root.
	Missing  []string     // The requested folders that the image lacks.
	Outbound []string     // The symbolic links that leave their requested folder.
}

// Unpack applies the layers in order and returns the requested files.
func Unpack[T any](req Request[T]) (*Result[T], error) {
	u := &unpacker[T]{Request: req, budget: budget{Limits: req.Limits}, contents: map[fileID]T{}}
	t := newTree(req.Limits.Entries)
	for i := range req.Layers {
		entries, err := u.read(i, u.isRequested)
		if err != nil {
			return nil, err
		}
		if err := t.apply(i, entries); err != nil {
			return nil, err
		}
	}
	l := &listing{tree: t, budget: budget{Limits: req.Limits}, files: map[string]fileID{}}
	result := &Result[T]{Files: map[string]T{}}
	for _, name := range req.Dirs {
		dir := t.resolve(t.root, name, false)
		if dir == nil || dir.kind != tar.TypeDir {
			result.Missing = append(result.Missing, name)
		} else if err := l.addDir(name, []*node{dir}); err != nil {
			return nil, err
		}
	}
	if err := u.readLinkTargets(l.files); err != nil {
		return nil, err
	}
	for name, id := range l.files {
		result.Files[name] = u.contents[id]
	}
	result.Outbound = l.outbound
	return result, nil
}

type unpacker[T any] struct {
	Request[T]
	budget   budget
	contents map[fileID]T
}

func (u *unpacker[T]) isRequested(e entry) bool {
	return slices.ContainsFunc(u.Dirs, func(dir string) bool {
		return dir == "." || strings.HasPrefix(e.name, dir+"/")
	})
}

// read lists one layer, and keeps the content of the wanted files.
func (u *unpacker[T]) read(layer int, wanted func(entry) bool) ([]entry, error) {
	var entries []entry
	before := u.budget
	err := u.Layers[layer](func(r io.Reader) error {
		entries, u.budget = nil, before
		err := scan(r, &u.budget, func(e entry, content io.Reader) (err error) {
			e.id.layer = layer
			entries = append(entries, e)
			if e.kind != tar.TypeReg || !wanted(e) {
				return nil
			}
			if err := u.budget.addWanted(e.name, e.size); err != nil {
				return err
			}
			u.contents[e.id], err = u.Keep(content, e.size)
			if err != nil {
				return fmt.Errorf("reading %q: %w", e.name, err)
			}
			return nil
		})
		if err != nil {
			return fmt.Errorf("layer %d: %w", layer+1, err)
		}
		return nil
	})
	return entries, err
}

// readLinkTargets goes back for files elsewhere in the image that turned out
// to be linked to. That is rare, and keeping everything in case is costly.
func (u *unpacker[T]) readLinkTargets(files map[string]fileID) error {
	lacking, layers := map[fileID]bool{}, map[int]bool{}
	for _, id := range files {
		if _, ok := u.contents[id]; !ok {
			lacking[id], layers[id.layer] = true, true
		}
	}
	u.budget = budget{Limits: u.Limits, wanted: u.budget.wanted, stored: u.budget.stored}
	for _, layer := range slices.Sorted(maps.Keys(layers)) {
		if _, err := u.read(layer, func(e entry) bool { return lacking[e.id] }); err != nil {
			return err
		}
	}
	return nil
}

// listing collects the files of the finished tree. It has a budget of its own
// because links can multiply what the layers held.
type listing struct {
	tree     *tree
	budget   budget
	files    map[string]fileID
	outbound []string
}

// addDir lists the last folder of trail, which starts at a requested one.
func (l *listing) addDir(dirName string, trail []*node) error {
	if len(trail) > maxDepth {
		return errTooDeep()
	}
	dir := trail[len(trail)-1]
	for _, base := range slices.Sorted(maps.Keys(dir.children)) {
		name, link := path.Join(dirName, base), dir.children[base]
		n := l.tree.resolve(dir, base, false)
		if err := l.tree.checkLimits(); err != nil {
			return err
		}
		if n == nil || n.kind == tar.TypeLink {
			return fmt.Errorf("%q is a link to %q, which is not in the image", name, link.link)
		}
		if n != link && !n.isBelow(trail[0]) {
			l.outbound = append(l.outbound, name)
		}
		if err := l.add(name, n, trail); err != nil {
			return err
		}
	}
	return nil
}

func (l *listing) add(name string, n *node, trail []*node) error {
	if err := l.budget.addEntry(name, "", 0); err != nil {
		return err
	}
	switch {
	case slices.Contains(trail, n):
		return fmt.Errorf("%q is a link to a folder that contains it", name)
	case n.kind == tar.TypeDir:
		return l.addDir(name, append(trail, n))
	case n.kind == tar.TypeReg:
		l.files[name] = n.id
		return l.budget.addWanted(name, n.size)
	}
	return nil // Devices and pipes have no content.
}
