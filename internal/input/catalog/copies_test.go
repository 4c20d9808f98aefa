package catalog_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
)

func TestCopiesGiveWhatEachFolderGivesAlone(t *testing.T) {
	text := func(entry string) *fstest.MapFile {
		return &fstest.MapFile{Data: fmt.Appendf(nil, "schema: olm.channel\npackage: p\nname: stable\nentries: [{name: %s}]\n", entry)}
	}
	var copies catalog.Copies
	for i, folder := range []fstest.MapFS{
		{"a.yaml": text("p.v1")},
		{"a.yaml": text("p.v1")},
		{"a.yaml": text("p.v2")},
		{"b.yaml": text("p.v1")},
		{"a.yaml": text("p.v1"), "b.yaml": text("p.v2")},
		{"a.yaml": text("p.v1"), "b.yaml": text("p.v2"), ".indexignore": {Data: []byte("a.yaml")}},
	} {
		alone, err := catalog.Open(t.Context(), folder)
		if err != nil {
			t.Fatal(err)
		}
		want, _ := alone.Package("p")
		got, err := copies.Package(t.Context(), folder, "p")
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("folder %d: got %+v, %v; want %+v", i, got, err, want)
		}
		got.Relocate(func(string) string { return "must not reach the next copy" })
	}
	if _, err := copies.Package(t.Context(), fstest.MapFS{"a.yaml": text("p.v1")}, "q"); err == nil || !strings.Contains(err.Error(), "only the package q") {
		t.Errorf("a folder of another package gave %v", err)
	}
}
