package view

import (
	"fmt"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/assess/triage"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/sorting"
	"github.com/catalog-audit/catalog-audit/internal/render"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// News sorts the causes on a change's edges by what its author can do about them.
type News struct {
	Edges []*Edge
	// Own can be mended in the bundles, which are not published yet.
	Own []*Cause
	// Inherited came with published releases, and standing was true of the sources and fails nothing new.
	Inherited, Standing []*Cause
	level               result.FailOn
	// OwnLeads is false if the package fails the run, and only for other reasons.
	OwnLeads bool
}

// NewsOf works it out once, as a report may be laid out several times before it fits.
func (v *Package) NewsOf(r *result.Report, style render.Style) *News {
	if v.news != nil {
		return v.news
	}
	n := &News{Edges: v.NewEdges(), level: r.Settings.FailOn}
	for _, c := range v.CausesOf(n.Edges, NewCauses, style) {
		switch {
		case c.Standing && !c.fails(n.level):
			n.Standing = append(n.Standing, c)
		case v.Editable(c.Release), c.Standing && slices.ContainsFunc(TargetsOf(c.Edges), v.Editable):
			n.Own = append(n.Own, c)
		default:
			n.Inherited = append(n.Inherited, c)
		}
	}
	failing := func(c *Cause) bool { return slices.ContainsFunc(c.Edges, func(e *Edge) bool { return e.Fails }) }
	slices.SortStableFunc(n.Own, func(a, b *Cause) int { return sorting.TrueFirst(failing(a), failing(b)) })
	n.OwnLeads = len(n.Own) > 0 && (!v.Fails() || slices.ContainsFunc(n.Own, func(c *Cause) bool { return c.fails(n.level) }))
	v.news = n
	return n
}

// Editable reports whether a bundle is not published yet, in some entry.
func (v *Package) Editable(bundle string) bool {
	return slices.ContainsFunc(v.Parts(), func(entry *Package) bool {
		if entry.unpublished == nil {
			entry.unpublished = triage.Unpublished(entry.Package)
		}
		return entry.unpublished.Has(bundle)
	})
}

// Authors names the releases in which the own causes can be mended.
func (v *Package) Authors(n *News) []string {
	var releases []string
	for _, c := range n.Own {
		releases = append(releases, c.Release)
		if c.Standing {
			releases = append(releases, lists.Filter(TargetsOf(c.Edges), v.Editable)...)
		}
	}
	return v.InVersionOrder(say.NonEmpty(releases...))
}

func (v *Package) OwnTitle(n *News) string {
	releases := v.Authors(n)
	does := func(verb string, standing bool) string {
		return say.If(slices.ContainsFunc(n.Own, func(c *Cause) bool { return c.Standing == standing }), say.Agree(len(releases), verb+"s", verb))
	}
	return "what " + v.BundleWords(releases, render.Style{}) + " " + say.Join(" or ", does("change", false), does("keep", true)) + say.If(!n.OwnLeads, ", which fails nothing")
}

// NewsTitle follows the package's name.
func (v *Package) NewsTitle(n *News) string {
	fresh := v.InVersionOrder(lists.Filter(TargetsOf(n.Edges), v.Editable))
	switch {
	case n.OwnLeads:
		return v.OwnTitle(n)
	case len(n.Own) == 0 && len(n.Inherited) > 0 && len(fresh) > 0 && !slices.ContainsFunc(n.Edges, func(e *Edge) bool { return e.Unchecked() }):
		return "nothing that " + v.BundleWords(fresh, render.Style{}) + say.Agree(len(fresh), " itself changes", " themselves change") + " stops an upgrade"
	}
	return ""
}

// InheritedWords is the one line for all that published releases brought.
func (v *Package) InheritedWords(n *News) string {
	if len(n.Inherited) == 0 {
		return ""
	}
	lead, releases := "Already published in", []string{}
	for _, c := range n.Inherited {
		if c.Standing {
			releases = append(releases, TargetsOf(c.Edges)...)
			continue
		}
		releases = append(releases, c.Release)
		if slices.ContainsFunc(c.Edges, func(e *Edge) bool { return e.To != c.Release }) {
			lead = "Inherited from"
		}
	}
	return v.olderWords(lead, releases, FindingsOf(n.Inherited)) + ", on " + v.sourceWords(EdgesOf(n.Inherited, n.Edges)) + "."
}

// Examples are the inherited causes to spell out: none beside the release's own, and otherwise the gravest few.
func (n *News) Examples(room Room, style render.Style) []*Cause {
	switch {
	case style.All:
		return slices.Concat(n.Inherited, n.Standing)
	case n.OwnLeads || room.Terse():
		return nil
	}
	shown, _ := Spread(n.Inherited, min(room.Causes, 3))
	return shown
}

// sourceWords names edges by their sources, if they have one target.
func (v *Package) sourceWords(edges []*Edge) string {
	if len(v.InVersionOrder(TargetsOf(edges))) > 1 {
		return v.EdgeWords(edges, render.Style{})
	}
	return say.Agree(len(edges), "the upgrade", "the "+say.Count(len(edges), "upgrade")) + " from " + v.BundleWords(SourcesOf(edges), render.Style{})
}

// StandingLines tell each rule once that was already true of the sources.
func (v *Package) StandingLines(causes []*Cause, edges []*Edge, style render.Style) []string {
	return lists.Map(lists.Group(causes, func(c *Cause) string { return c.Rule + say.If(style.All, c.ID) }), func(same []*Cause) string {
		lead, others := same[0], len(FindingsOf(same))-len(same[0].Findings)
		return fmt.Sprintf("%s%s (%s: %s), on %s", say.Join(": ", PlaceWords(lead.Findings, style.Limit(2), AsItIs), SharedMessage(lead.Findings)),
			say.If(others > 0, ", and "+say.Number(others)+" more like it"), lead.Rule, lead.Effect, v.EdgeWords(EdgesOf(same, edges), style))
	})
}

const StandingTitle = "Standing, as already true of the source"

func StandingWords(causes []*Cause) string {
	return say.If(len(causes) > 0, StandingTitle+": "+say.Join("; ", lists.Map(lists.Group(causes, func(c *Cause) string { return c.Rule }), func(same []*Cause) string {
		return same[0].Rule + " (" + same[0].Effect + ")"
	})...)+".")
}

// SwitchWords tells of the rejected edges for which users may switch the preflight off.
func (v *Package) SwitchWords(edges []*Edge) string {
	harmless := lists.Filter(edges, func(e *Edge) bool {
		return e.Harmless && !e.NoCluster && !slices.ContainsFunc(e.Parts(), func(part *Edge) bool { return part.Verdict == result.Rejected && !part.Harmless })
	})
	if len(harmless) == 0 {
		return ""
	}
	return "Only the preflight objects to " + v.EdgeWords(harmless, render.Style{}) + ", and only to harmless changes. Users can switch it off there; explain shows how."
}

// OtherPackageLines fold the packages whose news have the same lead.
func OtherPackageLines(r *result.Report, views []*Package, style render.Style) []string {
	type story struct {
		triage.Likeness
		fails, mended bool
	}
	lead := func(v *Package) *Cause {
		n := v.NewsOf(r, style)
		switch {
		case n.OwnLeads:
			return n.Own[0]
		case len(n.Inherited) > 0:
			return n.Inherited[0]
		}
		return nil
	}
	mended := func(v *Package) bool { return len(v.edits(r)) > 0 }
	return lists.Map(lists.Group(views, func(v *Package) story {
		if c := lead(v); c != nil {
			return story{triage.LikenessOf(c.Finding), v.Fails(), mended(v)}
		}
		return story{fails: v.Fails(), mended: mended(v)}
	}), func(same []*Package) string {
		line := say.List(lists.Map(same, func(v *Package) string { return v.Name }), 4) + ": " + TotalChanges(same).Headline() + say.If(mended(same[0]), "; the fix command has an edit")
		if c := lead(same[0]); c != nil {
			line += "; " + say.Agree(len(same), "first of all: "+SharedMessage(c.Findings)+" ("+c.Rule+")", "first of all, in each: "+c.Rule)
		}
		return line
	})
}
