package source_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/source"
	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, access source.Access) *source.Sources {
	t.Helper()
	access.Offline, access.NoCache = true, true
	sources, err := source.Open(t.Context(), access)
	must(t, err)
	t.Cleanup(sources.Close)
	return sources
}

func withField(name string) fixture.Release {
	return fixture.Release{Version: fixture.Version{Fields: map[string]v1.JSONSchemaProps{name: {Type: "string"}}}}
}

// listing is the catalog's entry for the first release, with the content inline if it is given.
func listing(t *testing.T, inline ...fixture.Release) catalog.Bundle {
	listed := catalog.Bundle{Name: fixture.BundleName(0), Version: "1.0.0", Image: "registry.invalid/widgets:tag", Fingerprint: "listed"}
	for _, release := range inline {
		files := release.BundleFiles(t, 0)
		listed.Objects = [][]byte{files["manifests/csv.json"].Data, files["manifests/crd.json"].Data}
	}
	return listed
}

func fetcher(t *testing.T, folders map[string]fixture.Release) *source.Package {
	var access source.Access
	for name, release := range folders {
		root := t.TempDir()
		must(t, os.CopyFS(filepath.Join(root, name), release.BundleFiles(t, 0)))
		access.BundleDirs = append(access.BundleDirs, root)
	}
	return open(t, access).Package(t.Context(), fixture.PackageName)
}

func TestWhereABundleComesFrom(t *testing.T) {
	a, b := withField("a"), withField("b")
	for name, test := range map[string]struct {
		folders map[string]fixture.Release
		inline  []fixture.Release
		rivals  int
		// conflict and err are parts of the texts.
		conflict, err string
	}{
		"nowhere":                      {err: "--offline forbids"},
		"inline":                       {inline: []fixture.Release{a}},
		"a folder":                     {folders: map[string]fixture.Release{"one": a}},
		"a folder like the inline one": {folders: map[string]fixture.Release{"one": a}, inline: []fixture.Release{a}},
		"a folder unlike it":           {folders: map[string]fixture.Release{"one": a}, inline: []fixture.Release{b}, rivals: 1, conflict: "one differs from the inline"},
		"two equal folders":            {folders: map[string]fixture.Release{"one": a, "two": a}},
		"two that differ":              {folders: map[string]fixture.Release{"one": a, "two": b}, err: "they differ; remove one"},
		"two, and one is the tag":      {folders: map[string]fixture.Release{"tag": a, "two": b}, rivals: 1, conflict: "two both hold"},
	} {
		t.Run(name, func(t *testing.T) {
			found := fetcher(t, test.folders).Bundle(t.Context(), listing(t, test.inline...))
			if (found.Err != nil) != (test.err != "") || found.Err != nil && !strings.Contains(found.Err.Error(), test.err) {
				t.Fatalf("got the error %v, want %q", found.Err, test.err)
			}
			if len(found.Rivals) != test.rivals || (found.Conflict != "") != (test.conflict != "") || !strings.Contains(found.Conflict, test.conflict) {
				t.Errorf("got %d rivals and %q, want %d and %q", len(found.Rivals), found.Conflict, test.rivals, test.conflict)
			}
		})
	}
}

func TestAFolderNeverStandsInForARebuiltImage(t *testing.T) {
	folders := map[string]fixture.Release{"one": withField("a")}
	if found := fetcher(t, folders).Rebuilt(t.Context(), listing(t)); found.Err == nil || !strings.Contains(found.Err.Error(), "one was not used") {
		t.Errorf("with nothing inline: got %+v", found)
	}
	if found := fetcher(t, folders).Rebuilt(t.Context(), listing(t, withField("b"))); found.Err != nil || !strings.Contains(found.Conflict, "one was not used") {
		t.Errorf("with other content inline: got %+v", found)
	}
}

func TestFreshFoldersGiveNoIdentityToCacheBy(t *testing.T) {
	listed := listing(t, withField("a"))
	if fetcher(t, nil).Identity(t.Context(), listed) == "" {
		t.Error("inline objects have no identity")
	}
	if identity := fetcher(t, map[string]fixture.Release{"one": withField("a")}).Identity(t.Context(), listed); identity != "" {
		t.Errorf("a folder may still be changing, but has the identity %q", identity)
	}
}

func TestKindsOfSource(t *testing.T) {
	folder, _ := fixture.Catalog{"widgets": {{}}}.Write(t, t.TempDir())
	file := filepath.Join(folder, "widgets", "package.json")
	text, err := os.ReadFile(file)
	must(t, err)
	sources := open(t, source.Access{Stdin: strings.NewReader(string(text))})
	for name, kind := range map[string]result.SourceKind{folder: result.FromFolder, file: result.FromFile, "-": result.FromStdin} {
		opened, saved, err := sources.Baseline(t.Context(), name)
		if err != nil || saved != nil || opened.Origin.Kind != kind {
			t.Fatalf("%s: got %+v and %v, want a %s", name, opened, err, kind)
		}
		catalogs, err := opened.Catalogs(t.Context(), []string{""})
		if err != nil || !catalogs[0].Has("widgets") {
			t.Errorf("%s lacks its package: %v", name, err)
		}
	}
	must(t, os.WriteFile(file, []byte(`{"schemaVersion": 1}`), 0o644))
	if opened, saved, err := sources.Baseline(t.Context(), file); opened != nil || saved == nil || err != nil {
		t.Errorf("a saved report: got %+v and %v", opened, err)
	}
	if _, err := sources.Catalog(t.Context(), "catalogs/mistyped"); err == nil || !strings.Contains(err.Error(), "no such file or folder") {
		t.Errorf("a mistyped path: got %v", err)
	}
}

func TestABundleIsFoundByNameOrByAVersionOfItsOwn(t *testing.T) {
	p := &catalog.Package{Name: "w", Bundles: []catalog.Bundle{{Name: "w.a", Version: "1.0.0"}, {Name: "w.b", Version: "2.0.0"}, {Name: "w.c", Version: "2.0.0"}}}
	for given, want := range map[string]string{"w.b": "w.b", "1.0.0": "w.a", "v1.0.0": "w.a", "2.0.0": "", "w.d": ""} {
		if found, err := source.FindBundle(p, given); found.Name != want || (err == nil) != (want != "") {
			t.Errorf("%s: got %q and %v, want %q", given, found.Name, err, want)
		}
	}
}

func TestAFolderDoesNotStandInForWhatItCannotBe(t *testing.T) {
	otherVersion, defective := listing(t), listing(t)
	otherVersion.Version, defective.Defect = "1.0.1", "it is malformed"
	for want, listed := range map[string]catalog.Bundle{"its version is 1.0.0, and the catalog's is 1.0.1": otherVersion, defective.Defect: defective} {
		found := fetcher(t, map[string]fixture.Release{"one": withField("a")}).Bundle(t.Context(), listed)
		if found.Err == nil || !strings.Contains(found.Err.Error(), want) {
			t.Errorf("got %v, want %q", found.Err, want)
		}
	}
}

// Folders that name no package are read once, for whichever package comes first.
func TestAFolderEditedAfterItWasReadGivesNoIdentity(t *testing.T) {
	root, files := t.TempDir(), withField("a").BundleFiles(t, 0)
	files["metadata/annotations.yaml"].Data = []byte("annotations: {}")
	must(t, os.CopyFS(root, files))
	synctest.Test(t, func(t *testing.T) {
		sources, err := source.Open(t.Context(), source.Access{BundleDirs: []string{root}, CacheDir: t.TempDir(), Offline: true})
		must(t, err)
		defer sources.Close()
		must(t, sources.Package(t.Context(), "other").Bundle(t.Context(), listing(t)).Err)
		must(t, os.WriteFile(filepath.Join(root, "manifests", "crd.json"), withField("b").BundleFiles(t, 0)["manifests/crd.json"].Data, 0o600))
		time.Sleep(100 * 365 * 24 * time.Hour) // the test's clock starts in 2000, and the edit must lie well back
		if identity := sources.Package(t.Context(), fixture.PackageName).Identity(t.Context(), listing(t)); identity != "" {
			t.Errorf("what was read before the edit would be cached as %s", identity)
		}
	})
}
