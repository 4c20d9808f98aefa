package source

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/catalog-audit/catalog-audit/internal/input/manifest"
)

// settling is the coarsest tick of a file system's clock. A file that changed within it
// could change again and show the same time.
const settling = 2 * time.Second

// stampOf is equal only while nothing in some folders is written to, replaced, added or
// removed. It reads no file, and is empty if it cannot tell.
func stampOf(folders []string, now time.Time) string {
	hash := sha256.New()
	for _, folder := range folders {
		count := 0
		fmt.Fprintf(hash, "%q\n", folder)
		err := fs.WalkDir(os.DirFS(folder), ".", func(name string, _ fs.DirEntry, err error) error {
			if count++; err != nil || count > manifest.MaxFiles {
				return fs.ErrInvalid
			}
			// The separator leads through a folder that is itself a link.
			state, changed := stateOf(folder + string(filepath.Separator) + name)
			if state == "" || now.Sub(changed) < settling {
				return fs.ErrInvalid
			}
			fmt.Fprintf(hash, "%q %s\n", name, state)
			return nil
		})
		if err != nil {
			return ""
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}
