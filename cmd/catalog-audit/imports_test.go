package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/catalog-audit/catalog-audit/"

// packagesFromTheTop lists every package of the program, in the groups of
// docs/architecture.md. Each may import only those after it.
func packagesFromTheTop() []string {
	return strings.Fields(`
		cmd/catalog-audit
		internal/cli internal/cli/atomicfile
		pkg/audit internal/engine internal/engine/config

		pkg/report
		internal/render/page internal/render/text internal/render/machine internal/render/view internal/render
		internal/render/changelog internal/render/doc internal/render/say internal/render/jsonfmt internal/render/plaintext

		internal/assess/fold internal/assess/plan internal/assess/drift internal/assess/kubectl internal/assess/objects internal/assess/policy internal/assess/advice internal/assess/dependencies internal/assess/survey internal/assess/triage internal/assess/history

		internal/input/cluster internal/input/source internal/version internal/input/repository internal/input/layout internal/input/template pkg/bundle internal/input/bundle internal/input/catalog
		internal/input/manifest internal/input/manifest/crdtree internal/input/git internal/input/disk internal/input/keys
		internal/input/yamledit internal/input/yamlblock internal/input/jsonblock internal/input/tree
		internal/input/image internal/input/image/remote internal/input/image/verify internal/input/image/layer internal/input/image/filetree
		internal/input/cache

		pkg/graph

		pkg/crdcheck
		internal/gate/install internal/gate/install/lifecycle internal/gate/install/rights internal/gate/crdgate internal/gate/preflight internal/gate/apiserver internal/gate/olmv0
		internal/gate/release internal/gate/rule internal/gate internal/gate/kubeversion

		internal/proof/witness internal/proof/impact internal/proof/sample internal/proof/admit internal/proof/celrule internal/proof/pattern

		internal/crd/schemadiff internal/crd internal/crd/schema

		pkg/result
		internal/base/checksum internal/base/gzipsize internal/base/lists internal/base/memo internal/base/parallel internal/base/scratch internal/base/shellword internal/base/sorting internal/base/suggest internal/base/textfile`)
}

// importsByPackage leaves out the packages that only tests use.
func importsByPackage(t *testing.T) map[string][]string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), "go", "list", "-f", "{{.ImportPath}} {{join .Imports \" \"}}", module+"...").Output()
	if err != nil {
		t.Fatal(err)
	}
	imports := map[string][]string{}
	for line := range strings.Lines(string(out)) {
		words := strings.Fields(line)
		if pkg := strings.TrimPrefix(words[0], module); !strings.HasPrefix(pkg, "internal/testing/") {
			imports[pkg] = words[1:]
		}
	}
	return imports
}

func TestImportsPointDown(t *testing.T) {
	order, imports := packagesFromTheTop(), importsByPackage(t)
	for _, pkg := range order {
		if _, exists := imports[pkg]; !exists {
			t.Errorf("%s is listed, but there is no such package", pkg)
		}
	}
	for pkg, all := range imports {
		place := slices.Index(order, pkg)
		if place < 0 {
			t.Errorf("%s has no place in packagesFromTheTop", pkg)
		}
		for _, imported := range all {
			short, ours := strings.CutPrefix(imported, module)
			dials := imported == "net" || imported == "net/http" || strings.HasPrefix(imported, "go.podman.io/")
			switch {
			case imported == "testing" || ours && strings.HasPrefix(short, "internal/testing/"):
				t.Errorf("%s imports %s, which is for tests", pkg, imported)
			case ours && slices.Index(order, short) < place:
				t.Errorf("%s imports %s, which is above it", pkg, short)
			case dials && !strings.HasPrefix(pkg, "internal/input/image") && pkg != "internal/input/cluster":
				t.Errorf("%s imports %s, but only internal/input/image and internal/input/cluster may touch the network", pkg, imported)
			}
		}
	}
}
