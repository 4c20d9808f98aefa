package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// discoveryRow audits one small catalog that lies among 50,000 other files. Half of them are YAML, and so have to be read.
func discoveryRow(b *testing.B, t table) {
	w, root := generate(b, shape{packages: 1, bundles: 2, editEvery: 2}), b.TempDir()
	must(b, os.CopyFS(filepath.Join(root, "v4.18", "catalog"), os.DirFS(w.catalog())))
	text := []byte("kind: ConfigMap\ndata:\n" + strings.Repeat("  key: some value\n", 100))
	for i := range 50_000 {
		dir := filepath.Join(root, "src", fmt.Sprintf("a%d", i/1000), fmt.Sprintf("b%d", i/10))
		must(b, os.MkdirAll(dir, 0o755))
		must(b, os.WriteFile(filepath.Join(dir, fmt.Sprintf("f%d.%s", i, []string{"go", "yaml"}[i%2])), text, 0o644))
	}
	m := median(b, root, "--bundles", w.bundles(), "--offline", "--no-cache")
	t.row("A catalog found among 50,000 files", m, "%.2f s of CPU time", m.cpuSeconds)
}
