package render

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// The types below embed the model's, and shadow the fields that the page
// takes in another form.

// htmlOverview is all that the page unpacks when it opens.
type htmlOverview struct {
	*result.Report
	Packages      []htmlRow `json:"packages,omitempty"`
	UnknownCauses []string  `json:"unknownCauses,omitempty"`
	// OLM is the position of the page's switch for which the audit ran.
	OLM           string     `json:"olm"`
	OutcomeReason string     `json:"outcomeReason"`
	Gates         []htmlGate `json:"gates"`
	// Installs means that more than CRDs were compared.
	Installs bool `json:"installs,omitempty"`
	// Platform says what the audit judged for.
	Platform  string             `json:"platform"`
	ByRelease []htmlReleaseTotal `json:"byRelease,omitempty"`
}

// htmlGate names a gate in a heading and in a sentence, and says who it is.
type htmlGate struct {
	ID    result.Gate `json:"id"`
	Title string      `json:"title"`
	Name  string      `json:"name"`
	Who   string      `json:"who"`
}

// htmlRow is a package's line in the overview.
type htmlRow struct {
	Name     string `json:"name"`
	Bundles  int    `json:"bundles"`
	Stranded int    `json:"stranded"`
	// NewlyStranded counts the bundles that had a route in the baseline.
	NewlyStranded int `json:"newlyStranded,omitempty"`
	// OtherFailures counts the stranded bundles and graph defects that fail the run.
	OtherFailures int         `json:"otherFailures"`
	Problems      int         `json:"problems,omitempty"`
	Deprecated    bool        `json:"deprecated,omitempty"`
	PreflightOff  bool        `json:"preflightOff,omitempty"`
	Candidate     bool        `json:"candidate,omitempty"`
	Groups        []htmlGroup `json:"groups,omitempty"`
	// OpenShift lists the releases for which the row is shown. Partial keeps it from the view of all releases.
	OpenShift  []string `json:"openshift,omitempty"`
	Partial    bool     `json:"partial,omitempty"`
	RejectedOn string   `json:"rejectedOn,omitempty"`
}

// htmlPackage is unpacked when its package is opened.
type htmlPackage struct {
	*result.Package
	Edges []htmlEdge `json:"edges,omitempty"`
	// Findings holds a finding once for each way in which it stands on an edge.
	Findings []htmlFinding `json:"findings,omitempty"`
	// Sets holds each distinct list of findings once, as by htmlRuns.
	Sets [][]int `json:"sets,omitempty"`
	// Stranded, Detours and Problems also say where they hold, unless that is everywhere.
	Stranded []htmlStranded `json:"stranded"`
	Detours  []htmlDetour   `json:"detours,omitempty"`
	Problems []htmlProblem  `json:"problems,omitempty"`
	Grid     *htmlGrid      `json:"grid,omitempty"`
}

type htmlStranded struct {
	result.Stranded
	Where string `json:"where,omitempty"`
}

type htmlDetour struct {
	result.Detour
	Where string `json:"where,omitempty"`
}

type htmlProblem struct {
	result.Problem
	Where string `json:"where,omitempty"`
}

type htmlEdge struct {
	result.Edge
	// Findings and NewFindings are indexes in htmlPackage.Sets.
	Findings    int `json:"findings"`
	NewFindings int `json:"newFindings"`
	// Group is an index in htmlRow.Groups.
	Group int `json:"group"`
	// Where is as in edgeView.
	Where string `json:"where,omitempty"`
}

// htmlFinding holds JSON values as text, because JavaScript would round their
// large integers while unpacking.
type htmlFinding struct {
	result.Finding
	Old     string       `json:"old,omitempty"`
	New     string       `json:"new,omitempty"`
	Witness *htmlWitness `json:"witness,omitempty"`
	htmlByOLM[htmlRole]
}

type htmlWitness struct {
	*result.Witness
	Object string `json:"object,omitempty"`
	Update string `json:"update,omitempty"`
	// Patch and UpdatePatch write the status of each.
	Patch       string `json:"patch,omitempty"`
	UpdatePatch string `json:"updatePatch,omitempty"`
}

// htmlOverviewOf leaves the packages' rows to be filled in.
func htmlOverviewOf(r *result.Report, views []*packageView) htmlOverview {
	_, reason := outcomeWords(r)
	return htmlOverview{
		Report: r, Platform: platformWords(r.Settings), OLM: htmlAuditedOLM(r), OutcomeReason: capitalized(reason),
		Installs: tallyAll(views).installs, UnknownCauses: mapped(unknownCauses(views), (*unknownCause).words),
		ByRelease: mapped(releaseTotals(r, views), func(total releaseTotal) htmlReleaseTotal {
			return htmlReleaseTotal{total, release.Words(total.Releases)}
		}),
		Gates: mapped(result.AllGates(), func(gate result.Gate) htmlGate {
			words := gateNames[gate]
			return htmlGate{ID: gate, Title: capitalized(words.name), Name: words.name, Who: words.who}
		}),
	}
}

// htmlSplit divides a package into its line of the overview and its details.
func htmlSplit(r *result.Report, v htmlSheet) (htmlRow, htmlPackage, error) {
	p := v.Package
	row, data := htmlRowOf(p), htmlPackage{
		Package: p, Grid: htmlGridOf(v.whole),
		Stranded: mapped(p.Stranded, func(s result.Stranded) htmlStranded { return htmlStranded{s, v.strandedAt(s).where} }),
		Detours:  mapped(p.Detours, func(d result.Detour) htmlDetour { return htmlDetour{d, v.detourAt(d).where} }),
		Problems: mapped(p.Problems, func(p result.Problem) htmlProblem { return htmlProblem{p, onThoseWith(v.packageView, p, problemsOf)} }),
	}
	row.OpenShift, row.Partial, row.RejectedOn = p.OpenShift, v.packageView != v.whole, v.rejectedOn()
	positions := make(map[string]int, len(p.Findings))
	for i, f := range p.Findings {
		positions[f.ID] = i
	}

	readers := map[*packageView]htmlReader{}
	for _, entry := range v.parts() {
		readers[entry] = newHTMLReader(r, entry)
	}
	var groups htmlTable[htmlGroup]
	onEdges := make([][]htmlVariant, len(p.Edges))
	for i, e := range v.edges {
		edge := *e.Edge
		for _, id := range slices.Concat(edge.Findings, edge.NewFindings) {
			if _, ok := positions[id]; !ok {
				return row, data, fmt.Errorf("edge from %q to %q: the package has no finding %q", edge.From, edge.To, id)
			}
		}
		group, variants := readers[e.entry].read(&edge)
		index := groups.index(group)
		groups.values[index].Edges++
		onEdges[i] = variants
		// The group and the variants say these for each OLM.
		edge.Harmless, edge.Likely, edge.Overrides = false, false, nil
		edge.Gates = edge.Gates.Known()
		data.Edges = append(data.Edges, htmlEdge{Edge: edge, Group: index, Where: e.where})
	}
	row.Groups = groups.values
	data.addFindings(onEdges, positions)
	return row, data, nil
}

// addFindings lists the edges' findings in the package's order, and points each edge at its own.
func (data *htmlPackage) addFindings(onEdges [][]htmlVariant, positions map[string]int) {
	var distinct []htmlVariant
	indexes := map[htmlVariant]int{}
	for _, variants := range onEdges {
		for _, v := range variants {
			if _, seen := indexes[v]; !seen {
				indexes[v] = 0
				distinct = append(distinct, v)
			}
		}
	}
	slices.SortStableFunc(distinct, func(a, b htmlVariant) int { return cmp.Compare(positions[a.finding.ID], positions[b.finding.ID]) })
	for i, v := range distinct {
		indexes[v] = i
		data.Findings = append(data.Findings, htmlFindingOf(v))
	}

	var sets htmlTable[[]int]
	setOf := func(variants []htmlVariant) int {
		return sets.index(htmlRuns(mapped(variants, func(v htmlVariant) int { return indexes[v] })))
	}
	for i, variants := range onEdges {
		edge := &data.Edges[i]
		isNew := map[string]bool{}
		for _, id := range edge.Edge.NewFindings {
			isNew[id] = true
		}
		edge.Findings = setOf(variants)
		edge.NewFindings = setOf(filtered(variants, func(v htmlVariant) bool { return isNew[v.finding.ID] }))
	}
	data.Sets = sets.values
}

func htmlRowOf(p *result.Package) htmlRow {
	// A bundle may be stranded in several channels, and counts once.
	stranded, newly := map[string]bool{}, map[string]bool{}
	for _, s := range p.Stranded {
		stranded[s.Bundle] = true
		if s.Change == result.New {
			newly[s.Bundle] = true
		}
	}
	_, failingStranded, failingDefects := p.Failures()
	return htmlRow{
		Name: p.Name, Bundles: len(p.Bundles), Stranded: len(stranded), NewlyStranded: len(newly),
		OtherFailures: failingStranded + failingDefects, Problems: len(p.Problems), Deprecated: p.Deprecation != "", PreflightOff: p.PreflightOff,
		Candidate: slices.ContainsFunc(p.Bundles, func(b result.Bundle) bool { return b.Candidate }),
	}
}

func htmlFindingOf(v htmlVariant) htmlFinding {
	f := *v.finding
	f.Hazard, f.Likely = false, "" // The roles say these for each OLM.
	f.Gates = f.Gates.Combine(result.Gates{}, func(verdict, _ result.Verdict) result.Verdict { return htmlIfStops(verdict) })
	if rule.FactsAreKeys(f.Rule) {
		f.Old, f.New = nil, nil
	}
	out := htmlFinding{Finding: f, Old: string(f.Old), New: string(f.New), htmlByOLM: v.roles}
	if w := f.Witness; w != nil {
		out.Witness = &htmlWitness{w, string(w.Object), string(w.Update), statusPatch(&f, w.Object), statusPatch(&f, w.Update)}
	}
	return out
}

// htmlRuns sorts indexes, and writes them as pairs: how many to skip, how many to take.
func htmlRuns(indexes []int) []int {
	runs, next := []int{}, 0
	slices.Sort(indexes)
	for _, index := range slices.Compact(indexes) {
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
