package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func released() map[string]string {
	return map[string]string{
		"internal/tree": `type Node struct{ Depth int }`,
		"pkg/report": `import "m/internal/tree"
			type Outcome string
			const Refused Outcome = "refused"
			type Hop struct{ From string }
			type Edge struct { Outcome Outcome; Via []string; Node *tree.Node }
			func (Edge) Fails() bool { return false }`,
		"pkg/audit": `import "m/pkg/report"
			func Check(result.Hop) []result.Edge { return nil }`,
	}
}

// moved is the same API, with its types in other packages and some of them renamed.
func moved() map[string]string {
	return map[string]string{
		"internal/input": `type Item struct{ Depth int }`,
		"pkg/result": `import "m/internal/input"
			type WitnessOutcome string
			type Hop struct{ From string }
			type Edge struct { Outcome WitnessOutcome; Via []string; Node *input.Item }
			func (Edge) Fails() bool { return false }`,
		"pkg/report": `import "m/pkg/result"
			type ( Outcome = result.WitnessOutcome; Hop = result.Hop; Edge = result.Edge )
			const Refused Outcome = "refused"`,
		"pkg/audit": `import "m/pkg/result"
			func Check(result.Hop) []result.Edge { return nil }`,
	}
}

func writeModule(t *testing.T, packages map[string]string) string {
	t.Helper()
	files := map[string]string{"go.mod": "module m\ngo 1.26\n"}
	for path, source := range packages {
		files[path+"/p.go"] = "package " + filepath.Base(path) + "\n" + source
	}
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestChangesToMovedTypes(t *testing.T) {
	old := writeModule(t, released())
	for _, c := range []struct {
		name, pkg, from, to string
		code                int
		says                string
	}{
		{"only moved", "pkg/result", "", "", 0, "All 5 released names"},
		{"field added", "pkg/result", "Via []string;", "Via, More []string;", 0, "compatible."},
		{"field removed", "pkg/result", "Via []string;", "", 1, "result.Edge.Via: removed"},
		{"field retyped", "pkg/result", "Via []string", "Via []int", 1, "result.Edge.Via: changed from []string to []int"},
		{"named type dropped", "pkg/result", "Outcome WitnessOutcome", "Outcome string", 1, "result.Edge.Outcome: changed"},
		{"method removed", "pkg/result", "Fails", "fails", 1, "incompatible: result.Edge.Fails: removed"},
		{"struct incomparable", "pkg/result", "From string", "From string; more []int", 1, "result.Hop: old is comparable, new is not"},
		{"constant removed", "pkg/report", "const Refused", "const refused", 1, "report.Refused: removed"},
		{"constant changed", "pkg/report", `"refused"`, `"denied"`, 1, "report.Refused: value changed"},
		{"alias removed", "pkg/report", "Hop = result.Hop;", "", 1, "result.Hop: removed"},
		{"alias made a copy", "pkg/report", "Hop = result.Hop", "Hop result.Hop", 1, "audit.Check: changed"},
		{"function removed", "pkg/audit", "Check", "check", 1, "audit.Check: removed"},
		{"exposed internal type changed", "internal/input", "Depth", "Level", 1, "Depth: removed"},
		{"does not compile", "pkg/audit", "result.Hop", "result.Jump", 2, "Jump"},
	} {
		t.Run(c.name, func(t *testing.T) {
			next := moved()
			next[c.pkg] = strings.Replace(next[c.pkg], c.from, c.to, 1)
			var out strings.Builder
			if code := run([]string{old, writeModule(t, next)}, &out); code != c.code || !strings.Contains(out.String(), c.says) {
				t.Errorf("got exit code %d, want %d and %q:\n%s", code, c.code, c.says, &out)
			}
		})
	}
}
