package bench

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/catalog-audit/catalog-audit/pkg/report"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// measurement is one run of the program.
type measurement struct {
	seconds     float64
	cpuSeconds  float64
	peakMB      float64 // zero where there is no /proc
	reportBytes int
	findings    int
	edges       result.Counts
}

// median runs the program three times, and keeps the middle time and the highest peak.
func median(b *testing.B, args ...string) measurement { return medianCommand(b, "check", args...) }

func medianCommand(b *testing.B, command string, args ...string) measurement {
	return medianOf(func() measurement { return measureCommand(b, command, args...) })
}

func medianOf(run func() measurement) measurement {
	runs := []measurement{run(), run(), run()}
	peak := max(runs[0].peakMB, runs[1].peakMB, runs[2].peakMB)
	slices.SortFunc(runs, func(x, y measurement) int { return int(1000 * (x.seconds - y.seconds)) })
	runs[1].peakMB = peak
	return runs[1]
}

// measure runs check, and requires that it could judge every edge, except where two folders claim one bundle, as in the corpus repository.
func measure(b *testing.B, args ...string) measurement { return measureCommand(b, "check", args...) }

func measureCommand(b *testing.B, command string, args ...string) measurement {
	saved := filepath.Join(b.TempDir(), "report.json")
	m := timeProgram(b, append([]string{command, "--fail-on=never", "-o", "json=" + saved}, args...)...)
	data, err := os.ReadFile(saved)
	must(b, err)
	audited, err := report.Read(bytes.NewReader(data))
	must(b, err)
	m.reportBytes, m.edges = len(data), audited.Summary.Edges
	unjudged := false
	for _, p := range audited.Packages {
		m.findings += len(p.Findings)
		unjudged = unjudged || slices.ContainsFunc(p.Edges, func(e result.Edge) bool {
			return e.Verdict == result.Unknown && !strings.HasPrefix(e.Error, "the result depends on which copy is right")
		})
	}
	if m.edges.Total == 0 || unjudged {
		b.Fatalf("%s %v left edges unjudged: %+v", command, args, m.edges)
	}
	return m
}

// timeProgram runs the program once, and requires that it passes or fails.
func timeProgram(b *testing.B, args ...string) measurement {
	cmd := exec.CommandContext(b.Context(), os.Getenv("BINARY"), args...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	start := time.Now()
	must(b, cmd.Start())
	done, peak := make(chan struct{}), make(chan float64)
	go func() { peak <- watchMemory(cmd.Process.Pid, done) }()
	err := cmd.Wait()
	m := measurement{seconds: time.Since(start).Seconds()}
	close(done)
	m.peakMB = <-peak
	if err != nil && cmd.ProcessState.ExitCode() != 1 { // the arguments may let something fail
		b.Fatalf("%v: %v\n%s", cmd.Args, err, &stderr)
	}
	m.cpuSeconds = (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
	return m
}

var highWaterMark = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// watchMemory polls, because the figure from wait4 includes the parent's memory
// at the fork, and this parent holds a registry.
func watchMemory(pid int, done <-chan struct{}) (peakMB float64) {
	for tick := time.Tick(10 * time.Millisecond); ; {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		if match := highWaterMark.FindSubmatch(status); match != nil {
			kibibytes, _ := strconv.ParseFloat(string(match[1]), 64)
			peakMB = kibibytes * 1024 / 1e6
		}
		select {
		case <-done:
			return peakMB
		case <-tick:
		}
	}
}
