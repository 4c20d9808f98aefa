package image_test

import (
	"archive/tar"
	"bytes"
	"io"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/klauspost/compress/zstd"
	"github.com/opencontainers/go-digest"
	specs "github.com/opencontainers/image-spec/specs-go"
	ociv1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/catalog-audit/catalog-audit/internal/input/image"
	"github.com/catalog-audit/catalog-audit/internal/testing/registry"
)

func TestCatalogByEveryFormOfReference(t *testing.T) {
	r, opts := secured(t)
	pinned := r.PushCatalog("catalog:latest", catalogFiles())
	r.PushCatalog("catalog:other", registry.Files{"other": ""})
	for _, ref := range []string{pinned, "docker://" + pinned, r.Host + "/catalog", r.Host + "/catalog:other@" + digestOf(pinned)} {
		img := wantCatalog(t, opts, ref, catalogFiles())
		if img.Digest != digestOf(pinned) {
			t.Errorf("%s has digest %s", ref, img.Digest)
		}
		must(t, fstest.TestFS(img.FS, "widgets/catalog.json"))
		f, err := img.FS.Open("widgets/catalog.json")
		must(t, err)
		if _, ok := f.(io.ReaderAt); !ok {
			t.Error("files lack ReadAt")
		}
	}
}

func TestBundleHoldsOnlyItsTwoFolders(t *testing.T) {
	r, opts := secured(t)
	files := bundleFiles(1)
	files["tests/scorecard/config.yaml"] = "unwanted"
	wantBundle(t, opts, r.PushBundle("widgets:v1", files), bundleFiles(1))
}

func TestLayersOfEveryCompression(t *testing.T) {
	r, opts := secured(t)
	encoder, err := zstd.NewWriter(nil)
	must(t, err)
	ref := r.Push("widgets:v1", nil,
		registry.Tar(registry.Entry{Name: "manifests/plain", Text: "1"}, registry.Entry{Name: "manifests/gone"}),
		encoder.EncodeAll(registry.Tar(registry.Entry{Name: "manifests/zstd", Text: "2"}), nil),
		registry.Files{"gzip": "3", ".wh.gone": ""}.Layer("./manifests/"))
	wantBundle(t, opts, ref, registry.Files{"manifests/plain": "1", "manifests/zstd": "2", "manifests/gzip": "3"})
}

func TestMultiArchListsIgnoreTheHost(t *testing.T) {
	r, opts := secured(t)
	for want, platforms := range map[string][]string{
		"linux/amd64":   {"unknown/unknown", "linux/arm64", "linux/amd64", "darwin/arm64"},
		"linux/s390x":   {"windows/amd64", "linux/s390x"},
		"windows/amd64": {"unknown/unknown", "windows/amd64"},
	} {
		list := ociv1.Index{Versioned: specs.Versioned{SchemaVersion: 2}, MediaType: ociv1.MediaTypeImageIndex}
		for _, platform := range platforms {
			system, arch, _ := strings.Cut(platform, "/")
			list.Manifests = append(list.Manifests, ociv1.Descriptor{
				MediaType: ociv1.MediaTypeImageManifest,
				Digest:    digest.Digest(digestOf(r.PushCatalog("catalog:"+arch, registry.Files{"platform": platform}))),
				Platform:  &ociv1.Platform{OS: system, Architecture: arch},
			})
		}
		ref := r.PushManifest("catalog:list", list.MediaType, list)
		if img := wantCatalog(t, opts, ref, registry.Files{"platform": want}); img.Digest != digestOf(ref) {
			t.Errorf("digest is %s, want the list's", img.Digest)
		}
	}
}

func TestWrongKindOfImageSaysWhatToRun(t *testing.T) {
	r, opts := secured(t)
	other := registry.Files{"bin/sh": ""}.Layer("")
	sqlite := r.Push("old:v1", map[string]string{"operators.operatorframework.io.index.database.v1": "/index.db"}, other)
	chart := r.Manifest(nil, other)
	chart.Config.MediaType = "application/vnd.cncf.helm.config.v1+json"

	wantError(t, catalogError(t, opts, sqlite), sqlite, "SQLite index", "opm migrate")
	wantError(t, catalogError(t, opts, r.PushBundle("widgets:v1", bundleFiles(1))), `bundle of the package "widgets"`, "catalog-audit diff")
	wantError(t, catalogError(t, opts, r.Push("shell:v1", nil, other)), "neither a catalog nor a bundle", registry.CatalogLabel)
	wantError(t, catalogError(t, opts, r.PushManifest("chart:v1", chart.MediaType, chart)), "not a container image")
	wantError(t, catalogError(t, opts, r.Push("lost:v1", map[string]string{registry.CatalogLabel: "/fbc"}, other)), `"/fbc"`, "not in the image")
	wantError(t, bundleError(t, opts, r.PushCatalog("catalog:v1", catalogFiles())), "a catalog, not a bundle", "catalog-audit check")
	wantError(t, bundleError(t, opts, r.Host+"/shell:v1"), "not an operator bundle")
	wantError(t, bundleError(t, opts, r.Push("text:v1", nil, bytes.Repeat([]byte("text "), 500))), "layer 1", "not a readable tar")
}

func TestLinkOutOfTheCatalogIsFollowedWithAWarning(t *testing.T) {
	r, opts := secured(t)
	warnings := collectWarnings(&opts)
	ref := r.Push("catalog:v1", map[string]string{registry.CatalogLabel: "configs/"}, registry.Tar(
		registry.Entry{Name: "data/a.json", Text: "{}"},
		registry.Entry{Name: "configs/a.json", Text: "../data/a.json", Type: tar.TypeSymlink}))
	wantCatalog(t, opts, ref, registry.Files{"a.json": "{}"})
	wantWarning(t, warnings, "OLM v1 finds it broken")
}

func TestForeignLayerURLIsNotFollowed(t *testing.T) {
	r, opts := secured(t)
	foreign := registry.Start(t, registry.Options{})
	m := r.Manifest(nil, bundleFiles(1).Layer(""))
	m.Layers[0].URLs = []string{"http://" + foreign.Host + "/layer"}
	ref := r.PushManifest("widgets:v1", m.MediaType, m)
	wantBundle(t, opts, ref, bundleFiles(1))
	r.SetFaults(registry.Faults{Missing: []string{m.Layers[0].Digest.String()}})
	wantError(t, bundleError(t, opts, ref), "foreign URL is not followed")
	if counts := foreign.TakeCounts(); counts.Connections > 0 {
		t.Errorf("the foreign host saw %+v", counts)
	}
}

// gzipBomb returns a layer with one file of zeros, made of one gzip member per MiB.
func gzipBomb(t *testing.T, file string, mebibytes int) []byte {
	var header bytes.Buffer
	must(t, tar.NewWriter(&header).WriteHeader(&tar.Header{Name: file, Size: int64(mebibytes) << 20}))
	return append(registry.Gzip(header.Bytes()), bytes.Repeat(registry.Gzip(make([]byte, 1<<20)), mebibytes)...)
}

func TestGzipBombsAreRefusedInLittleMemory(t *testing.T) {
	r, opts := secured(t)
	for _, tc := range []struct {
		file      string
		mebibytes int
		read      func(*testing.T, image.Options, string) error
		want      string
	}{
		{"manifests/crd.yaml", 900, bundleError, `"manifests/crd.yaml" is larger than 64 MiB`},
		{"elsewhere", 2000, bundleError, "unpacks to more than 1 GiB"},
		{"elsewhere", 900, bundleError, "compression bomb"},
		{"configs/catalog.json", 4000, catalogError, "compression bomb"},
		{"configs/catalog.json", 10000, catalogError, "larger than 8 GiB"},
	} {
		t.Run(tc.want, func(t *testing.T) {
			labels := map[string]string{}
			if strings.HasPrefix(tc.file, "configs/") {
				labels[registry.CatalogLabel] = "/configs"
			}
			ref := r.Push("bomb:v1", labels, gzipBomb(t, tc.file, tc.mebibytes))
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			wantError(t, tc.read(t, opts, ref), "safety limit", tc.want)
			runtime.ReadMemStats(&after)
			if allocated := (after.TotalAlloc - before.TotalAlloc) >> 20; allocated > 64 {
				t.Errorf("allocated %d MiB", allocated)
			}
		})
	}
}

func TestLargeBundlesTakeTurnsAndAllArrive(t *testing.T) {
	r, opts := secured(t)
	ref := r.Push("large:v1", nil, gzipBomb(t, "manifests/crd.yaml", 13))
	c, errs := newClient(t, opts), make(chan error)
	for range 3 {
		go func() {
			_, err := c.Bundle(t.Context(), ref, nil)
			errs <- err
		}()
	}
	for range 3 {
		must(t, <-errs)
	}
}
