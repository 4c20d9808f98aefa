package render

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/assess/triage"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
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
	if !triage.IsChange(r) {
		return nil
	}
	totals := totalChanges(withOverall(r, views))
	return &htmlChange{changeTitle(r), sentence(capitalized(totals.headline())), totals.restWords(r)}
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

// htmlNews is nil if nothing is new.
func (v *packageView) htmlNews(r *result.Report) *htmlNews {
	if !triage.IsChange(r) || !v.isChanged() {
		return nil
	}
	n := v.newsOf(r, Style{})
	news := &htmlNews{Headline: sentence(capitalized(totalChanges([]*packageView{v}).headline())), Parts: v.newsParts(r, n)}
	if !n.ownLeads && v.newsTitle(n) != "" {
		news.Headline += " " + sentence(capitalized(v.newsTitle(n)))
	}
	edges := slices.Clone(n.edges)
	slices.Reverse(edges)
	slices.SortStableFunc(edges, compareEdges)
	edges, news.MoreUpgrades = firstOf(edges, newsUpgrades)
	news.Upgrades = lists.Map(edges, func(e *edgeView) htmlNewEdge {
		return htmlNewEdge{e.Hop(), v.label(e.From) + " → " + v.label(e.To), htmlLook(e.Verdict.Known(), e.Harmless), verdictWords(e), e.where}
	})
	return news
}

func (v *packageView) newsParts(r *result.Report, n *news) []htmlNewsPart {
	var parts, own []htmlNewsPart
	remark := func(tone string, lines ...string) {
		parts = append(parts, lists.Map(nonEmpty(lines...), func(line string) htmlNewsPart { return htmlNewsPart{Tone: tone, Words: line} })...)
	}
	if len(n.own) > 0 {
		var told fixes
		shown, rest := spread(n.own, newsCauses)
		own = []htmlNewsPart{{Title: capitalized(v.ownTitle(n)), MoreCauses: len(rest), Causes: lists.Map(shown, func(c *cause) htmlNewCause {
			return v.newCause(c, told.ofCause(r, c))
		})}}
	}
	remark("rejected", v.failingDefectLines()...)
	for _, same := range v.problemGroups(Style{}) {
		remark("conditional", when(same[0].New, v.problemLine(same, Style{})))
	}
	if len(n.inherited) > 0 {
		parts = append(parts, htmlNewsPart{Tone: "conditional", Words: v.inheritedWords(n), Hop: lastHop(n.inherited[0])})
	}
	if examples := n.examples(fullRoom, Style{}); len(examples) > 0 {
		parts = append(parts, htmlNewsPart{Title: "The gravest of those", Causes: lists.Map(examples, func(c *cause) htmlNewCause { return v.newCause(c, "") })})
	}
	remark("plain", standingWords(n.standing))
	if stranded := lists.Filter(v.Stranded, newlyStranded); len(stranded) > 0 {
		last, bundles := stranded[len(stranded)-1], lists.Map(stranded, func(s result.Stranded) string { return s.Bundle })
		parts = append(parts, htmlNewsPart{
			Tone: "rejected", Words: "Newly stranded, with no route to a channel's head: " + sentence(v.bundleWords(bundles, Style{})),
			Route: &htmlRouteLink{v.label(last.Bundle), last.Channel},
		})
	}
	if n.ownLeads {
		return append(own, parts...)
	}
	return append(parts, own...)
}

func (v *packageView) newCause(c *cause, fix string) htmlNewCause {
	verdict := result.Worst(lists.Map(c.edges, func(e *edgeView) result.Verdict { return e.meaning.Counting.Verdict(c.Gates) })...)
	return htmlNewCause{
		Look: htmlLook(htmlIfStops(verdict), c.Impact == result.Harmless), Message: sharedMessage(c.findings), Places: placeWords(c.findings, 3, asItIs),
		Effect: joined(" · ", c.Rule, c.effect, v.originWords(c.Origin), counted(len(c.edges), "upgrade")), Fix: fix, Hop: lastHop(c),
	}
}

// lastHop is the edge of a cause that is nearest the head.
func lastHop(c *cause) result.Hop { return c.edges[len(c.edges)-1].Hop() }
