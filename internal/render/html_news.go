package render

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/assess/triage"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// The overview holds this many of a package's new causes and upgrades, and links to the rest.
const (
	newsCauses   = 9
	newsUpgrades = 12
)

// htmlChange leads the page of a run that is about a change.
type htmlChange struct {
	Title    string `json:"title"`
	Headline string `json:"headline"`
	Rest     string `json:"rest,omitempty"`
}

func htmlChangeOf(r *result.Report, views []*packageView) *htmlChange {
	if !isChange(r) {
		return nil
	}
	totals := totalChanges(views)
	return &htmlChange{changeTitle(r), sentence(capitalized(totals.headline())), totals.restWords(r)}
}

// htmlNews is what a change does to one package.
type htmlNews struct {
	Headline     string          `json:"headline"`
	Defects      []string        `json:"defects,omitempty"`
	CausesTitle  string          `json:"causesTitle,omitempty"`
	Causes       []htmlNewCause  `json:"causes,omitempty"`
	MoreCauses   int             `json:"moreCauses,omitempty"`
	Older        []htmlOlder     `json:"older,omitempty"`
	Advice       []htmlAdvice    `json:"advice,omitempty"`
	Stranded     *htmlNewlyStuck `json:"stranded,omitempty"`
	Upgrades     []htmlNewEdge   `json:"upgrades,omitempty"`
	MoreUpgrades int             `json:"moreUpgrades,omitempty"`
}

type htmlNewCause struct {
	Finding htmlBrief  `json:"finding"`
	Places  int        `json:"places"`
	About   string     `json:"about"`
	Fix     string     `json:"fix,omitempty"`
	Hop     result.Hop `json:"hop"`
}

// htmlBrief is as much of a finding as its summary shows.
type htmlBrief struct {
	htmlRole
	CRD         string        `json:"crd,omitempty"`
	Version     string        `json:"version,omitempty"`
	FromVersion string        `json:"fromVersion,omitempty"`
	Path        string        `json:"path,omitempty"`
	Message     string        `json:"message"`
	Impact      result.Impact `json:"impact,omitempty"`
}

// htmlOlder is the one line for what a release inherits, or for what was true before it.
type htmlOlder struct {
	Heading string     `json:"heading"`
	Words   string     `json:"words"`
	Hop     result.Hop `json:"hop"`
}

type htmlAdvice struct {
	Words string `json:"words"`
	Range string `json:"range,omitempty"`
}

// htmlNewlyStuck names all such bundles, and one by which to show a route.
type htmlNewlyStuck struct {
	Words   string `json:"words"`
	Label   string `json:"label"`
	Channel string `json:"channel"`
}

type htmlNewEdge struct {
	result.Hop
	Label string `json:"label"`
	Look  string `json:"look"`
	Words string `json:"words"`
	Where string `json:"where,omitempty"`
}

// htmlNews is nil if nothing is new.
func (v *packageView) htmlNews(r *result.Report) *htmlNews {
	if !isChange(r) || !v.hasNews() {
		return nil
	}
	news := &htmlNews{
		Headline: sentence(capitalized(totalChanges([]*packageView{v}).headline())), Defects: v.failingDefectLines(),
		Advice: mapped(v.Advice, func(a result.RangeAdvice) htmlAdvice { return htmlAdvice{v.adviceWords(a), advisedRange(a)} }),
	}
	if stranded := filtered(v.Stranded, newlyStranded); len(stranded) > 0 {
		last := stranded[len(stranded)-1]
		bundles := mapped(stranded, func(s result.Stranded) string { return s.Bundle })
		news.Stranded = &htmlNewlyStuck{sentence(v.bundleWords(bundles, Style{})), v.label(last.Bundle), last.Channel}
	}
	edges := v.newEdges()
	v.addNewCauses(r, news, edges)
	slices.Reverse(edges)
	slices.SortStableFunc(edges, compareEdges)
	edges, news.MoreUpgrades = firstOf(edges, newsUpgrades)
	news.Upgrades = mapped(edges, func(e *edgeView) htmlNewEdge {
		return htmlNewEdge{e.Hop(), v.label(e.From) + " → " + v.label(e.To), htmlLook(e.Verdict.Known(), e.Harmless), verdictWords(e), e.where}
	})
	return news
}

func (v *packageView) addNewCauses(r *result.Report, news *htmlNews, edges []*edgeView) {
	var causes triage.Causes[*edgeView]
	for _, e := range edges {
		for _, f := range newCauses(e) {
			causes.Add(e, e.To, triage.Sight(&e.meaning, f), e.origin(f))
		}
	}
	own := filtered(causes.Sorted(), func(c *triage.Cause[*edgeView]) bool { return c.Own })
	own, news.MoreCauses = firstOf(own, newsCauses)
	news.CausesTitle = "What changes"
	for _, c := range own {
		e, f := c.Edges[len(c.Edges)-1], c.Finding
		news.Causes = append(news.Causes, htmlNewCause{
			Finding: htmlBrief{htmlRoleOf(&e.meaning, f), f.CRD, f.Version, f.FromVersion, f.Path, f.Message, f.Impact},
			Places:  len(c.Findings), About: counted(len(c.Edges), "upgrade"), Fix: v.htmlFix(r, e, f, c.Origin), Hop: e.Hop(),
		})
	}
}

func (v *packageView) htmlFix(r *result.Report, _ *edgeView, f *result.Finding, _ triage.Origin) string {
	return findRule(r, f.Rule).Fix
}
