package bench

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/catalog-audit/catalog-audit/internal/testing/registry"
)

// table collects the rows, which are printed at the end.
type table struct{ *tabwriter.Writer }

func (t table) row(work string, m measurement, note string, args ...any) {
	_, _ = fmt.Fprintf(t, "%s\t%.2f s\t%.0f MB\t%s\n", work, m.seconds, m.peakMB, fmt.Sprintf(note, args...))
}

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
	_, _ = fmt.Fprintf(t, "\nWORK, ON %d CPUS\tTIME\tPEAK MEMORY\tAGAINST THE TARGET\n", runtime.GOMAXPROCS(0))
	b.Run("folders", func(b *testing.B) { folderRows(b, t, w) })
	b.Run("releases", func(b *testing.B) { releaseRows(b, t, w) })
	b.Run("registry", func(b *testing.B) { registryRows(b, t, w) })
	b.Run("scaling", func(b *testing.B) { scalingRows(b, t) })
	b.Run("findings", func(b *testing.B) { findingsRow(b, t) })
	b.Run("proofs", func(b *testing.B) { proofRows(b, t) })
	b.Run("cluster", func(b *testing.B) { clusterRow(b, t) })
	must(b, t.Flush())
}

func fromFolders(w workload, flags ...string) []string {
	return append([]string{w.catalog(), "--bundles", w.bundles(), "--offline", "--no-cache"}, flags...)
}

func folderRows(b *testing.B, t table, w workload) {
	quick, proven := median(b, fromFolders(w, "--prove=false")...), median(b, fromFolders(w)...)
	start := time.Now()
	failed := plainLoop(b, w)
	plain := time.Since(start).Seconds()
	debug.FreeOSMemory()
	_, _ = fmt.Fprintf(t, "Plain crdify loop\t%.2f s\t\t(%d CRD pairs fail)\n", plain, failed)
	t.row(fmt.Sprintf("Folders, no proofs (%d edges)", quick.edges.Total), quick, "%.1f times as fast; want 25 on the corpus, and 512 MB", plain/quick.seconds)
	t.row("Folders, with proofs", proven, "%.2f times that time; want 2 at most", proven.seconds/quick.seconds)
}

func releaseRows(b *testing.B, t table, w workload) {
	one, five := median(b, fromFolders(w, "--openshift", "4.22")...), median(b, fromFolders(w, "--openshift", "4.18-4.22")...)
	t.row("Folders, OpenShift 4.22", one, "")
	t.row("Folders, OpenShift 4.18-4.22", five, "%.2f times that time, and %.2f times its CPU time; want 2 at most, and 512 MB",
		five.seconds/one.seconds, five.cpuSeconds/one.cpuSeconds)
	repositoryRows(b, t, w, one)
}

func registryRows(b *testing.B, t table, w workload) {
	r := registry.Start(b, registry.Options{})
	image, lastBundle := publish(b, r, w)
	pull := func(cache string, flags ...string) []string {
		return append([]string{"docker://" + image, "--tls-verify=false", "--cache-dir", cache}, flags...)
	}
	cache := b.TempDir()
	cold := measure(b, pull(cache)...)
	t.row("Registry, cold cache", cold, "want 60 s and 512 MB (%d requests)", r.TakeCounts().Requests)
	warm := median(b, pull(cache)...)
	t.row("Registry, warm cache", warm, "want 3 s (%d layers pulled)", r.TakeCounts().Blobs)
	t.row("One candidate, warm cache", median(b, pull(cache, "--candidate", lastBundle)...), "want 2 s")
	r.SetFaults(registry.Faults{Latency: 50 * time.Millisecond})
	t.row("Registry, cold, 50 ms a request", measure(b, pull(b.TempDir())...), "want 120 s")
}

// publish pushes the bundles, and a catalog that names them by digest. It also
// returns the folder of the last bundle of the package that has the most.
func publish(b *testing.B, r *registry.Registry, w workload) (image, lastBundle string) {
	config, err := declcfg.LoadFS(b.Context(), os.DirFS(w.catalog()))
	must(b, err)
	counts, most := map[string]int{}, 0
	for i := range config.Bundles {
		blob := &config.Bundles[i]
		folder, files := w.folderOf(blob.Package, blob.Image), registry.Files{}
		for _, part := range []string{"manifests", "metadata"} {
			for name, text := range registry.ReadDir(b, filepath.Join(folder, part)) {
				files[part+"/"+name] = text
			}
		}
		blob.Image = r.PushBundle(fmt.Sprintf("%s:b%d", blob.Package, i), files)
		counts[blob.Package]++
		if counts[blob.Package] > most {
			most, lastBundle = counts[blob.Package], folder
		}
	}
	var text bytes.Buffer
	must(b, declcfg.WriteJSON(*config, &text))
	r.PushCatalog("catalog:latest", registry.Files{"catalog.json": text.String()})
	return r.Host + "/catalog:latest", lastBundle
}
