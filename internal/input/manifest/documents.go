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

	"github.com/catalog-audit/catalog-audit/internal/input/manifest/crdtree"
	"github.com/catalog-audit/catalog-audit/internal/input/tree"
)

const separator = "---"

// document is one YAML document or JSON value of a file.
type document struct {
	value  *tree.Value
	text   []byte
	line   int // where text starts
	isJSON bool
}

// documents splits text as the Kubernetes decoder does, into any JSON objects that
// it starts with and then YAML documents. On error it also returns those before the fault.
func (p *Parser) documents(text []byte) ([]document, error) {
	if err := tree.CheckText(text); err != nil {
		return nil, err
	}
	var documents []document
	var total tree.Extent
	for rest, line := unixLines(text), 1; len(rest) > 0; {
		doc, start := document{line: line}, rest
		if len(documents) == 0 || documents[len(documents)-1].isJSON {
			doc.value, rest = p.json.Parse(start)
		}
		var err error
		if doc.isJSON = doc.value != nil; doc.isJSON {
			doc.text = start[:len(start)-len(rest)]
			rest = afterJSON(rest)
		} else if doc.text, rest, err = cutYAML(start); err != nil {
			return documents, atLine(line+bytes.Count(doc.text, []byte("\n")), err)
		} else {
			doc.value, err = p.parseYAML(doc.text)
		}
		if err == nil {
			err = total.Add(doc.value)
		}
		if err != nil {
			return documents, atLine(line, err)
		}
		if documents = append(documents, doc); len(rest) > 0 {
			line += bytes.Count(start[:len(start)-len(rest)], []byte("\n"))
		}
	}
	return documents, nil
}

// afterJSON drops the end of the line, or all that is left if that is white space.
func afterJSON(rest []byte) []byte {
	if len(bytes.TrimLeft(rest, " \t\r\n")) == 0 {
		return nil
	}
	return bytes.TrimPrefix(bytes.TrimLeft(rest, " \t"), []byte("\n"))
}

// cutYAML splits off a document. A separator on its first line stays in it, and the
// one that ends it is dropped. On error, document is the text before the faulty line.
func cutYAML(text []byte) (document, rest []byte, err error) {
	for from := 0; ; from = len(text) - len(rest) {
		end := from + nextSeparator(text[from:])
		if end == len(text) {
			return text, nil, nil
		}
		var marker []byte
		marker, rest, _ = bytes.Cut(text[end+len(separator):], []byte("\n"))
		if marker = bytes.TrimSpace(marker); len(marker) > 0 && marker[0] != '#' {
			return text[:end], nil, fmt.Errorf("only a comment may follow %s", separator)
		}
		if end > 0 {
			return text[:end], rest, nil
		}
	}
}

func (p *Parser) parseYAML(document []byte) (*tree.Value, error) {
	if value := p.yaml.Parse(bytes.TrimPrefix(document, []byte(separator+"\n"))); value != nil {
		return value, nil
	}
	return tree.FromYAML(document)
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
	message = strings.Replace(message, "cannot start any token", "cannot start any token, such as a tab or a backquote", 1)
	if place, cause, found := strings.Cut(message, ": "); found {
		if line, err := strconv.Atoi(strings.TrimPrefix(place, "line ")); err == nil {
			return fmt.Errorf("line %d: %s", first+line-1, cause)
		}
	}
	return fmt.Errorf("line %d: %s", first, message)
}

// kubernetesAgrees runs the decoder that both OLMs use on a file's own bytes, and
// reports whether it finds the same documents.
func (p *Parser) kubernetesAgrees(data []byte, documents []document) bool {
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
		}
		if value, _ := p.json.Parse(found); value != nil {
			found = value.JSON() // the decoder passes JSON on as it is spelt
		}
		if len(documents) == 0 || !bytes.Equal(found, documents[0].value.JSON()) {
			return false
		}
		documents = documents[1:]
	}
}
