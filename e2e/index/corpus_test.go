//go:build cgo

package index

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/blang/semver/v4"
	libsemver "github.com/operator-framework/operator-registry/pkg/lib/semver"
	"github.com/operator-framework/operator-registry/pkg/registry"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/yaml"

	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// release is the one whose bundles are compared.
const release = "4.18"

func TestCorpusFoldersGiveTheIndexBuildersGraph(t *testing.T) {
	if os.Getenv("CORPUS") == "" {
		t.Skip("CORPUS is not set")
	}
	dirs, _ := filepath.Glob(filepath.Join(os.Getenv("CORPUS"), "repository", "operators", "*"))
	if len(dirs) == 0 {
		t.Fatal("the corpus has no repository")
	}
	for _, dir := range dirs {
		pkg := filepath.Base(dir)
		t.Run(pkg, func(t *testing.T) {
			p, err := built(t.Context(), dir, pkg, release)
			if err != nil {
				t.Fatal(err)
			}
			if p.Built == nil || p.Built.From != result.FromBundles {
				t.Skip("it has a rendered catalog or a template, or no bundle for " + release)
			}
			folders := slimmed(t, p)
			absent, names := standIns(t, p)
			if len(absent) > 0 {
				t.Log("stand-ins:", sets.List(names))
			}
			mode, batches := registry.Mode(registry.ReplacesMode), [][]string{slices.Concat(absent, folders)}
			if p.Built.Mode == "semver-mode" {
				mode, batches = registry.SemVerMode, oneByOne(folders)
			}
			theirs, err := upstream(t.Context(), pkg, mode, batches)
			if err != nil {
				t.Fatalf("%s: the index builder refuses it: %v", p.Built.Mode, err)
			}
			maps.DeleteFunc(theirs, func(line string, _ sets.Empty) bool { return names.Has(strings.Fields(line)[1]) })
			if differs := difference(graphOf(p), theirs); differs != "" {
				t.Error(p.Built.Mode, differs)
			}
		})
	}
}

// standIns makes a bundle for each that is replaced but absent, since the index builder refuses a package
// that lacks one. The repository has dropped many old bundles, and others are not for this release.
func standIns(t *testing.T, p *catalog.Package) (folders []string, names sets.Set[string]) {
	names = sets.New[string]()
	for _, channel := range p.Channels {
		for _, e := range channel.Entries {
			if e.Replaces == "" || p.Holds(e.Replaces) || names.Has(e.Replaces) {
				continue
			}
			folder := t.TempDir()
			write(t, filepath.Join(folder, "manifests", "csv.yaml"), csv(e.Replaces, fmt.Sprint("0.0.0-", len(folders)), "", nil, ""))
			write(t, filepath.Join(folder, "metadata", "annotations.yaml"), fmt.Sprintf(annotations, p.Name, channel.Name, ""))
			folders, names = append(folders, folder), names.Insert(e.Replaces)
		}
	}
	return folders, names
}

// slimmed copies the bundles' folders, and lists them in version order.
func slimmed(t *testing.T, p *catalog.Package) (folders []string) {
	dir := t.TempDir()
	for _, b := range slices.SortedFunc(slices.Values(p.Bundles), func(a, b catalog.Bundle) int {
		order, _ := libsemver.BuildIdCompare(semver.MustParse(a.Version), semver.MustParse(b.Version))
		return order
	}) {
		folders = append(folders, slim(t, b.Folders[0].Path, filepath.Join(dir, b.Name)))
	}
	return folders
}

// slim keeps the metadata folder, and what the CSV says of the graph. Whole bundles would take many minutes.
func slim(t *testing.T, from, to string) string {
	if err := os.CopyFS(filepath.Join(to, "metadata"), os.DirFS(filepath.Join(from, "metadata"))); err != nil {
		t.Fatal(err)
	}
	files, _ := filepath.Glob(filepath.Join(from, "manifests", "*"))
	for _, file := range files {
		var head struct {
			Kind     string
			Metadata struct {
				Name        string
				Annotations struct {
					SkipRange string `json:"olm.skipRange"`
				}
			}
			Spec struct {
				Version, Replaces string
				Skips             []string
			}
		}
		text, _ := os.ReadFile(file)
		if !bytes.Contains(text, []byte("ClusterServiceVersion")) || yaml.Unmarshal(text, &head) != nil || head.Kind != "ClusterServiceVersion" {
			continue
		}
		write(t, filepath.Join(to, "manifests", "csv.yaml"),
			csv(head.Metadata.Name, head.Spec.Version, head.Spec.Replaces, head.Spec.Skips, head.Metadata.Annotations.SkipRange))
		break
	}
	return to
}
