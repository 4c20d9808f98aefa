package bundle_test

import (
	"fmt"
	"log"
	"os"

	"github.com/catalog-audit/catalog-audit/pkg/bundle"
)

const bundles = "../../testdata/bundles/"

func ExampleReader_Read() {
	b, err := bundle.NewReader().Read(os.DirFS(bundles + "widgets.v1.3.0"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(b.Name, "of", b.Package, "ships", b.CRDs[0].Name())
	// Output: widgets.v1.3.0 of widgets ships widgets.example.com
}

func ExampleReader_ReadCRDs() {
	b, err := bundle.NewReader().ReadCRDs(os.DirFS(bundles), "widgets.v1.3.0/manifests")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(b.CRDs[0].Name())
	// Output: widgets.example.com
}
