package cache

import (
	"bytes"
	"errors"
	"fmt"
	"hash"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/catalog-audit/catalog-audit/internal/base/scratch"
)

// touchInterval is how often an entry's time of last use is updated, which saves a write on most reads.
const touchInterval = time.Minute

// File is an entry too large for memory, read in place.
type File struct {
	*io.SectionReader
	file *os.File
}

// Close releases the entry.
func (f *File) Close() error { return f.file.Close() }

// OpenFile returns what PutFile stored, having checked all of it. A damaged
// entry is a miss.
func (s *Store) OpenFile(kind, key string) (*File, bool) {
	f, size, ok := s.open(kind, key)
	if !ok {
		return nil, false
	}
	sum, stored := newChecksum(kind, key), make([]byte, crc32.Size)
	_, copyErr := io.CopyBuffer(sum, io.NewSectionReader(f, 0, size), make([]byte, 256<<10))
	_, readErr := f.ReadAt(stored, size)
	if copyErr != nil || readErr != nil || !bytes.Equal(sum.Sum(nil), stored) {
		f.Close()
		return nil, false
	}
	return &File{io.NewSectionReader(f, 0, size), f}, true
}

// PutFile stores what write produces, uncompressed, for OpenFile.
func (s *Store) PutFile(kind, key string, write func(io.Writer) error) {
	if s == nil {
		return
	}
	err := writeEntry(s.path(kind, key), newChecksum(kind, key), write)
	if err == nil || s.warn == nil {
		return
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	s.warnOnce.Do(func() {
		s.warn(fmt.Sprintf("cannot write to the cache in %s (%v), so the next run will repeat this one's work; "+
			"choose another folder with --cache-dir, or pass --no-cache", s.dir, err))
	})
}

func (s *Store) read(kind, key string) ([]byte, bool) {
	f, size, ok := s.open(kind, key)
	if !ok {
		return nil, false
	}
	defer f.Close()
	if size > maxValueSize {
		return nil, false
	}
	data := make([]byte, size+crc32.Size)
	if _, err := io.ReadFull(f, data); err != nil {
		return nil, false
	}
	sum := newChecksum(kind, key)
	sum.Write(data[:size])
	return data[:size], bytes.Equal(sum.Sum(nil), data[size:])
}

// open returns an entry with the size of its content, and records the use.
func (s *Store) open(kind, key string) (*os.File, int64, bool) {
	if s == nil {
		return nil, 0, false
	}
	f, err := os.Open(s.path(kind, key))
	if err != nil {
		return nil, 0, false
	}
	info, err := f.Stat()
	if err != nil || info.Size() < crc32.Size {
		f.Close()
		return nil, 0, false
	}
	if now := time.Now(); now.Sub(info.ModTime()) > touchInterval {
		_ = os.Chtimes(f.Name(), now, now) // A read-only cache still serves.
	}
	return f, info.Size() - crc32.Size, true
}

// newChecksum covers the entry's name too, so a file in the wrong place is a miss.
func newChecksum(kind, key string) hash.Hash32 {
	sum := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	fmt.Fprintf(sum, "%s\x00%s\x00%s\x00", layoutVersion, kind, key)
	return sum
}

// writeEntry does not sync: the checksum catches an entry that a power cut left incomplete.
func writeEntry(path string, sum hash.Hash32, write func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	f, err := scratch.Create(path+".", 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = scratch.Remove(f.Name()) }()
	err = write(io.MultiWriter(f, sum))
	if err == nil {
		_, err = f.Write(sum.Sum(nil))
	}
	err = errors.Join(err, f.Close())
	if err != nil {
		return err
	}
	err = os.Rename(f.Name(), path)
	if err != nil {
		// Windows will not replace an entry that another run has open.
		if info, statErr := os.Stat(path); statErr == nil && info.Mode().IsRegular() {
			return nil
		}
	}
	return err
}
