package fbc_test

import (
	"bytes"
	"flag"
	"os"
	"testing"

	"github.com/catalog-audit/catalog-audit/internal/testing/fbc"
)

var update = flag.Bool("update", false, "rewrite the demo catalog's bundles")

func TestDemoCatalogHoldsTheBundleFolders(t *testing.T) {
	const testdata = "../../../testdata/"
	want := []byte("# Made from testdata/bundles by: go test ./internal/testing/fbc -update\n")
	// The other folders stand for unpublished bundles.
	for _, version := range []string{"1.0.0", "1.1.0", "1.2.0", "1.3.0", "1.3.1", "1.4.0"} {
		document, err := fbc.Render(testdata+"bundles/widgets.v"+version, "")
		if err != nil {
			t.Fatal(err)
		}
		want = append(want, document...)
	}
	path := testdata + "catalogs/demo/bundles.yaml"
	if *update {
		if err := os.WriteFile(path, want, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(path); err != nil || !bytes.Equal(got, want) {
		t.Errorf("%s is out of date (%v); run this test with -update", path, err)
	}
}
