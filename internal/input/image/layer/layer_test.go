package layer_test

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/zstd"

	"github.com/catalog-audit/catalog-audit/internal/input/image/layer"
	"github.com/catalog-audit/catalog-audit/internal/testing/registry"
)

func limits() layer.Limits {
	return layer.Limits{FileSize: 100, WantedSize: 250, UnpackedSize: 1000, Entries: 100}
}

// archive builds a layer from words: "file=text", "folder/", "symlink->target",
// "hardlink=>target" and "pipe|".
func archive(words string) []byte {
	var entries []registry.Entry
	for word := range strings.FieldsSeq(words) {
		var e registry.Entry
		switch {
		case strings.Contains(word, "->"):
			e.Type = tar.TypeSymlink
			e.Name, e.Text, _ = strings.Cut(word, "->")
		case strings.Contains(word, "=>"):
			e.Type = tar.TypeLink
			e.Name, e.Text, _ = strings.Cut(word, "=>")
		case strings.HasSuffix(word, "|"):
			e.Name, e.Type = strings.TrimSuffix(word, "|"), tar.TypeFifo
		case strings.HasSuffix(word, "/"):
			e.Name, e.Type = word, tar.TypeDir
		default:
			e.Name, e.Text, _ = strings.Cut(word, "=")
		}
		entries = append(entries, e)
	}
	return registry.Tar(entries...)
}

// archives splits its argument into layers at semicolons.
func archives(layers string) (result [][]byte) {
	for words := range strings.SplitSeq(layers, ";") {
		result = append(result, archive(words))
	}
	return result
}

// unpack reads the folder d.
func unpack(layers ...[]byte) (*layer.Result[string], error) {
	req := layer.Request[string]{Dirs: []string{"d"}, Limits: limits(), Keep: func(r io.Reader, _ int64) (string, error) {
		data, err := io.ReadAll(r)
		return string(data), err
	}}
	for _, data := range layers {
		req.Layers = append(req.Layers, func(consume func(io.Reader) error) error { return consume(bytes.NewReader(data)) })
	}
	return layer.Unpack(req)
}

func goodImages() map[string]struct{ layers, want string } {
	return map[string]struct{ layers, want string }{
		"folders merge, files replace":       {"d/a=1 d/b=1 other=1; d/ d/b=2", "d/a=1 d/b=2"},
		"spellings of a name":                {"./d/a=1 /d/b=2 d//c=3 dd/a=4", "d/a=1 d/b=2 d/c=3"},
		"whiteout of a file and a folder":    {"d/a=1 d/b=1 d/s/c=1; d/.wh.a d/.wh.s", "d/b=1"},
		"whiteout spares its own layer":      {"d/a=1; d/a=2 d/.wh.a", "d/a=2"},
		"whiteout of the whole folder":       {"d/a=1; .wh.d; d/b=2", "d/b=2"},
		"opaque marker first":                {"d/a=1; d/.wh..wh..opq d/b=2", "d/b=2"},
		"opaque marker last":                 {"d/a=1 d/s/old=1; d/b=2 d/s/new=2 d/.wh..wh..opq", "d/b=2 d/s/new=2"},
		"file over folder, and back":         {"d/a/x=1 d/b=1; d/a=2 d/b/y=2", "d/a=2 d/b/y=2"},
		"folder over link":                   {"d/t/a=1 d/s->t; d/s/ d/s/.wh..wh..opq d/s/b=2", "d/t/a=1 d/s/b=2"},
		"symbolic links":                     {"d/a=1 d/b->a d/c->/d/b; d/a=2", "d/a=2 d/b=2 d/c=2"},
		"link to a file elsewhere":           {"x/a=1; d/a->../x/a", "d/a=1"},
		"link to a folder":                   {"x/a=1 d/s->/x/", "d/s/a=1"},
		"the folder is itself a link":        {"x/a=1 d->x; d/b=2", "d/a=1 d/b=2"},
		"writing through a link":             {"d/ x->d; x/a=1", "d/a=1"},
		"hard link outlives its target":      {"x=1 d/a=>x; x=2", "d/a=1"},
		"dots stop at the root":              {"../../d/a=1 x=2 d/b->../../../x d/c=>../../x", "d/a=1 d/b=2 d/c=2"},
		"special files have no content":      {"d/a=1 d/b=1; d/b|", "d/a=1"},
		"broken links elsewhere are no harm": {"d/a=1 x->x y->none z=>none x/file=1", "d/a=1"},
		"names that are not UTF-8":           {"d/\xe9=1 d/\xe8=2", "d/%e9=1 d/%e8=2"},
	}
}

func TestUnpack(t *testing.T) {
	for name, tc := range goodImages() {
		t.Run(name, func(t *testing.T) {
			got, err := unpack(archives(tc.layers)...)
			if err != nil {
				t.Fatal(err)
			}
			want := map[string]string{}
			for word := range strings.FieldsSeq(tc.want) {
				name, text, _ := strings.Cut(word, "=")
				want[name] = text
			}
			if diff := cmp.Diff(want, got.Files); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func badImages() map[string]string {
	repeat := func(n int, format string) (words string) {
		for i := range n {
			words += fmt.Sprintf(format, i) + " "
		}
		return words
	}
	full := strings.Repeat("x", 100)
	return map[string]string{
		"d/a->none":                                 `"d/a" is a link to "none", which is not in the image`,
		"d/a=>none":                                 "not in the image",
		"d/a->b d/b->a":                             "not in the image",
		"d/s/up->..":                                "a folder that contains it",
		"d/a=x" + full:                              `"d/a" is larger than 100 bytes`,
		"x=x" + full + " d/a->/x":                   "larger than 100 bytes",
		repeat(3, "d/%d="+full):                     "the files to read take more than 250 bytes",
		repeat(3, "d/%d->/x") + "x=" + full:         "the files to read take more than 250 bytes",
		repeat(11, "%d="+full):                      "unpacks to more than 1000 bytes",
		repeat(101, "%d"):                           "more than 100 files",
		repeat(30, "%d/a/b/c/d"):                    "more than 100 files",
		strings.Repeat("d/", 70) + "a":              "nested more than 64 deep",
		strings.Repeat("a", 5000):                   "longer than 4096 bytes",
		repeat(11, "d/%d->/x") + repeat(11, "x/%d"): "more than 100 files",
	}
}

func TestUnpackRefuses(t *testing.T) {
	for layers, want := range badImages() {
		if _, err := unpack(archives(layers)...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: error is %v, want one with %q", layers, err, want)
		}
	}
}

func TestLinksNeverReachTheHost(t *testing.T) {
	host := t.TempDir()
	if err := os.WriteFile(filepath.Join(host, "secret"), []byte("host"), 0o600); err != nil {
		t.Fatal(err)
	}
	link := func(kind byte, name, target string) []byte {
		return registry.Tar(registry.Entry{Name: name, Text: filepath.ToSlash(target), Type: kind})
	}
	for _, kind := range []byte{tar.TypeSymlink, tar.TypeLink} {
		if got, err := unpack(link(kind, "d/a", filepath.Join(host, "secret"))); err == nil {
			t.Errorf("read %v", got.Files)
		}
	}
	if _, err := unpack(link(tar.TypeSymlink, "d", host), archive("d/secret=image d/new=image")); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(registry.Files{"secret": "host"}, registry.ReadDir(t, host)); diff != "" {
		t.Errorf("the host changed:\n%s", diff)
	}
}

func TestCheckArchive(t *testing.T) {
	for words, safe := range map[string]bool{
		"a/layer.tar=1 b/ b/layer.tar->../a/layer.tar c=>a/layer.tar": true,
		"a->/x": false, "a->../x": false, "a=>../x": false, "a|": false,
		"s/up->.. s/up/out->..": false, "s/up->.. out->s/up/..": false, "s/up->.. out=>s/up": false,
	} {
		if err := layer.CheckArchive(bytes.NewReader(archive(words)), limits(), true); (err == nil) != safe {
			t.Errorf("%s: error is %v", words, err)
		}
	}
}

// FuzzUnpack requires that any two layers give an error, or a tree that is
// valid, within the limits, and the same each time.
func FuzzUnpack(f *testing.F) {
	encoder, err := zstd.NewWriter(nil)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(registry.Gzip(archive("d/a=1")), encoder.EncodeAll(archive("d/.wh.a d/b=2"), nil))
	for _, tc := range goodImages() {
		layers := archives(tc.layers + ";")
		f.Add(layers[0], layers[1])
		f.Add([]byte(tc.layers), []byte{})
	}
	for words := range badImages() {
		f.Add(registry.Gzip(archive(words)), []byte{})
	}
	f.Fuzz(func(t *testing.T, lower, upper []byte) {
		checkUnpack(t, lower, upper)
		// A mutated header seldom keeps its checksum, so also take the bytes as a recipe.
		if recipe := string(lower); len(recipe) < 500 && isRecipe(recipe) {
			checkUnpack(t, archives(recipe)...)
		}
	})
}

func isRecipe(text string) bool {
	return !strings.Contains(text, "\x00") && !regexp.MustCompile(`/[=|]|/->`).MatchString(text)
}

func checkUnpack(t *testing.T, layers ...[]byte) {
	got, err := unpack(layers...)
	again, errAgain := unpack(layers...)
	if !cmp.Equal(got, again) || errors.Is(err, layer.ErrLimit) != errors.Is(errAgain, layer.ErrLimit) {
		t.Fatalf("got %v, %v, then %v, %v", got, err, again, errAgain)
	}
	if err != nil {
		return
	}
	var total int64
	for name, text := range got.Files {
		if _, isFile := got.Files[path.Dir(name)]; isFile || !fs.ValidPath(name) || !strings.HasPrefix(name, "d/") {
			t.Fatalf("%q is no name in the tree", name)
		}
		total += int64(len(text))
	}
	if total > limits().WantedSize || len(got.Files) > limits().Entries {
		t.Fatalf("%d bytes in %d files", total, len(got.Files))
	}
}
