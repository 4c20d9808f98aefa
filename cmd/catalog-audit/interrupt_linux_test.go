package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// stuck is a run in a folder of its own, which is also its temporary folder. These tests
// wait on pipes and never on a clock, so a run or a child that does not end makes them hang.
type stuck struct {
	*testing.T
	dir  string
	cmd  *exec.Cmd
	said strings.Builder
}

// newStuck prepares a shell script, which must end by an exec of the program.
func newStuck(t *testing.T, script string) *stuck {
	t.Parallel()
	s := &stuck{T: t, dir: t.TempDir(), cmd: exec.CommandContext(t.Context(), "sh", "-c", script)}
	s.cmd.Dir, s.cmd.Stderr = s.dir, &s.said
	s.cmd.Env = append(append(os.Environ(), isolated(t.TempDir())...), "TMPDIR="+s.dir)
	return s
}

// pipe makes a named pipe, and returns a function that opens it once the run has opened its other end.
func (s *stuck) pipe(name string) func(flag int) *os.File {
	path := filepath.Join(s.TempDir(), name)
	check(s.T, syscall.Mkfifo(path, 0o600))
	s.cmd.Env = append(s.cmd.Env, name+"="+path)
	return func(flag int) *os.File {
		f, err := os.OpenFile(path, flag, 0)
		check(s.T, err)
		s.Cleanup(func() { f.Close() })
		return f
	}
}

func (s *stuck) files() []string {
	names, err := filepath.Glob(filepath.Join(s.dir, "*"))
	check(s.T, err)
	return names
}

func (s *stuck) terminate() {
	s.Helper()
	check(s.T, s.cmd.Process.Signal(syscall.SIGTERM))
	if code := exitCode(s.cmd.Wait()); code != 130 || s.said.String() != "catalog-audit: interrupted\n" {
		s.Errorf("got exit code %d, and %q", code, &s.said)
	}
}

func TestSIGTERMEndsABlockedReadAndRemovesWhatWasHalfWritten(t *testing.T) {
	s := newStuck(t, `echo old >saved.yaml; exec catalog-audit cluster --offline --from "$DUMP" --save saved.yaml -o json=report.json`)
	open := s.pipe("DUMP")
	check(t, s.cmd.Start())
	open(os.O_WRONLY)
	if during := s.files(); len(during) != 3 {
		t.Errorf("want the old dump, the unfinished one and a spool, but there are %v", during)
	}
	s.terminate()
	if left := s.files(); len(left) != 1 || readFile(t, s.dir, "saved.yaml") != "old\n" {
		t.Errorf("want only the old dump, untouched, but there are %v", left)
	}
}

func TestSIGTERMEndsABlockedWrite(t *testing.T) {
	demo, err := filepath.Abs(repository + "/testdata/catalogs/demo")
	check(t, err)
	s := newStuck(t, `exec catalog-audit check "$DEMO" --offline -o html >"$OUT"`)
	s.cmd.Env = append(s.cmd.Env, "DEMO="+demo)
	open := s.pipe("OUT")
	check(t, s.cmd.Start())
	_, err = open(os.O_RDONLY).Read(make([]byte, 1)) // the page is larger than a pipe holds
	check(t, err)
	s.terminate()
}

func TestSIGTERMEndsGitAndItsChildrenButNoProcessThatWasInherited(t *testing.T) {
	s := newStuck(t, `cat <"$ASK" >"$ECHO" 2>&- & PATH=$PWD:$PATH exec catalog-audit check . --since main --offline`)
	const stubbornGit = "#!/bin/sh\ntrap '' TERM\n(echo started; exec sleep 3600) >\"$CHILD\" &\nwait\n"
	check(t, os.WriteFile(filepath.Join(s.dir, "git"), []byte(stubbornGit), 0o755))
	openAsk, openEcho, openChild := s.pipe("ASK"), s.pipe("ECHO"), s.pipe("CHILD")
	check(t, s.cmd.Start())
	ask, echo, child := openAsk(os.O_WRONLY), openEcho(os.O_RDONLY), bufio.NewReader(openChild(os.O_RDONLY))
	_, err := child.ReadString('\n')
	check(t, err)
	s.terminate()
	_, err = io.ReadAll(child) // it ends when git's child does
	check(t, err)

	_, err = fmt.Fprintln(ask, "alive")
	check(t, err)
	if answer, err := bufio.NewReader(echo).ReadString('\n'); answer != "alive\n" {
		t.Errorf("the shell's own child answers %q, %v", answer, err)
	}
}
