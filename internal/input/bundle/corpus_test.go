package bundle_test

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"github.com/catalog-audit/catalog-audit/internal/input/bundle"
	"github.com/catalog-audit/catalog-audit/internal/input/disk"
	"github.com/catalog-audit/catalog-audit/internal/input/manifest"
)

// corpus lists the corpus's bundle folders, package by package.
func corpus(tb testing.TB) [][]string {
	tb.Helper()
	root := os.Getenv("CORPUS")
	if root == "" {
		tb.Skip("CORPUS is not set")
	}
	folders, err := manifest.Find(tb.Context(), disk.Now, root+"/bundles")
	if err != nil || len(folders) == 0 {
		tb.Fatalf("found %d bundles: %v", len(folders), err)
	}
	byPackage := map[string][]string{}
	for _, folder := range folders {
		byPackage[folder.Package] = append(byPackage[folder.Package], folder.Path)
	}
	var packages [][]string
	for _, name := range slices.Sorted(maps.Keys(byPackage)) {
		packages = append(packages, byPackage[name])
	}
	return packages
}

func TestCorpusIsReadableRawAndDistilled(t *testing.T) {
	for _, paths := range corpus(t) {
		reader, lister := bundle.NewReader(), manifest.NewParser()
		for _, path := range paths {
			raw, err := reader.Read(os.DirFS(path))
			if err != nil {
				t.Errorf("%s: %v", path, err)
				continue
			}
			if listing, ok := lister.List(os.DirFS(path)); ok && !reflect.DeepEqual(listing, raw.Listing()) {
				t.Errorf("%s: listed as %+v, but read as %+v", path, listing, raw.Listing())
			}
			data := map[string][]byte{}
			for _, name := range must(fs.Glob(os.DirFS(path), "*/*")) {
				data[name] = must(os.ReadFile(filepath.Join(path, name)))
			}
			requireSameContent(t, must(reader.Read(fileSystem(distill(data)))), raw)
		}
	}
}

func BenchmarkCorpusFind(b *testing.B) {
	for b.Loop() {
		corpus(b)
	}
}

func readAll(b *testing.B, paths []string) *bundle.Reader {
	reader := bundle.NewReader()
	for _, path := range paths {
		if _, err := reader.Read(os.DirFS(path)); err != nil {
			b.Error(path, err)
		}
	}
	return reader
}

func BenchmarkCorpusRead(b *testing.B) {
	packages := corpus(b)
	for b.Loop() {
		for _, paths := range packages {
			readAll(b, paths)
		}
	}
}

// BenchmarkCorpusHeap reports the live heap of the package that needs the most.
func BenchmarkCorpusHeap(b *testing.B) {
	packages := corpus(b)
	var largest uint64
	for b.Loop() {
		for _, paths := range packages {
			reader := readAll(b, paths)
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			runtime.KeepAlive(reader)
			largest = max(largest, stats.HeapAlloc)
		}
	}
	b.ReportMetric(float64(largest)/1e6, "live-MB")
}
