package source

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/catalog-audit/catalog-audit/internal/input/bundle"
	"github.com/catalog-audit/catalog-audit/internal/input/manifest"
)

// settling is the coarsest tick of a file system's clock. A file that changed within it
// could change again and show the same time.
const settling = 2 * time.Second

// stampedFolders reads and stamps some folders, each at most once. The stamp comes first: one
// taken later could be of newer files than were read.
func (s *Sources) stampedFolders(ctx context.Context, reader *bundle.Reader, paths []string) (read func() map[string][]folder, stamp func() string) {
	stamp = sync.OnceValue(func() string { return stampOf(paths, time.Now()) })
	return sync.OnceValue(func() map[string][]folder {
		if s.Cache != nil {
			stamp()
		}
		return readFolders(ctx, reader, paths, s.Jobs)
	}), stamp
}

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
