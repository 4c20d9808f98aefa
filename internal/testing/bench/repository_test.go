package bench

import (
	"path/filepath"
	"testing"

	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
)

// repositoryRows needs the corpus. one is the audit of its catalog for one release.
func repositoryRows(b *testing.B, t table, w workload, one measurement) {
	kept := filepath.Join(string(w), "repository")
	if !isDir(kept) {
		return
	}
	all := median(b, kept, "--offline", "--no-cache")
	t.row("The repository, all its releases", all, "%.2f times the time of one release, and %.2f times its CPU time; want 3 at most, and 768 MB",
		all.seconds/one.seconds, all.cpuSeconds/one.cpuSeconds)

	// The first is built from folders. The second has templates, and a skipRange over all its bundles.
	for _, proposed := range [][2]string{{"ack-s3-controller", "1.10.0"}, {"sailoperator", "1.31.0-nightly-2026-08-22"}} {
		root := b.TempDir()
		fixture.Link(b, kept, root)
		fixture.ProposeAgain(b, root, proposed[0], proposed[1])
		m := median(b, root, "--since", "main", "--offline", "--no-cache")
		t.row("--since, a new bundle of "+proposed[0], m, "%.2f s of CPU time for %d edges; want 2 s", m.cpuSeconds, m.edges.Total)
	}
}

// editRows times the search for edits. With --fail-on never, nothing fails, so there is none.
func editRows(b *testing.B, t table, w workload) {
	kept := filepath.Join(string(w), "repository")
	if !isDir(kept) {
		return
	}
	// The first has a Deployment to rename. No edit mends the second, so the search runs to its end.
	for _, proposed := range [][2]string{{"application-services-metering-operator", "0.6.1"}, {"sailoperator", "1.31.0-nightly-2026-08-22"}} {
		root := b.TempDir()
		fixture.Link(b, kept, root)
		fixture.ProposeAgain(b, root, proposed[0], proposed[1])
		args := []string{root, "--since", "main", "--offline", "--no-cache"}
		without := median(b, args...)
		args = append(args, "--fail-on=likely")
		with := median(b, args...)
		t.row("--since with edits, "+proposed[0], with, "%.2f times the time without; want 1.5 at most", with.seconds/without.seconds)
		fixed := medianCommand(b, "fix", args...)
		t.row("fix, "+proposed[0], fixed, "%.2f s of CPU time; want 3 s", fixed.cpuSeconds)
	}
}
