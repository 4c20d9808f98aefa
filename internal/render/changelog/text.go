package changelog

import (
	"regexp"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/render/plaintext"
)

// Text from a CRD reaches the page only through code and prose.

func code(s string) string { return plaintext.Code(s) }

// longestCode is the most of a pattern, a rule or a default that helps a reader.
const longestCode = 120

// shortCode is empty for a text that is longer.
func shortCode(s string) string {
	if len(s) > longestCode {
		return ""
	}
	return code(s)
}

func codes(items []string) (spans []string) {
	for _, item := range items {
		spans = append(spans, code(item))
	}
	return spans
}

func codeList(items []string) string { return series(codes(items), "and") }

// series writes "a, b and c".
func series(items []string, conjunction string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " " + conjunction + " " + items[len(items)-1]
}

func isOrAre(items []string) string {
	if len(items) == 1 {
		return "is"
	}
	return "are"
}

var quotedWord = regexp.MustCompile("^(\\(?)[`'\"]([^`'\"]+)[`'\"](\\)?[.,;:]?)$")

// prose is a CRD's own sentences for the middle of a line, with quoted words as code.
func prose(text string) string {
	const mostWords = 60
	all := strings.Fields(strings.ReplaceAll(text, "**", ""))
	var out, plain []string
	flush := func() {
		if len(plain) > 0 {
			out, plain = append(out, plaintext.Markdown(strings.ReplaceAll(strings.Join(plain, " "), "`", ""))), nil
		}
	}
	for _, word := range all[:min(len(all), mostWords)] {
		if m := quotedWord.FindStringSubmatch(word); m != nil {
			flush()
			out = append(out, m[1]+code(m[2])+m[3])
		} else {
			plain = append(plain, word)
		}
	}
	if flush(); len(all) > mostWords {
		out = append(out, "…")
	}
	return strings.Join(out, " ")
}

const closingQuote = "”"

func quotation(text string) string {
	return "“" + prose(strings.TrimRight(text, ". \n")) + closingQuote
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func sentences(text string) (all []string) {
	var current []string
	for word := range strings.FieldsSeq(text) {
		current = append(current, word)
		if strings.HasSuffix(word, ".") && !strings.HasSuffix(word, "e.g.") && !strings.HasSuffix(word, "i.e.") {
			all, current = append(all, strings.Join(current, " ")), nil
		}
	}
	if len(current) > 0 {
		all = append(all, strings.Join(current, " "))
	}
	return all
}

// sentence ends any text with a full stop.
func sentence(text string) string {
	if text == "" || strings.HasSuffix(text, "…") {
		return text
	}
	return strings.TrimRight(text, ".,;: ") + "."
}
