package render

import (
	"fmt"
	"slices"

	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// The types below embed the model's, and shadow the fields that the page
// takes in another form.

// htmlOverview is all that the page unpacks when it opens.
type htmlOverview struct {
	*result.Report
	Packages      []htmlRow `json:"packages,omitempty"`
	UnknownCauses []string  `json:"unknownCauses,omitempty"`
}

// htmlRow is a package's line in the overview.
type htmlRow struct {
	Name     string `json:"name"`
	Bundles  int    `json:"bundles"`
	Stranded int    `json:"stranded"`
	// NewlyStranded counts the bundles that had a route in the baseline.
	NewlyStranded int `json:"newlyStranded,omitempty"`
	// FailingStranded is the part of Summary.Failing that is not edges.
	FailingStranded int         `json:"failingStranded,omitempty"`
	Problems        int         `json:"problems,omitempty"`
	Deprecated      bool        `json:"deprecated,omitempty"`
	PreflightOff    bool        `json:"preflightOff,omitempty"`
	Candidate       bool        `json:"candidate,omitempty"`
	Groups          []htmlGroup `json:"groups,omitempty"`
}

// htmlPackage is unpacked when its package is opened.
type htmlPackage struct {
	*result.Package
	Edges    []htmlEdge    `json:"edges,omitempty"`
	Findings []htmlFinding `json:"findings,omitempty"`
	// Sets holds each distinct list of findings once, as by htmlRuns.
	Sets [][]int `json:"sets,omitempty"`
}

type htmlEdge struct {
	result.Edge
	// Findings and NewFindings are indexes in htmlPackage.Sets.
	Findings    int `json:"findings"`
	NewFindings int `json:"newFindings"`
	// Group is an index in htmlRow.Groups.
	Group int `json:"group"`
}

// htmlFinding holds JSON values as text, because JavaScript would round their
// large integers while unpacking.
type htmlFinding struct {
	result.Finding
	Old     string       `json:"old,omitempty"`
	New     string       `json:"new,omitempty"`
	Witness *htmlWitness `json:"witness,omitempty"`
	Note    bool         `json:"note,omitempty"`
}

type htmlWitness struct {
	*result.Witness
	Object string `json:"object,omitempty"`
	Update string `json:"update,omitempty"`
}

// htmlSplit divides a package into its line of the overview and its details.
func htmlSplit(p *result.Package, olm string) (htmlRow, htmlPackage, error) {
	data := htmlPackage{Package: p}
	positions := make(map[string]int, len(p.Findings))
	for i, f := range p.Findings {
		positions[f.ID] = i
		data.Findings = append(data.Findings, htmlFindingOf(f))
	}

	row := htmlRowOf(p)
	var sets htmlTable[[]int]
	var groups htmlTable[htmlGroup]
	v1, v0 := result.Platform{OLM: "v1", PreflightOff: p.PreflightOff}.Interpreter(p.Findings), result.Platform{OLM: "v0"}.Interpreter(p.Findings)
	for _, edge := range p.Edges {
		all, err := htmlPositions(edge.Findings, positions)
		if err != nil {
			return row, data, fmt.Errorf("edge from %q to %q: %w", edge.From, edge.To, err)
		}
		fresh, err := htmlPositions(edge.NewFindings, positions)
		if err != nil {
			return row, data, fmt.Errorf("new on the edge from %q to %q: %w", edge.From, edge.To, err)
		}
		group := groups.index(htmlGroupOf(&edge, v1.Meaning(&edge), v0.Meaning(&edge), olm))
		groups.values[group].Edges++
		data.Edges = append(data.Edges, htmlEdge{
			Edge: edge, Group: group,
			Findings: sets.index(htmlRuns(all)), NewFindings: sets.index(htmlRuns(fresh)),
		})
	}
	row.Groups, data.Sets = groups.values, sets.values
	return row, data, nil
}

func htmlRowOf(p *result.Package) htmlRow {
	// A bundle may be stranded in several channels, and counts once.
	stranded, newly := map[string]bool{}, map[string]bool{}
	failing := 0
	for _, s := range p.Stranded {
		if s.Fails {
			failing++
		}
		stranded[s.Bundle] = true
		if s.Change == result.New {
			newly[s.Bundle] = true
		}
	}
	return htmlRow{
		Name: p.Name, Bundles: len(p.Bundles), Stranded: len(stranded), NewlyStranded: len(newly),
		FailingStranded: failing, Problems: len(p.Problems), Deprecated: p.Deprecation != "", PreflightOff: p.PreflightOff,
		Candidate: slices.ContainsFunc(p.Bundles, func(b result.Bundle) bool { return b.Candidate }),
	}
}

func htmlFindingOf(f result.Finding) htmlFinding {
	out := htmlFinding{Finding: f, Old: string(f.Old), New: string(f.New), Note: stopsNoGate(&f) && !f.Hazard}
	if w := f.Witness; w != nil {
		out.Witness = &htmlWitness{w, string(w.Object), string(w.Update)}
	}
	return out
}

// htmlPositions turns finding IDs into ascending indexes.
func htmlPositions(ids []string, positions map[string]int) ([]int, error) {
	out := make([]int, len(ids))
	for i, id := range ids {
		position, ok := positions[id]
		if !ok {
			return nil, fmt.Errorf("the package has no finding %q", id)
		}
		out[i] = position
	}
	slices.Sort(out)
	return slices.Compact(out), nil
}

// htmlRuns writes ascending indexes as pairs: how many to skip, how many to take.
func htmlRuns(indexes []int) []int {
	runs, next := []int{}, 0
	for _, index := range indexes {
		if index != next || len(runs) == 0 {
			runs = append(runs, index-next, 0)
		}
		runs[len(runs)-1]++
		next = index + 1
	}
	return runs
}

// htmlTable numbers distinct values in order of first appearance.
type htmlTable[T any] struct {
	values  []T
	indexes map[string]int
}

func (t *htmlTable[T]) index(value T) int {
	key := fmt.Sprintf("%#v", value)
	index, ok := t.indexes[key]
	if !ok {
		if t.indexes == nil {
			t.indexes = map[string]int{}
		}
		index = len(t.values)
		t.indexes[key] = index
		t.values = append(t.values, value)
	}
	return index
}
