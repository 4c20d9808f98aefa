package objects

import (
	"fmt"
	"testing"
)

func TestAKeyIsFoundAlikeInSmallAndLargeObjects(t *testing.T) {
	for _, padding := range []int{0, 100} {
		object := map[string]any{"a": 1, "a.b": 2, "[c": 3, "d]": 4}
		for i := range padding {
			object[fmt.Sprint("other", i)] = nil
		}
		for written, want := range map[string]string{
			"a": "a 1 ", "a.b": "a.b 2 ", "a.bc": "a 1 .bc", "a.b[0].x": "a.b 2 [0].x", "[a.b].x": "a.b 2 .x",
			"[c": "[c 3 ", "[d]].x": "d] 4 .x", "absent.x": "absent.x <nil> ",
		} {
			key, child, rest := intoObject(object, written)
			if got := fmt.Sprintf("%s %v %s", key, child, rest); got != want {
				t.Errorf("%s among %d keys: got %q, want %q", written, len(object), got, want)
			}
		}
	}
}
