package atomicfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// Change is a new text for a file. Old is the text that it was made from, and nil if the file is to be created.
type Change struct {
	Path     string
	Old, New []byte
}

// pending is a change with its temporary files: one for the new text, and one to undo it.
type pending struct {
	Change
	staged, backup string
}

// WriteAll makes all of some changes, or none. It refuses a file that no longer has its old text, or is a symbolic link.
// Each file keeps its permissions, and another hard link to it keeps the old text.
func WriteAll(changes []Change) error { return writeAll(changes, os.Rename) }

func writeAll(changes []Change, rename func(from, to string) error) error {
	all := make([]pending, len(changes))
	defer func() {
		for _, p := range all {
			discard(p.staged)
			discard(p.backup)
		}
	}()
	for i, c := range changes {
		all[i].Change = c
		if err := all[i].prepare(); err != nil {
			return named(c.Path, err)
		}
	}
	for i, p := range all {
		_, err := p.current() // once more, as preparing the others took time
		if err == nil {
			err = cause(rename(p.staged, p.Path))
		}
		if err != nil {
			return errors.Join(named(p.Path, err), undo(all[:i]))
		}
	}
	return nil
}

func (p *pending) prepare() error {
	info, err := p.current()
	if err == nil {
		p.staged, err = stage(p.Path, false, info, writing(p.New))
	}
	if err == nil && p.Old != nil {
		p.backup, err = stage(p.Path, false, info, writing(p.Old))
	}
	return err
}

// current describes the file, if it is still as it was read. It is nil for one that is to be created.
func (c Change) current() (fs.FileInfo, error) {
	info, err := os.Lstat(c.Path)
	switch {
	case c.Old == nil && errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, cause(err)
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	}
	text, err := os.ReadFile(c.Path)
	if err == nil && (c.Old == nil || !bytes.Equal(text, c.Old)) {
		return nil, errors.New("it has changed since it was read")
	}
	return info, cause(err)
}

func undo(done []pending) error {
	var errs []error
	for _, p := range done {
		var err error
		if p.Old == nil {
			err = os.Remove(p.Path)
		} else {
			err = os.Rename(p.backup, p.Path)
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("%s was written, and could not be put back: %w", p.Path, cause(err)))
		}
	}
	return errors.Join(errs...)
}

func writing(text []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(text)
		return err
	}
}
