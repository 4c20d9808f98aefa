// Package pagedata reads what an HTML report hands to its script, with no browser.
package pagedata

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"

	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Key names an edge under one position of the page's switch, "v1" or "v0".
type Key struct{ Package, From, To, OLM string }

// Edge is what the page shows of an edge.
type Edge struct {
	Verdict  result.Verdict
	Harmless bool
	// Reasons and Hazards hold finding IDs, in the order of the package's findings.
	Reasons, Hazards []string
}

type byOLM[T any] struct{ V1, V0 T }

func (b byOLM[T]) under(olm string) T {
	if olm == "v0" {
		return b.V0
	}
	return b.V1
}

type overview struct {
	Packages []struct{ Groups []byOLM[meaning] }
}

type meaning struct {
	Verdict  result.Verdict
	Harmless bool
}

type role struct {
	Reason result.Verdict
	Hazard bool
}

type details struct {
	Name  string
	Edges []struct {
		From, To        string
		Group, Findings int
	}
	Findings []finding
	// Sets holds lists of findings, as pairs of how many to skip and to take.
	Sets [][]int
}

type finding struct {
	ID string
	byOLM[role]
}

var dataBlock = regexp.MustCompile(`id="data-\w+">([^<]*)`)

// Read unpacks a page.
func Read(page []byte) (map[Key]Edge, error) {
	blocks := dataBlock.FindAllSubmatch(page, -1)
	if len(blocks) == 0 {
		return nil, errors.New("the page holds no data")
	}
	var all overview
	if err := unpack(blocks[0][1], &all); err != nil {
		return nil, fmt.Errorf("the overview: %w", err)
	}
	if len(blocks)-1 != len(all.Packages) {
		return nil, fmt.Errorf("the page lists %d packages, and holds %d", len(all.Packages), len(blocks)-1)
	}
	edges := map[Key]Edge{}
	for i, row := range all.Packages {
		var p details
		if err := unpack(blocks[i+1][1], &p); err != nil {
			return nil, fmt.Errorf("package %d: %w", i, err)
		}
		for _, e := range p.Edges {
			for _, olm := range []string{"v1", "v0"} {
				edges[Key{p.Name, e.From, e.To, olm}] = edgeOf(row.Groups[e.Group].under(olm), p.set(e.Findings), olm)
			}
		}
	}
	return edges, nil
}

func edgeOf(m meaning, findings []finding, olm string) Edge {
	edge := Edge{Verdict: m.Verdict, Harmless: m.Harmless}
	for _, f := range findings {
		if f.under(olm).Reason != "" {
			edge.Reasons = append(edge.Reasons, f.ID)
		}
		if f.under(olm).Hazard {
			edge.Hazards = append(edge.Hazards, f.ID)
		}
	}
	return edge
}

func (p *details) set(index int) (findings []finding) {
	rest := p.Findings
	for runs := p.Sets[index]; len(runs) > 0; runs = runs[2:] {
		skip, take := runs[0], runs[1]
		findings = append(findings, rest[skip:skip+take]...)
		rest = rest[skip+take:]
	}
	return findings
}

func unpack(block []byte, into any) error {
	zip, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(block)))
	if err != nil {
		return err
	}
	return json.NewDecoder(zip).Decode(into)
}
