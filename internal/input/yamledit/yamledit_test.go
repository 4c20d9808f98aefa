package yamledit_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/catalog-audit/catalog-audit/internal/input/yamledit"
)

type pair = yamledit.Pair

func set(text string, p pair) (string, error) {
	edited, err := yamledit.Edit([]byte(text), "it", func(d *yamledit.Document) {
		for _, m := range yamledit.Mappings(d.Root) {
			if yamledit.Get(m, "name").Value == "it" {
				d.Set(m, p)
			}
		}
	})
	return string(edited), err
}

func TestOnlyTheValueChanges(t *testing.T) {
	for name, test := range map[string]struct {
		text string
		pair pair
		want string
	}{
		"a plain value":        {"name: it # ours\nreplaces:   a  # old\nz: é\n", pair{Key: "replaces", Text: "b"}, "name: it # ours\nreplaces:   b  # old\nz: é\n"},
		"quotes stay":          {"é: {name: it, é: é, r: \"a\"}", pair{Key: "r", Text: "b"}, "é: {name: it, é: é, r: \"b\"}"},
		"quotes are added":     {"name: it\nr: a\n", pair{Key: "r", Text: ">=1.0.0 <2.0.0"}, "name: it\nr: '>=1.0.0 <2.0.0'\n"},
		"a folded value":       {"name: it\nr: >-\n  a\n  b\nz: 1\n", pair{Key: "r", Text: "c"}, "name: it\nr: c\nz: 1\n"},
		"an empty value":       {"name: it\nr:\nz: 1\n", pair{Key: "r", Text: "c"}, "name: it\nr: c\nz: 1\n"},
		"a key in order":       {"- a: |\n    x\n\n    y\n  name: it\n  # z\n  z: 1\n", pair{Key: "b", Text: "c"}, "- a: |\n    x\n\n    y\n  b: c\n  name: it\n  # z\n  z: 1\n"},
		"a key at the end":     {"z: 1\nname: it", pair{Key: "r", List: []string{"a", "b"}}, "z: 1\nname: it\nr:\n- a\n- b"},
		"after empty lines":    {"name: it\nd: |+\n  x\n\n\n", pair{Key: "r", Text: "a"}, "name: it\nd: |+\n  x\n\n\nr: a\n"},
		"nested keys":          {"name: it\n", pair{Key: "o", Pairs: []pair{{Key: "k", Text: "1"}}}, "name: it\no:\n  k: \"1\"\n"},
		"a key is removed":     {"name: it\nr:\n  - a\n  - b\n# z\nz: 1\n", pair{Key: "r"}, "name: it\n# z\nz: 1\n"},
		"after a dash":         {"- r: a\n  name: it\n", pair{Key: "r"}, "- name: it\n"},
		"items are removed":    {"name: it\nr:\n  - a\n  - b # stays\n  - c\n", pair{Key: "r", List: []string{"b"}}, "name: it\nr:\n  - b # stays\n"},
		"an item is added":     {"name: it\nr:\n  - a # stays\n", pair{Key: "r", List: []string{"a", "b"}}, "name: it\nr:\n  - a # stays\n  - b\n"},
		"a flow list":          {"name: it\nr: [a, b, c, d]\n", pair{Key: "r", List: []string{"c"}}, "name: it\nr: [c]\n"},
		"a flow mapping":       {"- {name: it}\n", pair{Key: "r", Text: "a"}, "- {name: it, r: a}\n"},
		"the second document":  {"name: other\n---\nname: it\n", pair{Key: "r", Text: "a"}, "name: other\n---\nname: it\nr: a\n"},
		"a stream of JSON":     {"{\"a\": 1}\n{\n\t\"name\": \"it\"\n}\n", pair{Key: "r", List: []string{"a"}}, "{\"a\": 1}\n{\n\t\"name\": \"it\",\n\t\"r\": [\"a\"]\n}\n"},
		"the last key of JSON": {"{\"name\": \"it\", \"r\": [\"a\"]}", pair{Key: "r"}, "{\"name\": \"it\"}"},
	} {
		for _, saved := range []*strings.Replacer{strings.NewReplacer(), strings.NewReplacer("\n", "\r\n")} {
			for _, mark := range []string{"", "\xef\xbb\xbf"} {
				if got, err := set(mark+saved.Replace(test.text), test.pair); err != nil || got != mark+saved.Replace(test.want) {
					t.Errorf("%s: got %q, %v, want %q", name, got, err, mark+saved.Replace(test.want))
				}
			}
		}
	}
}

func TestWhatCannotBeEditedSafelyIsRefused(t *testing.T) {
	for _, text := range []string{"name: it\nr: &shared a\nother: *shared\n", "\xff\xfen\x00"} {
		if got, err := set(text, pair{Key: "r", Text: "b"}); !errors.Is(err, yamledit.ErrUnusual) {
			t.Errorf("%q gives %q, %v", text, got, err)
		}
	}
}
