package changelog_test

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/render/changelog"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func release(t testing.TB, name, documents string) changelog.Release {
	t.Helper()
	r := changelog.Release{Name: name}
	for document := range strings.SplitSeq(documents, "\n---\n") {
		def, err := crd.Decode([]byte(document))
		if err != nil {
			t.Fatal(err)
		}
		r.CRDs = append(r.CRDs, def)
	}
	return r
}

func readFile(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func fixture(t *testing.T, name string) (old, next changelog.Release) {
	t.Helper()
	return release(t, "tools.v1.0.0", readFile(t, "testdata", name, "old.yaml")), release(t, "tools.v2.0.0", readFile(t, "testdata", name, "new.yaml"))
}

func notes(t interface{ Fatal(...any) }, old, next changelog.Release, options changelog.Options) string {
	var out strings.Builder
	if err := changelog.Write(&out, old, next, options); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestGolden(t *testing.T) {
	for _, c := range []struct {
		fixture, file string
		all           bool
	}{
		{"new-version", "notes.md", false}, {"new-version", "all.md", true},
		{"same-version", "notes.md", false}, {"same-version", "all.md", true},
		{"kinds", "notes.md", false},
	} {
		t.Run(c.fixture+"/"+c.file, func(t *testing.T) {
			old, next := fixture(t, c.fixture)
			got := notes(t, old, next, changelog.Options{All: c.all})
			if *update {
				if err := os.WriteFile(filepath.Join("testdata", c.fixture, c.file), []byte(got), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if diff := cmp.Diff(readFile(t, "testdata", c.fixture, c.file), got); diff != "" {
				t.Errorf("-want +got; -update rewrites the file:\n%s", diff)
			}
		})
	}
}

func TestOrderOfCRDsDoesNotMatter(t *testing.T) {
	old, next := fixture(t, "kinds")
	slices.Reverse(old.CRDs)
	slices.Reverse(next.CRDs)
	if diff := cmp.Diff(readFile(t, "testdata", "kinds", "notes.md"), notes(t, old, next, changelog.Options{})); diff != "" {
		t.Error(diff)
	}
}

func TestNothingChanged(t *testing.T) {
	_, same := fixture(t, "new-version")
	const want = "# API changes\n\nThe existing API versions have no breaking changes.\n"
	if got := notes(t, same, same, changelog.Options{All: true}); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

type fullDisk struct{}

var errFull = errors.New("disk full")

func (fullDisk) Write([]byte) (int, error) { return 0, errFull }

func TestWriteErrorIsReturned(t *testing.T) {
	if err := changelog.Write(fullDisk{}, changelog.Release{}, changelog.Release{}, changelog.Options{}); !errors.Is(err, errFull) {
		t.Errorf("got %v, want %v", err, errFull)
	}
}
