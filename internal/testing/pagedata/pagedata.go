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
	"slices"

	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Key names an edge under one position of the page's switch, "v1" or "v0".
type Key struct{ Package, From, To, OLM string }

// Edge is what the page shows of an edge.
type Edge struct {
	Verdict  result.Verdict
	Harmless bool
	// Reasons and Hazards hold finding IDs.
	Reasons, Hazards []string
}

// Way names a bundle in a channel, under one position of the switch.
type Way struct{ Package, Channel, From, OLM string }

// Route is what the page shows of a way.
type Route struct {
	// Own holds the bundles that OLM picks, and Pinned those of a better route.
	Own, Pinned []string
	// Stranded and Detour say whether the bundle is listed as such.
	Stranded, Detour bool
}

// Page is a report's page. Of a package with several entries, it has the last.
type Page struct {
	Edges  map[Key]Edge
	Routes map[Way]Route
}

type overview struct {
	Positions map[string]struct{ Packages []row }
}

type row struct {
	Name         string
	Block, Sheet int
	Groups       []struct {
		Verdict  result.Verdict
		Harmless bool
	}
}

type block struct {
	Bodies []struct{ ID string }
	Sheets []sheet
}

type sheet struct {
	Edges []struct {
		From, To        string
		Group, Findings int
	}
	Findings []finding
	// Sets holds lists of findings, as pairs of how many to skip and to take.
	Sets              [][]int
	Stranded, Detours []struct{ Channel, Bundle string }
	Routes            struct {
		Ways []struct {
			Channel, From string
			Own, Pinned   int
		}
		Steps []struct {
			To   string
			Rest int
		}
	}
}

type finding struct {
	Body   int
	Reason result.Verdict
	Hazard bool
}

var dataBlock = regexp.MustCompile(`id="data-\w+">([^<]*)`)

// Read unpacks a page.
func Read(text []byte) (*Page, error) {
	blocks := dataBlock.FindAllSubmatch(text, -1)
	if len(blocks) == 0 {
		return nil, errors.New("the page holds no data")
	}
	var all overview
	if err := unpack(blocks[0][1], &all); err != nil {
		return nil, fmt.Errorf("the overview: %w", err)
	}
	page := &Page{map[Key]Edge{}, map[Way]Route{}}
	for olm, position := range all.Positions {
		for _, row := range position.Packages {
			var b block
			if err := unpack(blocks[row.Block+1][1], &b); err != nil {
				return nil, fmt.Errorf("package %s: %w", row.Name, err)
			}
			page.addEdges(olm, row, &b)
			page.addRoutes(olm, row.Name, &b.Sheets[row.Sheet])
		}
	}
	return page, nil
}

func (page *Page) addEdges(olm string, r row, b *block) {
	p := &b.Sheets[r.Sheet]
	for _, e := range p.Edges {
		edge := Edge{Verdict: r.Groups[e.Group].Verdict, Harmless: r.Groups[e.Group].Harmless}
		for _, f := range p.set(e.Findings) {
			if f.Reason != "" {
				edge.Reasons = append(edge.Reasons, b.Bodies[f.Body].ID)
			}
			if f.Hazard {
				edge.Hazards = append(edge.Hazards, b.Bodies[f.Body].ID)
			}
		}
		page.Edges[Key{r.Name, e.From, e.To, olm}] = edge
	}
}

func (page *Page) addRoutes(olm, name string, p *sheet) {
	follow := func(step int) (bundles []string) {
		for ; step != 0; step = p.Routes.Steps[step].Rest {
			bundles = append(bundles, p.Routes.Steps[step].To)
		}
		return bundles
	}
	for _, way := range p.Routes.Ways {
		place := struct{ Channel, Bundle string }{way.Channel, way.From}
		page.Routes[Way{name, way.Channel, way.From, olm}] = Route{
			follow(way.Own), follow(way.Pinned), slices.Contains(p.Stranded, place), slices.Contains(p.Detours, place),
		}
	}
}

func (p *sheet) set(index int) (findings []finding) {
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
