package page

import (
	"cmp"
	"context"
	"path"
	"runtime"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/assess/fold"
	"github.com/catalog-audit/catalog-audit/internal/assess/triage"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/parallel"
	"github.com/catalog-audit/catalog-audit/internal/base/sorting"
	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/render"
	"github.com/catalog-audit/catalog-audit/internal/render/doc"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/internal/render/text"
	"github.com/catalog-audit/catalog-audit/internal/render/view"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// overview is all that the page unpacks when it opens. Its empty lists hide the report's own.
type overview struct {
	*result.Report
	Packages  []struct{} `json:"packages,omitempty"`
	Installed []struct{} `json:"installed,omitempty"`
	Edits     []struct{} `json:"edits,omitempty"`
	Unmended  []struct{} `json:"unmended,omitempty"`
	Plan      []struct{} `json:"plan,omitempty"`
	Title     string     `json:"title"`
	IndexFile string     `json:"indexFile,omitempty"`
	// Positions holds what each position of the page's OLM switch shows, and OLM names the audit's own.
	Positions map[string]*position `json:"positions"`
	OLM       string               `json:"olm"`
	// ClassicOnly lists the audited OpenShift releases that have no OLM v1.
	ClassicOnly   []string `json:"classicOnly,omitempty"`
	OutcomeReason string   `json:"outcomeReason"`
	LosesData     bool     `json:"losesData,omitempty"`
	// Installs means that more than CRDs were compared.
	Installs   bool   `json:"installs,omitempty"`
	HarmLegend string `json:"harmLegend"`
	// Scope says what the audit judged for, and what it left out.
	Scope     string   `json:"scope"`
	Cautions  []string `json:"cautions,omitempty"`
	Unchecked []string `json:"unchecked,omitempty"`
	Waivers   []string `json:"waivers,omitempty"`
	// Overall words the problems that belong to no package.
	Overall []string `json:"overall,omitempty"`
}

// position is the overview under one OLM. Its packages are in the order in which they need attention.
type position struct {
	Packages []*row `json:"packages,omitempty"`
	News     *news  `json:"news,omitempty"`
	views    []*view.Package
}

// news leads the overview of a change or a cluster. For a change, the packages' rows have the rest of the document that the terminal shows.
type news struct {
	Title    string       `json:"title,omitempty"`
	Headline string       `json:"headline"`
	Rest     string       `json:"rest,omitempty"`
	Blocks   []*doc.Block `json:"blocks,omitempty"`
	Asides   []*doc.Block `json:"asides,omitempty"`
}

func overviewOf(r *result.Report, indexFile string) *overview {
	_, reason := view.OutcomeWords(r)
	scope := view.ScopeWords(r)
	if r.Cluster != nil {
		scope = say.Join(" ", view.ClusterScope(r), view.SetupWords(r.Settings))
	}
	return &overview{
		Report: r, Title: titleOf(r), IndexFile: indexFile, OLM: olmOf(r.Settings.OLM), ClassicOnly: release.WithoutV1(r.Settings.OpenShift),
		OutcomeReason: reason, LosesData: view.DataLoss(r) != "", Cautions: view.Cautions(r), HarmLegend: view.HarmLegend,
		Installs: r.Summary.Edges.Total == 0 || slices.ContainsFunc(r.Packages, func(p result.Package) bool { return len(p.Edges) > 0 && view.JudgedInstall(&p.Edges[0]) }),
		Scope:    scope, Waivers: lists.Map(r.Waivers, func(w result.Waiver) string {
			return say.Join(": ", say.Capitalized(string(w.Status)), view.WaiverWords(w))
		}),
		Overall: view.ProblemLinesOf([]*view.Package{view.Overall(r)}, false, render.Style{}),
	}
}

// titleOf names the packages where the source says nothing, as "." does for a pull request.
func titleOf(r *result.Report) string {
	packages := cmp.Or(say.List(fold.Names(r), 3), "The catalog")
	switch base := r.Baseline; {
	case r.Cluster != nil:
		return "The cluster"
	case base != nil && base.Commit != "":
		return packages + ": changes since commit " + base.Commit[:min(12, len(base.Commit))]
	case r.Catalog.Kind == result.FromStdin, path.Clean(r.Catalog.Source) == ".":
		return packages
	}
	return r.Catalog.Source
}

// addPackages fills in the positions, and returns the packed block of each package, or of each operator of a cluster.
// It works on a few at a time, so that memory follows the largest package and not the report.
func (o *overview) addPackages() ([]string, error) {
	r, entries := o.Report, fold.ByName(o.Report.Packages)
	count, fill := len(entries), func(b *block) { b.addPackage(entries[b.number]) }
	var plan *news
	if r.Cluster != nil {
		operators := view.Operators(r)
		plan, count, fill = clusterNews(r, operators), len(operators), func(b *block) { b.addOperator(operators[b.number]) }
	}
	packed, failures, listed := make([]string, count), make([]error, count), make([]map[string]position, count)
	err := parallel.For(context.Background(), runtime.GOMAXPROCS(0), count, func(i int) {
		b := newBlock(r, i)
		fill(b)
		b.orderFindings()
		packed[i], failures[i] = pack(b)
		failures[i], listed[i] = cmp.Or(b.err, failures[i]), b.listed
	})
	o.Positions = map[string]*position{}
	for _, olm := range switchPositions(r) {
		all := &position{News: plan}
		for _, one := range listed {
			all.Packages, all.views = append(all.Packages, one[olm].Packages...), append(all.views, one[olm].views...)
		}
		if o.Positions[olm] = all; r.Cluster == nil {
			slices.SortStableFunc(all.Packages, compareRows)
		}
		if under := reportUnder(r, olm); r.Cluster == nil && triage.IsChange(r) {
			headline := say.Sentence(say.Capitalized(view.Headline(under, all.views)))
			all.News = &news{Title: view.ChangeTitle(r), Headline: headline, Rest: view.TotalChanges(all.views).RestWords(under), Asides: text.Asides(under, all.views)}
		}
	}
	o.Unchecked = view.UncheckedLines(r, o.Positions[o.OLM].views, render.Style{})
	return packed, cmp.Or(append(failures, err)...)
}

// row is a sheet's line in the overview. Block and Sheet say where the sheet is.
type row struct {
	Name  string `json:"name"`
	Block int    `json:"block"`
	Sheet int    `json:"sheet"`
	// Stuck, Breaks and Mendable are as in triage.Harm. StuckUnknown means that the audit left out some upgrades.
	Stuck        int  `json:"stuck"`
	StuckUnknown bool `json:"stuckUnknown,omitempty"`
	Breaks       int  `json:"breaks"`
	Mendable     int  `json:"mendable"`
	// OtherFailures counts the stranded bundles and graph defects that fail the run.
	OtherFailures int          `json:"otherFailures"`
	Problems      int          `json:"problems,omitempty"`
	Deprecated    bool         `json:"deprecated,omitempty"`
	PreflightOff  bool         `json:"preflightOff,omitempty"`
	Groups        []group      `json:"groups"`
	News          []*doc.Block `json:"news,omitempty"`
	// OpenShift lists the releases for which the row is shown. Partial means that another row stands for all releases.
	OpenShift  []string `json:"openshift,omitempty"`
	Partial    bool     `json:"partial,omitempty"`
	RejectedOn string   `json:"rejectedOn,omitempty"`
	// These are set for an operator of a cluster.
	Installation string        `json:"installation,omitempty"`
	Operator     *operatorLine `json:"operator,omitempty"`

	harm                  triage.Harm
	changed, fails, quiet bool
}

// compareRows puts first the packages that a change bears on, and then those that do most harm.
func compareRows(a, b *row) int {
	return cmp.Or(sorting.TrueFirst(a.changed, b.changed), sorting.TrueFirst(a.changed && a.fails, b.changed && b.fails),
		triage.CompareHarm(a.harm, b.harm), sorting.TrueFirst(b.quiet, a.quiet))
}
