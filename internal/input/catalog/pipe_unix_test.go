//go:build unix

package catalog

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// TestPipesAreNeverOpened hangs if one is: nothing writes to them.
func TestPipesAreNeverOpened(t *testing.T) {
	for _, name := range []string{"catalog.yaml", ignoreFile} {
		dir := t.TempDir()
		if err := syscall.Mkfifo(filepath.Join(dir, name), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Open(t.Context(), os.DirFS(dir)); err == nil || !strings.Contains(err.Error(), name+": this is not a regular file") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
