package image_test

import (
	"archive/tar"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"github.com/catalog-audit/catalog-audit/internal/input/image"
	"github.com/catalog-audit/catalog-audit/internal/testing/registry"
)

// saveLocally writes an image as an OCI layout, an OCI archive and a Docker
// archive, with another library than the one that reads them.
func saveLocally(t *testing.T, ref string) (sources []string, layoutDir string) {
	parsed, err := name.ParseReference(ref, name.Insecure)
	must(t, err)
	img, err := remote.Image(parsed)
	must(t, err)
	folder, err := layout.Write(t.TempDir(), empty.Index)
	must(t, err)
	must(t, folder.AppendImage(img))
	oci := writeFile(t, filepath.Join(t.TempDir(), "oci.tar"), string(registry.ReadDir(t, string(folder)).Layer("")))
	docker := filepath.Join(t.TempDir(), "docker.tar")
	must(t, tarball.WriteToFile(docker, parsed, img))
	return []string{"oci:" + string(folder), "oci-archive:" + oci, "docker-archive:" + docker}, string(folder)
}

func TestLocalImagesWorkOfflineAndLeaveNothingBehind(t *testing.T) {
	r := registry.Start(t, registry.Options{})
	catalogs, _ := saveLocally(t, r.PushCatalog("catalog:v1", catalogFiles()))
	bundles, _ := saveLocally(t, r.PushBundle("widgets:v1", bundleFiles(1)))
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	t.Run("read", func(t *testing.T) {
		for i := range catalogs {
			wantCatalog(t, image.Options{Offline: true}, catalogs[i], catalogFiles())
			wantBundle(t, image.Options{Offline: true}, bundles[i], bundleFiles(1))
		}
	})
	if left, err := os.ReadDir(temp); len(left) > 0 || err != nil {
		t.Errorf("left behind: %v, %v", left, err)
	}
}

func TestAlteredLayoutIsRefused(t *testing.T) {
	r := registry.Start(t, registry.Options{})
	ref := r.PushCatalog("catalog:v1", catalogFiles())
	sources, dir := saveLocally(t, ref)
	blobs := filepath.Join(dir, "blobs", "sha256")
	for file, text := range registry.ReadDir(t, blobs) {
		writeFile(t, filepath.Join(blobs, file), text+" ")
		wantError(t, catalogError(t, image.Options{}, sources[0]), file, "does not match")
		writeFile(t, filepath.Join(blobs, file), text)
	}
}

func TestArchiveErrorNamesNoTemporaryFolder(t *testing.T) {
	ref := registry.Start(t, registry.Options{}).PushCatalog("catalog:v1", catalogFiles())
	_, dir := saveLocally(t, ref)
	must(t, os.RemoveAll(filepath.Join(dir, "blobs")))
	source := "oci-archive:" + writeFile(t, filepath.Join(t.TempDir(), "a.tar"), string(registry.ReadDir(t, dir).Layer("")))
	first, second := catalogError(t, image.Options{}, source), catalogError(t, image.Options{}, source)
	wantError(t, first, "blobs")
	wantError(t, second, first.Error())
}

func TestBadArchives(t *testing.T) {
	archive := func(data []byte) string { return writeFile(t, filepath.Join(t.TempDir(), "a.tar"), string(data)) }
	outside := writeFile(t, filepath.Join(t.TempDir(), "outside.json"), "{}")
	for source, want := range map[string]string{
		"oci:" + filepath.Join(t.TempDir(), "none"):                       "does not exist",
		"oci-archive:" + t.TempDir():                                      "use oci: for a folder",
		"oci-archive:" + archive(registry.Tar(registry.Entry{Name: "a"})): "index.json",
		"docker-archive:" + archive([]byte("not an archive")):             "not a readable tar",
		"oci-archive:" + archive(gzipBomb(t, "blob", 1000)):               "compression bomb",
		"docker-archive:" + archive(registry.Tar(registry.Entry{Name: "layer.tar.gz", Text: string(gzipBomb(t, "a", 1000))})): "compression bomb",
		"oci-archive:" + archive(registry.Tar(registry.Entry{Name: "index.json", Text: outside, Type: tar.TypeSymlink})):      "leaves the archive",
	} {
		wantError(t, catalogError(t, image.Options{}, source), want)
	}
}
