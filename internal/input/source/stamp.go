package source

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/catalog-audit/catalog-audit/internal/input/bundle"
)

// mostStamped bounds the files and folders that one stamp looks at.
const mostStamped = 200_000

// settling is longer than a tick of the clock that gave a file its time. A file that changed
// within the last tick could change again and show the same time.
func settling(changed time.Time) time.Duration {
	if changed.Nanosecond()%int(10*time.Millisecond) == 0 { // an old file system, which may count in steps of two seconds
		return 2 * time.Second
	}
	return 100 * time.Millisecond
}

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

// stampOf stays the same only while nothing at or under some paths is written to, replaced, added or
// removed. It reads no file, and is empty if it cannot tell.
func stampOf(paths []string, now time.Time) string {
	hash := sha256.New()
	s := stamper{hash, now, mostStamped}
	for _, path := range paths {
		if !s.add(path, true) {
			return ""
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// fileState is what the file system records of a file or a folder.
type fileState struct {
	// identity changes with every write, and when another file takes this one's place.
	identity string
	changed  time.Time
	isFolder bool
}

type stamper struct {
	hash io.Writer
	now  time.Time
	room int
}

// add reports whether it could stamp a path. It gives up at a link to a folder, which could lead in a circle, unless mayEnter is set.
func (s *stamper) add(path string, mayEnter bool) bool {
	state, err := stateOf(path)
	fmt.Fprintf(s.hash, "%s\x00%s\x00", path, state.identity)
	switch s.room--; {
	case errors.Is(err, fs.ErrNotExist):
		_, err := os.Lstat(path)
		return err != nil // a link that leads nowhere is not the same as no file
	case err != nil || s.room < 0 || s.now.Sub(state.changed) < settling(state.changed):
		return false
	case !state.isFolder:
		return true
	case !mayEnter:
		return false
	}
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		if !s.add(path+string(filepath.Separator)+entry.Name(), entry.IsDir()) {
			return false
		}
	}
	return err == nil
}
