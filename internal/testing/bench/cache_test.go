package bench

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
	"github.com/catalog-audit/catalog-audit/internal/testing/registry"
)

// growing is a catalog that has just gained the last bundle of the package that has the most.
type growing struct {
	*declcfg.DeclarativeConfig
	added  int
	folder string
}

func growingOf(b *testing.B, w workload) growing {
	config, err := declcfg.LoadFS(b.Context(), os.DirFS(w.catalog()), declcfg.WithConcurrency(1))
	must(b, err)
	g, counts, most := growing{DeclarativeConfig: config}, map[string]int{}, 0
	for i, blob := range config.Bundles {
		if counts[blob.Package]++; counts[blob.Package] > most {
			most, g.added, g.folder = counts[blob.Package], i, w.folderOf(blob.Package, blob.Image)
		}
	}
	return g
}

func (g growing) now(b *testing.B) []byte { return textOf(b, *g.DeclarativeConfig) }

func (g growing) before(b *testing.B) []byte {
	config := *g.DeclarativeConfig
	config.Bundles, config.Channels = slices.Delete(slices.Clone(g.Bundles), g.added, g.added+1), slices.Clone(g.Channels)
	for i := range config.Channels {
		channel := &config.Channels[i]
		channel.Entries = slices.DeleteFunc(slices.Clone(channel.Entries), func(e declcfg.ChannelEntry) bool { return e.Name == g.Bundles[g.added].Name })
	}
	return textOf(b, config)
}

func textOf(b *testing.B, config declcfg.DeclarativeConfig) []byte {
	var text bytes.Buffer
	must(b, declcfg.WriteJSON(config, &text))
	return text.Bytes()
}

func warmFolderRow(b *testing.B, t table, w workload) {
	copied := workload(b.TempDir())
	fixture.Link(b, w.bundles(), copied.bundles())
	g, aside := growingOf(b, w), filepath.Join(b.TempDir(), "bundle")
	within, err := filepath.Rel(w.bundles(), g.folder)
	must(b, err)
	folder, catalog := filepath.Join(copied.bundles(), within), filepath.Join(copied.catalog(), "catalog.json")
	args := []string{copied.catalog(), "--bundles", copied.bundles(), "--offline", "--cache-dir", b.TempDir()}

	must(b, os.Rename(folder, aside))
	write(b, catalog, g.before(b))
	time.Sleep(3 * time.Second) // files that have only just changed are not cached by
	measure(b, args...)
	must(b, os.Rename(aside, folder))
	write(b, catalog, g.now(b))
	t.row("Folders, warm cache, one bundle added", measure(b, args...), "")
}

func registryRows(b *testing.B, t table, w workload) {
	r, g := registry.Start(b, registry.Options{}), growingOf(b, w)
	pushBundles(b, r, w, g.Bundles)
	pull := func(cache string, flags ...string) []string {
		return append([]string{"docker://" + r.Host + "/catalog:latest", "--tls-verify=false", "--cache-dir", cache}, flags...)
	}
	r.PushCatalog("catalog:latest", registry.Files{"catalog.json": string(g.before(b))})
	r.TakeCounts()
	cache := b.TempDir()
	cold := measure(b, pull(cache)...)
	t.row("Registry, cold cache", cold, "%d requests", r.TakeCounts().Requests)
	warm := median(b, pull(cache)...)
	t.row("Registry, warm cache", warm, "%d layers pulled", r.TakeCounts().Blobs)
	t.row("One candidate, warm cache", median(b, pull(cache, "--candidate", g.folder)...), "")
	r.PushCatalog("catalog:latest", registry.Files{"catalog.json": string(g.now(b))})
	t.row("Registry, warm cache, one bundle added", measure(b, pull(cache)...), "")
	r.SetFaults(registry.Faults{Latency: 50 * time.Millisecond})
	t.row("Registry, cold, 50 ms a request", measure(b, pull(b.TempDir())...), "")
}

// pushBundles leaves each bundle naming its image by digest.
func pushBundles(b *testing.B, r *registry.Registry, w workload, bundles []declcfg.Bundle) {
	for i := range bundles {
		blob := &bundles[i]
		folder, files := w.folderOf(blob.Package, blob.Image), registry.Files{}
		for _, part := range []string{"manifests", "metadata"} {
			for name, text := range registry.ReadDir(b, filepath.Join(folder, part)) {
				files[part+"/"+name] = text
			}
		}
		blob.Image = r.PushBundle(fmt.Sprintf("%s:b%d", blob.Package, i), files)
	}
}
