package plaintext

import "testing"

func TestEscapes(t *testing.T) {
	for _, c := range []struct {
		escape   func(string) string
		in, want string
	}{
		{Line, "größe #1", "größe #1"},
		{Line, "a\x1b[0m\n\u202e\xff", `a\u001b[0m\n\u202e` + "\ufffd"},
		{Line, "###[error] ##VSO[x]", `##\u0023[error] #\u0023VSO[x]`},
		{Prose, " a\n\tb ", "a b"},
		{LogLine, "  ::error::x", `  \::error::x`},
		{LogLine, "a::b", "a::b"},
		{Shell, "docker://example.com/a:1@sha256:f", "docker://example.com/a:1@sha256:f"},
		{Shell, "it's $HOME", `'it'\''s $HOME'`},
		{Shell, "", "''"},
		{Cell, "1.0.0-rc+1", "1.0.0-rc+1"},
		{Cell, " =1;@x", "' =1;'@x"},
		{Code, "`a``", "``` `a`` ```"},
		{Markdown, "The field (v1.2) isn't there, 1,000 times.", "The field (v1.2) isn't there, 1,000 times."},
		{Markdown, "channel GH-12 is new", "channel `GH-12` is new"},
		{Markdown, "ask @all at www.example.com, or see #1.", "ask `@all` at `www.example.com`, or see `#1`."},
		{Markdown, `1.0 .. 1.2 -> 2.0 (was "a"), f(x)`, "1.0 .. 1.2 -> 2.0 (was `\"a\"), f(x)`"},
		{Markdown, `removed (was "a").`, "removed (was `\"a\"`)."},
		{Markdown, `from "One of two." to none`, "from `\"One of two.\"` to none"},
		{Mermaid, `a "b" #1;`, `"a #34;b#34; #35;1#59;"`},
	} {
		if got := c.escape(c.in); got != c.want {
			t.Errorf("%q: got %q, want %q", c.in, got, c.want)
		}
	}
}
