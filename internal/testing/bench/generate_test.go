package bench

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/catalog-audit/catalog-audit/internal/testing/schemagen"
)

// workload is a folder with catalog/ and bundles/PACKAGE/TAG/, where TAG is that
// of the bundle's image. The corpus has this layout.
type workload string

func (w workload) catalog() string { return filepath.Join(string(w), "catalog") }

func (w workload) bundles() string { return filepath.Join(string(w), "bundles") }

func (w workload) folderOf(pkg, image string) string {
	tag := image[strings.LastIndex(image, ":")+1:]
	if folder := filepath.Join(w.bundles(), pkg, tag); isDir(folder) {
		return folder
	}
	return filepath.Join(w.bundles(), pkg, strings.ReplaceAll(tag, "_", "+")) // a tag cannot hold a plus
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// shape describes a generated catalog.
type shape struct {
	packages, bundles int
	// editEvery is how many releases share a CRD, if any do.
	editEvery int
	// skipAll gives every bundle a skipRange over all before it.
	skipAll bool
	// spec, if set, gives the schema of each release in place of a generated one.
	spec func(release int) v1.JSONSchemaProps
}

// generate writes packages whose CRD of about 250 KB changes a little at a time.
func generate(b *testing.B, s shape) workload {
	w := workload(b.TempDir())
	for p := range s.packages {
		random := rand.New(rand.NewPCG(uint64(p), 0))
		pkg, spec := fmt.Sprintf("operator-%d", p), growSchema(random, 4)
		var crd []byte
		var entries, blobs strings.Builder
		for i := range s.bundles {
			if i%max(s.editEvery, 1) == 0 {
				if s.spec != nil {
					spec = s.spec(i)
				} else {
					editSchema(random, &spec, i)
				}
				root := &v1.JSONSchemaProps{Type: "object", Properties: map[string]v1.JSONSchemaProps{"spec": spec}}
				var err error
				crd, err = yaml.Marshal(schemagen.Manifest(map[string]*v1.JSONSchemaProps{"v1": root}))
				must(b, err)
			}
			version := fmt.Sprintf("1.%d.0", i)
			writeBundle(b, filepath.Join(w.bundles(), pkg, version), pkg, version, crd)
			fmt.Fprintf(&entries, "- name: %s.v%s\n", pkg, version)
			if i > 0 {
				fmt.Fprintf(&entries, "  replaces: %s.v1.%d.0\n", pkg, i-1)
			}
			if s.skipAll {
				fmt.Fprintf(&entries, "  skipRange: <%s\n", version)
			}
			fmt.Fprintf(&blobs, "---\nschema: olm.bundle\npackage: %[1]s\nname: %[1]s.v%[2]s\nimage: registry.invalid/%[1]s:%[2]s\n"+
				"properties:\n- type: olm.package\n  value: {packageName: %[1]s, version: %[2]s}\n", pkg, version)
		}
		write(b, filepath.Join(w.catalog(), pkg, "catalog.yaml"), fmt.Appendf(nil,
			"schema: olm.package\nname: %[1]s\ndefaultChannel: stable\n---\nschema: olm.channel\npackage: %[1]s\nname: stable\nentries:\n%s%s", pkg, &entries, &blobs))
	}
	return w
}

func growSchema(random *rand.Rand, depth int) v1.JSONSchemaProps {
	node := v1.JSONSchemaProps{
		Type:        []string{"string", "integer", "boolean"}[random.IntN(3)],
		Description: fmt.Sprintf("Setting %d tells the operator how to run this part. It may be left out, and can be changed at any time.", random.Uint32()),
	}
	if depth > 0 {
		node.Type, node.Properties = "object", map[string]v1.JSONSchemaProps{}
		for i := range 5 {
			node.Properties[fmt.Sprintf("field%d", i)] = growSchema(random, depth-1)
		}
	}
	return node
}

// editSchema mostly adds a field, and now and then breaks one.
func editSchema(random *rand.Rand, node *v1.JSONSchemaProps, release int) {
	name := fmt.Sprintf("field%d", random.IntN(5))
	switch child := node.Properties[name]; {
	case child.Type == "object":
		editSchema(random, &child, release)
		node.Properties[name] = child
	case random.IntN(6) == 0:
		delete(node.Properties, name)
	default:
		node.Properties[fmt.Sprintf("added%d", release)] = growSchema(random, 0)
	}
}

func writeBundle(b *testing.B, dir, pkg, version string, crd []byte) {
	write(b, filepath.Join(dir, "manifests", "crd.yaml"), crd)
	write(b, filepath.Join(dir, "manifests", "csv.yaml"), fmt.Appendf(nil,
		"apiVersion: operators.coreos.com/v1alpha1\nkind: ClusterServiceVersion\nmetadata:\n  name: %s.v%[2]s\n"+
			"spec:\n  version: %[2]s\n  installModes:\n  - type: AllNamespaces\n    supported: true\n"+
			"  displayName: Widgets\n  install: {strategy: deployment, spec: {deployments: [{name: %[1]s, spec: {selector: {matchLabels: {app: a}},\n"+
			"    template: {metadata: {labels: {app: a}}, spec: {containers: [{name: c, image: i}]}}}}]}}\n", pkg, version))
	write(b, filepath.Join(dir, "metadata", "annotations.yaml"), []byte("annotations:\n  operators.operatorframework.io.bundle.package.v1: "+pkg+"\n"))
}

func write(b *testing.B, path string, data []byte) {
	must(b, os.MkdirAll(filepath.Dir(path), 0o755))
	must(b, os.WriteFile(path, data, 0o644))
}

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}
