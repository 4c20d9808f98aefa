package image

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/opencontainers/go-digest"
	dockerarchive "go.podman.io/image/v5/docker/archive"
	"go.podman.io/image/v5/manifest"
	ociarchive "go.podman.io/image/v5/oci/archive"
	"go.podman.io/image/v5/oci/layout"
	"go.podman.io/image/v5/types"

	"github.com/catalog-audit/catalog-audit/internal/base/scratch"
	"github.com/catalog-audit/catalog-audit/internal/input/image/layer"
	"github.com/catalog-audit/catalog-audit/internal/input/image/verify"
)

func cutLocalTransport(source string) (transport types.ImageTransport, rest string, ok bool) {
	for _, transport := range []types.ImageTransport{layout.Transport, ociarchive.Transport, dockerarchive.Transport} {
		if rest, ok := strings.CutPrefix(source, transport.Name()+":"); ok {
			return transport, rest, true
		}
	}
	return nil, "", false
}

// LocalPath returns the folder or file that an oci: or archive reference names.
func LocalPath(source string) (path string, ok bool) {
	_, location, ok := cutLocalTransport(source)
	return localPath(location), ok
}

func localPath(location string) string {
	volume := filepath.VolumeName(location)
	file, _, _ := strings.Cut(location[len(volume):], ":")
	return volume + file
}

// localStore is an OCI layout or an archive.
type localStore struct {
	source  types.ImageSource
	top     digest.Digest
	tempDir string // Where the library extracts an archive.
}

func openLocal(ctx context.Context, transport types.ImageTransport, location string) (located, error) {
	s := &localStore{}
	if err := s.open(ctx, transport, location); err != nil {
		s.Close()
		return located{}, s.explain(err)
	}
	return located{store: s, digest: s.top}, nil
}

func (s *localStore) open(ctx context.Context, transport types.ImageTransport, location string) (err error) {
	file := localPath(location)
	if _, err := os.Stat(file); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%q does not exist", file)
	}
	if transport == layout.Transport {
		if err := checkLayout(file); err != nil {
			return err
		}
	} else {
		if err := checkArchive(file, transport); err != nil {
			return err
		}
		s.tempDir, err = scratch.Folder()
		if err != nil {
			return errNoTempSpace(err)
		}
	}
	ref, err := transport.ParseReference(location)
	if err != nil {
		return err
	}
	source, err := ref.NewImageSource(ctx, &types.SystemContext{BigFilesTemporaryDir: s.tempDir})
	if err != nil {
		return err
	}
	s.source = source
	data, _, err := source.GetManifest(ctx, nil)
	if err != nil {
		return err
	}
	s.top, err = manifest.Digest(data)
	if err != nil || transport != layout.Transport {
		return err
	}
	listed, err := layout.LoadManifestDescriptor(ref)
	if err != nil {
		return err
	}
	return verify.Manifest(data, listed.Digest)
}

// checkLayout refuses pipes and devices among the files that the library may open,
// since it would wait on one for ever.
func checkLayout(dir string) error {
	fsys := os.DirFS(dir)
	blobs, _ := fs.Glob(fsys, "blobs/*/*") // It fails only for a malformed pattern.
	for _, name := range append(blobs, "index.json", "oci-layout") {
		if info, err := fs.Stat(fsys, name); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
			return fmt.Errorf("%s is not a regular file", name)
		}
	}
	return nil
}

// checkArchive comes first because the library extracts without limits.
// Of a Docker archive it also decompresses the layers.
func checkArchive(file string, transport types.ImageTransport) error {
	if info, err := os.Stat(file); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%q is not a regular file; name a saved archive, or use oci: for a folder", file)
	}
	f, err := os.Open(file)
	if err != nil {
		return err
	}
	defer f.Close()
	return layer.CheckArchive(f, catalogLimits(), transport == dockerarchive.Transport)
}

func (s *localStore) Manifest(ctx context.Context, d digest.Digest) ([]byte, string, error) {
	instance := &d
	if d == s.top {
		instance = nil
	}
	data, mediaType, err := s.source.GetManifest(ctx, instance)
	if err != nil {
		return nil, "", s.explain(err)
	}
	return data, mediaType, verify.Manifest(data, d)
}

func (s *localStore) Blob(ctx context.Context, blob types.BlobInfo, consume func(io.Reader) error) error {
	body, err := verify.Fetch(ctx, s.source, blob)
	if err != nil {
		return s.explain(err)
	}
	defer body.Close()
	return verify.Blob(ctx, body, blob.Digest, consume)
}

func (s *localStore) Close() {
	if s.source != nil {
		s.source.Close()
	}
	if s.tempDir != "" {
		_ = scratch.Remove(s.tempDir)
	}
}

// explain takes the temporary folder, which differs on each run, out of an error.
func (s *localStore) explain(err error) error {
	if s.tempDir == "" || !strings.Contains(err.Error(), s.tempDir) {
		return err
	}
	temp := regexp.MustCompile(regexp.QuoteMeta(s.tempDir) + `[/\\]?[\w-]*`)
	return errors.New(temp.ReplaceAllString(err.Error(), "ARCHIVE"))
}

func errNoTempSpace(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("a temporary file cannot be written (%w); set TMPDIR to a folder with room", err)
}
