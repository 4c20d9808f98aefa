package catalog

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"
)

func aliasBomb() string {
	text := "schema: x\na0: &a0 [x, x]\n"
	for i := range 40 {
		text += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	return text
}

func nested(depth int) string {
	return `{"schema": "x", "a": ` + strings.Repeat("[", depth) + strings.Repeat("]", depth) + "}"
}

func TestBadFiles(t *testing.T) {
	y, j := fixtures(t)
	edit := func(text, old, with string) string { return strings.Replace(text, old, with, 1) }
	for name, c := range map[string][2]string{
		"JSON syntax":        {edit(j, `"gadgets.v2", "replaces"`, `"gadgets.v2" "replaces"`), "f:9: invalid JSON"},
		"JSON, last object":  {edit(j, `true}]}},`, `true}]}}`), "f:24: invalid JSON"},
		"JSON, first object": {"{\n\"schema\": \"x\"\n\"name\": \"y\"\n}", "f:3: invalid JSON"},
		"JSON cut short":     {j[:len(j)-3], "f:26: invalid JSON: the file ends inside the value that starts on line 20"},
		"YAML indent":        {edit(y, "    version: 2.0.0", "   version: 2.0.0"), "f:39: invalid YAML"},
		"YAML tab":           {edit(y, "  skips:", "\tskips:"), "f:12: invalid YAML"},
		"YAML alias":         {edit(y, "replaces: widgets.v1", "replaces: *old"), "f:11: invalid YAML: unknown anchor"},
		"binary":             {"\x00\x01\x02", "f:1: invalid YAML"},
		"skips as a string":  {edit(y, "skips:\n  - widgets.v0", "skips: widgets.v0"), `f:12: expected a list in "skips"`},
		"entry as a string":  {edit(y, "- name: widgets.v1", "- widgets.v1"), "f:9: expected an object in \"entries\""},
		"no package":         {edit(y, "package: widgets\n", ""), `f:5: "package" is missing in this olm.channel`},
		"no schema":          {edit(y, "schema: olm.channel\n", ""), `f:5: the object has no "schema"`},
		"keys by case":       {edit(y, "name: stable", "name: stable\nName: x"), `f:8: the keys "Name" and "name" differ only by case`},
		"array":              {`[{"schema": "olm.package"}]`, "found a list"},
		"nothing":            {"", "the catalog is empty"},
		"other schemas":      {"# hi\n---\nschema: example.note", "the catalog is empty"},
		"basic template":     {"schema: olm.template.basic\nentries: []", "catalog template"},
		"semver template":    {"Schema: olm.semver", "catalog template"},
		"bare image":         {y + "---\nschema: olm.bundle\nimage: example.com/a:1", "catalog template"},
		"CRD":                {"kind: CustomResourceDefinition", "catalog-audit diff OLD NEW"},
		"report":             {`{"schemaVersion": 1, "packages": []}`, "catalog-audit render"},
		"large report":       {`{"schemaVersion": 1, "packages": [` + strings.Repeat("1,", MaxValues) + "1]}", "catalog-audit render"},
		"SQLite":             {"SQLite format 3\x00\x10", "opm migrate"},
		"alias bomb":         {aliasBomb(), "with its aliases expanded, more values than"},
		"alias loop":         {"schema: x\na: &a [*a]", "contains itself"},
		"deep JSON":          {nested(100_000), "exceeded max depth"},
		"CR endings":         {strings.ReplaceAll(y, "\n", "\r"), "save the file with LF or CRLF"},
		"text after ---":     {edit(y, "---\n", "--- text\n"), "f:4: invalid YAML: only a comment may follow ---"},
		"text after ...":     {edit(y, "---\n", "...\n"), "invalid YAML"},
		"JSON, extra comma":  {"{\"schema\": \"x\",}\n" + j, "f:1: invalid JSON"},
		"two flow mappings":  {"{schema: x} {schema: olm.package, name: a}", "f:1: invalid JSON"},
		"entry with no name": {edit(j, `"name": "gadgets.v2", "replaces"`, `"replaces"`), `f:8: "name" is missing`},
		"deep YAML":          {"---\n" + nested(MaxDepth+1), "nested deeper than"},
		"very deep YAML":     {"---\n" + nested(100_000), "nested deeper than"},
		"wide YAML":          {"a: [" + strings.Repeat("1,", MaxValues) + "]", "more values than the limit of 1000000"},
	} {
		if _, err := OpenFile(t.Context(), "f", []byte(c[0])); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%s: got %v, want %q", name, err, c[1])
		}
	}
}

func TestDocumentTooLarge(t *testing.T) {
	long := strings.Repeat("a", MaxDocumentSize+2*readSize)
	for start, line := range map[string]int{`{"schema": "x"}{"schema": "x"}` + "\n" + `{"a": "`: 2, "schema: x\n---\na: ": 3} {
		want := fmt.Sprintf("f:%d: the document cannot be read: larger than the limit of 64 MiB", line)
		if _, err := OpenFile(t.Context(), "f", []byte(start+long)); err == nil || err.Error() != want {
			t.Errorf("after %q: got %v", start, err)
		}
	}
}

func TestBadFolders(t *testing.T) {
	y, _ := fixtures(t)
	with := func(special fstest.MapFile) fs.FS {
		fsys := folder("a/y", y)
		fsys["b"] = &special
		return fsys
	}
	const csv, annotations = "kind: ClusterServiceVersion", "annotations: {}"
	for want, fsys := range map[string]fs.FS{
		"the catalog is empty":          folder(),
		"list it in .indexignore":       folder("README.md", "# Title\n\nSome text.", "y", y),
		"starts with a comment":         folder("a.json", "// note\n{\n\"schema\": \"x\"}"),
		"a:1: invalid":                  folder("a", "a: b: c", "b", "{", "c", "{"),
		"this is a bundle folder":       folder("manifests/csv.yaml", csv, "metadata/annotations.yaml", annotations),
		"--bundles DIR":                 folder("w/1/manifests/csv.yaml", csv, "w/1/metadata/annotations.yaml", annotations),
		"b: this is a link to a folder": with(fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte("a")}),
		"b: this is not a regular file": with(fstest.MapFile{Mode: fs.ModeNamedPipe}),
		"file does not exist":           with(fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte("gone")}),
	} {
		if _, err := Open(t.Context(), fsys); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestBrokenCatalogFileIsNotCalledUnrelated(t *testing.T) {
	y, _ := fixtures(t)
	if _, err := Open(t.Context(), folder("index", y+"\t:")); err == nil || strings.Contains(err.Error(), ignoreFile) {
		t.Errorf("got %v, want an error with no advice to ignore the file", err)
	}
}

func FuzzOpenFile(f *testing.F) {
	y, j := fixtures(f)
	for _, seed := range []string{y, j, aliasBomb(), "{a: &a {}, <<: [*a], schema: olm.bundle, name: b, package: c}"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		c, err := OpenFile(t.Context(), "f", data)
		if err != nil {
			return
		}
		for _, name := range c.Names() {
			if _, err := c.Package(name); err != nil {
				t.Errorf("an indexed package cannot be read: %v", err)
			}
		}
	})
}
