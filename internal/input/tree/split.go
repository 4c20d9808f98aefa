package tree

import (
	"bytes"
	"fmt"
	"slices"
)

// Separator starts the line between two YAML documents.
const Separator = "---"

// CutYAML splits off a document as the Kubernetes decoder does. A separator on its first
// line stays in it, and the one that ends it is dropped. If none ends it, document is all
// of text. On error, document is the text before the faulty line.
func CutYAML(text []byte) (document, rest []byte, err error) {
	for from := 0; ; from = len(text) - len(rest) {
		end := from + NextSeparator(text[from:])
		if end == len(text) {
			return text, nil, nil
		}
		var marker []byte
		marker, rest, _ = bytes.Cut(text[end+len(Separator):], []byte("\n"))
		marker = bytes.TrimSpace(marker)
		if len(marker) > 0 && marker[0] != '#' {
			return text[:end], nil, fmt.Errorf("only a comment may follow %s", Separator)
		}
		if end > 0 {
			return text[:end], rest, nil
		}
	}
}

// NextSeparator is the offset of the first line that starts with the separator, or len(text).
func NextSeparator(text []byte) int {
	for from := 0; ; from += len(Separator) {
		i := bytes.Index(text[from:], []byte(Separator))
		if i < 0 {
			return len(text)
		}
		from += i
		if from == 0 || text[from-1] == '\n' {
			return from
		}
	}
}

// UnixLines ends every line with a line feed, the last one included, as the
// Kubernetes decoder does before it parses.
func UnixLines(text []byte) []byte {
	if bytes.IndexByte(text, '\r') >= 0 {
		text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	}
	if len(text) > 0 && text[len(text)-1] != '\n' {
		text = append(slices.Clip(text), '\n')
	}
	return text
}
