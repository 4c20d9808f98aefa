// Package scratch makes temporary files and folders, and remembers them, so that
// a program which is told to stop can remove them without waiting for their owners.
package scratch

import (
	"crypto/rand"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

const tempPrefix = "catalog-audit-"

var (
	// making is shared by all who make something, and held for good by Sweep.
	making sync.RWMutex
	// paths has a key for all that was made and not yet removed. The value says whether it is a folder.
	paths sync.Map
)

// Create makes a new file, whose path is the prefix and some random letters. The umask applies to mode.
func Create(prefix string, mode fs.FileMode) (*os.File, error) {
	making.RLock()
	defer making.RUnlock()
	f, err := os.OpenFile(prefix+rand.Text(), os.O_RDWR|os.O_CREATE|os.O_EXCL, mode)
	if err == nil {
		paths.Store(f.Name(), false)
	}
	return f, err
}

// File makes a private file in the system's temporary folder.
func File() (*os.File, error) { return Create(filepath.Join(os.TempDir(), tempPrefix), 0o600) }

// Folder makes a private folder in the system's temporary folder.
func Folder() (string, error) {
	making.RLock()
	defer making.RUnlock()
	dir, err := os.MkdirTemp("", tempPrefix)
	if err == nil {
		paths.Store(dir, true)
	}
	return dir, err
}

// Remove removes a file or folder that this package made. One that has been renamed is only forgotten.
func Remove(path string) error {
	err := os.RemoveAll(path)
	if err == nil {
		paths.Delete(path)
	}
	return err
}

// Sweep removes all that is left. Whoever tries to make more then waits for ever, so the program must exit next.
func Sweep() {
	making.Lock()
	// Errors are dropped, as nothing more can be done.
	for key, isFolder := range paths.Range {
		path := key.(string)
		// An archive may still be unpacking into a folder, and would make it anew. A file in its place stops that.
		if aside := path + "-old"; isFolder.(bool) && os.Rename(path, aside) == nil {
			if plug, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
				plug.Close()
			}
			_ = os.RemoveAll(aside)
		}
		_ = Remove(path)
	}
}
