package disk

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/catalog-audit/catalog-audit/internal/base/textfile"
	"github.com/catalog-audit/catalog-audit/internal/input/tree"
)

// Document parses a file that holds one YAML or JSON mapping, within limits. Its
// nodes know their lines and spellings. An empty file gives an empty mapping.
func Document(name string, data []byte, limits tree.Limits) (*yaml.Node, error) {
	text, err := textfile.Decode(data)
	if err == nil {
		err = limits.CheckText(text)
	}
	var roots []*yaml.Node
	if err == nil {
		roots, err = tree.Nodes(tree.UnixLines(text))
	}
	if err != nil {
		return nil, Explain(name, err)
	}
	roots = slices.DeleteFunc(roots, func(n *yaml.Node) bool { return n.ShortTag() == "!!null" })
	switch {
	case len(roots) == 0:
		return &yaml.Node{Kind: yaml.MappingNode, Line: 1}, nil
	case len(roots) > 1:
		return nil, fmt.Errorf("%s:%d: a second document starts here, and the file takes only one", name, roots[1].Line)
	case roots[0].Kind != yaml.MappingNode:
		return nil, fmt.Errorf("%s:%d: expected keys and values", name, roots[0].Line)
	}
	return roots[0], Explain(name, limits.CheckNode(roots[0]))
}

// Explain gives an error of the YAML library the form "file:line: cause".
func Explain(name string, err error) error {
	if err == nil {
		return nil
	}
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	if mismatch, ok := err.(*yaml.TypeError); ok { //nolint:errorlint // the library never wraps it
		message = mismatch.Errors[0]
		if before, wanted, found := strings.Cut(message, " into "); found {
			line, _, _ := strings.Cut(before, ": ")
			message = line + ": expected " + shapeOf(wanted) + " here"
		}
	}
	if located, found := strings.CutPrefix(message, "line "); found {
		return fmt.Errorf("%s:%s", name, located)
	}
	return fmt.Errorf("%s: %s", name, message)
}

// shapeOf words a Go type for those who write YAML.
func shapeOf(goType string) string {
	switch {
	case strings.HasPrefix(goType, "[]"):
		return "a list"
	case goType == "string":
		return "one value"
	case goType == "bool":
		return "true or false"
	}
	return "keys and values"
}
