package layout_test

import (
	"testing"

	"github.com/catalog-audit/catalog-audit/internal/input/layout"
)

func TestReleaseNamed(t *testing.T) {
	for name, want := range map[string]string{
		"v4.18": "4.18", "4.9": "4.9", "catalog-4-18": "4.18", "product-v5.0": "5.0", "ocp4_16": "4.16",
		"Dockerfile-4.12.catalog": "4.12", "Dockerfile.v4-17": "4.17", "Containerfile.4.20": "4.20", "v4.18.yaml": "4.18",
		"4.3.0": "", "bundle-v4.18.1.yaml": "", "v1.4.18": "", "v14.18": "", "v4.2": "", "v4.180": "", "catalog": "",
	} {
		if got := layout.ReleaseNamed(name); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
