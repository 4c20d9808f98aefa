package jsonblock_test

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/catalog-audit/catalog-audit/internal/input/jsonblock"
	"github.com/catalog-audit/catalog-audit/internal/input/tree"
	"github.com/catalog-audit/catalog-audit/internal/testing/seeded"
)

func TestSpellsValuesAsTheYAMLLibraryDoes(t *testing.T) {
	document := []byte(`{"z": [1.0, 1e3, -0, -0.0, 0.10, 18446744073709551615, 1e30], "a": "<\u2028\n\"", "d": 1, "d": {"e": null}}`)
	want, err := tree.FromYAML(document)
	if err != nil {
		t.Fatal(err)
	}
	if got, _ := jsonblock.NewParser().Parse(document); !reflect.DeepEqual(got, want) {
		t.Errorf("got %s, want %s", got.JSON(), want.JSON())
	}
}

func TestSharesValuesAndReturnsTheRest(t *testing.T) {
	parser := jsonblock.NewParser()
	first, rest := parser.Parse([]byte(`{"a":1,"b":{"c":[]}} {"a":2,"b":{"c":[]}}` + "\n"))
	second, rest := parser.Parse(rest)
	if first.Get("b") != second.Get("b") || second.Get("a").Scalar() != "2" || string(rest) != "\n" {
		t.Errorf("got %s, %s and the rest %q, or they share nothing", first.JSON(), second.JSON(), rest)
	}
}

// agree compares with encoding/json, which Kubernetes reads JSON manifests with. It
// reports whether the text starts with a valid object.
func agree(t interface{ Fatalf(string, ...any) }, parser *jsonblock.Parser, text []byte) bool {
	v, _ := parser.Parse(text)
	var raw json.RawMessage
	valid := json.NewDecoder(bytes.NewReader(text)).Decode(&raw) == nil && raw[0] == '{'
	mayBeDeep := bytes.Count(raw, []byte("{"))+bytes.Count(raw, []byte("[")) > tree.MaxDepth
	if v != nil && !valid || v == nil && valid && !mayBeDeep {
		t.Fatalf("%q: parsed is %t, valid is %t", text, v != nil, valid)
	}
	var got, want any
	if v == nil || json.Unmarshal(raw, &want) != nil { // a number out of range
		return valid
	}
	if err := json.Unmarshal(v.JSON(), &got); err != nil || !reflect.DeepEqual(got, want) || v.Size != len(v.JSON()) {
		t.Fatalf("%q: got %s of size %d: %v", text, v.JSON(), v.Size, err)
	}
	return true
}

// drawValue writes JSON that is now and then malformed.
func drawValue(t *rapid.T, depth int) string {
	shapes := []string{
		"1", "-1.50e2", "true", "null", `""`, `"}"`, `"\\"`, `"\"["`, `"\u00e9é"`, "{}", "[ ]", "01", "[1,]", "]", `"`,
	}
	if depth > 0 {
		shapes = []string{`{"a":@}`, `{"b": @,` + "\r\n\t" + `"a": @}`, `{"a":@,"a":@}`, "[@]", "[@, @]", "@", `{"a":@ @}`}
	}
	text := rapid.SampledFrom(shapes).Draw(t, "shape")
	for strings.Contains(text, "@") {
		text = strings.Replace(text, "@", drawValue(t, depth-1), 1)
	}
	return text
}

// TestAgreesOnGeneratedValues uses one parser throughout, so that a wrongly shared value shows too.
func TestAgreesOnGeneratedValues(t *testing.T) {
	parser, valid := jsonblock.NewParser(), map[bool]int{}
	seeded.Check(t, func(t *rapid.T) {
		for range 50 {
			valid[agree(t, parser, []byte(`{"v":`+drawValue(t, 3)+"}"))]++
		}
	})
	if valid[true] < 1000 || valid[false] < 1000 {
		t.Errorf("only %d documents were valid and %d invalid", valid[true], valid[false])
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		`{}`, ` {"a": [1, true, null, "x\\", {"b": -1.5e3}]} x`, `{"a":"\/\ud83d\ude00\ud83d"}`, "{\"a\":\"\xff\"}",
		`{"a":[}]`, `{"a":1,}`, `{"a":[1,]}`, `{,}`, `{"a" 1}`, `{"a":01}`, `{"a":1"b"}`, `{a: 1}`, `{"a":"`, "{\"a\":\"\n\"}", `[]`,
		strings.Repeat(`{"a":`, tree.MaxDepth+1) + "1" + strings.Repeat("}", tree.MaxDepth+1),
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) { agree(t, jsonblock.NewParser(), text) })
}
