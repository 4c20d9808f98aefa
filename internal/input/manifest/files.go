package manifest

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/catalog-audit/catalog-audit/internal/input/tree"
)

// maxLinks is how many links are followed for one name.
const maxLinks = 16

// buffers are reused between bundles, since growing a new one for each is slow.
var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// Files reads the files of one bundle, within the limits and never outside its root.
type Files struct {
	fsys         fs.FS
	buffer       *bytes.Buffer
	count, bytes int
}

// NewFiles reads from fsys. Call Release when done.
func NewFiles(fsys fs.FS) *Files { return &Files{fsys: fsys, buffer: buffers.Get().(*bytes.Buffer)} }

// Release ends the use of f, and of the bytes that it last returned.
func (f *Files) Release() { buffers.Put(f.buffer) }

// Entry is a file or a folder.
type Entry struct {
	Name string      // from the root
	Type fs.FileMode // of a link's target
	Err  error       // why a link cannot be followed
	real string      // Name with its links resolved
}

// Lookup finds one name.
func (f *Files) Lookup(name string) Entry {
	entry := Entry{Name: name, Type: fs.ModeDir, real: "."}
	pending := strings.Split(name, "/")
	for links := 0; len(pending) > 0; {
		next := path.Join(entry.real, pending[0])
		pending = pending[1:]
		if !fs.ValidPath(next) {
			return Entry{Name: name, Err: errors.New("the link leads out of the folder")}
		}
		info, err := fs.Lstat(f.fsys, next)
		if err != nil {
			return Entry{Name: name, Err: cause(err)}
		}
		if info.Mode()&fs.ModeSymlink == 0 {
			entry.real, entry.Type = next, info.Mode().Type()
			continue
		}
		links++
		if links > maxLinks {
			return Entry{Name: name, Err: errors.New("too many links")}
		}
		target, err := f.readLink(next)
		if err != nil {
			return Entry{Name: name, Err: err}
		}
		pending = append(strings.Split(target, "/"), pending...)
	}
	return entry
}

func (f *Files) readLink(name string) (string, error) {
	target, err := fs.ReadLink(f.fsys, name)
	if err != nil {
		return "", cause(err)
	}
	if path.IsAbs(filepath.ToSlash(target)) || filepath.VolumeName(target) != "" {
		return "", errors.New("the link leads out of the folder")
	}
	return filepath.ToSlash(target), nil
}

// List returns what a folder holds, sorted by name.
func (f *Files) List(dir Entry) ([]Entry, error) {
	if dir.Err != nil {
		return nil, dir.Err
	}
	if !dir.Type.IsDir() {
		return nil, errors.New("not a folder")
	}
	found, err := fs.ReadDir(f.fsys, dir.real)
	if err != nil {
		return nil, cause(err)
	}
	f.count += len(found)
	if f.count > MaxFiles {
		return nil, ErrTooManyFiles
	}
	entries := make([]Entry, len(found))
	for i, child := range found {
		entries[i] = Entry{Type: child.Type(), real: path.Join(dir.real, child.Name())}
		if child.Type()&fs.ModeSymlink != 0 {
			entries[i] = f.Lookup(entries[i].real)
		}
		if entries[i].Type.IsDir() && strings.HasPrefix(dir.real+"/", strings.TrimPrefix(entries[i].real+"/", "./")) {
			entries[i] = Entry{Err: errors.New("the link leads to a folder that holds it")}
		}
		entries[i].Name = path.Join(dir.Name, child.Name())
	}
	return entries, nil
}

// Read returns a regular file's bytes, which are good until the next call.
func (f *Files) Read(entry Entry) ([]byte, error) {
	if entry.Err != nil {
		return nil, entry.Err
	}
	if !entry.Type.IsRegular() { // opening a FIFO could wait for ever
		return nil, errors.New("not a regular file")
	}
	return f.ReadNamed(entry.real)
}

// Reread is Read for a file that was read before, and that counts toward the limits only once.
func (f *Files) Reread(entry Entry) []byte {
	counted := f.bytes
	f.bytes = 0
	data, _ := f.Read(entry) // a file that has since gone has no size
	f.bytes = counted
	return data
}

// ReadNamed is Read for a file that the user named, which may be any link, or a pipe.
func (f *Files) ReadNamed(name string) ([]byte, error) {
	if f.bytes > MaxBundleSize {
		return nil, ErrBundleTooLarge
	}
	file, err := f.fsys.Open(name)
	if err != nil {
		return nil, cause(err)
	}
	defer file.Close()
	f.buffer.Reset()
	_, err = f.buffer.ReadFrom(io.LimitReader(file, tree.MaxSize+1))
	f.bytes += f.buffer.Len()
	switch {
	case err != nil:
		return nil, cause(err)
	case f.buffer.Len() > tree.MaxSize:
		return nil, tree.ErrTooLarge
	case f.bytes > MaxBundleSize:
		return nil, ErrBundleTooLarge
	}
	return f.buffer.Bytes(), nil
}

// cause drops the path from an error, as callers name the file themselves.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
