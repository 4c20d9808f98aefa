// Package cache keeps data on disk between runs.
//
// An entry is the file DIR/v1/KIND/XX/HASH.entry, where HASH is the SHA-256 of
// its key. It is written under another name and renamed, so runs can share a
// cache without locks, and it ends in a checksum, so a damaged entry reads as
// a missing one.
package cache

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/klauspost/compress/zstd"
)

const (
	// layoutVersion changes whenever an older release could misread an entry.
	layoutVersion = "v1"
	entrySuffix   = ".entry"
	maxValueSize  = 1 << 30
)

// Store is a cache in one folder. It is safe for concurrent use, also by
// several processes. A nil *Store is valid and caches nothing.
//
// A kind groups entries, and is a word of lower-case letters. A key is any text.
type Store struct {
	dir      string
	warn     func(string)
	warnOnce sync.Once
	encoder  func() (*zstd.Encoder, error)
	decoder  func() (*zstd.Decoder, error)
}

// DefaultDir returns the cache's place in the user's cache directory.
func DefaultDir() (string, error) {
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("cannot find a folder for the cache: %w", err)
	}
	return filepath.Join(dir, "catalog-audit"), nil
}

// Open returns the cache in dir, which is created on the first write. The
// first write that fails is reported to warn, which may be nil.
func Open(dir string, warn func(string)) *Store {
	return &Store{
		dir:  dir,
		warn: warn,
		encoder: sync.OnceValues(func() (*zstd.Encoder, error) {
			return zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest),
				zstd.WithEncoderCRC(false), zstd.WithWindowSize(1<<20))
		}),
		decoder: sync.OnceValues(func() (*zstd.Decoder, error) {
			return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecoderMaxMemory(maxValueSize))
		}),
	}
}

// Entries is the folder that holds all entries of the cache in dir.
func Entries(dir string) string { return filepath.Join(dir, layoutVersion) }

// Folders lists the folder of a cache, and the paths beneath it through which an entry may be written.
func Folders(dir string) []string {
	top := Entries(dir)
	folders := []string{filepath.Clean(dir), top}
	for _, pattern := range []string{"*", "*/*"} {
		names, _ := fs.Glob(os.DirFS(top), pattern) // It fails only for a malformed pattern.
		for _, name := range names {
			folders = append(folders, filepath.Join(top, name))
		}
	}
	return folders
}

// Get returns what Put stored. A damaged entry is a miss.
func (s *Store) Get(kind, key string) ([]byte, bool) {
	packed, ok := s.read(kind, key)
	if !ok {
		return nil, false
	}
	decoder, err := s.decoder()
	if err != nil {
		return nil, false
	}
	data, err := decoder.DecodeAll(packed, nil)
	return data, err == nil
}

// Has reports whether Put stored an entry that is still intact, and counts as
// a use of it. It is cheaper than Get.
func (s *Store) Has(kind, key string) bool {
	_, ok := s.read(kind, key)
	return ok
}

// Put stores data, compressed, in place of any earlier entry.
func (s *Store) Put(kind, key string, data []byte) {
	if s == nil || len(data) > maxValueSize {
		return
	}
	s.PutFile(kind, key, func(w io.Writer) error {
		encoder, err := s.encoder()
		if err != nil {
			return err
		}
		_, err = w.Write(encoder.EncodeAll(data, make([]byte, 0, len(data)/6)))
		return err
	})
}

// PutValue stores the exported fields of a Go value. Since types change, its key must name the build of the program.
func (s *Store) PutValue(kind, key string, value any) {
	var data bytes.Buffer
	if gob.NewEncoder(&data).Encode(value) == nil {
		s.Put(kind, key, data.Bytes())
	}
}

// GetValue reads what PutValue stored into a zero value. An empty list comes back as nil.
func (s *Store) GetValue(kind, key string, into any) bool {
	data, found := s.Get(kind, key)
	return found && gob.NewDecoder(bytes.NewReader(data)).Decode(into) == nil
}

func (s *Store) path(kind, key string) string {
	sum := sha256.Sum256([]byte(key))
	name := hex.EncodeToString(sum[:])
	return filepath.Join(Entries(s.dir), kind, name[:2], name+entrySuffix)
}
