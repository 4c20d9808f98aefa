package image_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/catalog-audit/catalog-audit/internal/input/cache"
	"github.com/catalog-audit/catalog-audit/internal/input/image"
	"github.com/catalog-audit/catalog-audit/internal/testing/registry"
)

func cached(t *testing.T) (r *registry.Registry, opts image.Options, dir string) {
	r, opts = secured(t)
	dir = t.TempDir()
	opts.Cache = cache.Open(dir, func(message string) { t.Error(message) })
	return r, opts, dir
}

func TestSecondRunRequestsNoBundle(t *testing.T) {
	r, opts, _ := cached(t)
	refs := pushBundles(r, 10, 2)
	// As a run that was stopped halfway.
	must(t, errors.Join(pullAll(t, newClient(t, opts), refs[:6], 4)...))
	r.TakeCounts()
	for _, want := range []int{4, 0} {
		must(t, errors.Join(pullAll(t, newClient(t, opts), refs, 4)...))
		if counts := r.TakeCounts(); counts.Manifests != want || (want == 0 && counts.Requests > 0) {
			t.Errorf("traffic is %+v, want %d manifests", counts, want)
		}
	}
	info, err := opts.Cache.Info()
	must(t, err)
	// Two files of each bundle's own, and the CRD that they share.
	if !slices.ContainsFunc(info.Kinds, func(u cache.Usage) bool { return u.Kind == "file" && u.Entries == 2*len(refs)+1 }) {
		t.Errorf("the cache holds %+v", info.Kinds)
	}
}

func TestOnlyDistilledFilesAreServedAndCached(t *testing.T) {
	r, opts, _ := cached(t)
	ref, calls := r.PushBundle("widgets:v1", bundleFiles(1)), 0
	distill := func(files map[string][]byte) (map[string][]byte, bool) {
		calls++
		return map[string][]byte{"manifests/csv.yaml": files["manifests/csv.yaml"][:4]}, opts.DistillVersion != "unfit"
	}
	for _, opts.DistillVersion = range []string{"1", "1", "2", "unfit", "unfit"} {
		img, err := newClient(t, opts).Bundle(t.Context(), ref, distill)
		must(t, err)
		wantFiles(t, img.FS, registry.Files{"manifests/csv.yaml": "name"})
	}
	if info, _ := opts.Cache.Info(); calls != 4 || info.Entries != 3 {
		t.Errorf("distilled %d times into %+v, want once per version that is fit to store, and one file", calls, info.Kinds)
	}
	wantBundle(t, opts, ref, bundleFiles(1))
}

func TestTagIsResolvedAfreshUnlessOffline(t *testing.T) {
	r, opts, _ := cached(t)
	tag, moved := r.Host+"/catalog:latest", registry.Files{"new": "content"}
	r.PushCatalog("catalog:latest", catalogFiles())
	wantCatalog(t, opts, tag, catalogFiles())
	r.TakeCounts()
	wantCatalog(t, opts, tag, catalogFiles())
	if counts := r.TakeCounts(); counts.Manifests != 1 || counts.Blobs != 0 {
		t.Errorf("a warm catalog took %+v", counts)
	}

	r.PushCatalog("catalog:latest", moved)
	offline := opts
	offline.Offline = true
	warnings := collectWarnings(&offline)
	wantCatalog(t, offline, tag, catalogFiles())
	wantWarning(t, warnings, "the tag may have moved")
	for _, ref := range []string{r.Host + "/widgets:v1", r.PushBundle("widgets:v1", bundleFiles(1))} {
		if err := bundleError(t, offline, ref); !errors.Is(err, image.ErrOffline) {
			t.Errorf("error is %v, want ErrOffline", err)
		}
	}
	if counts := r.TakeCounts(); counts != (registry.Counts{}) {
		t.Errorf("offline, yet %+v", counts)
	}
	wantCatalog(t, opts, tag, moved)
}

func TestTagIsResolvedOncePerRun(t *testing.T) {
	r, opts := secured(t)
	pinned, c := r.PushBundle("widgets:v1", bundleFiles(1)), newClient(t, opts)
	for i, ref := range []string{pinned, r.Host + "/widgets:v1", r.Host + "/widgets:v1"} {
		d, err := c.Resolve(t.Context(), ref)
		if manifests := r.TakeCounts().Manifests; err != nil || d != digestOf(pinned) || manifests != i%2 {
			t.Errorf("%s is %s, %v, after %d requests", ref, d, err, manifests)
		}
	}
	r.PushBundle("widgets:v1", bundleFiles(2))
	img, err := c.Bundle(t.Context(), r.Host+"/widgets:v1", nil)
	must(t, err)
	wantFiles(t, img.FS, bundleFiles(1))
	if counts := r.TakeCounts(); counts.Requests != 2 {
		t.Errorf("after resolving, the bundle took %+v, want its two layers", counts)
	}
}

func TestDamagedEntriesAreFetchedAgain(t *testing.T) {
	r, opts, dir := cached(t)
	bundle, catalog := r.PushBundle("widgets:v1", bundleFiles(1)), r.PushCatalog("catalog:v1", catalogFiles())
	requests := func() int {
		wantBundle(t, opts, bundle, bundleFiles(1))
		wantCatalog(t, opts, catalog, catalogFiles())
		return r.TakeCounts().Requests
	}
	requests()
	for name, text := range registry.ReadDir(t, dir) {
		if strings.Contains(text, password) {
			t.Errorf("the password is in %s", name)
		}
		damaged := []byte(text)
		damaged[len(damaged)/3] ^= 1
		must(t, os.WriteFile(filepath.Join(dir, name), damaged, 0o600))
		if mending, after := requests(), requests(); mending == 0 || after != 0 {
			t.Errorf("with %s damaged, one run made %d requests and the next %d", name, mending, after)
		}
	}
}

func TestUnwritableCacheOnlyWarns(t *testing.T) {
	r, opts := secured(t)
	warnings := collectWarnings(&opts)
	opts.Cache = cache.Open(writeFile(t, filepath.Join(t.TempDir(), "file"), ""), opts.Warn)
	wantCatalog(t, opts, r.PushCatalog("catalog:v1", catalogFiles()), catalogFiles())
	wantBundle(t, opts, r.PushBundle("widgets:v1", bundleFiles(1)), bundleFiles(1))
	wantWarning(t, warnings, "cannot write to the cache")
}
