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

	k8syaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/catalog-audit/catalog-audit/internal/input/manifest/crdtree"
	"github.com/catalog-audit/catalog-audit/internal/input/tree"
)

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
	if err := tree.ManifestLimits().CheckText(text); err != nil {
		return nil, err
	}
	var documents []document
	var total tree.Extent
	for text, line := tree.UnixLines(text), 1; len(text) > 0; {
		doc, rest, err := p.nextDocument(text, line, len(documents) == 0 || documents[len(documents)-1].isJSON)
		if err != nil {
			return documents, err
		}
		if err := total.Add(doc.value); err != nil {
			return documents, atLine(line, err)
		}
		documents = append(documents, doc)
		if len(rest) > 0 {
			line += bytes.Count(text[:len(text)-len(rest)], []byte("\n"))
		}
		text = rest
	}
	return documents, nil
}

// nextDocument parses the first document of text, which starts at the given line.
func (p *Parser) nextDocument(text []byte, line int, mayBeJSON bool) (doc document, rest []byte, err error) {
	if mayBeJSON {
		if value, rest := p.json.Parse(text); value != nil {
			return document{value, text[:len(text)-len(rest)], line, true}, afterJSON(rest), nil
		}
	}
	text, rest, err = tree.CutYAML(text)
	if err != nil {
		return doc, nil, atLine(line+bytes.Count(text, []byte("\n")), err)
	}
	value := p.yaml.Parse(bytes.TrimPrefix(text, []byte(tree.Separator+"\n")))
	if value == nil {
		value, err = tree.FromYAML(text)
	}
	if err != nil {
		return doc, nil, atLine(line, withoutSecret(err, text))
	}
	return document{value, text, line, false}, rest, nil
}

// afterJSON drops the end of the line, or all that is left if that is white space.
func afterJSON(rest []byte) []byte {
	if len(bytes.TrimLeft(rest, " \t\r\n")) == 0 {
		return nil
	}
	return bytes.TrimPrefix(bytes.TrimLeft(rest, " \t"), []byte("\n"))
}

// lineOf is the line in the file of the field that err names, or else the document's first line.
func (d document) lineOf(err error) int {
	fault, ok := errors.AsType[*crdtree.FieldError](err)
	if !ok || len(fault.Path) == 0 {
		return d.line
	}
	_, line := tree.NewLocator(d.text).Find(fault.Path...)
	return d.line + line - 1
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
