package tree_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/catalog-audit/catalog-audit/internal/input/tree"
)

func TestDecodeBoundsTheKeysOfAMapping(t *testing.T) {
	keys := func(n int) string {
		var text strings.Builder
		for i := range n {
			fmt.Fprintf(&text, "  k%d: v\n", i)
		}
		return text.String()
	}
	for _, test := range []struct {
		name, text, want string
		repeats          bool
	}{
		{name: "at the limit", text: "other:\n" + keys(tree.MaxKeys)},
		{name: "past the limit", text: "other:\n" + keys(tree.MaxKeys+1), want: "line 3: this mapping has more keys than the limit of 1000"},
		{name: "a key twice, where nothing reads it", text: "other: {a: 1, a: 2}", repeats: true},
		{name: "a key three times", text: "other:\n  a: 1\n  a: 2\n  a: 3", want: `line 4: mapping key "a" already defined at line 3`, repeats: true},
		{name: "an override", text: "other: {<<: {a: 1}, a: 2}"},
		{name: "a cycle", text: "other: &self {a: *self}"},
	} {
		roots, err := tree.Nodes([]byte("name: widgets\n" + test.text))
		if err != nil {
			t.Fatal(err)
		}
		var read struct{ Name string }
		switch err := tree.Decode(roots[0], &read); {
		case test.want == "" && (err != nil || read.Name != "widgets"):
			t.Errorf("%s: read %q, with the error %v", test.name, read.Name, err)
		case test.want != "" && (err == nil || err.Error() != test.want):
			t.Errorf("%s: got the error %v, want %s", test.name, err, test.want)
		}
		if got := tree.RepeatsKey(roots[0]); got != test.repeats {
			t.Errorf("%s: RepeatsKey is %t", test.name, got)
		}
	}
}
