package image_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sync/errgroup"

	"github.com/catalog-audit/catalog-audit/internal/input/image"
	"github.com/catalog-audit/catalog-audit/internal/testing/registry"
)

const password = "s3cret-passw0rd"

// isolate hides the user's own logins, proxies and registries.conf, and returns
// the new home folder.
func isolate(t *testing.T) string {
	home := t.TempDir()
	for _, name := range []string{"HOME", "USERPROFILE", "XDG_RUNTIME_DIR"} {
		t.Setenv(name, home)
	}
	for _, name := range []string{
		"XDG_CONFIG_HOME", "DOCKER_CONFIG", "REGISTRY_AUTH_FILE",
		"HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "NO_PROXY", "no_proxy",
	} {
		t.Setenv(name, "")
	}
	t.Setenv("CONTAINERS_REGISTRIES_CONF", writeFile(t, filepath.Join(home, "registries.conf"), ""))
	return home
}

// secured starts a registry with TLS and token auth, and returns options that can use it.
func secured(t *testing.T) (*registry.Registry, image.Options) {
	isolate(t)
	r := registry.Start(t, registry.Options{TLS: true, User: "auditor", Password: password})
	return r, image.Options{CertDir: r.CertDir, AuthFile: r.AuthFile, Backoff: time.Millisecond}
}

func newClient(t *testing.T, opts image.Options) *image.Client {
	c := image.NewClient(opts)
	t.Cleanup(func() { must(t, c.Close()) })
	return c
}

func collectWarnings(opts *image.Options) *[]string {
	var warnings []string
	opts.Warn = func(message string) { warnings = append(warnings, message) }
	return &warnings
}

func bundleFiles(n int) registry.Files {
	return registry.Files{
		"manifests/csv.yaml":        fmt.Sprintf("name: widgets.v%d\n", n),
		"manifests/crds/crd.yaml":   "kind: CustomResourceDefinition\n",
		"metadata/annotations.yaml": fmt.Sprintf("release: %d\n", n),
	}
}

func catalogFiles() registry.Files {
	return registry.Files{"widgets/catalog.json": `{"schema":"olm.package"}`, ".indexignore": "*.md\n", "empty": ""}
}

// pushBundles spreads n bundles evenly over some repositories.
func pushBundles(r *registry.Registry, n, repositories int) []string {
	refs := make([]string, n)
	for i := range refs {
		refs[i] = r.PushBundle(fmt.Sprintf("repo%d:v%d", i*repositories/n, i), bundleFiles(i))
	}
	return refs
}

// pullAll pulls what pushBundles pushed, checks what arrives, and returns each error.
func pullAll(t *testing.T, c *image.Client, refs []string, workers int) []error {
	var g errgroup.Group
	g.SetLimit(workers)
	images, errs := make([]*image.Image, len(refs)), make([]error, len(refs))
	for i, ref := range refs {
		g.Go(func() error {
			images[i], errs[i] = c.Bundle(t.Context(), ref, nil)
			return nil
		})
	}
	must(t, g.Wait())
	for i, img := range images {
		if errs[i] == nil {
			wantFiles(t, img.FS, bundleFiles(i))
		}
	}
	return errs
}

func wantBundle(t *testing.T, opts image.Options, ref string, want registry.Files) {
	t.Helper()
	img, err := newClient(t, opts).Bundle(t.Context(), ref, nil)
	must(t, err)
	wantFiles(t, img.FS, want)
}

func wantCatalog(t *testing.T, opts image.Options, ref string, want registry.Files) *image.Image {
	t.Helper()
	img, err := newClient(t, opts).Catalog(t.Context(), ref)
	must(t, err)
	wantFiles(t, img.FS, want)
	return img
}

func bundleError(t *testing.T, opts image.Options, ref string) error {
	_, err := newClient(t, opts).Bundle(t.Context(), ref, nil)
	return err
}

func catalogError(t *testing.T, opts image.Options, ref string) error {
	_, err := newClient(t, opts).Catalog(t.Context(), ref)
	return err
}

func wantFiles(t *testing.T, fsys fs.FS, want registry.Files) {
	t.Helper()
	if diff := cmp.Diff(want, registry.ReadFS(t, fsys)); diff != "" {
		t.Errorf("files (-want +got):\n%s", diff)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("error is %v, want one with %q", err, part)
		}
	}
	if strings.Contains(err.Error(), password) {
		t.Errorf("the password is in %q", err)
	}
}

func wantWarning(t *testing.T, warnings *[]string, part string) {
	t.Helper()
	if len(*warnings) != 1 || !strings.Contains((*warnings)[0], part) {
		t.Errorf("warnings are %q, want one with %q", *warnings, part)
	}
}

func digestOf(ref string) string {
	_, d, _ := strings.Cut(ref, "@")
	return d
}

func writeFile(t *testing.T, name, text string) string {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(name), 0o700))
	must(t, os.WriteFile(name, []byte(text), 0o700))
	return name
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
