//go:build linux || darwin

package source

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
	"time"
)

func TestAnyChangeToAFolderChangesItsStamp(t *testing.T) {
	for name, change := range map[string]func(file string) error{
		"a new file": func(file string) error { return os.WriteFile(file+"2", nil, 0o600) },
		"a removal":  os.Remove,
		"a rename":   func(file string) error { return os.Rename(file, file+"2") },
		"an edit that keeps the size and the time": func(file string) error {
			before, err := os.Stat(file)
			if err != nil {
				return err
			}
			time.Sleep(50 * time.Millisecond) // past a tick of the file system's clock
			if err := os.WriteFile(file, []byte("b"), 0o600); err != nil {
				return err
			}
			return os.Chtimes(file, before.ModTime(), before.ModTime())
		},
	} {
		folder, link, later := t.TempDir(), filepath.Join(t.TempDir(), "link"), time.Now().Add(time.Hour)
		if err := errors.Join(os.CopyFS(folder, fstest.MapFS{"manifests/crd": {Data: []byte("a")}}), os.Symlink(folder, link)); err != nil {
			t.Fatal(err)
		}
		before := stampOf([]string{link}, later)
		if before == "" || before != stampOf([]string{link}, later) {
			t.Fatalf("a folder at rest has the stamp %q, and then another", before)
		}
		if err := change(filepath.Join(folder, "manifests", "crd")); err != nil {
			t.Fatal(err)
		}
		if stampOf([]string{link}, later) == before {
			t.Errorf("%s leaves the stamp as it was", name)
		}
		if stamp := stampOf([]string{link}, later.Add(-time.Hour)); stamp != "" {
			t.Errorf("%s has only just happened, but the stamp is %q", name, stamp)
		}
	}
}
