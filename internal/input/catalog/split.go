package catalog

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/catalog-audit/catalog-audit/internal/input/tree"
)

const jsonSpace = " \t\r\n"

func countLines(text []byte) int { return bytes.Count(text, []byte("\n")) }

// splitter cuts a file into documents as opm's decoder does. A file that starts with a
// brace is JSON, unless its first or second object is not: then the rest is YAML.
type splitter struct {
	offset  int64 // of the text that is not cut yet
	line    int
	objects int // JSON objects so far
	inYAML  bool
	jsonErr error     // for the next document
	last    *document // the place of the text that next returned
}

// next is a [bufio.SplitFunc].
func (s *splitter) next(data []byte, atEOF bool) (advance int, text []byte, err error) {
	start := 0
	if !s.inYAML {
		start = len(data) - len(bytes.TrimLeft(data, jsonSpace))
		text, err = s.cutJSON(data[start:], s.line+countLines(data[:start]), atEOF)
		advance = start + len(text)
	}
	if s.inYAML {
		start = 0
		advance, text, err = s.cutYAML(data, atEOF)
	}
	line := s.line + countLines(data[:start])
	if text == nil {
		if err == nil && len(data) > MaxDocumentSize {
			err = cmp.Or(s.jsonErr, pastLimit(line, documentLimits().TooLarge()))
		}
		return 0, nil, err
	}
	s.last = &document{isJSON: !s.inYAML, offset: s.offset + int64(start), line: line, jsonErr: s.jsonErr}
	s.offset, s.line, s.jsonErr = s.offset+int64(advance), s.line+countLines(data[:advance]), nil
	return advance, text, nil
}

// cutJSON returns the value that data starts with, or nil if it needs more or has turned to YAML.
func (s *splitter) cutJSON(data []byte, line int, atEOF bool) ([]byte, error) {
	if len(data) == 0 {
		return nil, nil
	}
	if data[0] != '{' && s.objects <= 1 {
		s.inYAML = true
		return nil, nil
	}
	value, err := newDecoder(data).ReadValue()
	switch {
	case err == nil:
		s.objects++
		return data[:len(value)], nil
	case errors.Is(err, io.ErrUnexpectedEOF) && !atEOF:
		return nil, nil
	case s.objects <= 1:
		s.inYAML, s.jsonErr = true, locateJSONError(err, data, line)
		return nil, nil
	}
	return nil, locateJSONError(err, data, line)
}

func (s *splitter) cutYAML(data []byte, atEOF bool) (advance int, text []byte, err error) {
	if !atEOF {
		data = data[:bytes.LastIndexByte(data, '\n')+1] // a separator needs its whole line
	}
	text, rest, err := tree.CutYAML(data)
	switch {
	case err != nil:
		return 0, nil, &lineError{s.line + countLines(text), fmt.Errorf("%w: %w", errYAML, err)}
	case len(data) == 0 || len(text) == len(data) && !atEOF:
		return 0, nil, nil
	}
	return len(data) - len(rest), text, nil
}

// locateJSONError finds the line of an error in text, which starts at the given line.
func locateJSONError(err error, text []byte, line int) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return &lineError{line + countLines(bytes.TrimSpace(text)),
			fmt.Errorf("%w: the file ends inside the value that starts on line %d", errJSON, line)}
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		line, err = line+countLines(text[:min(syntax.ByteOffset, int64(len(text)))]), syntax.Err
	}
	return &lineError{line, fmt.Errorf("%w: %w", errJSON, err)}
}
