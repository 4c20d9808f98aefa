package render

import (
	"fmt"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/assess/triage"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/sorting"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// news sorts the causes on a change's edges by what its author can do about them.
type news struct {
	edges []*edgeView
	// own can be mended in the bundles, which are not published yet.
	own []*cause
	// inherited came with published releases, and standing was true of the sources and fails nothing new.
	inherited, standing []*cause
	level               result.FailOn
	// ownLeads is false if the package fails the run, and only for other reasons.
	ownLeads bool
}

// newsOf works it out once, as a report may be laid out several times before it fits.
func (v *packageView) newsOf(r *result.Report, style Style) *news {
	if v.news != nil {
		return v.news
	}
	n := &news{edges: v.newEdges(), level: r.Settings.FailOn}
	for _, c := range v.causesOf(n.edges, newCauses, style) {
		switch {
		case c.Standing && !c.fails(n.level):
			n.standing = append(n.standing, c)
		case v.editable(c.Release), c.Standing && slices.ContainsFunc(targetsOf(c.edges), v.editable):
			n.own = append(n.own, c)
		default:
			n.inherited = append(n.inherited, c)
		}
	}
	failing := func(c *cause) bool { return slices.ContainsFunc(c.edges, func(e *edgeView) bool { return e.Fails }) }
	slices.SortStableFunc(n.own, func(a, b *cause) int { return sorting.TrueFirst(failing(a), failing(b)) })
	n.ownLeads = len(n.own) > 0 && (!v.fails() || slices.ContainsFunc(n.own, func(c *cause) bool { return c.fails(n.level) }))
	v.news = n
	return n
}

// editable reports whether a bundle is not published yet, in some entry.
func (v *packageView) editable(bundle string) bool {
	return slices.ContainsFunc(v.parts(), func(entry *packageView) bool {
		if entry.unpublished == nil {
			entry.unpublished = triage.Unpublished(entry.Package)
		}
		return entry.unpublished.Has(bundle)
	})
}

// authors names the releases in which the own causes can be mended.
func (v *packageView) authors(n *news) []string {
	var releases []string
	for _, c := range n.own {
		releases = append(releases, c.Release)
		if c.Standing {
			releases = append(releases, lists.Filter(targetsOf(c.edges), v.editable)...)
		}
	}
	return v.inVersionOrder(nonEmpty(releases...))
}

func (v *packageView) ownTitle(n *news) string {
	releases := v.authors(n)
	does := func(verb string, standing bool) string {
		return when(slices.ContainsFunc(n.own, func(c *cause) bool { return c.Standing == standing }), agree(len(releases), verb+"s", verb))
	}
	return "what " + v.bundleWords(releases, Style{}) + " " + joined(" or ", does("change", false), does("keep", true)) + when(!n.ownLeads, ", which fails nothing")
}

// newsTitle follows the package's name.
func (v *packageView) newsTitle(n *news) string {
	fresh := v.inVersionOrder(lists.Filter(targetsOf(n.edges), v.editable))
	switch {
	case n.ownLeads:
		return v.ownTitle(n)
	case len(n.own) == 0 && len(n.inherited) > 0 && len(fresh) > 0 && !slices.ContainsFunc(n.edges, func(e *edgeView) bool { return e.Unchecked() }):
		return "nothing that " + v.bundleWords(fresh, Style{}) + agree(len(fresh), " itself changes", " themselves change") + " stops an upgrade"
	}
	return ""
}

// inheritedWords is the one line for all that published releases brought.
func (v *packageView) inheritedWords(n *news) string {
	if len(n.inherited) == 0 {
		return ""
	}
	lead, releases := "Already published in", []string{}
	for _, c := range n.inherited {
		if c.Standing {
			releases = append(releases, targetsOf(c.edges)...)
			continue
		}
		releases = append(releases, c.Release)
		if slices.ContainsFunc(c.edges, func(e *edgeView) bool { return e.To != c.Release }) {
			lead = "Inherited from"
		}
	}
	return v.olderWords(lead, releases, findingsOf(n.inherited)) + ", on " + v.sourceWords(edgesOf(n.inherited, n.edges)) + "."
}

// examples are the inherited causes to spell out: none beside the release's own, and otherwise the gravest few.
func (n *news) examples(room room, style Style) []*cause {
	switch {
	case style.All:
		return slices.Concat(n.inherited, n.standing)
	case n.ownLeads || room.terse():
		return nil
	}
	shown, _ := spread(n.inherited, min(room.causes, 3))
	return shown
}

// sourceWords names edges by their sources, if they have one target.
func (v *packageView) sourceWords(edges []*edgeView) string {
	if len(v.inVersionOrder(targetsOf(edges))) > 1 {
		return v.edgeWords(edges, Style{})
	}
	return agree(len(edges), "the upgrade", "the "+counted(len(edges), "upgrade")) + " from " + v.bundleWords(sourcesOf(edges), Style{})
}

// standingLines tell each rule once that was already true of the sources.
func (v *packageView) standingLines(causes []*cause, edges []*edgeView, style Style) []string {
	return lists.Map(lists.Group(causes, func(c *cause) string { return c.Rule + when(style.All, c.ID) }), func(same []*cause) string {
		lead, others := same[0], len(findingsOf(same))-len(same[0].findings)
		return fmt.Sprintf("%s%s (%s: %s), on %s", joined(": ", placeWords(lead.findings, style.limit(2), asItIs), sharedMessage(lead.findings)),
			when(others > 0, ", and "+number(others)+" more like it"), lead.Rule, lead.effect, v.edgeWords(edgesOf(same, edges), style))
	})
}

const standingTitle = "Standing, as already true of the source"

func standingWords(causes []*cause) string {
	return when(len(causes) > 0, standingTitle+": "+joined("; ", lists.Map(lists.Group(causes, func(c *cause) string { return c.Rule }), func(same []*cause) string {
		return same[0].Rule + " (" + same[0].effect + ")"
	})...)+".")
}

// switchWords tells of the rejected edges for which users may switch the preflight off.
func (v *packageView) switchWords(edges []*edgeView) string {
	harmless := lists.Filter(edges, func(e *edgeView) bool {
		return e.Harmless && !e.hypothetical && !slices.ContainsFunc(e.parts(), func(part *edgeView) bool { return part.Verdict == result.Rejected && !part.Harmless })
	})
	if len(harmless) == 0 {
		return ""
	}
	return "Only the preflight objects to " + v.edgeWords(harmless, Style{}) + ", and only to harmless changes. Users can switch it off there; explain shows how."
}

// otherPackageLines fold the packages whose news have the same lead.
func otherPackageLines(r *result.Report, views []*packageView, style Style) []string {
	type story struct {
		triage.Likeness
		fails, mended bool
	}
	lead := func(v *packageView) *cause {
		n := v.newsOf(r, style)
		switch {
		case n.ownLeads:
			return n.own[0]
		case len(n.inherited) > 0:
			return n.inherited[0]
		}
		return nil
	}
	mended := func(v *packageView) bool { return len(v.edits(r)) > 0 }
	return lists.Map(lists.Group(views, func(v *packageView) story {
		if c := lead(v); c != nil {
			return story{triage.LikenessOf(c.Finding), v.fails(), mended(v)}
		}
		return story{fails: v.fails(), mended: mended(v)}
	}), func(same []*packageView) string {
		line := listed(lists.Map(same, func(v *packageView) string { return v.Name }), 4) + ": " + totalChanges(same).headline() + when(mended(same[0]), "; the fix command has an edit")
		if c := lead(same[0]); c != nil {
			line += "; " + agree(len(same), "first of all: "+sharedMessage(c.findings)+" ("+c.Rule+")", "first of all, in each: "+c.Rule)
		}
		return line
	})
}
