// Package disk reads files by the paths that a user gives, as they are now or
// as they were at some revision.
package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Disk opens a folder by its path.
type Disk func(dir string) fs.FS

// Now is the files as they are.
func Now(dir string) fs.FS { return os.DirFS(dir) }

// split makes the path absolute first, as "." and ".." are no names within a folder.
func (d Disk) split(path string) (fs.FS, string) {
	path = absolute(path)
	if filepath.Dir(path) == path {
		return d(path), "."
	}
	return d(filepath.Dir(path)), filepath.Base(path)
}

// Stat follows links.
func (d Disk) Stat(path string) (fs.FileInfo, error) {
	info, err := fs.Stat(d.split(path))
	return info, named(path, err)
}

// Exists is true unless the path is known to be absent, so that other faults come to light on reading.
func (d Disk) Exists(path string) bool {
	_, err := fs.Lstat(d.split(path))
	return !errors.Is(err, fs.ErrNotExist)
}

// IsFolder follows links.
func (d Disk) IsFolder(path string) bool {
	info, err := d.Stat(path)
	return err == nil && info.IsDir()
}

// ReadDir lists a folder, sorted by name.
func (d Disk) ReadDir(path string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(d(path), ".")
	return entries, named(path, err)
}

// Names lists the folders and the files in a folder, less hidden ones. An absent folder holds none.
func (d Disk) Names(path string) (folders, files []string, err error) {
	if !d.IsFolder(path) {
		return nil, nil, nil
	}
	entries, err := d.ReadDir(path)
	for _, entry := range slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return strings.HasPrefix(e.Name(), ".") }) {
		if entry.IsDir() || entry.Type()&fs.ModeSymlink != 0 && d.IsFolder(filepath.Join(path, entry.Name())) {
			folders = append(folders, entry.Name())
		} else {
			files = append(files, entry.Name())
		}
	}
	return folders, files, err
}

// ReadFile refuses what is larger than maxSize, and never opens a pipe, which would hang.
func (d Disk) ReadFile(path string, maxSize int64) ([]byte, error) {
	info, err := d.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s: not a regular file", path)
	case info.Size() > maxSize:
		return nil, fmt.Errorf("%s: the file is larger than %d MiB", path, maxSize>>20)
	}
	data, err := fs.ReadFile(d.split(path))
	return data, named(path, err)
}

// named puts the user's path in place of the one within a folder.
func named(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("%s: %w", path, pathErr.Err)
	}
	return err
}

// Base is the name of a file or folder, even of ".".
func Base(path string) string { return filepath.Base(absolute(path)) }

func absolute(path string) string {
	if whole, err := filepath.Abs(path); err == nil {
		return whole
	}
	return path
}

// Parent is the folder that holds a path, even ".".
func Parent(path string) string { return filepath.Join(path, "..") }

// Same reports whether two paths lead to one file or folder.
func (d Disk) Same(a, b string) bool {
	first, errA := d.Stat(a)
	second, errB := d.Stat(b)
	return errA == nil && errB == nil && (absolute(a) == absolute(b) || os.SameFile(first, second))
}

// Climb goes up from a folder until one is wanted, or else to the top.
func Climb(dir string, wanted func(string) bool) (_ string, found bool) {
	for ; !wanted(dir); dir = Parent(dir) {
		if absolute(dir) == absolute(Parent(dir)) {
			return dir, false
		}
	}
	return dir, true
}
