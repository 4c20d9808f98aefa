// Package yamledit changes values in YAML and JSON text, and leaves every other byte as it is:
// comments, order, quotes and indentation. The YAML libraries write a whole document anew.
package yamledit

import (
	"bytes"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// ErrUnusual means that the text has a form that cannot be edited in place, such as an alias.
var ErrUnusual = errors.New("it is written in a form that cannot be edited in place")

// Document is one YAML document or JSON value that is being edited. Its nodes keep
// their positions in the original text, so no two edits may touch the same node.
type Document struct {
	Root    *yaml.Node
	text    []byte
	lines   []int // the offset at which each starts
	splices []splice
	// expect holds the same edits to the nodes, to check the text against.
	expect []func()
}

type splice struct {
	start, end int
	text       string
}

// Edit calls change for each document that mentions a word, and returns the edited text.
func Edit(text []byte, word string, change func(*Document)) ([]byte, error) {
	if !utf8.Valid(text) {
		return nil, ErrUnusual
	}
	var edited []byte
	for _, part := range split(text) {
		d := &Document{text: part}
		if bytes.Contains(part, []byte(word)) && d.parse() {
			change(d)
		}
		result, err := d.finish()
		if err != nil {
			return nil, err
		}
		edited = append(edited, result...)
	}
	return edited, nil
}

var separator = regexp.MustCompile(`(?m)^---(\s|$)`)

// split cuts a text into a byte order mark, and YAML documents or JSON values.
func split(text []byte) (parts [][]byte) {
	if rest, marked := bytes.CutPrefix(text, []byte("\xef\xbb\xbf")); marked {
		return append([][]byte{text[:3]}, split(rest)...)
	}
	var ends []int
	for decoder := json.NewDecoder(bytes.NewReader(text)); bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) && decoder.Decode(new(json.RawMessage)) == nil; {
		ends = append(ends, int(decoder.InputOffset()))
	}
	for _, match := range separator.FindAllIndex(text, -1) {
		ends = append(ends, match[0])
	}
	start := 0
	for _, end := range slices.Sorted(slices.Values(append(ends, len(text)))) {
		parts, start = append(parts, text[start:end]), end
	}
	return parts
}

// lineBreak is what the parser counts as one.
var lineBreak = regexp.MustCompile(`\r\n|[\n\r\x{85}\x{2028}\x{2029}]`)

func (d *Document) parse() bool {
	var document yaml.Node
	if yaml.Unmarshal(d.text, &document) != nil || len(document.Content) == 0 {
		return false
	}
	d.Root = document.Content[0]
	d.lines = []int{0}
	for _, match := range lineBreak.FindAllIndex(d.text, -1) {
		d.lines = append(d.lines, match[1])
	}
	return true
}

// finish makes the splices, and refuses a text that then says anything but what was meant.
func (d *Document) finish() ([]byte, error) {
	if len(d.expect) == 0 {
		return d.text, nil
	}
	slices.SortStableFunc(d.splices, func(a, b splice) int { return a.start - b.start })
	var edited []byte
	done := 0
	for _, s := range d.splices {
		if s.start < done || s.end < s.start {
			return nil, ErrUnusual
		}
		edited, done = slices.Concat(edited, d.text[done:s.start], []byte(s.text)), s.end
	}
	edited = append(edited, d.text[done:]...)
	for _, edit := range d.expect {
		edit()
	}
	got := Document{text: edited}
	if !got.parse() || !saysSame(d.Root, got.Root) {
		return nil, ErrUnusual
	}
	return edited, nil
}

// saysSame compares nodes, and not what they decode to, as a file may repeat a key.
func saysSame(a, b *yaml.Node) bool {
	return a.Kind == b.Kind && a.Value == b.Value && a.ShortTag() == b.ShortTag() && slices.EqualFunc(inKeyOrder(a), inKeyOrder(b), saysSame)
}

func inKeyOrder(node *yaml.Node) []*yaml.Node {
	if node.Kind != yaml.MappingNode {
		return node.Content
	}
	return slices.Concat(slices.SortedStableFunc(slices.Chunk(node.Content, 2), func(x, y []*yaml.Node) int { return strings.Compare(x[0].Value, y[0].Value) })...)
}

// Get follows keys from a node, in any letter case as opm does. It gives an empty node for what is absent.
func Get(node *yaml.Node, keys ...string) *yaml.Node {
	for _, key := range keys {
		i := indexOf(node, key)
		if i < 0 {
			return &yaml.Node{}
		}
		node = node.Content[i+1]
	}
	return node
}

func indexOf(mapping *yaml.Node, key string) int {
	for i := 0; mapping.Kind == yaml.MappingNode && i < len(mapping.Content); i += 2 {
		if strings.EqualFold(mapping.Content[i].Value, key) {
			return i
		}
	}
	return -1
}

// Mappings lists the mappings at any depth under a node, itself included.
func Mappings(node *yaml.Node) (all []*yaml.Node) {
	if node.Kind == yaml.MappingNode {
		all = append(all, node)
	}
	for _, child := range node.Content {
		all = append(all, Mappings(child)...)
	}
	return all
}

// Strings lists the values of a list.
func Strings(list *yaml.Node) (values []string) {
	for _, item := range list.Content {
		values = append(values, item.Value)
	}
	return values
}
