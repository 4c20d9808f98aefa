package bundle_test

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"

	"github.com/catalog-audit/catalog-audit/internal/input/bundle"
	"github.com/catalog-audit/catalog-audit/internal/input/manifest"
	"github.com/catalog-audit/catalog-audit/internal/input/tree"
)

func TestBadInputNamesFileAndCause(t *testing.T) {
	const other = "manifests/a.yaml" // read before the CSV, whose name must still be learnt
	for name, test := range map[string]struct{ file, text, want string }{
		"syntax":            {crdFile, replace(widgets, "scope: Namespaced", "scope: a: b"), "line 10: mapping values are not allowed"},
		"a later document":  {crdFile, widgets + "---\na: b: c\n", "line 27: mapping values are not allowed"},
		"tab":               {crdFile, replace(widgets, "  scope", "\tscope"), "line 10: found a tab character"},
		"tabs throughout":   {crdFile, strings.ReplaceAll(widgets, "  ", "\t"), "line 4: found character that cannot start any token, such as a tab"},
		"merge conflict":    {crdFile, replace(widgets, "  scope", "<<<<<<< HEAD\n  scope"), "could not find expected ':'"},
		"cut JSON":          {crdFile, asJSON(widgets)[:90], "line 2: found unexpected end of stream"},
		"cut UTF-16":        {crdFile, asUTF16(widgets, unicode.LittleEndian)[:91], "ends in the middle of a character"},
		"text after ---":    {crdFile, "--- " + asJSON(widgets), "line 1: only a comment may follow ---"},
		"---# as a start":   {crdFile, "---#\n" + widgets, "line 2: mapping values are not allowed"},
		"keyword's type":    {crdFile, widgets + "            maxLength: ten\n", "line 26: spec.versions.0.schema.openAPIV3Schema.properties.right.maxLength: expected int64, found string"},
		"head's type":       {crdFile, replace(widgets, "Namespaced", "[]"), "line 10: spec.scope: expected string, found array"},
		"API version":       {crdFile, replace(widgets, "io/v1", "io/v2"), `line 1: apiVersion: "apiextensions.k8s.io/v2" is neither`},
		"no name":           {crdFile, replace(widgets, "name: widgets.example.com", "labels: {}"), "the CRD has no metadata.name"},
		"misspelt kind":     {other, replace(gadgets(), "CustomResourceDefinition", "CRD"), `kind is "CRD"`},
		"unowned, broken":   {other, gadgets() + "]", "line 25: did not find expected key"},
		"prose":             {other, "Read me first.\n", "line 1: not a Kubernetes object"},
		"binary":            {other, "\x00\x01", "control characters are not allowed"},
		"unknown alias":     {other, "a: *b\n", "unknown anchor 'b'"},
		"owned CRD missing": {csvFile, csv + "    - name: gadgets.example.com\n", `the CSV owns the CRD "gadgets.example.com", which no manifest defines`},
		"owned, malformed":  {csvFile, replace(csv, "- name: widgets.example.com", "- widgets.example.com"), "customresourcedefinitions.owned"},
		"webhook malformed": {csvFile, withWebhooks("{type: ConversionWebhook, conversionCRDs: widgets.example.com}"), "conversionCRDs"},
	} {
		t.Run(name, func(t *testing.T) {
			b, err := read(t, cleanWith(files{test.file: test.text}))
			requireError(t, err, test.file+": ")
			requireError(t, err, test.want)
			if b.Name != "widgets.v1.1.0" || b.Package != "widgets" || b.CRDs != nil {
				t.Errorf("got %+v, want its name and package alone", b)
			}
		})
	}
}

func TestNoCSVIsAnError(t *testing.T) {
	for _, f := range []files{cleanWith(files{csvFile: ""}), {}} {
		_, err := read(t, f)
		requireError(t, err, "the bundle holds no ClusterServiceVersion")
	}
}

func TestLinksAndSpecialFiles(t *testing.T) {
	link := func(target string) *fstest.MapFile {
		return &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte(target)}
	}
	readWith := func(file *fstest.MapFile) (*bundle.Bundle, error) {
		fsys := fileSystem(cleanWith(files{"shared/widgets.yaml": widgets}).bytes())
		fsys[crdFile] = file
		return bundle.NewReader().Read(fsys)
	}
	requireSame(t, must(readWith(link("../shared/widgets.yaml"))), mustRead(t, cleanWith(nil)))
	for _, test := range []struct {
		file *fstest.MapFile
		want string
	}{
		{link("../../widgets.yaml"), "the link leads out of the folder"},
		{link("/shared/widgets.yaml"), "the link leads out of the folder"},
		{link("gone.yaml"), "file does not exist"},
		{link("crd.yaml"), "too many links"},
		{link(".."), "the link leads to a folder that holds it"},
		{&fstest.MapFile{Mode: fs.ModeNamedPipe}, "not a regular file"},
	} {
		_, err := readWith(test.file)
		requireError(t, err, crdFile+": "+test.want)
	}
}

// bombs are small files that stand for huge or very deep documents, with why each is refused.
func bombs() map[string]struct{ text, cause string } {
	laughs := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := range 12 {
		laughs += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 9))
	}
	const depth = 10_000
	deep := strings.Repeat(`{"items": `, depth) + "{}" + strings.Repeat("}", depth)
	var stairs strings.Builder
	for i := range tree.MaxDepth {
		stairs.WriteString(strings.Repeat(" ", 8+i) + "items:\n")
	}
	return map[string]struct{ text, cause string }{
		"nested aliases":  {widgets + laughs, "with its aliases expanded, " + tree.ErrTooMany.Error()},
		"repeated string": {widgets + "a: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a, ", 90) + "]\n", "with its aliases expanded, " + tree.ErrTooLarge.Error()},
		"deep flow":       {widgets + "          deep: " + deep + "\n", tree.ErrTooDeep.Error()},
		"deep JSON":       {replace(asJSON(widgets), `{"type":"string"}`, deep), tree.ErrTooDeep.Error()},
		"deep block":      {widgets + stairs.String(), tree.ErrTooDeep.Error()},
		"many values":     {widgets + "a: [" + strings.Repeat("1,", tree.MaxValues) + "]\n", tree.ErrTooMany.Error()},
	}
}

func TestBombsAreRefused(t *testing.T) {
	for name, bomb := range bombs() {
		t.Run(name, func(t *testing.T) {
			_, err := read(t, cleanWith(files{crdFile: bomb.text}))
			requireError(t, err, crdFile+": ")
			requireError(t, err, bomb.cause)
		})
	}
}

func BenchmarkRefuse(b *testing.B) {
	for name, bomb := range bombs() {
		fsys := fileSystem(cleanWith(files{crdFile: bomb.text}).bytes())
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := bundle.NewReader().Read(fsys); err == nil {
					b.Fatal("the bomb was read")
				}
			}
		})
	}
}

func TestLimitsOnABundle(t *testing.T) {
	for name, test := range map[string]struct {
		copies int
		text   string
		want   error
	}{
		"one large file": {1, strings.Repeat("#", tree.MaxSize+1), tree.ErrTooLarge},
		"many files":     {manifest.MaxFiles, service, manifest.ErrTooManyFiles},
		"many bytes":     {manifest.MaxBundleSize >> 20, strings.Repeat("#", 1<<20), manifest.ErrBundleTooLarge},
		"many aliases":   {manifest.MaxBundleSize >> 20, service + "a: &a " + strings.Repeat("x", 1<<16) + "\nb: [" + strings.Repeat("*a, ", 16) + "]\n", manifest.ErrBundleTooLarge},
		"many values":    {manifest.MaxBundleValues / 10_000, service + "a: [" + strings.Repeat("1,", 10_000) + "]\n", manifest.ErrTooManyValues},
	} {
		t.Run(name, func(t *testing.T) {
			data, text := cleanWith(nil).bytes(), []byte(test.text)
			for i := range test.copies {
				data[fmt.Sprintf("manifests/%d.yaml", i)] = text
			}
			for _, data := range []map[string][]byte{data, distill(data)} {
				_, err := bundle.NewReader().Read(fileSystem(data))
				requireError(t, err, test.want.Error())
			}
		})
	}
}
