//go:build cgo

package index

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/operator-framework/operator-registry/pkg/registry"
	"pgregory.net/rapid"

	"github.com/catalog-audit/catalog-audit/internal/testing/seeded"
)

func TestGeneratedFoldersGiveTheIndexBuildersGraph(t *testing.T) {
	seeded.Check(t, func(r *rapid.T) {
		dir, mode := t.TempDir(), rapid.SampledFrom([]string{"replaces", "semver"}).Draw(r, "mode")
		write(r, filepath.Join(dir, "ci.yaml"), "updateGraph: "+mode+"-mode")
		folders := generate(r, dir)
		upstreamMode, _ := registry.GetModeFromString(mode)
		theirs, err := upstream(t.Context(), "widgets", upstreamMode, oneByOne(folders))
		if err != nil {
			r.Skip("the index builder refuses it: ", err)
		}
		p, err := built(t.Context(), dir, "widgets", "")
		if err != nil {
			r.Fatal(err)
		}
		if differs := difference(graphOf(p), theirs); differs != "" {
			r.Fatal(differs)
		}
	})
}

// generate writes a few bundles with edges to earlier ones, and returns their folders in version order.
func generate(r *rapid.T, dir string) (folders []string) {
	earlier := []string{}
	for i := range rapid.IntRange(2, 6).Draw(r, "bundles") {
		version := fmt.Sprintf("1.%d.0", 7+i) // 1.10.0 comes before 1.7.0 by name
		channels := rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"stable", "fast", "alpha"}), 1, 2, rapid.ID).Draw(r, "channels")
		replaces := rapid.SampledFrom(append(earlier, "")).Draw(r, "replaces")
		skips := rapid.SliceOfNDistinct(rapid.SampledFrom(append(earlier, "widgets.v0.1.0")), 0, 2, rapid.ID).Draw(r, "skips")
		skipRange := rapid.SampledFrom([]string{"", "<" + version}).Draw(r, "skipRange")
		defaultChannel := rapid.SampledFrom(append([]string{channels[0], ""}, channels...)).Draw(r, "default")

		folder := filepath.Join(dir, version)
		write(r, filepath.Join(folder, "manifests", "widgets.clusterserviceversion.yaml"), csv("widgets.v"+version, version, replaces, skips, skipRange))
		write(r, filepath.Join(folder, "metadata", "annotations.yaml"), fmt.Sprintf(annotations, "widgets", strings.Join(channels, ","), defaultChannel))
		folders, earlier = append(folders, folder), append(earlier, "widgets.v"+version)
	}
	return folders
}

func csv(name, version, replaces string, skips []string, skipRange string) string {
	return fmt.Sprintf(`apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata: {name: %q, annotations: {olm.skipRange: %q}}
spec: {version: %q, replaces: %q, skips: [%s]}
`, name, skipRange, version, replaces, strings.Join(skips, ", "))
}

const annotations = `annotations:
  operators.operatorframework.io.bundle.package.v1: %q
  operators.operatorframework.io.bundle.channels.v1: %q
  operators.operatorframework.io.bundle.channel.default.v1: %q
`

func write(r rapid.TB, path, text string) {
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
		r.Fatal(err)
	}
}
