package cluster

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	yamlv3 "go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"sigs.k8s.io/yaml"

	"github.com/catalog-audit/catalog-audit/internal/input/tree"
)

// split calls emit with each document of a file as JSON. The items of a List come
// one by one, ahead of the rest of it, since a List may not fit in memory.
func split(file io.Reader, emit func(data []byte, item bool) error) error {
	text := bufio.NewReaderSize(decoded(file), 64<<10)
	start, _ := text.Peek(512)
	if isArchive(start) {
		return errArchive
	}
	if bytes.HasPrefix(bytes.TrimSpace(start), []byte("{")) {
		err := splitJSON(jsontext.NewDecoder(text, jsontext.AllowInvalidUTF8(true)), emit)
		if syntax, is := errors.AsType[*jsontext.SyntacticError](err); is { // its own message has the keys that lead there
			return fmt.Errorf("the JSON is broken at byte %d: %w", syntax.ByteOffset, syntax.Err)
		}
		return err
	}
	return (&yamlSplitter{emit: emit}).run(text)
}

var errArchive = errors.New("it is an archive, or compressed; unpack it first")

// isArchive knows gzip, zip, xz, zstd, bzip2 and tar.
func isArchive(start []byte) bool {
	const tarMagicAt = 257
	return slices.ContainsFunc([]string{"\x1f\x8b", "PK\x03\x04", "\xfd7zXZ", "\x28\xb5\x2f\xfd", "BZh"}, func(magic string) bool { return bytes.HasPrefix(start, []byte(magic)) }) ||
		len(start) > tarMagicAt && start[tarMagicAt-1] == 0 && bytes.HasPrefix(start[tarMagicAt:], []byte("ustar"))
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
	// firstKey is how the document starts.
	firstKey string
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
	// Output that was appended with >> has no --- before it, and kubectl writes this key first.
	if startsWord(line, []byte("apiVersion:")) && s.firstKey == "apiVersion" {
		if err := s.endDocument(); err != nil {
			return err
		}
	}
	if s.firstKey == "" && len(content) > 0 && content[0] != '#' {
		key, _, _ := bytes.Cut(line, []byte(":"))
		s.firstKey = string(key)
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
	s.dash, s.inItems, s.firstKey = nil, false, ""
	if err := s.endItem(); err != nil {
		return err
	}
	return s.flush(&s.document, false)
}

var (
	// syntaxError matches the library's messages that quote nothing of the text.
	syntaxError = regexp.MustCompile(`^yaml: (line \d+: |did not find |could not find |found |mapping |block |invalid .*UTF-8|control char)`)
	errAppended = errors.New("it has a key twice, or another document follows it; put a line of --- between documents")
)

// mayEndEarly reports whether the library may find the end of a document within the text, and read no further.
// A mapping whose first key is in the first column ends only at the marker "...".
func mayEndEarly(text []byte) bool {
	text = bytes.TrimLeft(text, "\r\n")
	return text[0] < 'a' || text[0] > 'z' || bytes.Contains(text, []byte("\n..."))
}

// toJSON refuses text of which the library would take only a part.
func toJSON(text []byte, item bool) ([]byte, error) {
	data, err := yaml.YAMLToJSONStrict(text)
	switch {
	case err != nil && syntaxError.MatchString(err.Error()):
		return nil, err
	case err != nil && strings.Contains(err.Error(), "already set in map"):
		// That library also objects to a key that overrides one from "<<", which is sound.
		if document := new(yamlv3.Node); yamlv3.Unmarshal(text, document) == nil && !tree.RepeatsKey(document) {
			return yaml.YAMLToJSON(text)
		}
		return nil, errAppended
	case err != nil:
		return nil, errors.New("it has an anchor, a tag, a key or a number that JSON cannot hold")
	case !item && mayEndEarly(text):
		in := yamlv3.NewDecoder(bytes.NewReader(text))
		if in.Decode(&yamlv3.Node{}) == nil && !errors.Is(in.Decode(&yamlv3.Node{}), io.EOF) {
			return nil, errAppended
		}
	}
	return data, nil
}

func (s *yamlSplitter) flush(c *chunk, item bool) error {
	data := bytes.TrimSpace(c.text)
	defer func() { c.text = c.text[:0] }()
	if len(data) == 0 {
		return nil
	}
	var err error
	if !json.Valid(data) {
		data, err = toJSON(c.text, item)
	}
	if err == nil {
		err = s.emit(data, item)
	}
	if err != nil {
		return fmt.Errorf("the object at line %d: %w", c.line, err)
	}
	return nil
}
