// Package pagedata reads what an HTML report hands to its script, with no browser.
package pagedata

import (
	"bytes"
	"cmp"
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
}

// In a block, most numbers are indexes in Shared.
type block struct {
	Shared []json.RawMessage
	Sheets []struct {
		Edges, Ways       []int
		Stranded, Detours []struct{ Channel, Bundle string }
	}
	Findings []struct {
		Body   int
		Reason result.Verdict
		Hazard bool
	}
	Steps []struct {
		To   string
		Rest int
	}
	err error
}

func shared[T any](b *block, index int) (value T) {
	b.err = cmp.Or(b.err, json.Unmarshal(b.Shared[index], &value))
	return value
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
			if page.addRoutes(olm, row, &b); b.err != nil {
				return nil, fmt.Errorf("package %s: %w", row.Name, b.err)
			}
		}
	}
	return page, nil
}

func (page *Page) addEdges(olm string, r row, b *block) {
	for _, index := range b.Sheets[r.Sheet].Edges {
		e := shared[struct {
			From, To        string
			Group, Findings int
		}](b, index)
		edge := shared[Edge](b, e.Group)
		for _, i := range shared[[]int](b, e.Findings) {
			f := b.Findings[i]
			id := shared[struct{ ID string }](b, f.Body).ID
			if f.Reason != "" {
				edge.Reasons = append(edge.Reasons, id)
			}
			if f.Hazard {
				edge.Hazards = append(edge.Hazards, id)
			}
		}
		page.Edges[Key{r.Name, e.From, e.To, olm}] = edge
	}
}

func (page *Page) addRoutes(olm string, r row, b *block) {
	follow := func(step int) (bundles []string) {
		for ; step != 0; step = b.Steps[step].Rest {
			bundles = append(bundles, b.Steps[step].To)
		}
		return bundles
	}
	p := &b.Sheets[r.Sheet]
	for _, index := range p.Ways {
		way := shared[struct {
			Channel, From string
			Own, Pinned   int
		}](b, index)
		place := struct{ Channel, Bundle string }{way.Channel, way.From}
		page.Routes[Way{r.Name, way.Channel, way.From, olm}] = Route{
			follow(way.Own), follow(way.Pinned), slices.Contains(p.Stranded, place), slices.Contains(p.Detours, place),
		}
	}
}

func unpack(block []byte, into any) error {
	zip, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(block)))
	if err != nil {
		return err
	}
	return json.NewDecoder(zip).Decode(into)
}
