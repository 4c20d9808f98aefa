package bench

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
)

// repositoryRows needs the corpus.
func repositoryRows(b *testing.B, t table, w workload) {
	kept := filepath.Join(string(w), "repository")
	if !isDir(kept) {
		return
	}
	root, cache := b.TempDir(), ""
	fixture.Link(b, kept, root)
	time.Sleep(3 * time.Second) // files that have only just changed are not cached by
	t.cpuRow("The repository, all its releases, cold cache", medianOf(func() measurement {
		cache = b.TempDir()
		return measure(b, root, "--offline", "--cache-dir", cache)
	}))
	warm := []string{root, "--offline", "--cache-dir", cache}
	t.cpuRow("The repository, warm cache", median(b, warm...))
	renderRows(b, t, warm)
	// The first package is small, and the second takes longest to judge.
	for _, pkg := range []string{"ack-s3-controller", "datadog-operator"} {
		t.cpuRow("The repository, warm cache, one bundle of "+pkg+" changed", medianOf(func() measurement {
			editOneBundle(b, filepath.Join(root, "operators", pkg))
			return measure(b, warm...)
		}))
	}
	// The package of these bundles is cass-operator-community.
	for _, args := range [][]string{{"explain", root, "cass-operator.v1.10.1", "cass-operator.v1.10.4"}, {"path", root, "cass-operator.v1.10.1"}} {
		t.cpuRow(args[0]+", of a bundle not named after its package", medianOf(func() measurement { return timeProgram(b, append(args, "--offline", "--no-cache")...) }))
	}
}

// renderRows times the saved report of an audit as a table, as one page, and as a page for each package.
func renderRows(b *testing.B, t table, audit []string) {
	saved := filepath.Join(b.TempDir(), "report.json")
	timeProgram(b, append([]string{"check", "-o", "json=" + saved}, audit...)...)
	for _, row := range [][]string{{"a table", "-o", "table"}, {"HTML", "-o", "html"}, {"--split", "--split", b.TempDir()}} {
		t.cpuRow("The repository's saved report, as "+row[0], medianOf(func() measurement { return timeProgram(b, "render", saved, row[1], row[2]) }))
	}
}

// editOneBundle adds a comment to a CSV of a package, in a copy that fixture.Link has made.
func editOneBundle(b *testing.B, dir string) {
	files, err := filepath.Glob(filepath.Join(dir, "*", "manifests", "*.clusterserviceversion.yaml"))
	must(b, err)
	text, err := os.ReadFile(files[0])
	must(b, err)
	must(b, os.Remove(files[0]))
	write(b, files[0], append(text, "\n# edited\n"...))
}

// editRows times a pull request that adds one bundle. With --fail-on never, nothing fails, so there is no search for edits.
func editRows(b *testing.B, t table, w workload) {
	kept := filepath.Join(string(w), "repository")
	if !isDir(kept) {
		return
	}
	for _, proposed := range []struct {
		pkg, version string
		fails        bool
	}{
		{"ack-s3-controller", "1.10.0", false},
		// A Deployment has to be renamed.
		{"application-services-metering-operator", "0.6.1", true},
		// This has templates, and a skipRange over all its bundles. No edit mends it, so the search runs to its end.
		{"sailoperator", "1.31.0-nightly-2026-08-22", true},
	} {
		root := b.TempDir()
		fixture.Link(b, kept, root)
		fixture.ProposeAgain(b, root, proposed.pkg, proposed.version)
		cold := func(command, failOn string) measurement {
			return medianOf(func() measurement {
				return measureCommand(b, command, root, "--since", "main", "--offline", "--cache-dir", b.TempDir(), "--fail-on", failOn)
			})
		}
		t.cpuRow("--since, a new bundle of "+proposed.pkg, cold("check", "never"))
		if proposed.fails {
			t.cpuRow("--since with edits, "+proposed.pkg, cold("check", "likely"))
			t.cpuRow("fix, "+proposed.pkg, cold("fix", "likely"))
		}
	}
}
