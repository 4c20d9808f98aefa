package disk

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Overlay holds edits to files in memory: paths that are hidden, and paths whose content
// comes from elsewhere. The zero value has none. Finish it before you call On.
type Overlay struct {
	mounts map[string]mount // by absolute path
	// children names, for each folder above a mount, those of its entries that are or hold one.
	children map[string]map[string]bool
}

// mount is the file or folder that stands at a path. Its files are nil if the path is hidden.
type mount struct {
	files fs.FS
	name  string
}

// Mount puts at a path the file or folder that has a name within files.
func (o *Overlay) Mount(at string, files fs.FS, name string) {
	if o.mounts == nil {
		o.mounts, o.children = map[string]mount{}, map[string]map[string]bool{}
	}
	at = absolute(at)
	o.mounts[at] = mount{files, name}
	for dir := filepath.Dir(at); dir != at; at, dir = dir, filepath.Dir(dir) {
		if o.children[dir] == nil {
			o.children[dir] = map[string]bool{}
		}
		o.children[dir][filepath.Base(at)] = true
	}
}

// Copy puts at a path what another disk has at another path, which may be nothing.
func (o *Overlay) Copy(at string, from Disk, source string) {
	files, name := from.split(source)
	o.Mount(at, files, name)
}

// Hide takes away a file or a folder.
func (o *Overlay) Hide(at string) { o.Mount(at, nil, "") }

// Touches reports whether the overlay edits a file, or anything in a folder.
func (o *Overlay) Touches(at string) bool {
	if len(o.mounts) == 0 {
		return false
	}
	at = absolute(at)
	_, mounted := o.find(at)
	return mounted || o.children[at] != nil
}

// find looks for the nearest mount that holds an absolute path.
func (o *Overlay) find(at string) (mount, bool) {
	for rest := ""; ; at, rest = filepath.Dir(at), path.Join(filepath.Base(at), rest) {
		if m, found := o.mounts[at]; found {
			return mount{m.files, path.Join(m.name, rest)}, true
		}
		if filepath.Dir(at) == at {
			return mount{}, false
		}
	}
}

// On is a disk with the overlay's edits.
func (o *Overlay) On(base Disk) Disk {
	return func(dir string) fs.FS {
		if !o.Touches(dir) {
			return base(dir)
		}
		return overlaid{o, base(dir), absolute(dir)}
	}
}

// overlaid is a folder that the overlay touches.
type overlaid struct {
	*Overlay
	base fs.FS
	dir  string
}

func (f overlaid) path(name string) string { return filepath.Join(f.dir, filepath.FromSlash(name)) }

// within runs an operation on the file system that holds a name.
func within[T any](f overlaid, name string, operation func(fs.FS, string) (T, error)) (T, error) {
	m, mounted := f.find(f.path(name))
	switch {
	case !mounted || !fs.ValidPath(name):
		return operation(f.base, name)
	case m.files == nil:
		return *new(T), &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return operation(m.files, m.name)
}

func (f overlaid) Open(name string) (fs.File, error)      { return within(f, name, fs.FS.Open) }
func (f overlaid) ReadLink(name string) (string, error)   { return within(f, name, fs.ReadLink) }
func (f overlaid) Stat(name string) (fs.FileInfo, error)  { return f.stat(name, fs.Stat) }
func (f overlaid) Lstat(name string) (fs.FileInfo, error) { return f.stat(name, fs.Lstat) }

// stat makes up the folders that lead to a mount.
func (f overlaid) stat(name string, operation func(fs.FS, string) (fs.FileInfo, error)) (fs.FileInfo, error) {
	info, err := within(f, name, operation)
	if errors.Is(err, fs.ErrNotExist) && f.children[f.path(name)] != nil {
		info, err = madeUpFolder{}, nil
	}
	if err != nil {
		return nil, err
	}
	return renamed{info, filepath.Base(f.path(name))}, nil
}

func (f overlaid) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := within(f, name, fs.ReadDir)
	edited := f.children[f.path(name)]
	if edited == nil || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return entries, err
	}
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return edited[e.Name()] })
	for child := range maps.Keys(edited) {
		if info, err := f.Lstat(path.Join(name, child)); err == nil {
			entries = append(entries, fs.FileInfoToDirEntry(info))
		}
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, nil
}

type renamed struct {
	fs.FileInfo
	name string
}

func (r renamed) Name() string { return r.name }

type madeUpFolder struct{}

func (madeUpFolder) Name() string       { return "" }
func (madeUpFolder) Size() int64        { return 0 }
func (madeUpFolder) Mode() fs.FileMode  { return fs.ModeDir | 0o555 }
func (madeUpFolder) ModTime() time.Time { return time.Time{} }
func (madeUpFolder) IsDir() bool        { return true }
func (madeUpFolder) Sys() any           { return nil }
