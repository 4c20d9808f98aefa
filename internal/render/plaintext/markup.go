package plaintext

import (
	"fmt"
	"html"
	"regexp"
	"strings"
)

// Code returns s as a Markdown code span, in which GitHub sees no markup, link or mention.
func Code(s string) string {
	s = Line(s)
	fence := fenceFor(s, "`")
	if s == "" || strings.Trim(s, "` ") != s {
		s = " " + s + " "
	}
	return fence + s + fence
}

// CodeBlock returns lines as a fenced block that none of them can end. It is empty if they are.
func CodeBlock(language, lines string) string {
	if lines == "" {
		return ""
	}
	var body strings.Builder
	for line := range strings.Lines(lines) {
		body.WriteString(LogLine(Line(strings.TrimSuffix(line, "\n"))) + "\n")
	}
	fence := fenceFor(lines, "```")
	return fence + language + "\n" + body.String() + fence
}

// fenceFor lengthens a run of backticks until s does not hold it.
func fenceFor(s, fence string) string {
	for strings.Contains(s, fence) {
		fence += "`"
	}
	return fence
}

var ordinaryWord = regexp.MustCompile(`^\(?(?:[\p{L}\p{N}]+(?:(?:[-'/,]\p{L}|[-.,]\p{N})[\p{L}\p{N}]*)*|--[a-z]+(?:-[a-z]+)*|->?|\.\.)\)?[.,;:]?$`)

// linked finds the ordinary words of which GitHub makes a link: to a site, or to an issue.
var linked = regexp.MustCompile(`(?i)^\(?www\.|\bgh-\d`)

// wordOrQuote keeps a value in double quotes together, so that it goes into one code span.
var wordOrQuote = regexp.MustCompile(`"[^"]*"\S*|\S+`)

// Markdown returns sentences as Markdown for the middle of a line. Ordinary
// words stay as they are, and all others go into code spans: a backslash would
// stop markup, but not a mention or a bare link.
func Markdown(s string) string { return markUp(s, Code) }

// HTML is [Markdown] for the inside of an HTML element in a Markdown text.
func HTML(s string) string {
	return markUp(s, func(code string) string { return "<code>" + html.EscapeString(Line(code)) + "</code>" })
}

func markUp(s string, asCode func(string) string) string {
	var out, odd []string
	flush := func() {
		if len(odd) == 0 {
			return
		}
		text := strings.Join(odd, " ")
		code := strings.TrimRight(text, ".,;:")
		if !strings.Contains(code, "(") {
			code = strings.TrimSuffix(code, ")")
		}
		if code == "" {
			code = text
		}
		out, odd = append(out, asCode(code)+text[len(code):]), nil
	}
	for _, word := range wordOrQuote.FindAllString(strings.Join(strings.Fields(s), " "), -1) {
		if ordinaryWord.MatchString(word) && !linked.MatchString(word) {
			flush()
			out = append(out, word)
		} else {
			odd = append(odd, word)
		}
	}
	flush()
	return strings.Join(out, " ")
}

// Mermaid returns s as a quoted Mermaid label, with an entity for every
// character that could be syntax, HTML or Markdown.
func Mermaid(s string) string {
	var b strings.Builder
	for _, r := range Line(s) {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || strings.ContainsRune(" .,+-()", r) {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, "#%d;", r)
		}
	}
	if b.Len() == 0 {
		return `" "`
	}
	return `"` + b.String() + `"`
}
