package repository_test

import (
	"os"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/catalog-audit/catalog-audit/internal/input/disk"
	"github.com/catalog-audit/catalog-audit/internal/input/repository"
)

func TestMentionsFindsACSVOfAnyName(t *testing.T) {
	const csv = "kind: ClusterServiceVersion\nspec: {customresourcedefinitions: {owned: [{name: gadgets.example.com}]}}\n"
	for name, manifests := range map[string]map[string]string{
		"named as one":    {"gadgets.csv.yaml": csv},
		"named otherwise": {"gadgets.v1.0.0.yaml": csv},
		"beside a decoy":  {"gadgets.v1.0.0.yaml": csv, "csv-reader.yaml": "kind: Role\n"},
	} {
		files, root := fstest.MapFS{}, t.TempDir()
		for file, text := range manifests {
			files["operators/gadgets/1.0.0/manifests/"+file] = &fstest.MapFile{Data: []byte(text)}
		}
		if err := os.CopyFS(root, files); err != nil {
			t.Fatal(err)
		}
		r, err := repository.Open(t.Context(), disk.Now, root, "")
		if err != nil {
			t.Fatal(err)
		}
		if got := r.Mentions("gadgets", []string{"example.com", "example.org"}); !slices.Equal(got, []string{"example.com"}) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
