package manifest_test

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/operator-framework/operator-registry/pkg/lib/encoding"

	"github.com/catalog-audit/catalog-audit/internal/gate/install"
	"github.com/catalog-audit/catalog-audit/internal/input/manifest"
)

// compareSizes checks the scale against the encoding with which classic OLM unpacks, and reports whether the files are too large.
func compareSizes(t *testing.T, label string, files [][]byte) bool {
	var scale manifest.Scale
	want := 0
	for _, data := range files {
		scale.Add("manifests/a", &manifest.File{}, len(data), func() []byte { return data })
		want += len(sure(encoding.GzipBase64Encode(data)))
	}
	if want <= install.MaxUnpackedBytes {
		want = 0
	}
	if got := scale.Sizes().Unpacked; got != want {
		t.Errorf("%s: got %d, want %d", label, got, want)
	}
	return want > 0
}

func TestTheScaleAgreesWithUnpackingNearTheLimit(t *testing.T) {
	source := rand.NewChaCha8([32]byte{})
	random := rand.New(source)
	noise := func(length int) []byte {
		data := make([]byte, length)
		_, _ = source.Read(data)
		return data
	}
	for name, generate := range map[string]func(length int) []byte{
		"bytes":  noise,
		"base64": func(length int) []byte { return base64.StdEncoding.AppendEncode(nil, noise(length)) },
		"lines": func(length int) []byte {
			var text strings.Builder
			for text.Len() < length {
				fmt.Fprintf(&text, "    field%d: {type: string}\n", random.Uint32())
			}
			return []byte(text.String())
		},
	} {
		const sample = 100_000
		quarter := sample * (install.MaxUnpackedBytes / 4) / len(sure(encoding.GzipBase64Encode(generate(sample))))
		outcomes := map[bool]int{}
		for _, percent := range []int{90, 99, 101, 110} {
			file := generate(quarter * percent / 100)
			outcomes[compareSizes(t, fmt.Sprint(name, percent), [][]byte{file, file, file, file})]++
		}
		if len(outcomes) != 2 {
			t.Errorf("%s stays on one side of the limit: %v", name, outcomes)
		}
	}
}

func TestCorpusSizesAgreeWithUnpacking(t *testing.T) {
	root := os.Getenv("CORPUS")
	if root == "" {
		t.Skip("CORPUS is not set")
	}
	// A package's bundles are much alike, so its largest stands for it.
	for _, dir := range sure(filepath.Glob(filepath.Join(root, "bundles", "*"))) {
		var largest []string
		var most int64
		for _, folder := range sure(filepath.Glob(filepath.Join(dir, "*", "manifests"))) {
			paths, size := sure(filepath.Glob(filepath.Join(folder, "*"))), int64(0)
			for _, path := range paths {
				size += sure(os.Stat(path)).Size()
			}
			if size > most {
				largest, most = paths, size
			}
		}
		var files [][]byte
		for _, path := range largest {
			files = append(files, sure(os.ReadFile(path)))
		}
		compareSizes(t, dir, files)
	}
}
