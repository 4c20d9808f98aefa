package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/textfile"
	"github.com/catalog-audit/catalog-audit/internal/render/jsonfmt"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

const (
	notAReport = "not a catalog-audit report"
	howToSave  = "save one with: catalog-audit check SOURCE -o json=FILE"
	cutShort   = "the report is truncated"
)

// Read reads a report that was saved as JSON or YAML, in UTF-8 or UTF-16. It
// ignores fields that a later version added. Equal findings in the entries of
// one package share their lists and their witness, so copy those before editing them.
func Read(r io.Reader) (*result.Report, error) {
	data, err := io.ReadAll(r)
	if err != nil {
		return nil, fmt.Errorf("reading the report: %w", err)
	}
	data, err = textfile.Decode(data)
	if err != nil {
		return nil, err
	}
	decode := decodeYAML
	switch text := bytes.TrimSpace(data); {
	case len(text) == 0:
		return nil, errors.New(notAReport + ": it is empty")
	case text[0] == '{':
		decode = decodeJSON
	}
	report, err := decode(data)
	if err != nil {
		return nil, err
	}
	for i := range report.Packages {
		p := &report.Packages[i]
		if err := checkReferences(p, len(report.Waivers)); err != nil {
			return nil, fmt.Errorf("the report is damaged: package %q: %w", p.Name, err)
		}
	}
	return report, nil
}

func decodeJSON(data []byte) (*result.Report, error) {
	var r result.Report
	err := unmarshal(data, &r)
	if err != nil {
		// encoding/json words the fault. It goes on past a value of the wrong type, so the version is known even then.
		err = cmp.Or(json.Unmarshal(data, &r), err)
	}
	mismatch, mistyped := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case err != nil && !mistyped:
		return nil, syntaxError(data, err)
	case r.SchemaVersion > result.SchemaVersion && bytes.Contains(data, []byte(`"packages"`)):
		return nil, fmt.Errorf("the report has schemaVersion %d, and this release reads up to %d: upgrade catalog-audit", r.SchemaVersion, result.SchemaVersion)
	case r.SchemaVersion < 1:
		return nil, errors.New(notAReport + ": it has no schemaVersion; " + howToSave)
	case mistyped:
		return nil, fmt.Errorf("the report is damaged: %s cannot be a JSON %s", mismatch.Field, mismatch.Value)
	case r.Packages == nil:
		// An image manifest, for one, has a schemaVersion too.
		return nil, errors.New(notAReport + ": it has no list of packages; " + howToSave)
	}
	return &r, nil
}

func syntaxError(data []byte, err error) error {
	if !bytes.Contains(data, []byte(`"schemaVersion"`)) {
		return errors.New(notAReport + ": it has no schemaVersion; " + howToSave)
	}
	syntax, ok := errors.AsType[*json.SyntaxError](err)
	if !ok {
		return fmt.Errorf("the report is not valid JSON: %w", err)
	}
	if errors.Is(json.NewDecoder(bytes.NewReader(data)).Decode(&struct{}{}), io.ErrUnexpectedEOF) {
		return fmt.Errorf("%s: its JSON breaks off after %d bytes", cutShort, len(data))
	}
	line := 1 + bytes.Count(data[:syntax.Offset], []byte("\n"))
	return fmt.Errorf("the report is not valid JSON: line %d: %w", line, err)
}

func decodeYAML(data []byte) (*result.Report, error) {
	if !bytes.Contains(data, []byte("schemaVersion")) {
		return nil, errors.New(notAReport + ": it has no schemaVersion; " + howToSave)
	}
	data, err := jsonfmt.FromYAML(data)
	if err != nil {
		return nil, fmt.Errorf("the report is truncated or damaged: %w", err)
	}
	r, err := decodeJSON(data)
	if err != nil {
		return nil, err
	}
	// YAML that is cut at the end of a line is still YAML.
	if n := len(r.Packages); n < r.Summary.Packages-r.Summary.UnchangedPackages || n > 0 && r.Packages[n-1].Stranded == nil {
		return nil, fmt.Errorf("%s: its YAML breaks off in package %d of %d", cutShort, n, r.Summary.Packages)
	}
	return r, nil
}

func checkReferences(p *result.Package, waivers int) error {
	held := make(map[string]bool, len(p.Findings))
	for i := range p.Findings {
		held[p.Findings[i].ID] = true
	}
	for i := range p.Edges {
		e := &p.Edges[i]
		for _, id := range slices.Concat(e.Findings, e.NewFindings) {
			if !held[id] {
				return fmt.Errorf("the edge from %q to %q names finding %q, which the package does not hold", e.From, e.To, id)
			}
		}
		for _, index := range e.Waivers {
			if index < 0 || index >= waivers {
				return fmt.Errorf("the edge from %q to %q names waiver %d, but the report holds %d", e.From, e.To, index, waivers)
			}
		}
	}
	return nil
}
