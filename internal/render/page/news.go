package page

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/assess/triage"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/render"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/internal/render/view"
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

func htmlChangeOf(r *result.Report, views []*view.Package) *htmlChange {
	if !triage.IsChange(r) {
		return nil
	}
	totals := view.TotalChanges(view.WithOverall(r, views))
	return &htmlChange{view.ChangeTitle(r), say.Sentence(say.Capitalized(totals.Headline())), totals.RestWords(r)}
}

// htmlNews is what a change does to one package.
type htmlNews struct {
	Headline string `json:"headline"`
	// Parts is in the order in which to tell them.
	Parts        []htmlNewsPart `json:"parts,omitempty"`
	Upgrades     []htmlNewEdge  `json:"upgrades,omitempty"`
	MoreUpgrades int            `json:"moreUpgrades,omitempty"`
}

// htmlNewsPart is a list of causes under a title, or else a remark.
type htmlNewsPart struct {
	Title      string         `json:"title,omitempty"`
	Causes     []htmlNewCause `json:"causes,omitempty"`
	MoreCauses int            `json:"moreCauses,omitempty"`

	Tone  string `json:"tone,omitempty"`
	Words string `json:"words,omitempty"`
	// Hop is an upgrade, and Route a route, that shows what is meant.
	Hop   result.Hop     `json:"hop,omitzero"`
	Route *htmlRouteLink `json:"route,omitempty"`
}

type htmlRouteLink struct {
	Runs    string `json:"runs"`
	Channel string `json:"channel"`
}

type htmlNewCause struct {
	Look    string     `json:"look,omitempty"`
	Message string     `json:"message"`
	Places  string     `json:"places,omitempty"`
	Effect  string     `json:"effect"`
	Fix     string     `json:"fix,omitempty"`
	Hop     result.Hop `json:"hop"`
}

type htmlNewEdge struct {
	result.Hop
	Label string `json:"label"`
	Look  string `json:"look"`
	Words string `json:"words"`
	Where string `json:"where,omitempty"`
}

// newsOf is nil if nothing is new.
func newsOf(v *view.Package, r *result.Report) *htmlNews {
	if !triage.IsChange(r) || !v.IsChanged() {
		return nil
	}
	n := v.NewsOf(r, render.Style{})
	news := &htmlNews{Headline: say.Sentence(say.Capitalized(view.TotalChanges([]*view.Package{v}).Headline())), Parts: newsParts(v, r, n)}
	if !n.OwnLeads && v.NewsTitle(n) != "" {
		news.Headline += " " + say.Sentence(say.Capitalized(v.NewsTitle(n)))
	}
	edges := slices.Clone(n.Edges)
	slices.Reverse(edges)
	slices.SortStableFunc(edges, view.CompareEdges)
	edges, news.MoreUpgrades = lists.First(edges, newsUpgrades)
	news.Upgrades = lists.Map(edges, func(e *view.Edge) htmlNewEdge {
		return htmlNewEdge{e.Hop(), v.Label(e.From) + " → " + v.Label(e.To), htmlLook(e.Verdict.Known(), e.Harmless), view.VerdictWords(e), e.Where}
	})
	return news
}

func newsParts(v *view.Package, r *result.Report, n *view.News) []htmlNewsPart {
	var parts, own []htmlNewsPart
	remark := func(tone string, lines ...string) {
		parts = append(parts, lists.Map(say.NonEmpty(lines...), func(line string) htmlNewsPart { return htmlNewsPart{Tone: tone, Words: line} })...)
	}
	if len(n.Own) > 0 {
		var told view.Fixes
		shown, rest := view.Spread(n.Own, newsCauses)
		own = []htmlNewsPart{{Title: say.Capitalized(v.OwnTitle(n)), MoreCauses: len(rest), Causes: lists.Map(shown, func(c *view.Cause) htmlNewCause {
			return newCause(v, c, told.OfCause(r, c))
		})}}
	}
	remark("rejected", v.FailingDefectLines()...)
	for _, same := range v.ProblemGroups(render.Style{}) {
		remark("conditional", say.If(same[0].New, v.ProblemLine(same, render.Style{})))
	}
	if len(n.Inherited) > 0 {
		parts = append(parts, htmlNewsPart{Tone: "conditional", Words: v.InheritedWords(n), Hop: lastHop(n.Inherited[0])})
	}
	if examples := n.Examples(view.FullRoom, render.Style{}); len(examples) > 0 {
		parts = append(parts, htmlNewsPart{Title: "The gravest of those", Causes: lists.Map(examples, func(c *view.Cause) htmlNewCause { return newCause(v, c, "") })})
	}
	remark("plain", view.StandingWords(n.Standing))
	if stranded := lists.Filter(v.Stranded, view.NewlyStranded); len(stranded) > 0 {
		last, bundles := stranded[len(stranded)-1], lists.Map(stranded, func(s result.Stranded) string { return s.Bundle })
		parts = append(parts, htmlNewsPart{
			Tone: "rejected", Words: "Newly stranded, with no route to a channel's head: " + say.Sentence(v.BundleWords(bundles, render.Style{})),
			Route: &htmlRouteLink{v.Label(last.Bundle), last.Channel},
		})
	}
	if n.OwnLeads {
		return append(own, parts...)
	}
	return append(parts, own...)
}

func newCause(v *view.Package, c *view.Cause, fix string) htmlNewCause {
	verdict := result.Worst(lists.Map(c.Edges, func(e *view.Edge) result.Verdict { return e.Meaning.Counting.Verdict(c.Gates) })...)
	return htmlNewCause{
		Look: htmlLook(htmlIfStops(verdict), c.Impact == result.Harmless), Message: view.SharedMessage(c.Findings), Places: view.PlaceWords(c.Findings, 3, view.AsItIs),
		Effect: say.Join(" · ", c.Rule, c.Effect, v.OriginWords(c.Origin), say.Count(len(c.Edges), "upgrade")), Fix: fix, Hop: lastHop(c),
	}
}

// lastHop is the edge of a cause that is nearest the head.
func lastHop(c *view.Cause) result.Hop { return c.Edges[len(c.Edges)-1].Hop() }
