package registry

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/opencontainers/go-digest"
	specs "github.com/opencontainers/image-spec/specs-go"
	ociv1 "github.com/opencontainers/image-spec/specs-go/v1"
)

// The labels that mark a catalog and a bundle.
const (
	CatalogLabel = "operators.operatorframework.io.index.configs.v1"
	BundleLabel  = "operators.operatorframework.io.bundle.package.v1"
)

// Files holds file contents by slash path.
type Files map[string]string

// ReadDir returns the files under a folder.
func ReadDir(tb testing.TB, dir string) Files {
	tb.Helper()
	return ReadFS(tb, os.DirFS(dir))
}

// ReadFS returns the files of a file system.
func ReadFS(tb testing.TB, fsys fs.FS) Files {
	tb.Helper()
	files := Files{}
	err := fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(fsys, name)
		files[name] = string(data)
		return err
	})
	if err != nil {
		tb.Fatal(err)
	}
	return files
}

// Entry is a member of a tar archive: a regular file, unless Type says otherwise.
type Entry struct {
	Name string
	Text string // A file's content, or a link's target.
	Type byte
}

// Tar returns an archive of the entries, in their order.
func Tar(entries ...Entry) []byte {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	for _, e := range entries {
		header := &tar.Header{Name: e.Name, Typeflag: e.Type, Mode: 0o755, Linkname: e.Text}
		if e.Type == 0 {
			header.Linkname, header.Size = "", int64(len(e.Text))
		}
		if err := w.WriteHeader(header); err != nil {
			panic(err) // The test's own mistake.
		}
		_, _ = w.Write([]byte(e.Text)[:header.Size])
	}
	w.Close()
	return archive.Bytes()
}

// Gzip compresses data.
func Gzip(data []byte) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write(data)
	w.Close()
	return packed.Bytes()
}

// Layer returns the files as a gzip layer, with prefix before each name.
func (f Files) Layer(prefix string) []byte {
	var entries []Entry
	for _, name := range slices.Sorted(maps.Keys(f)) {
		entries = append(entries, Entry{Name: prefix + name, Text: f[name]})
	}
	return Gzip(Tar(entries...))
}

// PushCatalog pushes files as the configs folder of a catalog image. Like all
// pushes it takes NAME:TAG, returns HOST/NAME@DIGEST, and goes around the proxy.
func (r *Registry) PushCatalog(name string, files Files) string {
	return r.Push(name, map[string]string{CatalogLabel: "/configs"},
		Files{"etc/os-release": "ID=test\n"}.Layer(""), files.Layer("configs/"))
}

// PushBundle pushes a bundle image of two layers: manifests/, and the rest.
func (r *Registry) PushBundle(name string, files Files) string {
	manifests, rest := Files{}, Files{}
	for file, text := range files {
		if strings.HasPrefix(file, "manifests/") {
			manifests[file] = text
		} else {
			rest[file] = text
		}
	}
	repository, _, _ := strings.Cut(name, ":")
	return r.Push(name, map[string]string{BundleLabel: repository}, manifests.Layer(""), rest.Layer(""))
}

// Push pushes an image of any labels and layers.
func (r *Registry) Push(name string, labels map[string]string, layers ...[]byte) string {
	return r.PushManifest(name, ociv1.MediaTypeImageManifest, r.Manifest(labels, layers...))
}

// Manifest pushes an image's blobs, for all repositories, and returns the
// manifest that is yet to be pushed.
func (r *Registry) Manifest(labels map[string]string, layers ...[]byte) ociv1.Manifest {
	rootFS := ociv1.RootFS{Type: "layers"}
	for _, layer := range layers {
		rootFS.DiffIDs = append(rootFS.DiffIDs, diffID(layer))
	}
	config, err := json.Marshal(ociv1.Image{
		RootFS:   rootFS,
		Platform: ociv1.Platform{OS: "linux", Architecture: "amd64"},
		Config:   ociv1.ImageConfig{Labels: labels},
	})
	r.check(err)
	m := ociv1.Manifest{
		Versioned: specs.Versioned{SchemaVersion: 2},
		MediaType: ociv1.MediaTypeImageManifest,
		Config:    r.pushBlob(ociv1.MediaTypeImageConfig, config),
	}
	for _, layer := range layers {
		m.Layers = append(m.Layers, r.pushBlob(ociv1.MediaTypeImageLayerGzip, layer))
	}
	return m
}

// diffID is the digest of a plain or gzip layer's tar. It gives up on a bomb.
func diffID(layer []byte) digest.Digest {
	if plain, err := gzip.NewReader(bytes.NewReader(layer)); err == nil {
		if d, err := digest.FromReader(io.LimitReader(plain, 32<<20)); err == nil {
			return d
		}
	}
	return digest.FromBytes(layer)
}

// PushManifest pushes a manifest or a list, as JSON.
func (r *Registry) PushManifest(name, mediaType string, manifest any) string {
	data, err := json.Marshal(manifest)
	r.check(err)
	repository, tag, _ := strings.Cut(name, ":")
	r.upload(http.MethodPut, "/v2/"+repository+"/manifests/"+tag, mediaType, data)
	return r.Host + "/" + repository + "@" + digest.FromBytes(data).String()
}

func (r *Registry) pushBlob(mediaType string, data []byte) ociv1.Descriptor {
	d := digest.FromBytes(data)
	r.upload(http.MethodPost, "/v2/any/blobs/uploads/?digest="+d.String(), "application/octet-stream", data)
	return ociv1.Descriptor{MediaType: mediaType, Digest: d, Size: int64(len(data))}
}

func (r *Registry) upload(method, target, contentType string, data []byte) {
	req, answer := httptest.NewRequest(method, target, bytes.NewReader(data)), httptest.NewRecorder()
	req.Header.Set("Content-Type", contentType)
	r.backend.ServeHTTP(answer, req)
	if answer.Code != http.StatusCreated {
		r.tb.Fatalf("%s %s: %d %s", method, target, answer.Code, answer.Body)
	}
}
