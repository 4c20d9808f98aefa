package catalog

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"
)

// splitYAML cuts the stream before each "---" line. YAML allows that line in no
// scalar, so no parsing is needed.
func splitYAML(r *bufio.Reader, yield func(*document, []byte) bool) error {
	d := &document{line: 1}
	var text []byte
	atLineStart, afterDirective := true, false
	for line := 1; ; {
		piece, err := r.ReadSlice('\n')
		if atLineStart {
			if startsDocument(piece) && len(text) > 0 && !afterDirective {
				next := &document{offset: d.offset + int64(len(text)), line: line}
				if !yield(d, text) {
					return nil
				}
				d, text = next, text[:0]
			}
			afterDirective = bytes.HasPrefix(piece, []byte("%YAML ")) || bytes.HasPrefix(piece, []byte("%TAG "))
			line++
		}
		if text = append(text, piece...); len(text) > MaxDocumentSize {
			return &lineError{d.line, errTooLarge}
		}
		switch atLineStart = err == nil; {
		case errors.Is(err, io.EOF):
			yield(d, text)
			return nil
		case err != nil && !errors.Is(err, bufio.ErrBufferFull):
			return err
		}
	}
}

func startsDocument(line []byte) bool {
	rest, ok := bytes.CutPrefix(line, []byte("---"))
	return ok && (len(rest) == 0 || strings.IndexByte(" \t\r\n", rest[0]) >= 0)
}

// parseYAML returns the tree of each document in text, which starts at the given line.
func parseYAML(text []byte, line int) ([]*node, error) {
	if estimateValues(text) > MaxValues {
		return nil, &lineError{line, errTooManyValues}
	}
	docs, err := decodeYAML(text)
	if err != nil {
		return nil, locateYAMLError(text, line, err)
	}
	var roots []*node
	for _, doc := range docs {
		if _, err := (yamlMeasure{}).measure(doc, 0); err != nil {
			return nil, &lineError{line + doc.Line - 1, err}
		}
		roots = append(roots, yamlTree{firstLine: line}.value(doc, 0))
	}
	return roots, nil
}

// estimateValues counts the marks that can start a value, so that a document
// is refused before the parser has spent memory on it.
func estimateValues(text []byte) int {
	if len(text) <= MaxValues {
		return 0
	}
	count := 0
	for _, mark := range []string{"\n", "\r", ",", "[", "{", "- ", "? ", "\u0085", "\u2028", "\u2029"} {
		count += bytes.Count(text, []byte(mark))
	}
	return count - bytes.Count(text, []byte("\r\n"))
}

func decodeYAML(text []byte) ([]*yaml.Node, error) {
	var docs []*yaml.Node
	dec := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var doc yaml.Node
		if err := dec.Decode(&doc); errors.Is(err, io.EOF) {
			return docs, nil
		} else if err != nil {
			return nil, err
		}
		docs = append(docs, doc.Content...)
	}
}

// maxSearchedSize bounds the documents that are parsed repeatedly to place an error.
const maxSearchedSize = 4 << 20

// locateYAMLError finds the line at fault. The library often names the line
// where the enclosing block began, or none, so we look for the shortest run of
// lines that fails in the same way.
func locateYAMLError(text []byte, firstLine int, err error) error {
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	line := 1
	if _, scanErr := fmt.Sscanf(message, "line %d:", &line); scanErr == nil {
		_, message, _ = strings.Cut(message, ": ")
	}
	if strings.HasPrefix(message, "exceeded max depth") {
		return &lineError{firstLine + line - 1, errTooDeep}
	}
	if len(text) <= maxSearchedSize {
		var ends []int
		end := 0
		for l := range bytes.Lines(text) {
			end += len(l)
			ends = append(ends, end)
		}
		line = 1 + sort.Search(len(ends)-1, func(i int) bool {
			_, cutErr := decodeYAML(text[:ends[i]])
			return cutErr != nil && cutErr.Error() == err.Error()
		})
	}
	return &lineError{firstLine + line - 1, fmt.Errorf("%w: %s", errYAML, message)}
}
