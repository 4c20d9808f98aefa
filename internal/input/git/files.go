package git

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/catalog-audit/catalog-audit/internal/input/disk"
)

// maxLinks is how many links are followed for one name.
const maxLinks = 40

// entry is a file, a link, a folder or a submodule of the revision.
type entry struct {
	path, object string
	mode         fs.FileMode
	submodule    bool
	children     []*entry
}

func (r *Revision) listFiles(ctx context.Context) error {
	listing, err := r.git.output(ctx, "ls-tree", "-r", "-t", "-z", "--full-tree", r.Commit)
	r.entries = make(map[string]*entry, strings.Count(listing, "\x00")+1)
	r.entries["."] = &entry{path: ".", mode: fs.ModeDir}
	for line := range records(listing) {
		facts, name, _ := strings.Cut(line, "\t")
		e := &entry{path: name, object: facts[strings.LastIndexByte(facts, ' ')+1:]}
		switch mode, _, _ := strings.Cut(facts, " "); mode {
		case "040000":
			e.mode = fs.ModeDir
		case "120000":
			e.mode = fs.ModeSymlink
		case "160000":
			e.mode, e.submodule = fs.ModeDir, true
		}
		if parent := r.entries[path.Dir(name)]; parent != nil && fs.ValidPath(name) {
			r.entries[name], parent.children = e, append(parent.children, e)
		}
	}
	return err
}

func (r *Revision) onDisk(name string) string { return filepath.Join(r.top, filepath.FromSlash(name)) }

// within turns a resolved path into one from the top of the work tree.
func (r *Revision) within(resolved string) (name string, inside bool) {
	if resolved == r.top {
		return ".", true
	}
	name, inside = strings.CutPrefix(resolved, strings.TrimSuffix(r.top, string(filepath.Separator))+string(filepath.Separator))
	return filepath.ToSlash(name), inside
}

// find returns the revision's entry for a resolved path. It returns neither an entry nor an
// error for what is read from the disk: all that is outside the work tree, or in a submodule.
func (r *Revision) find(resolved string) (*entry, error) {
	name, inside := r.within(resolved)
	if !inside {
		return nil, nil
	}
	nearest := name
	for r.entries[nearest] == nil {
		nearest = path.Dir(nearest)
	}
	switch e := r.entries[nearest]; {
	case e.submodule && r.edited[nearest]:
		return nil, errors.New("the submodule " + nearest + " has changed; run --since within it")
	case e.submodule:
		return nil, nil
	case nearest == name:
		return e, nil
	}
	return nil, fs.ErrNotExist
}

// linkAt is empty for what is no link.
func (r *Revision) linkAt(resolved string) (string, error) {
	e, err := r.find(resolved)
	switch {
	case err != nil:
		return "", err
	case e == nil:
		if info, err := os.Lstat(resolved); err != nil || info.Mode()&fs.ModeSymlink == 0 {
			return "", errors.Unwrap(err)
		}
		return os.Readlink(resolved)
	case e.mode&fs.ModeSymlink == 0:
		return "", nil
	}
	target, err := r.blobs.read(e.object)
	return string(target), err
}

// locate resolves the links in an absolute path, as they were.
func (r *Revision) locate(absolute string) (string, error) { return r.resolve("", absolute, true) }

// resolve follows a name from a folder that is resolved already.
func (r *Revision) resolve(dir, name string, followLast bool) (string, error) {
	var pending []string
	enter := func(name string) {
		if volume := filepath.VolumeName(name); filepath.IsAbs(name) {
			dir, name = volume+string(filepath.Separator), name[len(volume):]
		}
		pending = append(strings.Split(filepath.ToSlash(name), "/"), pending...)
	}
	enter(name)
	for links := 0; len(pending) > 0; {
		next := filepath.Join(dir, pending[0])
		pending = pending[1:]
		target, err := r.linkAt(next)
		switch {
		case err != nil:
			return "", err
		case target == "" || len(pending) == 0 && !followLast:
			dir = next
		case links == maxLinks:
			return "", errors.New("too many links")
		default:
			links++
			enter(target)
		}
	}
	return dir, nil
}

// Disk is the files as they were. Those that have not changed are read from the work tree.
func (r *Revision) Disk() disk.Disk {
	return func(dir string) fs.FS {
		absolute, _ := filepath.Abs(dir)
		resolved, err := r.locate(absolute)
		return folder{r, resolved, err}
	}
}

// folder is a folder of the revision, as an fs.FS.
type folder struct {
	r   *Revision
	dir string
	err error // why there is no such folder
}

func (f folder) lookup(op, name string, followLast bool) (resolved string, e *entry, err error) {
	err = f.err
	if !fs.ValidPath(name) {
		err = fs.ErrInvalid
	}
	if err == nil {
		resolved, err = f.r.resolve(f.dir, name, followLast)
	}
	if err != nil {
		return "", nil, &fs.PathError{Op: op, Path: name, Err: err}
	}
	e, err = f.r.find(resolved)
	// A sparse checkout lacks files that have not changed.
	if e != nil && e.mode.IsRegular() && !f.r.differs(e.path) && disk.Disk(disk.Now).Exists(resolved) {
		e = nil
	}
	return resolved, e, err
}

func (f folder) Open(name string) (fs.File, error) {
	resolved, e, err := f.lookup("open", name, true)
	switch {
	case err != nil:
		return nil, err
	case e == nil:
		return os.Open(resolved)
	case e.mode.IsDir():
		return file{bytes.NewReader(nil), info{e, 0}}, nil
	}
	data, err := f.r.blobs.read(e.object)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return file{bytes.NewReader(data), info{e, int64(len(data))}}, nil
}

func (f folder) Stat(name string) (fs.FileInfo, error)  { return f.stat(name, true) }
func (f folder) Lstat(name string) (fs.FileInfo, error) { return f.stat(name, false) }

func (f folder) stat(name string, follow bool) (fs.FileInfo, error) {
	resolved, e, err := f.lookup("stat", name, follow)
	switch {
	case err != nil:
		return nil, err
	case e == nil:
		return os.Lstat(resolved)
	case !e.mode.IsRegular():
		return info{e, 0}, nil
	}
	data, err := f.r.blobs.read(e.object)
	return info{e, int64(len(data))}, err
}

func (f folder) ReadLink(name string) (string, error) {
	resolved, _, err := f.lookup("readlink", name, false)
	if err != nil {
		return "", err
	}
	return f.r.linkAt(resolved)
}

func (f folder) ReadDir(name string) ([]fs.DirEntry, error) {
	resolved, e, err := f.lookup("readdir", name, true)
	switch {
	case err != nil:
		return nil, err
	case e == nil:
		return os.ReadDir(resolved)
	case !e.mode.IsDir():
		return nil, &fs.PathError{Op: "readdir", Path: name, Err: errors.New("not a folder")}
	}
	entries := make([]fs.DirEntry, len(e.children))
	for i, child := range e.children {
		entries[i] = fs.FileInfoToDirEntry(info{child, 0})
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, nil
}

type file struct {
	*bytes.Reader
	info info
}

func (f file) Stat() (fs.FileInfo, error) { return f.info, nil }
func (f file) Close() error               { return nil }

type info struct {
	*entry
	size int64
}

func (i info) Name() string       { return path.Base(i.path) }
func (i info) Size() int64        { return i.size }
func (i info) Mode() fs.FileMode  { return i.mode }
func (i info) IsDir() bool        { return i.mode.IsDir() }
func (i info) ModTime() time.Time { return time.Time{} }
func (i info) Sys() any           { return nil }
