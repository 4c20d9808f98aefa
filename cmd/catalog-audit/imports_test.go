package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/catalog-audit/catalog-audit/"

// layers is the order of docs/architecture.md. Any other package is machinery,
// and may import only the lowest of these.
func layers() []string {
	return []string{
		"cmd/catalog-audit", "internal/cli", "internal/cli/config", "pkg/audit", "internal/input/source", "internal/assess/survey", "internal/assess/policy",
		"internal/version", "pkg/report", "pkg/bundle", "pkg/graph", "pkg/crdcheck", "internal/input/catalog", "internal/input/image",
	}
}

func layerOf(pkg string) int {
	i := slices.IndexFunc(layers(), func(layer string) bool { return pkg == module+layer || strings.HasPrefix(pkg, module+layer+"/") })
	if i < 0 {
		return len(layers()) - 1
	}
	return i
}

func TestImportsPointDown(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", "{{.ImportPath}} {{join .Imports \" \"}}", ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	ours := 0
	for line := range strings.Lines(string(out)) {
		words := strings.Fields(line)
		pkg := words[0]
		if !strings.HasPrefix(pkg, module) {
			continue
		}
		ours++
		for _, imported := range words[1:] {
			dials := imported == "net" || imported == "net/http" || strings.HasPrefix(imported, "go.podman.io/")
			switch {
			case strings.HasPrefix(imported, module) && layerOf(imported) < layerOf(pkg):
				t.Errorf("%s imports %s, which is above it", pkg, imported)
			case dials && !strings.HasPrefix(pkg, module+"internal/input/image"):
				t.Errorf("%s imports %s, but only internal/input/image may touch the network", pkg, imported)
			case imported == "testing" || strings.HasPrefix(imported, module+"internal/testing"):
				t.Errorf("%s imports %s, which is for tests", pkg, imported)
			}
		}
	}
	if ours < len(layers()) {
		t.Errorf("saw only %d of our packages", ours)
	}
}
