// Package atomicfile replaces a file in one step, so that a reader sees the
// old content or the new and never a part.
package atomicfile

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/scratch"
)

const (
	maxLinks    = 40
	privateMode = 0o600
)

// Write replaces the file at path with what write produces. If write, or
// storing its output, fails, the old file stays as it was.
//
// A symbolic link is followed and kept, and a replaced file keeps its
// permissions. What cannot be replaced, such as a pipe or /dev/stdout, is
// written in place.
func Write(path string, write func(io.Writer) error) error {
	return named(path, writeFile(path, false, write))
}

// WritePrivate is Write for content that only its owner may read. The file gets mode 0600, whichever it had.
func WritePrivate(path string, write func(io.Writer) error) error {
	return named(path, writeFile(path, true, write))
}

func named(path string, err error) error {
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

func writeFile(path string, private bool, write func(io.Writer) error) error {
	// Opening these again would give a second offset into a redirected stream.
	switch path {
	case "/dev/stdout", "/dev/fd/1":
		return fill(os.Stdout, private, write)
	case "/dev/stderr", "/dev/fd/2":
		return fill(os.Stderr, private, write)
	}
	old, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		old = nil
	case err != nil:
		return cause(err)
	case old.IsDir():
		return errors.New("it is a folder")
	case !old.Mode().IsRegular(), strings.HasPrefix(path, "/dev/fd/"), strings.HasPrefix(path, "/proc/"):
		return writeInPlace(path, private, write)
	}
	target, err := followLinks(path)
	if err != nil {
		return err
	}
	return replace(target, private, old, write)
}

func writeInPlace(path string, private bool, write func(io.Writer) error) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return cause(err)
	}
	defer f.Close()
	if err := fill(f, private, write); err != nil {
		return err
	}
	return cause(f.Close())
}

// followLinks differs from filepath.EvalSymlinks in that the last link may
// point at a file yet to be made.
func followLinks(path string) (string, error) {
	for range maxLinks {
		target, err := os.Readlink(path)
		if err != nil {
			return path, nil
		}
		if !filepath.IsAbs(target) {
			// Not joined: cleaning "link/.." would change its meaning.
			dir, _ := filepath.Split(path)
			target = dir + target
		}
		path = target
	}
	return "", errors.New("too many symbolic links")
}

func replace(path string, private bool, old fs.FileInfo, write func(io.Writer) error) error {
	staged, err := stage(path, private, old, write)
	if err != nil {
		return err
	}
	defer discard(staged)
	return cause(os.Rename(staged, path))
}

// stage writes a temporary file that is ready to take the place of path, and returns its name.
func stage(path string, private bool, old fs.FileInfo, write func(io.Writer) error) (string, error) {
	dir, _ := filepath.Split(path)
	mode := fs.FileMode(0o666)
	if private {
		mode = privateMode
	}
	f, err := scratch.Create(dir+".tmp-", mode)
	if err != nil {
		return "", cause(err)
	}
	if old != nil && !private {
		_ = f.Chmod(old.Mode().Perm()) // Some file systems have no modes.
	}
	if err := cmp.Or(fill(f, private, write), cause(f.Sync()), cause(f.Close())); err != nil {
		discard(f.Name())
		return "", err
	}
	return f.Name(), nil
}

func discard(staged string) { _ = scratch.Remove(staged) }

// fill reports a failed write even if write ignores it: the buffer remembers.
func fill(f *os.File, private bool, write func(io.Writer) error) error {
	if info, err := f.Stat(); private && err == nil && info.Mode().IsRegular() {
		_ = f.Chmod(privateMode) // Some file systems have no modes.
	}
	w := bufio.NewWriterSize(f, 64<<10)
	if err := write(w); err != nil {
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok && pathErr.Path == f.Name() {
			return pathErr.Err
		}
		return err
	}
	return cause(w.Flush())
}

// cause drops the temporary file's name, which means nothing to the user.
func cause(err error) error {
	if inner := errors.Unwrap(err); inner != nil {
		return inner
	}
	return err
}
