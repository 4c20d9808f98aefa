package render

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
)

// number groups thousands.
func number(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", number(n/1000), n%1000)
}

func counted(n int, noun string) string { return number(n) + " " + agree(n, noun, noun+"s") }

func agree(n int, one, many string) string {
	if n == 1 {
		return one
	}
	return many
}

// listed joins up to limit items, or all if it is zero, as "a, b and 3 more".
func listed(items []string, limit int) string {
	items, rest := firstOf(items, limit)
	if rest > 0 {
		return strings.Join(items, ", ") + " and " + number(rest) + " more"
	}
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}

// joined joins the parts that are not empty.
func joined(separator string, parts ...string) string {
	return strings.Join(nonEmpty(parts...), separator)
}

func nonEmpty(parts ...string) []string {
	return lists.Filter(parts, func(s string) bool { return s != "" })
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func some(n int, what string) string { return when(n > 0, number(n)+" "+what) }

// sentence ends text with a full stop, unless it is empty or has one.
func sentence(text string) string {
	text = strings.TrimSpace(text)
	return text + when(text != "" && !strings.HasSuffix(text, ".") && !strings.HasSuffix(text, "?"), ".")
}

// capitalized takes text that starts with one of our own words.
func capitalized(text string) string {
	first := min(len(text), 1)
	return strings.ToUpper(text[:first]) + text[first:]
}
