package yamlblock_test

import (
	"bytes"
	"strings"
	"testing"

	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/catalog-audit/catalog-audit/internal/input/tree"
	"github.com/catalog-audit/catalog-audit/internal/input/yamlblock"
	"github.com/catalog-audit/catalog-audit/internal/testing/seeded"
)

func handled() []string {
	return []string{
		"", "# only a comment\n\n",
		"a: 1\nb:\n  c: true\n  d:\n  - x\n  -   e: null\n      f: {}\n  - - 1\n    - -2\n  -\n    g: []\n",
		"a: one\n  two\n\n  three\nb: 'it''s\n\n\n  so '\nc: \"x\n  y\"\nd:\n  on the next line\n",
		"a: |-\n  one\n\n    two\n  # three\n   \n\nb: |\n  x\n\n# comment\nc: |+\n  y\n\nd: >-\n  p\n  q\ne: |2\n   z\n",
		"y: n\noff: On\n'no': ~\n1: 0x1F\n\"2\": 1e3\nt: 2001-01-01\nv: 1.2.3\nw: 010\nx: -0\n",
		"a: [1,\n  2]\nb: {c: d} # comment\nc: \"\\u00e9\\t<\"\nd: !!str 1\ne: x\ty\nf: &unused 1\n",
		"  a: # comment\n# another\n    b: é\n  c: http://x/#y\n",
		"a:\n  <<: {b: 1}\n  c: 2\n",
		"a: 1\na: 2\n", "y: 1\n'true': 2\n", "a:\n  b: 'not\n  indented'\n  c: 1\n",
	}
}

func declined() []string {
	return []string{
		"a: 'open\nb: shut'\n", "a: [1,\nb: 2]\n", "a: &x 1\nb: *x\n", "a:\n  b: 'open\nc: shut'\n",
		"a:\n    b: 1\n  c: 2\n", "a: b\n- c\n", "a: b: c\n", "a:\n\tb: 1\n", "{a: 1}\n", "a: 1\n...\nb: 2\n",
		"a: x\rb: y\n", "a: x\u0085b: y\n", "a: \x00\n", "# \xff\na: 1\n", "a: 1", "- a\nb: 1\n",
		strings.Repeat("- ", tree.MaxDepth+1) + "x\n",
	}
}

// agree fails if the parser takes a document, and gives another result than the library.
func agree(t interface{ Fatalf(string, ...any) }, parser *yamlblock.Parser, document []byte) bool {
	v := parser.Parse(document)
	if v == nil {
		return false
	}
	// The library picks at random between keys such as 1 and "1", and spells invalid UTF-8 its own way.
	var want []byte
	for range 100 {
		var err error
		want, err = yaml.YAMLToJSON(document)
		if err != nil {
			t.Fatalf("%q: got %s, but the library says: %v", document, v.JSON(), err)
		}
		if bytes.Equal(v.JSON(), want) && v.Size == len(want) || bytes.Contains(want, []byte(`\ufffd`)) && bytes.Contains(document, []byte("binary")) {
			return true
		}
	}
	t.Fatalf("%q:\n got %s (size %d)\nwant %s", document, v.JSON(), v.Size, want)
	return false
}

func TestHandlesBlockStyle(t *testing.T) {
	for _, document := range handled() {
		if !agree(t, yamlblock.NewParser(), []byte(document)) {
			t.Errorf("declined %q", document)
		}
	}
}

func TestDeclinesWhatIsNotCertain(t *testing.T) {
	for _, document := range declined() {
		if v := yamlblock.NewParser().Parse([]byte(document)); v != nil {
			t.Errorf("%q: got %s", document, v.JSON())
		}
	}
}

func TestDeclinesMoreLinesThanItIndexes(t *testing.T) {
	if yamlblock.NewParser().Parse([]byte("a: |\n"+strings.Repeat(" x\n", 1<<20)+"b: 1\n")) != nil {
		t.Error("the document was parsed")
	}
}

func TestSharesEntriesAndKeepsNoBytes(t *testing.T) {
	parser := yamlblock.NewParser()
	document := []byte("a: 1\nb:\n  c: text\n")
	first := parser.Parse(document)
	clear(document)
	second := parser.Parse([]byte("a: 2\nb:\n  c: text\n"))
	if first.Get("b") != second.Get("b") || second.Get("b", "c").Scalar() != "text" {
		t.Errorf("got %s and %s, or they share nothing", first.JSON(), second.JSON())
	}
}

// TestAgreesOnGeneratedLines draws lines that are often nearly valid, and shares
// one parser between all documents, so that a wrongly shared entry shows too.
func TestAgreesOnGeneratedLines(t *testing.T) {
	heads := rapid.SampledFrom([]string{"a: ", "b: ", "c:", "d: ", "e:", "f: ", "g:", "- ", "- ", "-", "- a: ", "- b:", "y: ", "'q': ", "", "", "", "? ", ": ", "<<: "})
	tails := rapid.SampledFrom([]string{
		"", "", "", "", "x", "x y ", "x", "1", "-1", "1.0", "No", "null", "~", "|", "|-", "|+", ">", "|1", "'", "'x", "x'", "''", "'x''y'", `"`, `"x`, `x"`, `"x\`,
		"#", "# c", "x #c", "x#c", "x:", "[", "]", "{}", "[]", "[x,", "&a", "*a", "!!str", "\tx", "  ", "---", "...", "%", "é", "<<",
		"1.2.3", ".a.b", "- 1.2.3", "--x", "-1.2.3", ".5", ".inf", "1_0", "2001-01-01 1:02:03.4",
	})
	parser, taken := yamlblock.NewParser(), 0
	seeded.Check(t, func(t *rapid.T) {
		for range 100 {
			var document []byte
			indent := 0
			for range rapid.IntRange(1, 6).Draw(t, "lines") {
				document = append(document, strings.Repeat(" ", indent)+heads.Draw(t, "head")+tails.Draw(t, "tail")+"\n"...)
				indent = max(0, indent+rapid.SampledFrom([]int{2, 0, -2, 1, -4}).Draw(t, "step"))
			}
			if agree(t, parser, document) {
				taken++
			}
		}
	})
	if taken < 1000 {
		t.Errorf("only %d documents were compared", taken)
	}
}

func FuzzParse(f *testing.F) {
	for _, document := range append(handled(), declined()...) {
		f.Add([]byte(document))
	}
	f.Fuzz(func(t *testing.T, document []byte) {
		agree(t, yamlblock.NewParser(), append(bytes.Clone(document), '\n'))
	})
}
