package bench

import (
	"bytes"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/operator-framework/operator-registry/alpha/property"
	"sigs.k8s.io/yaml"

	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
)

const operatorReleases = `
- fields: &fields
    size: {type: integer}
    image: {type: string}
    ports: {type: array, items: {type: object, properties: {name: {type: string}, port: {type: integer}}}}
- fields: {<<: *fields, size: {type: integer, maximum: 1900}}
- fields: {<<: *fields, size: {type: integer, maximum: 1900}, image: {type: string, x-kubernetes-validations: [{rule: "self.contains(':')"}]}}
`

const listItem = `- apiVersion: example.com/v1
  kind: Part%d
  metadata:
    creationTimestamp: "2026-01-01T00:00:00Z"
    generation: 1
    labels:
      team: shop
    name: part-%[2]d
    namespace: shop
    resourceVersion: "%[2]d"
  spec:
    image: registry.invalid/part:%[2]d
    ports:
    - name: http
      port: 80
    - name: metrics
      port: 9090
    size: %[2]d
`

// clusterRow reads one List as kubectl writes it in YAML, which is the slowest form of a dump.
func clusterRow(b *testing.B, t table) {
	const operators, objectsEach = 50, 2000
	var releases []fixture.Release
	must(b, yaml.Unmarshal([]byte(operatorReleases), &releases))
	packages, cluster := fixture.Catalog{}, fixture.Cluster{}
	objects := bytes.NewBufferString("apiVersion: v1\nitems:\n")
	for i := range operators {
		name := fmt.Sprintf("part%ds", i)
		packages[name], cluster.Operators = releases, append(cluster.Operators, fixture.Operator{Package: name})
		for j := range objectsEach {
			fmt.Fprintf(objects, listItem, i, j)
		}
	}
	objects.WriteString("kind: List\n")
	w, dump := workload(b.TempDir()), b.TempDir()
	packages.Write(b, string(w))
	write(b, filepath.Join(dump, "olm.json"), packages.Dump(b, cluster))
	write(b, filepath.Join(dump, "objects.yaml"), objects.Bytes())
	m := measureCommand(b, "cluster", fromFolders(w, "--from", dump)...)
	if m.edges.Rejected != operators {
		b.Fatalf("each operator has objects that stop one step, but the edges are %+v", m.edges)
	}
	t.row("A cluster of 50 operators and 100,000 objects", m, "%.1f s of CPU, %d MB of YAML", m.cpuSeconds, objects.Len()/1e6)
}

// namespaceRow has operators that each require the one before at their own version, so that all move in step.
// Halfway along that chain one lacks its last release, and so those after it stall.
func namespaceRow(b *testing.B, t table) {
	const operators, versions = 200, 40
	packages, cluster := fixture.Catalog{}, fixture.Cluster{}
	for i := range operators {
		name, releases := fmt.Sprintf("part%ds", i), make([]fixture.Release, versions)
		for j := 0; i > 0 && j < versions; j++ {
			releases[j].Properties = []property.Property{property.MustBuildPackageRequired(fmt.Sprintf("part%ds", i-1), fmt.Sprintf(">=%d.0.0", j+1))}
		}
		if i == operators/2 {
			releases = releases[:versions-1]
		}
		packages[name], cluster.Operators = releases, append(cluster.Operators, fixture.Operator{Package: name})
	}
	w, dump := workload(b.TempDir()), filepath.Join(b.TempDir(), "cluster.json")
	packages.Write(b, string(w))
	write(b, dump, packages.Dump(b, cluster))
	m := measureCommand(b, "cluster", fromFolders(w, "--from", dump)...)
	if m.edges.Total != operators*(versions-1)-1 || m.edges.Rejected != operators/2-1 {
		b.Fatalf("the last step of each operator after the short one stalls, but the edges are %+v", m.edges)
	}
	t.row("A namespace of 200 operators of 40 versions", m, "%.1f s of CPU", m.cpuSeconds)
}
