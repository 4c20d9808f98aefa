package tree_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/catalog-audit/catalog-audit/internal/input/tree"
	"github.com/catalog-audit/catalog-audit/internal/testing/seeded"
)

func TestWritesTextAsEncodingJSONDoes(t *testing.T) {
	text := rapid.OneOf(rapid.String(), rapid.StringOf(rapid.RuneFrom([]rune("a \"\\\n\b\f\x00\x7f<>&\u2027\u2028\u2029"))))
	seeded.Check(t, func(t *rapid.T) {
		name, value := text.Draw(t, "name"), text.Draw(t, "value")
		v := tree.NewObject([]tree.Field{{Name: name, Value: tree.NewArray([]*tree.Value{tree.NewString(value), tree.NewLiteral("1")})}})
		if want, _ := json.Marshal(map[string][]any{name: {value, 1}}); string(v.JSON()) != string(want) || v.Size != len(want) {
			t.Fatalf("got %s of size %d, want %s", v.JSON(), v.Size, want)
		}
	})
}

func TestPickAndWithLeaveTheOriginal(t *testing.T) {
	const document = `{"a":[{"b":{"c":1},"d":2},3],"e":4}`
	v, err := tree.FromYAML([]byte(document))
	if err != nil {
		t.Fatal(err)
	}
	for want, got := range map[string]*tree.Value{
		`{"a":[{"b":{"c":1}},3]}`: v.Pick(tree.Mask{"a": {"b": nil}, "absent": nil}),
		`{"a":"x","e":4}`:         v.With("a", tree.NewString("x")),
		document:                  v,
	} {
		if string(got.JSON()) != want {
			t.Errorf("got %s, want %s", got.JSON(), want)
		}
	}
}

func TestDepthLimitIsExact(t *testing.T) {
	for depth, want := range map[int]error{tree.MaxDepth: nil, tree.MaxDepth + 1: tree.ErrTooDeep} {
		for _, innermost := range []string{"1", "&a 1, *a"} {
			_, err := tree.FromYAML([]byte(strings.Repeat("[", depth) + innermost + strings.Repeat("]", depth)))
			if !errors.Is(err, want) {
				t.Errorf("%s at depth %d: got %v, want %v", innermost, depth, err, want)
			}
		}
	}
}
