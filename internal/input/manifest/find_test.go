package manifest_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/catalog-audit/catalog-audit/internal/input/disk"
	"github.com/catalog-audit/catalog-audit/internal/input/manifest"
)

func TestFind(t *testing.T) {
	labelled := &fstest.MapFile{Data: []byte("annotations: {operators.operatorframework.io.bundle.package.v1: widgets}")}
	root := t.TempDir()
	err := os.CopyFS(root, fstest.MapFS{
		"a/deep/1.0/manifests/x.clusterserviceversion.yaml": {},
		"a/deep/1.0/metadata/annotations.yaml":              labelled,
		"broken/manifests/any":                              {},
		"broken/metadata/annotations.yaml":                  {Data: []byte("[")},
		"flat/x.clusterserviceversion.yaml":                 {},
		"no-metadata/manifests/x.clusterserviceversion.yml": {},
		"not-a-bundle/manifests/deployment.yaml":            {},
		".hidden/manifests/x.clusterserviceversion.yaml":    {},
		"link": {Mode: fs.ModeSymlink, Data: []byte("a/deep/1.0")},
		"loop": {Mode: fs.ModeSymlink, Data: []byte(".")},
	})
	if err != nil {
		t.Fatal(err)
	}
	at := func(name, pkg string) manifest.Folder {
		return manifest.Folder{Path: filepath.Join(root, name), Package: pkg}
	}
	for start, want := range map[string][]manifest.Folder{
		".":            {at("a/deep/1.0", "widgets"), at("broken", ""), at("flat", ""), at("link", "widgets"), at("no-metadata", "")},
		"a/deep/1.0":   {at("a/deep/1.0", "widgets")},
		"not-a-bundle": nil,
	} {
		if got, err := manifest.Find(t.Context(), disk.Now, filepath.Join(root, start)); err != nil || !slices.Equal(got, want) {
			t.Errorf("from %s: got %v and the error %v, want %v", start, got, err, want)
		}
	}
}

func TestFindFails(t *testing.T) {
	if _, err := manifest.Find(t.Context(), disk.Now, filepath.Join(t.TempDir(), "gone")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing root gave %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := manifest.Find(ctx, disk.Now, t.TempDir()); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled search gave %v", err)
	}
}
