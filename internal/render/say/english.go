// Package say puts numbers and lists into English.
package say

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
)

// Number groups thousands.
func Number(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", Number(n/1000), n%1000)
}

// Count gives a number with its noun, as in "2 upgrades".
func Count(n int, noun string) string { return Number(n) + " " + Agree(n, noun, plural(noun)) }

// Agree picks the form that goes with the number n.
func Agree(n int, one, many string) string {
	if n == 1 {
		return one
	}
	return many
}

// List joins up to limit items, or all if it is zero, as "a, b and 3 more".
func List(items []string, limit int) string {
	items, rest := lists.First(items, limit)
	if rest > 0 {
		return strings.Join(items, ", ") + " and " + Number(rest) + " more"
	}
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}

// Join joins the parts that are not empty.
func Join(separator string, parts ...string) string {
	return strings.Join(NonEmpty(parts...), separator)
}

// NonEmpty leaves out the empty parts.
func NonEmpty(parts ...string) []string {
	return lists.Filter(parts, func(s string) bool { return s != "" })
}

// If gives the text if the condition holds, and otherwise nothing.
func If(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// Some gives "3 rejected", or nothing for zero.
func Some(n int, what string) string { return If(n > 0, Number(n)+" "+what) }

// Sentence ends text with a full stop, unless it is empty or has one.
func Sentence(text string) string {
	text = strings.TrimSpace(text)
	return text + If(text != "" && !strings.HasSuffix(text, ".") && !strings.HasSuffix(text, "?"), ".")
}

// Capitalized takes text that starts with one of our own words.
func Capitalized(text string) string {
	first := min(len(text), 1)
	return strings.ToUpper(text[:first]) + text[first:]
}

// plural gives "groups of bundles" for "group of bundles".
func plural(noun string) string {
	head, rest, of := strings.Cut(noun, " of ")
	return head + "s" + If(of, " of "+rest)
}
