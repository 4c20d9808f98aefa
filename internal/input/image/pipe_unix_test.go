//go:build unix

package image_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/catalog-audit/catalog-audit/internal/input/image"
	"github.com/catalog-audit/catalog-audit/internal/testing/registry"
)

// TestPipeInLayoutIsNeverOpened hangs if it is: nothing writes to it.
func TestPipeInLayoutIsNeverOpened(t *testing.T) {
	sources, dir := saveLocally(t, registry.Start(t, registry.Options{}).PushCatalog("catalog:v1", catalogFiles()))
	for name, text := range registry.ReadDir(t, dir) {
		file := filepath.Join(dir, name)
		must(t, os.Remove(file))
		must(t, syscall.Mkfifo(file, 0o600))
		wantError(t, catalogError(t, image.Options{}, sources[0]), name+" is not a regular file")
		must(t, os.Remove(file))
		writeFile(t, file, text)
	}
}
