// Package filetree presents a set of byte ranges as a read-only fs.FS.
package filetree

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"
)

// FS is safe for concurrent use. Its files implement io.ReaderAt and io.Seeker.
type FS struct {
	files map[string]*io.SectionReader
	dirs  map[string][]fs.DirEntry
}

// New returns the tree of files, which are keyed by slash path.
func New(files map[string]*io.SectionReader) *FS {
	t := &FS{files: files, dirs: map[string][]fs.DirEntry{".": nil}}
	for name, content := range files {
		t.list(name, info{name: path.Base(name), size: content.Size()})
	}
	for _, entries := range t.dirs {
		slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	}
	return t
}

// FromBytes is New for files in memory.
func FromBytes(files map[string][]byte) *FS {
	sections := make(map[string]*io.SectionReader, len(files))
	for name, data := range files {
		sections[name] = io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
	}
	return New(sections)
}

func (t *FS) list(name string, entry info) {
	parent := path.Dir(name)
	_, known := t.dirs[parent]
	t.dirs[parent] = append(t.dirs[parent], fs.FileInfoToDirEntry(entry))
	if !known {
		t.list(parent, info{name: path.Base(parent), dir: true})
	}
}

// Open implements fs.FS.
func (t *FS) Open(name string) (fs.File, error) {
	if content, ok := t.files[name]; ok {
		return file{io.NewSectionReader(content, 0, content.Size()), path.Base(name)}, nil
	}
	if entries, ok := t.dirs[name]; ok {
		return &dir{name, entries}, nil
	}
	return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
}

type file struct {
	*io.SectionReader
	name string
}

func (f file) Stat() (fs.FileInfo, error) { return info{name: f.name, size: f.Size()}, nil }
func (f file) Close() error               { return nil }

type dir struct {
	path   string
	unread []fs.DirEntry
}

func (d *dir) Stat() (fs.FileInfo, error) { return info{name: path.Base(d.path), dir: true}, nil }
func (d *dir) Close() error               { return nil }

func (d *dir) Read([]byte) (int, error) {
	return 0, &fs.PathError{Op: "read", Path: d.path, Err: errors.New("is a directory")}
}

func (d *dir) ReadDir(n int) ([]fs.DirEntry, error) {
	if n > 0 && len(d.unread) == 0 {
		return nil, io.EOF
	}
	if n <= 0 || n > len(d.unread) {
		n = len(d.unread)
	}
	entries := slices.Clone(d.unread[:n])
	d.unread = d.unread[n:]
	return entries, nil
}

type info struct {
	name string
	size int64
	dir  bool
}

func (i info) Name() string       { return i.name }
func (i info) Size() int64        { return i.size }
func (i info) IsDir() bool        { return i.dir }
func (i info) ModTime() time.Time { return time.Time{} }
func (i info) Sys() any           { return nil }

func (i info) Mode() fs.FileMode {
	if i.dir {
		return fs.ModeDir | 0o555
	}
	return 0o444
}
