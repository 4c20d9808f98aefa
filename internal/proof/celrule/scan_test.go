package celrule_test

import (
	"slices"
	"testing"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/proof/celrule"
)

func TestScan(t *testing.T) {
	r := celrule.Scan(`self.max__dash__age > 1.5 // self.hidden
		&& self.name in ['it\'s', r"\d", """a"b"""]`)
	if !slices.Equal(r.Names, []string{"self", "max-age", "self", "name", "in"}) ||
		!slices.Equal(r.Strings, []string{"it's", `\d`, `a"b`}) || !slices.Equal(r.Numbers, []float64{1.5}) {
		t.Errorf("got %q, %q and %v", r.Names, r.Strings, r.Numbers)
	}
}

func TestTransition(t *testing.T) {
	for rule, want := range map[string]bool{
		"self == oldSelf": true, "oldSelf.hasValue()": true, "self == .oldSelf": true,
		"self.oldSelf > 1": false, "self != 'oldSelf'": false,
	} {
		if got := celrule.Scan(rule).Transition(); got != want {
			t.Errorf("%s: got %v", rule, got)
		}
	}
}

func TestMayRead(t *testing.T) {
	path := schema.Path{schema.Field("a"), schema.Field("b")}
	for rule, want := range map[string]bool{
		"self.a.b > 1": true, "self.?a.?b.hasValue()": true, "self.a == oldSelf.a": true, "self.a.all(k, k != '')": true, "self['a'].c > 1": true,
		"self.a.c > 1": false, "has(self.a)": false, "self.b > 1": false, "'self.a.b' != ''": false,
	} {
		if got := celrule.Scan(rule).MayRead(path); got != want {
			t.Errorf("%s: got %v", rule, got)
		}
	}
}

func FuzzScan(f *testing.F) {
	for _, seed := range []string{`'''a\`, "r", "has(self.?", "1..2 //"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if r := celrule.Scan(text); r.Transition() && (!r.Mentions("oldSelf") || !r.MayRead(nil)) {
			t.Errorf("%q is a transition rule that reads nothing", text)
		}
	})
}
