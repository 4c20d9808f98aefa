package cache

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// abandonedAfter is when an unfinished entry is taken to be a killed run's.
const abandonedAfter = time.Hour

// Info describes a set of entries.
type Info struct {
	Dir     string
	Entries int
	Bytes   int64
	Kinds   []Usage // Sorted by kind.
}

// Usage is one kind's share of an Info.
type Usage struct {
	Kind    string
	Entries int
	Bytes   int64
}

// Info says what the cache holds.
func (s *Store) Info() (Info, error) {
	return s.tally(func(string, fs.FileInfo) (bool, error) { return true, nil })
}

// Prune removes the entries last used longer ago than olderThan, or all of
// them if that is 0, and returns what went. It touches only files that have
// the name and place of an entry, of this layout version or another.
func (s *Store) Prune(olderThan time.Duration) (Info, error) {
	return s.tally(func(path string, file fs.FileInfo) (bool, error) {
		limit := olderThan
		if !strings.HasSuffix(path, entrySuffix) {
			limit = min(limit, abandonedAfter)
		}
		if olderThan > 0 && time.Since(file.ModTime()) <= limit {
			return false, nil
		}
		if err := os.Remove(path); err != nil {
			return false, err
		}
		return true, nil
	})
}

// tally adds up the entries for which visit returns true.
func (s *Store) tally(visit func(path string, file fs.FileInfo) (bool, error)) (Info, error) {
	if s == nil {
		return Info{}, nil
	}
	info, kinds := Info{Dir: s.dir}, map[string]Usage{}
	layout := []*regexp.Regexp{
		regexp.MustCompile(`^v[0-9]+$`),
		regexp.MustCompile(`^[a-z]+$`),
		regexp.MustCompile(`^[0-9a-f]{2}$`),
		regexp.MustCompile(`^[0-9a-f]{64}\.entry(\.[A-Z2-7]{26,})?$`),
	}
	err := walk(s.dir, layout, func(path string, file fs.FileInfo) error {
		counted, err := visit(path, file)
		if counted {
			kind := filepath.Base(filepath.Dir(filepath.Dir(path)))
			kinds[kind] = Usage{kind, kinds[kind].Entries + 1, kinds[kind].Bytes + file.Size()}
			info.Entries++
			info.Bytes += file.Size()
		}
		return err
	})
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		info.Kinds = append(info.Kinds, kinds[kind])
	}
	if err != nil {
		return info, fmt.Errorf("cache in %s: %w", s.dir, err)
	}
	return info, nil
}

// walk visits the files whose path below dir matches layout, level by level.
// It follows no link, and passes over what another run removes meanwhile.
func walk(dir string, layout []*regexp.Regexp, visit func(string, fs.FileInfo) error) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		switch {
		case !layout[0].MatchString(entry.Name()):
		case len(layout) > 1 && entry.IsDir():
			err = walk(path, layout[1:], visit)
		case len(layout) == 1 && entry.Type().IsRegular():
			var file fs.FileInfo
			file, err = entry.Info()
			if err == nil {
				err = visit(path, file)
			}
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
