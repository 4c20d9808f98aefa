package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// threeChanges edit a, create b and edit c, in a new folder.
func threeChanges(t *testing.T) (dir string, changes []Change) {
	dir = t.TempDir()
	for _, name := range []string{"a", "b", "c"} {
		c := Change{Path: filepath.Join(dir, name), New: []byte("new")}
		if name != "b" {
			c.Old = []byte("old")
			must(t, os.WriteFile(c.Path, c.Old, 0o600))
		}
		changes = append(changes, c)
	}
	return dir, changes
}

func TestWriteAllKeepsModesAndOtherNames(t *testing.T) {
	dir, changes := threeChanges(t)
	must(t, os.Chmod(changes[0].Path, 0o751))
	must(t, os.Link(changes[2].Path, filepath.Join(dir, "published")))
	must(t, WriteAll(changes))
	for _, c := range changes {
		wantContent(t, c.Path, "new")
	}
	wantContent(t, filepath.Join(dir, "published"), "old")
	info, err := os.Stat(changes[0].Path)
	must(t, err)
	if left, _ := os.ReadDir(dir); info.Mode() != 0o751 || len(left) != 4 {
		t.Errorf("the mode is %v, and the folder holds %v", info.Mode(), left)
	}
}

func TestWriteAllWritesNothingIfOneFails(t *testing.T) {
	for name, test := range map[string]struct {
		// between runs once the first file is written.
		between func(last string) error
		want    string
	}{
		"an edit":   {func(last string) error { return os.WriteFile(last, []byte("edited"), 0o600) }, "changed since it was read"},
		"a link":    {func(last string) error { return errors.Join(os.Remove(last), os.Symlink("a", last)) }, "not a regular file"},
		"no rename": {func(string) error { return fs.ErrPermission }, "permission denied"},
	} {
		t.Run(name, func(t *testing.T) {
			dir, changes := threeChanges(t)
			err := writeAll(changes, func(from, to string) error {
				if to == changes[1].Path {
					if err := test.between(changes[2].Path); err != nil {
						return err
					}
				}
				return os.Rename(from, to)
			})
			wantContent(t, changes[0].Path, "old")
			if left, _ := os.ReadDir(dir); err == nil || !strings.Contains(err.Error(), test.want) || len(left) != 2 {
				t.Errorf("the error is %v, leaving %v", err, left)
			}
		})
	}
}

func TestWriteAllDoesNotReplaceAFileThatItWasToCreate(t *testing.T) {
	_, changes := threeChanges(t)
	must(t, os.WriteFile(changes[1].Path, nil, 0o600))
	if err := WriteAll(changes); err == nil {
		t.Error("there is no error")
	}
	wantContent(t, changes[0].Path, "old")
	wantContent(t, changes[1].Path, "")
}
