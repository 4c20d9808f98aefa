package cache

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newStore(t *testing.T) *Store {
	return Open(t.TempDir(), func(message string) { t.Error(message) })
}

func TestPutThenGet(t *testing.T) {
	s := newStore(t)
	for _, value := range []string{"", "x", strings.Repeat("compressible ", 100_000)} {
		s.Put("result", "../any key", []byte(value))
		if got, ok := s.Get("result", "../any key"); !ok || string(got) != value {
			t.Errorf("got %d bytes, %v; want %d", len(got), ok, len(value))
		}
	}
	if _, ok := s.Get("other", "../any key"); ok {
		t.Error("kinds share their keys")
	}
	if info, err := s.Info(); err != nil || info.Entries != 1 || info.Bytes > 10_000 || info.Kinds[0] != (Usage{"result", 1, info.Bytes}) {
		t.Errorf("Info is %+v, %v", info, err)
	}
}

func TestNilStoreCachesNothing(t *testing.T) {
	var s *Store
	s.Put("result", "key", []byte("x"))
	_, got := s.Get("result", "key")
	_, opened := s.OpenFile("result", "key")
	if info, err := s.Prune(0); got || opened || err != nil || info.Entries != 0 {
		t.Errorf("got %v, opened %v, pruned %+v, %v", got, opened, info, err)
	}
}

func TestAnyDamageIsAMiss(t *testing.T) {
	s := newStore(t)
	s.Put("result", "other", []byte("value"))
	s.Put("result", "key", []byte("value"))
	path := s.path("result", "key")
	intact, err := os.ReadFile(path)
	must(t, err)
	misplaced, err := os.ReadFile(s.path("result", "other"))
	must(t, err)
	damaged := [][]byte{misplaced, append(bytes.Clone(intact), 0)}
	for i := range intact {
		flipped := bytes.Clone(intact)
		flipped[i] ^= 4
		damaged = append(damaged, flipped, intact[:i])
	}
	for _, data := range damaged {
		must(t, os.WriteFile(path, data, 0o600))
		_, got := s.Get("result", "key")
		if _, opened := s.OpenFile("result", "key"); got || opened || s.Has("result", "key") {
			t.Errorf("%x was accepted", data)
		}
	}
}

func TestConcurrentRunsSeeOnlyWholeEntries(t *testing.T) {
	dir := t.TempDir()
	var wg sync.WaitGroup
	for run := range 4 {
		wg.Go(func() {
			s := Open(dir, func(message string) { t.Error(message) })
			for range 50 {
				s.Put("result", "key", bytes.Repeat([]byte{byte(run)}, 50_000))
				if got, ok := s.Get("result", "key"); !ok || bytes.Count(got, got[:1]) != 50_000 {
					t.Errorf("got %d bytes, %v", len(got), ok)
				}
			}
		})
	}
	wg.Wait()
}

func TestFailedWriteWarnsOnceAndKeepsTheOldEntry(t *testing.T) {
	warnings := 0
	s := Open(t.TempDir(), func(string) { warnings++ })
	s.Put("result", "key", []byte("old"))
	for range 2 {
		s.PutFile("result", "key", func(io.Writer) error { return errors.New("disk full") })
	}
	got, _ := s.Get("result", "key")
	if info, _ := s.Info(); warnings != 1 || string(got) != "old" || info.Entries != 1 {
		t.Errorf("%d warnings, %q, %+v", warnings, got, info)
	}
}

func TestPruneGoesByLastUse(t *testing.T) {
	s := newStore(t)
	s.Put("result", "used", nil)
	s.Put("result", "unused", nil)
	abandoned := s.path("result", "used") + "." + strings.Repeat("A", 26)
	must(t, os.WriteFile(abandoned, nil, 0o600))
	for path, age := range map[string]time.Duration{s.path("result", "used"): 48, s.path("result", "unused"): 48, abandoned: 2} {
		must(t, os.Chtimes(path, time.Time{}, time.Now().Add(-age*time.Hour)))
	}
	s.Get("result", "used")
	gone, err := s.Prune(24 * time.Hour)
	if err != nil || gone.Entries != 2 || !s.Has("result", "used") || s.Has("result", "unused") {
		t.Errorf("pruned %+v, %v", gone, err)
	}
}

func TestPruneRemovesOnlyEntries(t *testing.T) {
	s, elsewhere := newStore(t), newStore(t)
	s.Put("result", "key", nil)
	elsewhere.Put("result", "key", nil)
	_ = os.Symlink(filepath.Join(elsewhere.dir, layoutVersion), filepath.Join(s.dir, "v2")) // Windows may refuse.
	entry := s.path("result", "key")
	foreign := []string{
		filepath.Join(s.dir, "notes.txt"), filepath.Join(s.dir, layoutVersion, "result", "notes.entry"),
		strings.TrimSuffix(entry, entrySuffix), entry + ".bak",
	}
	for _, path := range foreign {
		must(t, os.WriteFile(path, nil, 0o600))
	}
	if gone, err := s.Prune(0); err != nil || gone.Entries != 1 || s.Has("result", "key") || !elsewhere.Has("result", "key") {
		t.Errorf("pruned %+v, %v", gone, err)
	}
	for _, path := range foreign {
		_, err := os.Stat(path)
		must(t, err)
	}
}
