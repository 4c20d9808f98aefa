package catalog

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"sort"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/catalog-audit/catalog-audit/internal/input/tree"
	"github.com/catalog-audit/catalog-audit/internal/input/yamlblock"
)

// onlyDirectives matches what stands above the first separator in a file with a %YAML line.
var onlyDirectives = regexp.MustCompile(`\A((%YAML .*|%TAG .*|#.*|)\n)*\z`)

// yamlToJSON converts a document as opm does.
func (d *document) yamlToJSON(text []byte) ([]byte, error) {
	text = tree.UnixLines(text)
	// A parser keeps all that it has seen, so each document gets its own.
	if value := yamlblock.NewParser().Parse(bytes.TrimPrefix(text, []byte(tree.Separator+"\n"))); value != nil {
		return value.JSON(), nil
	}
	if onlyDirectives.Match(text) {
		return []byte("null"), nil
	}
	roots, err := tree.Nodes(text)
	if err != nil {
		return nil, cmp.Or(d.jsonErr, locateYAMLError(text, d.line, err))
	}
	if len(roots) > 1 { // the conversion would drop all but the first
		return nil, &lineError{d.line, errors.New(`a "---" follows a line break that OLM and opm do not know; save the file with LF or CRLF line endings`)}
	}
	for _, root := range roots {
		if err := documentLimits().CheckNode(root); err != nil {
			return nil, pastLimit(d.line, err)
		}
	}
	converted, err := yaml.YAMLToJSON(text)
	if err != nil {
		return nil, &lineError{d.line, fmt.Errorf("%w: %s", errYAML, strings.TrimPrefix(err.Error(), "yaml: "))}
	}
	return converted, nil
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
		return pastLimit(firstLine+line-1, documentLimits().TooDeep())
	}
	if len(text) <= maxSearchedSize {
		var ends []int
		end := 0
		for l := range bytes.Lines(text) {
			end += len(l)
			ends = append(ends, end)
		}
		line = 1 + sort.Search(len(ends)-1, func(i int) bool {
			_, cutErr := tree.Nodes(text[:ends[i]])
			return cutErr != nil && cutErr.Error() == err.Error()
		})
	}
	return &lineError{firstLine + line - 1, fmt.Errorf("%w: %s", errYAML, message)}
}
