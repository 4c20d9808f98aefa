package changelog

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
)

// wordSet is sorted, and has no word twice.
type wordSet []string

func newWordSet(words []string) wordSet {
	return slices.Compact(slices.Sorted(slices.Values(words)))
}

// overlap is Dice's coefficient: 1 for equal sets, and 0 for those that share nothing.
func overlap(a, b wordSet) float64 {
	shared := 0
	for _, word := range a {
		if _, found := slices.BinarySearch(b, word); found {
			shared++
		}
	}
	return 2 * float64(shared) / float64(max(len(a)+len(b), 1))
}

// split cuts text at punctuation and camel case: "caBundleURLs" is ca, Bundle, URLs.
func split(text string) (parts []string) {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		runes, start := []rune(word), 0
		for i := 1; i < len(runes); i++ {
			endsAcronym := i+1 < len(runes) && unicode.IsLower(runes[i+1]) && runes[i+1] != 's'
			if unicode.IsUpper(runes[i]) && (!unicode.IsUpper(runes[i-1]) || endsAcronym) {
				parts, start = append(parts, string(runes[start:i])), i
			}
		}
		parts = append(parts, string(runes[start:]))
	}
	return parts
}

// words is like split, in lower case and roughly in the singular.
func words(text string) []string {
	parts := split(text)
	for i, part := range parts {
		part = strings.ToLower(part)
		if stem, plural := strings.CutSuffix(part, "ies"); plural {
			part = stem + "y"
		} else if len(part) > 2 && !strings.HasSuffix(part, "ss") {
			part = strings.TrimSuffix(part, "s")
		}
		parts[i] = part
	}
	return parts
}

func pathWords(path schema.Path) (all []string) {
	for _, step := range path {
		all = append(all, words(step.Name)...)
	}
	return all
}

var (
	link   = regexp.MustCompile(`https?://\S+`)
	filler = newWordSet(words("a an and are as at be by can defines field for from if in is it of on optional or " +
		"set specifies that the this to used when which will with"))
)

// descriptionWords leaves out the field's own name, with which Go comments
// start, so that a description counts as evidence of its own.
func descriptionWords(f field) wordSet {
	text := strings.TrimSpace(f.description())
	if first, rest, _ := strings.Cut(text, " "); strings.EqualFold(first, f.name()) {
		text = rest
	}
	return slices.DeleteFunc(newWordSet(words(link.ReplaceAllString(text, ""))), func(word string) bool {
		_, found := slices.BinarySearch(filler, word)
		return found
	})
}

func memberNames(f field) wordSet {
	var names []string
	for _, p := range f.element().node.Properties {
		names = append(names, strings.ToLower(p.Name))
	}
	return newWordSet(names)
}
