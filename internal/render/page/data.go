package page

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/assess/survey"
	"github.com/catalog-audit/catalog-audit/internal/assess/triage"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/render"
	"github.com/catalog-audit/catalog-audit/internal/render/doc"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/internal/render/text"
	"github.com/catalog-audit/catalog-audit/internal/render/view"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// htmlOverview is all that the page unpacks when it opens.
type htmlOverview struct {
	*result.Report
	Packages  []struct{}   `json:"packages,omitempty"`
	Installed []struct{}   `json:"installed,omitempty"`
	Edits     []struct{}   `json:"edits,omitempty"`
	Unmended  []struct{}   `json:"unmended,omitempty"`
	Plan      *htmlCluster `json:"plan,omitempty"`
	// Positions holds what each position of the page's switch shows, and OLM names the audit's own.
	Positions     map[string]*htmlPosition `json:"positions"`
	OLM           string                   `json:"olm"`
	OutcomeReason string                   `json:"outcomeReason"`
	LosesData     bool                     `json:"losesData,omitempty"`
	Gates         []htmlGate               `json:"gates"`
	// Installs means that more than CRDs were compared.
	Installs bool `json:"installs,omitempty"`
	// Platform says what the audit judged for.
	Platform string `json:"platform"`
	// Setup names the config file and the filters, and Cautions stand beneath the outcome.
	Setup    string   `json:"setup,omitempty"`
	Cautions []string `json:"cautions,omitempty"`
	// Gaps tells those of every package, and Overall the other problems that belong to no package.
	Gaps    []string `json:"gaps,omitempty"`
	Overall []string `json:"overall,omitempty"`
}

// htmlPosition is the overview under one OLM.
type htmlPosition struct {
	// Packages is in the order in which they need attention.
	Packages      []*htmlRow         `json:"packages,omitempty"`
	UnknownCauses []string           `json:"unknownCauses,omitempty"`
	ByRelease     []htmlReleaseTotal `json:"byRelease,omitempty"`
	News          *change            `json:"news,omitempty"`
	Notice        string             `json:"notice,omitempty"`
}

// htmlGateTitles names each gate's enforcer, and the gate beneath that heading.
var htmlGateTitles = map[result.Gate]struct{ enforcer, title string }{
	result.Preflight: {"OLM v1", "The preflight"},
	result.InstallV1: {"OLM v1", "The install"},
	result.APIServer: {"Kubernetes", "The API server"},
	result.OLMv0:     {"OLM v0", "The CRD check"},
	result.InstallV0: {"OLM v0", "The install"},
}

// htmlGate names a gate in a heading and in a sentence, and says who it is.
type htmlGate struct {
	ID       result.Gate `json:"id"`
	Enforcer string      `json:"enforcer"`
	Title    string      `json:"title"`
	Name     string      `json:"name"`
	Who      string      `json:"who"`
}

// htmlRow is a sheet's line in the overview.
type htmlRow struct {
	Name string `json:"name"`
	// Block and Sheet say where its details are.
	Block int `json:"block"`
	Sheet int `json:"sheet"`
	// Stuck and Breaks are as in triage.Harm. StuckUnknown means that the audit did not look.
	Stuck        int  `json:"stuck"`
	StuckUnknown bool `json:"stuckUnknown,omitempty"`
	Breaks       int  `json:"breaks"`
	// OtherFailures counts the stranded bundles and graph defects that fail the run.
	OtherFailures int          `json:"otherFailures"`
	Problems      int          `json:"problems,omitempty"`
	Deprecated    bool         `json:"deprecated,omitempty"`
	PreflightOff  bool         `json:"preflightOff,omitempty"`
	Candidate     bool         `json:"candidate,omitempty"`
	Groups        []htmlGroup  `json:"groups,omitempty"`
	News          []*doc.Block `json:"news,omitempty"`
	// OpenShift lists the releases for which the row is shown, and Releases words them.
	// Partial keeps it from the view of all releases.
	OpenShift  []string `json:"openshift,omitempty"`
	Releases   string   `json:"releases,omitempty"`
	Partial    bool     `json:"partial,omitempty"`
	RejectedOn string   `json:"rejectedOn,omitempty"`
	// Routed names the OLM of the sheet's routes, if it has any.
	Routed string `json:"routed,omitempty"`
	// These are set for an operator of a cluster.
	Installation string        `json:"installation,omitempty"`
	Operator     *htmlOperator `json:"operator,omitempty"`
}

// htmlGroup stands for the edges of a sheet that no filter can tell apart,
// which lets the overview apply filters without unpacking any package.
type htmlGroup struct {
	Edges    int            `json:"edges"`
	Verdict  result.Verdict `json:"verdict"`
	Counting result.GateSet `json:"counting"`
	// SwitchedOff lists the gates that would count, had the user not turned them off.
	SwitchedOff result.GateSet `json:"switchedOff,omitempty"`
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

// htmlBlock is unpacked when its package is opened.
type htmlBlock struct {
	Bodies []json.RawMessage `json:"bodies,omitempty"`
	Sheets []*htmlPackage    `json:"sheets"`
}

// htmlPackage is a sheet in full.
type htmlPackage struct {
	*result.Package
	Channels []result.Channel `json:"channels"`
	Edges    []htmlEdge       `json:"edges,omitempty"`
	Findings []htmlFinding    `json:"findings,omitempty"`
	// Sets holds each distinct list of findings once, as by htmlRuns.
	Sets [][]int `json:"sets,omitempty"`
	// Stranded, Detours and Problems also say where they hold, unless that is everywhere.
	Stranded    []htmlStranded `json:"stranded"`
	Detours     []htmlDetour   `json:"detours,omitempty"`
	Problems    []htmlProblem  `json:"problems,omitempty"`
	Unpublished []string       `json:"unpublished,omitempty"`
	Grid        *htmlGrid      `json:"grid,omitempty"`
	Routes      *htmlRoutes    `json:"routes,omitempty"`
	Plan        *htmlPlan      `json:"plan,omitempty"`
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
	// Inherits tells what came with published releases that it passes over.
	Inherits string `json:"inherits,omitempty"`
	// Quiet means that there is nothing to tell of it.
	Quiet  bool                 `json:"quiet,omitempty"`
	Switch *htmlPreflightSwitch `json:"switch,omitempty"`
}

// htmlOverviewOf leaves the positions to be added.
func htmlOverviewOf(r *result.Report, views []*view.Package) htmlOverview {
	_, reason := view.OutcomeWords(r)
	// A cluster's may start with the name of a package.
	if r.Cluster == nil || r.Summary.Outcome == result.Pass {
		reason = say.Capitalized(reason)
	}
	return htmlOverview{
		Report: r, Positions: map[string]*htmlPosition{}, Platform: view.PlatformWords(r.Settings), OLM: htmlAuditedOLM(r),
		OutcomeReason: reason, LosesData: view.DataLoss(r) != "", Installs: view.TallyAll(views).Installs, Setup: view.SetupWords(r.Settings), Cautions: view.Cautions(r),
		Gaps: view.GapLines(view.WithOverall(r, views), render.Style{}), Overall: view.ProblemLinesOf([]*view.Package{view.Overall(r)}, false, render.Style{}),
		Gates: lists.Map(result.AllGates(), func(gate result.Gate) htmlGate {
			words, titles := view.GateNames[gate], htmlGateTitles[gate]
			return htmlGate{ID: gate, Enforcer: titles.enforcer, Title: titles.title, Name: words.Name, Who: words.Who}
		}),
	}
}

// htmlPositionOf leaves the rows to be added.
func htmlPositionOf(r *result.Report, views []*view.Package) *htmlPosition {
	return &htmlPosition{
		UnknownCauses: lists.Map(view.UnknownCauses(views), (*view.UnknownCause).Words), News: changeOf(r, views),
		ByRelease: lists.Map(view.ReleaseTotals(r, views), func(total view.ReleaseTotal) htmlReleaseTotal {
			return htmlReleaseTotal{total, release.Words(total.Releases)}
		}),
	}
}

// fill makes the sheet's row, and returns its details.
func (v *htmlSheet) fill(bodies *htmlBodies) (*htmlPackage, error) {
	p := v.Package.Package
	data := &htmlPackage{
		Package: p, Grid: htmlGridOf(v.whole), Routes: v.routes(), Plan: v.plan,
		Channels: lists.Map(p.Channels, func(c result.Channel) result.Channel { c.Listed = nil; return c }),
		Stranded: lists.Map(p.Stranded, func(s result.Stranded) htmlStranded { return htmlStranded{s, v.StrandedAt(s).Where} }),
		Detours:  lists.Map(p.Detours, func(d result.Detour) htmlDetour { return htmlDetour{d, v.DetourAt(d).Where} }),
		Problems: lists.Map(p.Problems, func(p result.Problem) htmlProblem {
			return htmlProblem{p, view.OnThoseWith(v.Package, p, view.ProblemsOf)}
		}),
	}
	data.Unpublished = lists.Filter(lists.Map(p.Bundles, view.BundleName), v.Editable)
	var groups htmlTable[htmlGroup]
	for _, e := range v.Upgrades {
		group := v.groupOf(e)
		index := groups.index(fmt.Sprint(group), group)
		groups.values[index].Edges++
		edge := *e.Edge
		// The group and the findings say these.
		edge.Harmless, edge.Likely, edge.Overrides, edge.Standing = false, false, nil, nil
		edge.ChosenIn = lists.Filter(e.Channels, func(channel string) bool { return e.In.IsChosen(e, channel) })
		edge.Verdict, edge.Change, edge.Gates = group.Verdict, group.Change, edge.Gates.Known()
		data.Edges = append(data.Edges, htmlEdge{
			Edge: edge, Group: index, Where: e.Where, Quiet: e.Quiet(), Switch: htmlPreflightSwitchOn(e),
			Inherits: v.InheritedOn(e, e.Causes()),
		})
	}
	v.describe(groups.values)
	if data.Routes != nil {
		v.row.Routed = v.Platform.Line()
	}
	return data, data.addFindings(v.report, v.Package, bodies)
}

func (v *htmlSheet) describe(groups []htmlGroup) {
	row, harm := v.row, v.Harm()
	row.Name, row.Groups, row.News = v.Name, groups, text.News(v.report, v.Package)
	row.Stuck, row.Breaks = harm.Stuck, harm.Breaks
	row.StuckUnknown = harm.Stuck == 0 && slices.ContainsFunc(v.saved, func(s *survey.Saved) bool { return !s.Whole() })
	_, stranded, defects := v.Failures()
	row.OtherFailures, row.Problems, row.Deprecated, row.PreflightOff = stranded+defects, len(v.Problems), v.Deprecation != "", v.PreflightOff
	row.Candidate = slices.ContainsFunc(v.Bundles, func(b result.Bundle) bool { return b.Candidate })
	row.OpenShift, row.Releases, row.Partial, row.RejectedOn = v.OpenShift, release.Words(v.OpenShift), v.Package != v.whole, v.RejectedOn()
}

func (v *htmlSheet) groupOf(e *view.Edge) htmlGroup {
	rules := lists.Map(e.Meaning.Failing(result.FailOnRejected), func(f *result.Finding) string { return f.Rule })
	slices.Sort(rules)
	has := func(impact result.Impact) bool {
		return slices.ContainsFunc(e.Meaning.Findings, func(f *result.Finding) bool { return f.Impact == impact })
	}
	platform := e.In.Platform
	group := htmlGroup{
		Verdict: e.Verdict.Known(), Counting: e.Meaning.Counting, Rules: slices.Compact(rules), Via: e.Via, Change: e.Change, Fails: e.Fails,
		SwitchedOff: lists.Filter(result.Platform{OLM: platform.OLM}.Counting(), func(gate result.Gate) bool { return !platform.Counting().Has(gate) }),
		Breaking:    has(result.Breaking), Unproven: has(result.Unproven), Harmless: e.Harmless && e.Verdict == result.Rejected,
		Hazard: e.HasHazard(), Likely: e.Meaning.Likely, Hypothetical: e.NoCluster,
	}
	if triage.IsChange(v.report) && v.IsNew(e) {
		group.Change = result.New
	}
	return group
}
