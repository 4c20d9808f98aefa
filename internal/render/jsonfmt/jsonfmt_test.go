package jsonfmt

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/catalog-audit/catalog-audit/internal/testing/seeded"
)

func drawValue(t *rapid.T, depth int) any {
	text := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{
		"", "no", "On", "y", "null", "~", "1e3", "0x1f", ".inf", "2024-01-01", "a: b", "- a", "#", "##[", `\`, "]", `\ud83d\ude00`, "\U000e0041", strings.Repeat("k", 1100),
	}))
	switch kind := rapid.IntRange(0, 5).Draw(t, "kind"); {
	case kind == 0 && depth > 0:
		object := map[string]any{}
		for _, key := range rapid.SliceOfN(text, 0, 3).Draw(t, "keys") {
			object[key] = drawValue(t, depth-1)
		}
		return object
	case kind == 1 && depth > 0:
		list := []any{}
		for range rapid.IntRange(0, 3).Draw(t, "length") {
			list = append(list, drawValue(t, depth-1))
		}
		return list
	case kind == 2:
		return rapid.SampledFrom([]any{nil, true, false, -1.5, 7.0, 1e30}).Draw(t, "scalar")
	}
	return text.Draw(t, "text")
}

func TestEverySpellingKeepsTheValue(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		want := []any{drawValue(t, 4), drawValue(t, 4), drawValue(t, 4)}
		compact, _ := Marshal(want)
		same := func(name string, text []byte, err error) {
			var got any
			if err != nil || json.Unmarshal(text, &got) != nil || !cmp.Equal(got, any(want)) {
				t.Fatalf("%s gave %s, %v; want %s", name, text, err, compact)
			}
		}
		same("Layout", Layout{Levels: rapid.IntRange(0, 4).Draw(t, "levels")}.Append(nil, compact), nil)
		yaml := AppendYAML(nil, compact, "")
		text, err := FromYAML(yaml)
		same("FromYAML", text, err)
		text, err = kubeyaml.YAMLToJSON(yaml)
		same("kubectl's reader", text, err)

		indented, _ := json.MarshalIndent(want, "", " ")
		a, err := Canonical(indented)
		same("Canonical", a, err)
		if b, _ := Canonical(compact); string(a) != string(b) {
			t.Fatalf("two canonical forms: %s and %s", a, b)
		}
	})
}

func TestLayout(t *testing.T) {
	got := Layout{Levels: 1, Deeper: map[string]int{"b": 2}}.Append(nil, []byte(`{"a":[1,2],"b":[{"c":1},[]],"d":{"e":"<"}}`))
	want := "{\n  \"a\": [1,2],\n  \"b\": [\n    {\"c\":1},\n    []\n  ],\n  \"d\": {\"e\":\"<\"}\n}"
	if string(got) != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
