package disk_test

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/catalog-audit/catalog-audit/internal/input/disk"
)

func TestAnOverlayEditsOnlyWhatItNames(t *testing.T) {
	root := t.TempDir()
	file := func(text string) *fstest.MapFile { return &fstest.MapFile{Data: []byte(text)} }
	if err := os.CopyFS(root, fstest.MapFS{"kept/a": file("a"), "kept/edited": file("old"), "hidden/b": file("b"), "replaced/c": file("c")}); err != nil {
		t.Fatal(err)
	}
	var overlay disk.Overlay
	overlay.Hide(filepath.Join(root, "hidden"))
	overlay.Mount(filepath.Join(root, "kept", "edited"), fstest.MapFS{"text": file("new")}, "text")
	overlay.Mount(filepath.Join(root, "replaced"), fstest.MapFS{"d": file("d")}, ".")
	overlay.Copy(filepath.Join(root, "made", "up", "copy"), disk.Now, filepath.Join(root, "hidden"))
	d, got := overlay.On(disk.Now), map[string]string{}
	err := fs.WalkDir(d(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			text, errRead := d.ReadFile(filepath.Join(root, name), 10)
			got[name], err = string(text), errRead
		}
		return err
	})
	if want := map[string]string{"kept/a": "a", "kept/edited": "new", "replaced/d": "d", "made/up/copy/b": "b"}; err != nil || !maps.Equal(got, want) {
		t.Errorf("got %v, %v, want %v", got, err, want)
	}
	for name, want := range map[string]bool{".": true, "kept": true, "kept/a": false, "hidden/b": true, "other": false} {
		if overlay.Touches(filepath.Join(root, name)) != want {
			t.Errorf("Touches(%s) is not %t", name, want)
		}
	}
	if d.Exists(filepath.Join(root, "hidden", "b")) || !disk.Disk(disk.Now).Exists(filepath.Join(root, "hidden", "b")) {
		t.Error("a hidden file must be gone from the overlay, and stay on the disk")
	}
}
