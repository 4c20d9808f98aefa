package pattern_test

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/catalog-audit/catalog-audit/internal/proof/pattern"
	"github.com/catalog-audit/catalog-audit/internal/testing/seeded"
)

func TestShortest(t *testing.T) {
	for _, row := range []struct {
		match, avoid string
		minLength    int
		want         string
		answer       pattern.Answer
	}{
		{`^v\d+\.\d+$`, "", 0, "v1.1", pattern.Found},
		{`^[a-z]+$`, "", 3, "aaa", pattern.Found},
		{`^[a-z]+$`, `^[a-y]+$`, 0, "z", pattern.Found},
		{`(?i)^k$`, `^[kK]$`, 0, "\u212a", pattern.Found}, // the Kelvin sign
		{`^[a-c]+$`, `[a-z]`, 0, "", pattern.Impossible},
		{`^a{1,3}$`, "", 4, "", pattern.Impossible},
		{`(?=a)`, "", 0, "", pattern.GaveUp},
		{`^[ab]*a[ab]{20}$`, "", 0, "", pattern.GaveUp},
	} {
		got, answer := pattern.Shortest(pattern.Query{Match: []string{row.match}, Avoid: row.avoid, MinLength: row.minLength})
		if got != row.want || answer != row.answer {
			t.Errorf("%+v: got %q, %v", row, got, answer)
		}
	}
}

// agreeWithRegexp checks an answer against some strings that might refute it.
func agreeWithRegexp(t interface{ Fatalf(string, ...any) }, match, avoid string, minLength int, candidates []string) {
	wanted, err := regexp.Compile(match)
	unwanted, avoidErr := regexp.Compile(avoid)
	if err != nil || avoidErr != nil {
		return
	}
	fits := func(s string) bool {
		return utf8.ValidString(s) && wanted.MatchString(s) && (avoid == "" || !unwanted.MatchString(s)) && utf8.RuneCountInString(s) >= minLength
	}
	got, answer := pattern.Shortest(pattern.Query{Match: []string{match}, Avoid: avoid, MinLength: minLength})
	if answer == pattern.Found && !fits(got) {
		t.Fatalf("%q does not fit %q without %q", got, match, avoid)
	}
	for _, s := range candidates {
		if answer != pattern.GaveUp && fits(s) && (answer == pattern.Impossible || utf8.RuneCountInString(s) < utf8.RuneCountInString(got)) {
			t.Fatalf("%q without %q: got %q, %v, but %q fits", match, avoid, got, answer, s)
		}
	}
}

func TestAgreesWithRegexp(t *testing.T) {
	all := []string{""}
	for i := 0; utf8.RuneCountInString(all[i]) < 3; i++ {
		for _, char := range "abA1-\né" {
			all = append(all, all[i]+string(char))
		}
	}
	piece := rapid.SampledFrom([]string{
		"a", "b+", "a*", ".", "[^a]", `\d?`, `\w`, "^", "$", `\b`, `\B`, "(?m:^)", "(?m:$)", "(?i:a)", "(a|-)", "|", "(?s:.)", `\pL`, "(ab)*",
	})
	expression := rapid.Map(rapid.SliceOfN(piece, 0, 4), func(pieces []string) string { return strings.Join(pieces, "") })
	seeded.Check(t, func(t *rapid.T) {
		for range 10 {
			agreeWithRegexp(t, expression.Draw(t, "match"), expression.Draw(t, "avoid"), rapid.IntRange(0, 2).Draw(t, "length"), all)
		}
	})
}

func FuzzAgreesWithRegexp(f *testing.F) {
	f.Add(`^[a-z]+(-[a-z]+)*$`, `^[\w-]{1,4}$`, "ab-cd")
	f.Add(`(?i)\bé$`, `\PL`, "aÉ")
	f.Fuzz(func(t *testing.T, match, avoid, candidate string) {
		agreeWithRegexp(t, match, avoid, 0, []string{candidate})
	})
}
