package catalog

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"golang.org/x/text/encoding/unicode"
)

// folder returns a file system of name, content, name, content and so on.
func folder(pairs ...string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for pair := range slices.Chunk(pairs, 2) {
		fsys[pair[0]] = &fstest.MapFile{Data: []byte(pair[1])}
	}
	return fsys
}

func fixtures(t testing.TB) (yamlText, jsonText string) {
	read := func(name string) string {
		data, err := os.ReadFile("testdata/plain/" + name)
		if err != nil {
			t.Fatal(err)
		}
		return strings.ReplaceAll(string(data), "\r\n", "\n")
	}
	return read("widgets/catalog.yaml"), read("gadgets/catalog.json")
}

func fingerprints(t *testing.T, fsys fs.FS) (prints []string) {
	t.Helper()
	for _, p := range loadAll(t, fsys) {
		prints = append(prints, p.Fingerprint)
	}
	slices.Sort(prints)
	return prints
}

func TestSpellingsGiveTheSameCatalog(t *testing.T) {
	y, j := fixtures(t)
	edit := func(text string, pairs ...string) string { return strings.NewReplacer(pairs...).Replace(text) }
	const definition = "schema: olm.package\nname: widgets\ndefaultChannel: stable\n"
	for name, c := range map[string]struct {
		clean, text string
		opmRefuses  bool
	}{
		"YAML CRLF":       {y, edit(y, "\n", "\r\n"), false},
		"JSON CRLF":       {j, edit(j, "\n", "\r\n"), false},
		"YAML BOM":        {y, markUTF8 + y, false},
		"comments":        {y, "# top\n" + edit(y, "---\n", "--- # next\n# more\n"), false},
		"empty documents": {y, "# top\n---\n\n---\n" + y + "---\n", true},
		"end markers":     {y, edit(y, "---\n", "...\n---\n"), false},
		"flow style":      {y, edit(y, definition, "{schema: olm.package, name: widgets, defaultChannel: stable}\n"), false},
		"JSON, then YAML": {y, edit(y, definition, `{"schema": "olm.package", "name": "widgets", "defaultChannel": "stable"}`+"\n"), false},
		"anchors":         {y, edit(y, "- name: widgets.v1", "- name: &old widgets.v1", "replaces: widgets.v1", "replaces: *old"), false},
		"merge keys":      {y, edit(y, definition, "base: &b {name: other, defaultChannel: stable}\n<<: *b\nschema: olm.package\nname: widgets\n"), false},
		"folded base64":   {y, edit(y, "data: eyJraW5kIjoiQiJ9", "data: |\n      eyJraW5k\n      IjoiQiJ9"), false},
		"capitals":        {j, edit(j, `"schema"`, `"Schema"`, `"replaces"`, `"Replaces"`), false},
		"unknown schema":  {j, j + `{"schema": "example.note", "package": "gadgets", "entries": 3}`, false},
		"long line":       {y, edit(y, definition, definition+"description: "+strings.Repeat("-", 3*readSize)+"\n"), false},
		"directive":       {y, "%YAML 1.1\n---\n" + y, true},
		"unused fields":   {y, edit(y, definition, definition+"icon: 3\n", "image:", "relatedImages: x\nimage:", "value: {}", "value: {}\n- 7"), true},
	} {
		t.Run(name, func(t *testing.T) {
			if c.text == c.clean {
				t.Fatal("the edit changed nothing")
			}
			fsys := folder("any name", c.text)
			if got, want := fingerprints(t, fsys), fingerprints(t, folder("f", c.clean)); !slices.Equal(got, want) {
				t.Errorf("differs from the clean file:\n%s", cmp.Diff(loadAll(t, folder("f", c.clean)), loadAll(t, fsys)))
			}
			if !c.opmRefuses {
				requireSameAsDeclcfg(t, fsys)
			}
		})
	}
}

func TestUnquotedNamesKeepTheirSpelling(t *testing.T) {
	const channel = "{schema: olm.channel, package: p, name: 4.10, base: &b {replaces: 1.20}, entries: [{name: on, <<: *b, skips: [010]}]}"
	p := loadAll(t, folder("f", channel))["p"]
	if got := fmt.Sprint(p.Channels); got != "[{4.10  [{{on 1.20 [010] } f 1 false}]}]" {
		t.Errorf("got %s", got)
	}
	if got := strings.Count(fmt.Sprint(p.Problems), "needs quotes"); got != 4 {
		t.Errorf("got %q, want 4 problems with quotes", p.Problems)
	}
}

// TestDocumentsAcrossReads moves the first documents of a catalog, byte by byte, over the end of the first read.
func TestDocumentsAcrossReads(t *testing.T) {
	y, j := fixtures(t)
	for padding, text := range map[string]string{"#%s\n": y, `{"schema": "x", "a": "%s"}`: j} {
		want := fingerprints(t, folder("f", text))
		for shift := range 150 {
			padded := fmt.Sprintf(padding, strings.Repeat("-", readSize-shift)) + text
			if !slices.Equal(fingerprints(t, folder("f", padded)), want) {
				t.Fatalf("with %d bytes of padding, the catalog differs", readSize-shift)
			}
		}
	}
}

func TestEncodingsThatOLMMisreads(t *testing.T) {
	y, j := fixtures(t)
	utf16 := func(text string) string {
		encoded, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		if err != nil {
			t.Fatal(err)
		}
		return encoded
	}
	for _, c := range [][3]string{{y, utf16(y), "UTF-16"}, {j, utf16(j), "UTF-16"}, {j, markUTF8 + j, "byte order mark"}} {
		clean := loadAll(t, folder("f", c[0]))
		for name, p := range loadAll(t, folder("f", c[1])) {
			if len(p.Problems) != 1 || !strings.Contains(p.Problems[0], c[2]) {
				t.Errorf("got problems %q, want one about %s", p.Problems, c[2])
			}
			if diff := cmp.Diff(clean[name].Bundles, p.Bundles) + cmp.Diff(clean[name].Channels, p.Channels); diff != "" {
				t.Error(diff)
			}
		}
		if cfg, err := declcfg.LoadReader(strings.NewReader(c[1])); err == nil && len(cfg.Bundles) == 2 {
			t.Errorf("opm reads a file with %s in full, so the warning is false", c[2])
		}
	}
}

func TestEntryPositions(t *testing.T) {
	y, j := fixtures(t)
	padding := strings.Repeat(`{"schema": "example.note"}`+"\n", 10_000)
	var got []string
	for _, p := range loadAll(t, folder("a/y", y, "b/j", padding+j)) {
		for _, e := range p.Channels[0].Entries {
			got = append(got, fmt.Sprintf("%s:%d", e.File, e.Line))
		}
	}
	slices.Sort(got)
	if diff := cmp.Diff([]string{"a/y:10", "a/y:9", "b/j:10006", "b/j:10008"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestFilesThatAreSkipped(t *testing.T) {
	y, j := fixtures(t)
	fsys := folder(
		".indexignore", markUTF8+"# notes\r\n*.md\r\nstore/\r\n", "README.md", "# Hello\nText.", "store/j", j,
		"a/.indexignore", "*\n!y\n", "a/y", y, "a/Makefile", "all:",
		".git/HEAD", "ref: main", ".catalog-audit.yaml", "olm: v0",
	)
	fsys["link"] = &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte("store/j")}
	if got, want := fingerprints(t, fsys), fingerprints(t, folder("y", y, "j", j)); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestIndex(t *testing.T) {
	y, _ := fixtures(t)
	open := func(fsys fs.FS) *Catalog {
		c, err := Open(t.Context(), fsys)
		if err != nil {
			t.Fatal(err)
		}
		return c
	}
	c := open(folder("f", y))
	if got := fmt.Sprint(c.Names(), c.Channels("widgets"), c.BundleNames("widgets")); got != "[widgets] [stable] [widgets.v1 widgets.v2]" {
		t.Errorf("got %s", got)
	}
	if c.Digest() != open(folder("f", y, ".git/HEAD", "x")).Digest() || c.Digest() == open(folder("f", y+"\n")).Digest() {
		t.Error("the digest does not follow the content")
	}
	if _, err := c.Package("gadgets"); err == nil {
		t.Error("got a package that does not exist")
	}
}

func TestFingerprintFollowsEveryField(t *testing.T) {
	y, _ := fixtures(t)
	clean := fingerprints(t, folder("f", y))
	for _, e := range [][2]string{
		{"widgets.v0", "widgets.v9"}, {"<2.0.0", "<1.0.0"}, {"replaces: widgets.v1", "replaces: x"}, {"widgets:1", "widgets:9"},
		{"version: 1.0.0", "version: 1.0.1"}, {`"3"`, `"4"`}, {"olm.deprecated", "x"}, {"olm.gvk.required", "olm.constraint"},
		{"QiJ9", "QyJ9"}, {"Use gadgets", "x"}, {"Frozen", "x"}, {"Too old", "x"},
	} {
		if slices.Equal(clean, fingerprints(t, folder("f", strings.Replace(y, e[0], e[1], 1)))) {
			t.Errorf("changing %q leaves the fingerprint as it was", e[0])
		}
	}
}

func TestFlawsDoNotStopLoading(t *testing.T) {
	y, _ := fixtures(t)
	docs := strings.Split(y, "---\n")
	edit := func(old, text string) string { return strings.Replace(y, old, text, 1) }
	for text, want := range map[string]string{
		y + "---\n" + docs[0]:                               "olm.package is defined more than once",
		y + "---\n" + docs[1]:                               "channel stable is defined more than once",
		y + "---\n" + docs[2]:                               "bundle widgets.v1 is defined more than once",
		y + "---\n" + strings.Replace(docs[2], ":1", "", 1): "defect: the catalog has differing bundles",
		edit(docs[0], ""):                                   "has no olm.package",
		edit("---\n", ""):                                   `a "---" line may be missing`,
		edit("Channel: stable", "Channel: fast"):            "default channel fast does not exist",
		edit("Channel: stable", "Channel: 4.10"):            `4.10 in "defaultChannel" needs quotes`,
		edit("    name: widgets.v1", "    name: x"):         `names olm.bundle "x", which does not exist`,
		edit("packageName: widgets", "packageName: x"):      `property says "x"`,
		edit("QiJ9", "Qi!9"):                                "defect: its olm.bundle.object number 1 cannot be decoded",
		edit("data: eyJraW5kIjoiQiJ9", "ref: a.yaml"):       "defect: its olm.bundle.object number 1 has no data",
		edit("example.com/widgets:1", "[]"):                 `defect: its olm.bundle is malformed: expected a string in "image"`,
	} {
		p := loadAll(t, folder("f", text))["widgets"]
		got := strings.Join(p.Problems, "\n")
		for _, b := range p.Bundles {
			got += "\ndefect: " + b.Defect
		}
		if !strings.Contains(got, want) || len(p.Bundles) != 2 || len(p.Channels[0].Entries) != 2 {
			t.Errorf("got %q and %d bundles, want %q and 2", got, len(p.Bundles), want)
		}
	}
}

// streamFS hides the Seek method of files.
type streamFS struct{ fs.FS }

func (s streamFS) Open(name string) (fs.File, error) {
	f, err := s.FS.Open(name)
	if name == "." {
		return f, err
	}
	return struct{ fs.File }{f}, err
}

func TestFilesThatCannotSeek(t *testing.T) {
	y, j := fixtures(t)
	requireSameAsDeclcfg(t, streamFS{folder("y", y, "j", j)})
}

func TestObjectsAreReadAgain(t *testing.T) {
	y, _ := fixtures(t)
	dir := t.TempDir()
	write := func(text string) {
		if err := os.WriteFile(filepath.Join(dir, "f"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write(y)
	c, err := Open(t.Context(), os.DirFS(dir))
	if err != nil {
		t.Fatal(err)
	}
	write(strings.Replace(y, "QiJ9", "QyJ9", 1))
	if _, err := c.Package("widgets"); err == nil || !strings.Contains(err.Error(), "f changed") {
		t.Errorf("got %v, want an error about the changed file", err)
	}
}

func TestCancel(t *testing.T) {
	y, _ := fixtures(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := OpenFile(ctx, "f", []byte(y)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
