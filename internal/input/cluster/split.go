package cluster

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"sigs.k8s.io/yaml"
)

// split calls emit with each document of a file as JSON. The items of a List come
// one by one, ahead of the rest of it, since a List may not fit in memory.
func split(file io.Reader, emit func(data []byte, item bool) error) error {
	text := bufio.NewReaderSize(decoded(file), 64<<10)
	if start, _ := text.Peek(512); bytes.HasPrefix(bytes.TrimSpace(start), []byte("{")) {
		return splitJSON(jsontext.NewDecoder(text, jsontext.AllowInvalidUTF8(true)), emit)
	}
	return (&yamlSplitter{emit: emit}).run(text)
}

func decoded(file io.Reader) io.Reader {
	return transform.NewReader(file, unicode.BOMOverride(transform.Nop))
}

func splitJSON(in *jsontext.Decoder, emit func([]byte, bool) error) error {
	for {
		if _, err := in.ReadToken(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		rest, err := membersBesideItems(in, emit)
		if err != nil {
			return err
		}
		if err := emit(rest, false); err != nil {
			return err
		}
	}
}

// membersBesideItems reads an object that has been opened.
func membersBesideItems(in *jsontext.Decoder, emit func([]byte, bool) error) ([]byte, error) {
	rest := map[string]json.RawMessage{}
	for {
		token, err := in.ReadToken()
		if err != nil {
			return nil, err
		}
		if token.Kind() == '}' {
			return json.Marshal(rest)
		}
		name := token.String()
		if name == "items" && in.PeekKind() == '[' {
			err = jsonItems(in, emit)
		} else {
			var value jsontext.Value
			value, err = in.ReadValue()
			rest[name] = bytes.Clone(value)
		}
		if err != nil {
			return nil, err
		}
	}
}

func jsonItems(in *jsontext.Decoder, emit func([]byte, bool) error) error {
	_, err := in.ReadToken()
	for err == nil && in.PeekKind() != ']' {
		var item jsontext.Value
		item, err = in.ReadValue()
		if err == nil {
			err = emit(item, true)
		}
	}
	if err == nil {
		_, err = in.ReadToken()
	}
	return err
}

// yamlSplitter cuts text where kubectl starts a document or an item, and leaves the parsing to the library.
type yamlSplitter struct {
	emit func([]byte, bool) error
	// document lacks the items of a List. item is the one that is being read.
	document, item chunk
	// dash is how the List's items start. It is nil before the first.
	dash    []byte
	inItems bool
}

type chunk struct {
	text []byte
	line int
}

func (c *chunk) add(line []byte, number int) {
	if len(c.text) == 0 {
		c.line = number
	}
	c.text = append(c.text, line...)
}

func (s *yamlSplitter) run(text *bufio.Reader) error {
	for number := 1; ; number++ {
		line, err := text.ReadBytes('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if len(line) == 0 {
			return s.endDocument()
		}
		if err := s.take(line, number); err != nil {
			return err
		}
	}
}

func (s *yamlSplitter) take(line []byte, number int) error {
	content := bytes.TrimSpace(line)
	if startsWord(line, []byte("---")) {
		err := s.endDocument()
		s.document.add(bytes.TrimSpace(line[3:]), number)
		s.document.text = append(s.document.text, '\n')
		return err
	}
	if s.inItems && s.dash == nil && startsWord(content, []byte("-")) {
		s.dash = line[:bytes.IndexByte(line, '-')+1]
	}
	switch {
	case s.dash != nil && startsWord(line, s.dash):
		err := s.endItem()
		s.item.add(line, number)
		s.item.text[len(s.dash)-1] = ' '
		return err
	case s.dash != nil && (line[0] == ' ' || len(content) == 0 || line[0] == '#'):
		s.item.add(line, number)
		return nil
	}
	s.dash, s.inItems = nil, line[0] == 'i' && string(content) == "items:"
	s.document.add(line, number)
	return s.endItem()
}

func startsWord(line, word []byte) bool {
	rest, found := bytes.CutPrefix(line, word)
	return found && (len(rest) == 0 || rest[0] <= ' ')
}

func (s *yamlSplitter) endItem() error { return s.flush(&s.item, true) }

func (s *yamlSplitter) endDocument() error {
	s.dash, s.inItems = nil, false
	if err := s.endItem(); err != nil {
		return err
	}
	return s.flush(&s.document, false)
}

func (s *yamlSplitter) flush(c *chunk, item bool) error {
	data := bytes.TrimSpace(c.text)
	defer func() { c.text = c.text[:0] }()
	if len(data) == 0 {
		return nil
	}
	var err error
	if !json.Valid(data) {
		data, err = yaml.YAMLToJSON(c.text)
	}
	if err == nil {
		err = s.emit(data, item)
	}
	if err != nil {
		return fmt.Errorf("the object at line %d: %w", c.line, err)
	}
	return nil
}
