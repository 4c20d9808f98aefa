package catalog

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"
)

// newJSONDecoder returns a decoder as lenient as encoding/json, which opm uses.
func newJSONDecoder(r io.Reader) *jsontext.Decoder {
	return jsontext.NewDecoder(r, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

func countLines(text []byte) int { return bytes.Count(text, []byte("\n")) }

// meter counts the lines that pass through it, and stops a document that is too large.
type meter struct {
	r     io.Reader
	lines int
	size  int // bytes since the last document ended
}

func (m *meter) Read(p []byte) (int, error) {
	if m.size > MaxDocumentSize {
		return 0, errTooLarge
	}
	// Short reads keep the decoder's unread buffer small, and so cheap to count.
	n, err := m.r.Read(p[:min(len(p), readSize)])
	m.lines += countLines(p[:n])
	m.size += n
	return n, err
}

func splitJSON(r *bufio.Reader, yield func(*document, []byte) bool) error {
	m := &meter{r: r}
	dec := newJSONDecoder(m)
	for {
		text, err := dec.ReadValue()
		unread := dec.UnreadBuffer()
		line := 1 + m.lines - countLines(unread)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return locateJSONError(err, unread, dec.InputOffset(), line)
		}
		m.size = len(unread)
		d := &document{isJSON: true, offset: dec.InputOffset() - int64(len(text)), line: line - countLines(text)}
		if !yield(d, text) {
			return nil
		}
	}
}

// locateJSONError finds the line of an error in text, which starts at offset and line.
func locateJSONError(err error, text []byte, offset int64, line int) error {
	start := line + countLines(text) - countLines(bytes.TrimLeft(text, " \t\r\n"))
	if errors.Is(err, errTooLarge) {
		return &lineError{start, errTooLarge}
	}
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok {
		return err
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return &lineError{start + countLines(bytes.TrimSpace(text)),
			fmt.Errorf("%w: the file ends inside the value that starts on line %d", errJSON, start)}
	}
	line += countLines(text[:min(max(syntax.ByteOffset-offset, 0), int64(len(text)))])
	if bytes.Count([]byte(syntax.JSONPointer), []byte("/")) > MaxDepth {
		return &lineError{line, errTooDeep}
	}
	return &lineError{line, fmt.Errorf("%w: %w", errJSON, syntax.Err)}
}

// jsonParser builds the tree of one JSON value.
type jsonParser struct {
	*jsontext.Decoder
	text    []byte
	line    int
	counted int64 // the offset that line belongs to
	values  int
}

func parseJSON(text []byte, line int) ([]*node, error) {
	p := jsonParser{Decoder: newJSONDecoder(bytes.NewBuffer(text)), text: text, line: line}
	root, err := p.value()
	if err != nil {
		return nil, &lineError{p.currentLine(), err}
	}
	return []*node{root}, nil
}

func (p *jsonParser) currentLine() int {
	p.line += countLines(p.text[p.counted:p.InputOffset()])
	p.counted = p.InputOffset()
	return p.line
}

func (p *jsonParser) value() (*node, error) {
	if p.values++; p.values > MaxValues {
		return nil, errTooManyValues
	}
	n := &node{kind: kindLiteral}
	switch p.PeekKind() {
	case '{':
		n.kind = kindObject
		return n, p.container(n)
	case '[':
		n.kind = kindList
		return n, p.container(n)
	case '"':
		n.kind = kindText
	case 'n':
		n.kind = kindNull
	}
	var err error
	if n.text, err = p.scalar(); n.kind == kindNull {
		n.text = nil
	}
	n.line = p.currentLine()
	return n, err
}

// scalar returns a part of the document itself, unless the text has escapes.
func (p *jsonParser) scalar() ([]byte, error) {
	raw, err := p.ReadValue()
	if err != nil {
		return nil, err
	}
	text := p.text[p.InputOffset()-int64(len(raw)) : p.InputOffset()]
	switch {
	case text[0] != '"':
		return text, nil
	case bytes.IndexByte(text, '\\') < 0:
		return text[1 : len(text)-1], nil
	}
	// The only error left is invalid UTF-8, which is replaced as opm replaces it.
	text, _ = jsontext.AppendUnquote(nil, text)
	return text, nil
}

func (p *jsonParser) container(n *node) error {
	if _, err := p.ReadToken(); err != nil {
		return err
	}
	n.line = p.currentLine()
	depth := p.StackDepth()
	for depth <= treeDepth && p.PeekKind() != '}' && p.PeekKind() != ']' {
		var key []byte
		var err error
		if n.kind == kindObject {
			if key, err = p.scalar(); err != nil {
				return err
			}
		}
		child, err := p.value()
		if err != nil {
			return err
		}
		child.key = key
		n.children = append(n.children, child)
	}
	for p.StackDepth() >= depth {
		if _, err := p.ReadToken(); err != nil {
			return err
		}
		if p.StackDepth() > MaxDepth {
			return errTooDeep
		}
	}
	return nil
}
