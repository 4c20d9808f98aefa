package atomicfile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// text ignores a failed write, which Write must notice all the same.
func text(s string) func(io.Writer) error {
	return func(w io.Writer) error {
		fmt.Fprint(w, s)
		return nil
	}
}

func wantContent(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s holds %.20q, %v; want %q", path, got, err, want)
	}
}

func TestFailureLeavesTheOldFile(t *testing.T) {
	dir := t.TempDir()
	path, failure := filepath.Join(dir, "report"), errors.New("failure")
	must(t, Write(path, text("old")))
	err := Write(path, func(w io.Writer) error {
		fmt.Fprint(w, strings.Repeat("new", 100_000))
		wantContent(t, path, "old")
		return failure
	})
	wantContent(t, path, "old")
	if left, _ := os.ReadDir(dir); !errors.Is(err, failure) || len(left) != 1 {
		t.Errorf("error is %v, leaving %v", err, left)
	}
}

func TestErrorsNameTheUsersPath(t *testing.T) {
	paths := []string{t.TempDir(), filepath.Join(t.TempDir(), "none", "report")}
	if runtime.GOOS == "linux" {
		paths = append(paths, "/dev/full")
	}
	for _, path := range paths {
		if err := Write(path, text("x")); err == nil || !strings.Contains(err.Error(), path) || strings.Contains(err.Error(), ".tmp-") {
			t.Errorf("%s: error is %v", path, err)
		}
	}
}

func TestLinksAndModesSurvive(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs symbolic links and modes")
	}
	dir := t.TempDir()
	link, target := filepath.Join(dir, "link"), filepath.Join(dir, "target")
	must(t, os.Symlink("target", link))
	must(t, Write(link, text("first")))
	must(t, os.Chmod(target, 0o640))
	must(t, Write(link, text("second")))
	wantContent(t, target, "second")
	if info, err := os.Stat(target); err != nil || info.Mode().Perm() != 0o640 {
		t.Errorf("target is %v, %v", info, err)
	}
}

func TestPipeIsWrittenInPlace(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	if runtime.GOOS == "windows" || exec.Command("mkfifo", path).Run() != nil {
		t.Skip("needs mkfifo")
	}
	done := make(chan error)
	go func() { done <- Write(path, text("through")) }()
	wantContent(t, path, "through")
	must(t, <-done)
	if info, err := os.Stat(path); err != nil || info.Mode().IsRegular() {
		t.Errorf("the pipe became %v, %v", info, err)
	}
}

func TestRedirectedStdoutKeepsItsOrder(t *testing.T) {
	f, err := os.Create(filepath.Join(t.TempDir(), "log"))
	must(t, err)
	defer f.Close()
	stdout := os.Stdout
	os.Stdout = f
	fmt.Fprint(f, "1")
	err = Write("/dev/stdout", text("2"))
	fmt.Fprint(f, "3")
	os.Stdout = stdout
	must(t, err)
	wantContent(t, f.Name(), "123")
}
