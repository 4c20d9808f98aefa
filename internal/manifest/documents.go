package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	yaml "go.yaml.in/yaml/v3"
	k8syaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/catalog-audit/catalog-audit/internal/crdtree"
	"github.com/catalog-audit/catalog-audit/internal/tree"
)

const separator = "---"

// document is one YAML document or JSON value of a file.
type document struct {
	value *tree.Value
	text  []byte
	line  int // where text starts
}

// documents splits text as the Kubernetes decoder does, and parses each part.
// On error it also returns the documents before the fault.
func (p *Parser) documents(text []byte) ([]document, error) {
	if err := tree.CheckText(text); err != nil {
		return nil, err
	}
	var documents []document
	var total tree.Extent
	var part []byte // what is left before the next separator
	for rest, line := unixLines(text), 1; len(part)+len(rest) > 0; {
		if len(part) == 0 {
			if bytes.HasPrefix(rest, []byte(separator)) {
				marker, after, _ := bytes.Cut(rest[len(separator):], []byte("\n"))
				if marker = bytes.TrimSpace(marker); len(marker) > 0 && marker[0] != '#' {
					return documents, fmt.Errorf("line %d: only a comment may follow %s", line, separator)
				}
				rest, line = after, line+1
			}
			end := nextSeparator(rest)
			part, rest = rest[:end], rest[end:]
		}
		value, after, err := p.firstDocument(part)
		if err == nil {
			err = total.Add(value)
		}
		if err != nil {
			return documents, atLine(line, err)
		}
		doc := document{value, part[:len(part)-len(after)], line}
		documents, part = append(documents, doc), after
		if len(part)+len(rest) > 0 {
			line += bytes.Count(doc.text, []byte("\n"))
		}
	}
	return documents, nil
}

// firstDocument parses text with no separator in it. Only JSON can leave a rest.
func (p *Parser) firstDocument(text []byte) (value *tree.Value, rest []byte, err error) {
	if value, rest = p.json.Parse(text); value != nil {
		return value, rest, nil
	}
	if value = p.yaml.Parse(text); value != nil {
		return value, nil, nil
	}
	value, err = tree.FromYAML(text)
	return value, nil, err
}

// lineOf is the line of the file that a fault in the document lies on, as near as can be told.
func (d document) lineOf(err error) int {
	var root yaml.Node
	fault, ok := errors.AsType[*crdtree.FieldError](err)
	if !ok || yaml.Unmarshal(d.text, &root) != nil || len(root.Content) == 0 {
		return d.line
	}
	node, line := root.Content[0], 1
	for _, step := range fault.Path {
		label, inner := child(node, step)
		if inner == nil {
			break
		}
		node, line = inner, label.Line
	}
	return d.line + line - 1
}

// child finds a mapping's key and its value, or a sequence's item twice.
func child(node *yaml.Node, step string) (label, value *yaml.Node) {
	for i, member := range node.Content {
		switch {
		case node.Kind == yaml.SequenceNode && strconv.Itoa(i) == step:
			return member, member
		case node.Kind == yaml.MappingNode && i%2 == 0 && member.Value == step:
			return member, node.Content[i+1]
		}
	}
	return nil, nil
}

// nextSeparator is the offset of the first line that starts with the separator, or len(text).
func nextSeparator(text []byte) int {
	for from := 0; ; {
		i := bytes.Index(text[from:], []byte(separator))
		if i < 0 {
			return len(text)
		}
		if from += i; from == 0 || text[from-1] == '\n' {
			return from
		}
		from += len(separator)
	}
}

// unixLines ends every line with a line feed, the last one included, as the
// Kubernetes decoder does before it parses.
func unixLines(text []byte) []byte {
	if bytes.IndexByte(text, '\r') >= 0 {
		text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	}
	if len(text) > 0 && text[len(text)-1] != '\n' {
		text = append(slices.Clip(text), '\n')
	}
	return text
}

// atLine turns the line that the YAML library counts in a document into a line of the file.
func atLine(first int, err error) error {
	message, fromLibrary := strings.CutPrefix(err.Error(), "yaml: ")
	if !fromLibrary {
		return fmt.Errorf("line %d: %w", first, err)
	}
	if place, cause, found := strings.Cut(message, ": "); found {
		if line, err := strconv.Atoi(strings.TrimPrefix(place, "line ")); err == nil {
			return fmt.Errorf("line %d: %s", first+line-1, cause)
		}
	}
	return fmt.Errorf("line %d: %s", first, message)
}

// kubernetesAgrees runs the decoder that both OLMs use on a file's own bytes, and
// reports whether it finds the same documents.
func kubernetesAgrees(data []byte, documents []document) bool {
	const sniffBytes = 4096
	decoder := k8syaml.NewYAMLOrJSONDecoder(bytes.NewReader(data), sniffBytes)
	documents = slices.DeleteFunc(slices.Clone(documents), func(d document) bool { return d.value.IsNull() })
	for {
		var found json.RawMessage
		err := decoder.Decode(&found)
		switch {
		case err != nil:
			return errors.Is(err, io.EOF) && len(documents) == 0
		case len(found) == 0 || string(found) == "null":
			continue
		case len(documents) == 0 || !bytes.Equal(found, documents[0].value.JSON()):
			return false
		}
		documents = documents[1:]
	}
}
