package bench

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"
	"text/tabwriter"
	"time"
)

// table collects the rows, which are printed at the end.
type table struct{ *tabwriter.Writer }

func (t table) row(work string, m measurement, note string, args ...any) {
	_, _ = fmt.Fprintf(t, "%s\t%.2f s\t%.0f MB\t%s\n", work, m.seconds, m.peakMB, fmt.Sprintf(note, args...))
}

func (t table) cpuRow(work string, m measurement) { t.row(work, m, "%.2f s of CPU time", m.cpuSeconds) }

// BenchmarkTable runs $BINARY on $CORPUS, or else on a generated catalog.
func BenchmarkTable(b *testing.B) {
	if os.Getenv("BINARY") == "" {
		b.Skip("run make bench")
	}
	w := workload(os.Getenv("CORPUS"))
	if w == "" {
		w = generate(b, shape{packages: 30, bundles: 30, editEvery: 2})
	}
	t := table{tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)}
	_, _ = fmt.Fprintf(t, "\nWORK, ON %d CPUS\tTIME\tPEAK MEMORY\tNOTES\n", runtime.GOMAXPROCS(0))
	b.Run("folders", func(b *testing.B) { folderRows(b, t, w) })
	b.Run("peer", func(b *testing.B) { peerRow(b, t, w) })
	b.Run("warm", func(b *testing.B) { warmFolderRow(b, t, w) })
	b.Run("releases", func(b *testing.B) { releaseRows(b, t, w) })
	b.Run("repository", func(b *testing.B) { repositoryRows(b, t, w) })
	b.Run("edits", func(b *testing.B) { editRows(b, t, w) })
	b.Run("registry", func(b *testing.B) { registryRows(b, t, w) })
	b.Run("scaling", func(b *testing.B) { scalingRows(b, t) })
	b.Run("template", func(b *testing.B) { templateRows(b, t) })
	b.Run("wide", func(b *testing.B) { wideRows(b, t) })
	b.Run("findings", func(b *testing.B) { findingsRow(b, t) })
	b.Run("proofs", func(b *testing.B) { proofRows(b, t) })
	b.Run("discovery", func(b *testing.B) { discoveryRow(b, t) })
	b.Run("cluster", func(b *testing.B) { clusterRow(b, t) })
	b.Run("namespace", func(b *testing.B) { namespaceRow(b, t) })
	must(b, t.Flush())
}

func fromFolders(w workload, flags ...string) []string {
	return append([]string{w.catalog(), "--bundles", w.bundles(), "--offline", "--no-cache"}, flags...)
}

func folderRows(b *testing.B, t table, w workload) {
	quick, proven := median(b, fromFolders(w, "--prove=false")...), median(b, fromFolders(w)...)
	t.row(fmt.Sprintf("Folders, no proofs (%d edges)", quick.edges.Total), quick, "")
	t.row("Folders, with proofs", proven, "%.2f times that time", proven.seconds/quick.seconds)
	t.row("Folders, with proofs, --jobs 16", median(b, fromFolders(w, "--jobs", "16")...), "")
}

// peerRow times $PEER, a command that takes the catalog and the bundles, or else the plain loop.
// The program runs before and after it, as a machine's speed drifts.
func peerRow(b *testing.B, t table, w workload) {
	before, start := median(b, fromFolders(w, "--prove=false")...), time.Now()
	work := "Plain crdify loop"
	if peer := strings.Fields(os.Getenv("PEER")); len(peer) > 0 {
		work = "The peer"
		must(b, exec.CommandContext(b.Context(), peer[0], append(peer[1:], w.catalog(), w.bundles())...).Run())
	} else {
		work += fmt.Sprintf(" (%d CRD pairs fail)", plainLoop(b, w))
	}
	seconds := time.Since(start).Seconds()
	debug.FreeOSMemory()
	after := median(b, fromFolders(w, "--prove=false")...)
	_, _ = fmt.Fprintf(t, "%s\t%.2f s\t\t%.0f times the %.2f s before it, and %.0f times the %.2f s after it\n",
		work, seconds, seconds/before.seconds, before.seconds, seconds/after.seconds, after.seconds)
}

func releaseRows(b *testing.B, t table, w workload) {
	one, five := median(b, fromFolders(w, "--openshift", "4.22")...), median(b, fromFolders(w, "--openshift", "4.18-4.22")...)
	t.row("Folders, OpenShift 4.22", one, "")
	t.row("Folders, OpenShift 4.18-4.22", five, "%.2f times that time, and %.2f times its CPU time",
		five.seconds/one.seconds, five.cpuSeconds/one.cpuSeconds)
}
