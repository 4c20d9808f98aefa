package browser

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"
	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
)

// testHostileCatalog goes the whole way: from catalog files, through the command line, to a reader.
func testHostileCatalog(browser engine, t *testing.T) {
	b := openFile(browser, t, audit(t, 1, "check", writeHostileCatalog(t), "--olm", "v1"), "")
	b.wantCount(".packages tbody tr", 2)
	b.click("#search-q")
	b.press("onerror")
	b.wantCount(".packages tbody tr", 1)
	b.click(".packages tbody a")
	b.click(".matrix .cell.rejected")
	read := func() {
		b.wantText("h1", Hostile)
		b.wantText(".channel", Hostile)
		b.wantText("#panel h2", "1.0.0 → 2.0.0")
		b.wantText(".gates", "The preflight × Rejected", "The API server ✓ Accepted")
		b.wantText("#panel .finding", ".spec.mode", "enum-value-removed", "For later versions:")
		b.wantText(".comparison del", "<img src=missing.png")
		b.wantText(".witness pre", "kind: Widget", "<img src=missing.png")
		b.wantCount("img", 0)
	}
	read()
	b.reload()
	read()
}

// writeHostileCatalog returns a file with two packages, in each of which an upgrade drops an enum value.
func writeHostileCatalog(t *testing.T) string {
	t.Helper()
	encode := func(value any) []byte {
		data, err := json.Marshal(value)
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	enum := []v1.JSON{{Raw: encode("Fast")}, {Raw: encode(Hostile)}}
	var catalog []byte
	for _, name := range []string{Hostile, "plain"} {
		channel := declcfg.Channel{Schema: declcfg.SchemaChannel, Package: name, Name: Hostile}
		var previous string
		for i, version := range []string{"1.0.0", "2.0.0"} {
			bundle := name + ".v" + version
			crd := fixture.Release{Version: fixture.Version{Fields: map[string]v1.JSONSchemaProps{
				"mode": {Type: "string", Description: Hostile, Enum: enum[:len(enum)-i]},
			}}}.CRDManifest(t)
			csv := fmt.Appendf(nil, `{"apiVersion":"operators.coreos.com/v1alpha1","kind":"ClusterServiceVersion","metadata":{"name":%s},"spec":{}}`, encode(bundle))
			catalog = append(catalog, encode(declcfg.Bundle{
				Schema: declcfg.SchemaBundle, Package: name, Name: bundle,
				Properties: []property.Property{
					property.MustBuildPackage(name, version), property.MustBuildBundleObject(csv), property.MustBuildBundleObject(crd),
				},
			})...)
			channel.Entries = append(channel.Entries, declcfg.ChannelEntry{Name: bundle, Replaces: previous})
			previous = bundle
		}
		catalog = append(catalog, encode(channel)...)
		catalog = append(catalog, encode(declcfg.Package{Schema: declcfg.SchemaPackage, Name: name, DefaultChannel: Hostile})...)
	}
	path := filepath.Join(t.TempDir(), "catalog.json")
	if err := os.WriteFile(path, catalog, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
