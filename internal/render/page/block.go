package page

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/assess/triage"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/render/text"
	"github.com/catalog-audit/catalog-audit/internal/render/view"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// block is what the page unpacks when a package is opened.
type block struct {
	Sheets []*sheet `json:"sheets"`
	// Shared holds each distinct value once, as most are the same on many sheets. Others refer to a value by its index.
	Shared   []json.RawMessage `json:"shared"`
	Findings []*finding        `json:"findings,omitempty"`
	Steps    []step            `json:"steps"`

	report *result.Report
	number int
	// listed holds the package's rows for each position of the switch.
	listed map[string]position
	err    error

	// These keep the block from working out the same thing twice.
	shared      map[string]int
	steps       map[step]int
	edges       map[*result.Edge]*edge
	occurrences map[string]map[occurrence]int
	roles       map[role]int
	causes      map[cause]int
	bodies      map[[2]string]*body
}

func newBlock(r *result.Report, number int) *block {
	return &block{
		report: r, number: number, Steps: []step{{}}, listed: map[string]position{},
		shared: map[string]int{}, steps: map[step]int{}, edges: map[*result.Edge]*edge{},
		occurrences: map[string]map[occurrence]int{}, roles: map[role]int{}, causes: map[cause]int{}, bodies: map[[2]string]*body{},
	}
}

// intern appends a value to a list, unless one with that key is there, and returns its index.
func intern[K comparable, V any](list *[]V, indexes map[K]int, key K, value V) int {
	index, known := indexes[key]
	if !known {
		index = len(*list)
		indexes[key], *list = index, append(*list, value)
	}
	return index
}

func (b *block) share(value any) int {
	text, err := json.Marshal(value)
	b.err = cmp.Or(b.err, err)
	return intern(&b.Shared, b.shared, string(text), text)
}

// sheet is a package under one OLM, on some or all of its OpenShift releases.
type sheet struct {
	*result.Package
	OLM      string     `json:"olm"`
	Findings []struct{} `json:"findings,omitempty"`
	// These are indexes in block.Shared.
	Bundles  int   `json:"bundles"`
	Channels int   `json:"channels"`
	Edges    []int `json:"edges,omitempty"`
	Ways     []int `json:"ways,omitempty"`
	// Parts lists the sheets that this one unites. Where then names, by an edge's place in Edges, the releases on which it fares worst.
	Parts       []int          `json:"parts,omitempty"`
	Where       map[int]string `json:"where,omitempty"`
	Unpublished []string       `json:"unpublished,omitempty"`
	// Guessed means that the report is too old to have the channels as written, so the ways are worked out from its edges.
	Guessed bool          `json:"guessed,omitempty"`
	Plan    *operatorPlan `json:"plan,omitempty"`
}

// addSheet takes the package as the report has it beside its view, which lists a bundle that both OLMs strand only once.
func (b *block) addSheet(r *result.Report, v *view.Package, p *result.Package) (*row, *sheet) {
	s := &sheet{
		Package: p, OLM: olmOf(v.Platform.OLM), Where: map[int]string{}, Bundles: b.share(lists.OrEmpty(p.Bundles)),
		Channels:    b.share(lists.Map(p.Channels, func(c result.Channel) result.Channel { c.Listed = nil; return c })),
		Unpublished: lists.Filter(lists.Map(p.Bundles, view.BundleName), v.Editable),
	}
	harm := v.Harm()
	_, stranded, defects := v.Failures()
	line := &row{
		Name: v.Name, Block: b.number, Sheet: len(b.Sheets), Groups: []group{}, OpenShift: v.OpenShift, RejectedOn: v.RejectedOn(),
		Stuck: harm.Stuck, Breaks: harm.Breaks, Mendable: harm.Mendable, OtherFailures: stranded + defects,
		Problems: len(v.Problems), Deprecated: v.Deprecation != "", PreflightOff: v.PreflightOff, News: text.News(r, v),
		harm: harm, changed: triage.IsChange(r) && v.IsChanged(), fails: v.Fails(), quiet: v.Quiet(),
	}
	groups := map[int]int{}
	for i, e := range v.Upgrades {
		packed := b.edgeOf(e)
		at := intern(&line.Groups, groups, packed.Group, packed.group)
		line.Groups[at].Edges++
		if s.Edges = append(s.Edges, packed.index); e.Where != "" {
			s.Where[i] = e.Where
		}
	}
	b.Sheets = append(b.Sheets, s)
	return line, s
}

type edge struct {
	result.Edge
	// Findings and Group are indexes in block.Shared. The first leads to a list of indexes in block.Findings.
	Findings int `json:"findings"`
	Group    int `json:"group"`
	// Quiet means that there is nothing to say of the edge.
	Quiet  bool             `json:"quiet,omitempty"`
	Switch *preflightSwitch `json:"switch,omitempty"`

	group group
	index int
}

// edgeOf packs an edge once, for its entry's sheet and for the sheet that unites the entries.
func (b *block) edgeOf(e *view.Edge) *edge {
	if b.edges[e.Edge] == nil {
		packed := &edge{Edge: *e.Edge, Findings: b.share(b.findingsOn(e)), Quiet: e.Quiet(), Switch: preflightSwitchOn(e), group: b.groupOf(e)}
		packed.Overrides, packed.Standing = nil, nil // The findings say these.
		packed.ChosenIn = lists.Filter(e.Channels, func(channel string) bool { return e.In.IsChosen(e, channel) })
		packed.Group, packed.Verdict, packed.Change, packed.Gates = b.share(packed.group), packed.group.Verdict, packed.group.Change, e.Gates.Known()
		packed.index, b.edges[e.Edge] = b.share(packed), packed
	}
	return b.edges[e.Edge]
}

// group stands for the edges of a sheet that no filter can tell apart, so the overview can filter without unpacking a package.
type group struct {
	Edges    int            `json:"edges,omitempty"`
	Verdict  result.Verdict `json:"verdict"`
	Counting result.GateSet `json:"counting"`
	// Rules names the rules that reject the edges.
	Rules  []string      `json:"rules,omitempty"`
	Via    []string      `json:"via,omitempty"`
	Change result.Change `json:"change,omitempty"`
	Fails  bool          `json:"fails,omitempty"`
	// These are the values of the page's impact filter.
	Breaking     bool `json:"breaking,omitempty"`
	Unproven     bool `json:"unproven,omitempty"`
	Harmless     bool `json:"harmless,omitempty"`
	Hazard       bool `json:"hazard,omitempty"`
	Likely       bool `json:"likely,omitempty"`
	Hypothetical bool `json:"hypothetical,omitempty"`
}

func (b *block) groupOf(e *view.Edge) group {
	rules := lists.Map(e.Meaning.Failing(result.FailOnRejected), func(f *result.Finding) string { return f.Rule })
	slices.Sort(rules)
	has := func(impact result.Impact) bool {
		return slices.ContainsFunc(e.Meaning.Findings, func(f *result.Finding) bool { return f.Impact == impact })
	}
	g := group{
		Verdict: e.Verdict.Known(), Counting: e.Meaning.Counting, Rules: slices.Clone(slices.Compact(rules)), Via: e.Via, Change: e.Change, Fails: e.Fails,
		Breaking: has(result.Breaking), Unproven: has(result.Unproven), Harmless: e.Harmless && e.Verdict == result.Rejected,
		Hazard: e.HasHazard(), Likely: e.Meaning.Likely, Hypothetical: e.NoCluster,
	}
	if triage.IsChange(b.report) && e.In.IsNew(e) {
		g.Change = result.New
	}
	return g
}
