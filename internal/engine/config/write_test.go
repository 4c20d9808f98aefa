package config

import (
	"slices"
	"strings"
	"testing"

	"github.com/catalog-audit/catalog-audit/pkg/result"
)

func TestWithWaiversKeepsWhatTheFileHas(t *testing.T) {
	added := []result.Waiver{
		{Package: "widgets", From: "widgets.v1.0.0", To: "widgets.v2.0.0", Finding: "123456789012", Reason: "it's #1: yes\nand more"},
		{Package: "no", To: "1.10", Finding: "12e345678901", Reason: "null"},
	}
	for _, text := range []string{
		"version: 1 # kept",
		"# kept\nversion: 1\nwaivers:\n",
		"version: 1\nwaivers: # kept\nenable: []\n",
		"version: 1\nwaivers: [] # kept\n",
		"---\nversion: 1\r\nwaivers:\r\n  - {package: a, reason: b} # kept\r\n",
		"version: 1\nwaivers:\n- package: a\n  reason: >\n    long\n    text\n# kept\n",
		`{"version": 1, "waivers": [{"package": "a", "reason": "b"}]} # kept`,
		"{version: 1} # kept",
	} {
		before, err := parse([]byte(text), nil, false)
		if err != nil {
			t.Fatal(err)
		}
		edited, err := WithWaivers([]byte(text), added)
		if err != nil {
			t.Errorf("%q: %v", text, err)
			continue
		}
		after, err := parse(edited, nil, false)
		if err != nil || !slices.Equal(after.Waivers, slices.Concat(before.Waivers, added)) || !strings.Contains(string(edited), "# kept") {
			t.Errorf("%q becomes %q: %v", text, edited, err)
		}
	}
}
