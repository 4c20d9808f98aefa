package view

import (
	"fmt"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/render"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// history sorts the causes on all of a package's edges, where every release is taken to be published.
type history struct{ Introduced, Standing []*Cause }

func (v *Package) HistoryOf(style render.Style) history {
	// rightsLine tells of the routine ones, once.
	causes := lists.Filter(v.CausesOf(v.Upgrades, (*Edge).Causes, style), func(c *Cause) bool { return style.All || !isRoutine(c.Finding) })
	return history{lists.Filter(causes, func(c *Cause) bool { return !c.Standing }), lists.Filter(causes, func(c *Cause) bool { return c.Standing })}
}

const RemediesTitle = "What can still be done"

// RemedyLines say what is left to do about published releases.
func (v *Package) RemedyLines(r *result.Report, h history, style render.Style) []string {
	var lines []string
	var told Fixes
	for _, head := range v.mendableHeads(h, style) {
		lines = append(lines, fmt.Sprintf("%s is the head of %s, so the next release can still mend it. --candidate checks such a release.",
			v.Label(head.bundle), ChannelWords(head.channels)))
		for _, c := range head.causes {
			if fix := told.of(r, c.Rule); fix != "" {
				lines = append(lines, c.Rule+": "+fix)
			}
		}
	}
	if edges := lists.Filter(v.Upgrades, (*Edge).onlyInherits); len(edges) > 0 {
		lines = append(lines, "Only what "+say.Agree(len(edges), "it inherits", "they inherit")+" rejects "+v.EdgeWords(edges, style)+".")
	}
	if len(v.Stranded) > 0 && len(v.edits(r)) == 0 {
		lines = append(lines, "A published release cannot be edited. For a stranded one, the path command looks for an entry with which the next bundle would open a route.")
	}
	if style.All {
		for _, c := range slices.Concat(h.Introduced, h.Standing) {
			if fix := told.of(r, c.Rule); fix != "" {
				lines = append(lines, "To avoid "+c.Rule+" in future: "+fix)
			}
		}
	}
	return say.NonEmpty(append(lines, v.SwitchWords(v.Upgrades), v.rightsLine(style))...)
}

// mendableHead is a head with the causes that it introduced, and then those that it keeps up.
type mendableHead struct {
	bundle   string
	channels []string
	causes   []*Cause
}

// mendableHeads gives the latest few.
func (v *Package) mendableHeads(h history, style render.Style) []mendableHead {
	var heads []mendableHead
	for _, same := range lists.Group(v.Channels, func(c result.Channel) string { return c.Head }) {
		head := same[0].Head
		own, _ := Spread(lists.Filter(h.Introduced, func(c *Cause) bool { return c.Release == head }), style.Limit(ShownItems))
		if causes := slices.Concat(own, lists.Filter(h.Standing, func(c *Cause) bool { return slices.Contains(TargetsOf(c.Edges), head) })); len(causes) > 0 {
			heads = append(heads, mendableHead{head, lists.Map(same, func(c result.Channel) string { return c.Name }), causes})
		}
	}
	slices.SortStableFunc(heads, func(a, b mendableHead) int { return v.Position[b.bundle] - v.Position[a.bundle] })
	heads, _ = lists.First(heads, style.Limit(2))
	return heads
}

// Inherits reports a finding that came with a release which the edge passes over.
func (e *Edge) Inherits(f *result.Finding) bool {
	origin := e.OriginOf(f)
	return !origin.Standing && origin.Release != e.To
}

func (e *Edge) ByOrigin(findings []*result.Finding) (own, inherited, standing []*result.Finding) {
	for _, f := range findings {
		switch origin := e.OriginOf(f); {
		case origin.Standing:
			standing = append(standing, f)
		case origin.Release == e.To:
			own = append(own, f)
		default:
			inherited = append(inherited, f)
		}
	}
	return own, inherited, standing
}

// onlyInherits reports a rejected edge whose target did nothing to earn that.
func (e *Edge) onlyInherits() bool {
	if e.Verdict != result.Rejected || e.Waived {
		return false
	}
	rejecting := e.Meaning.Failing(result.FailOnRejected)
	return len(rejecting) > 0 && !slices.ContainsFunc(rejecting, func(f *result.Finding) bool { return !e.Inherits(f) })
}

// InheritedOn is the one line for those of an edge's findings that came with published releases.
func (v *Package) InheritedOn(e *Edge, findings []*result.Finding) string {
	findings = lists.Filter(findings, func(f *result.Finding) bool { return e.Inherits(f) && !v.Editable(e.OriginOf(f).Release) })
	if len(findings) == 0 {
		return ""
	}
	releases := lists.Map(findings, func(f *result.Finding) string { return e.OriginOf(f).Release })
	return v.olderWords("Inherited from", releases, findings) + "."
}

func (v *Package) olderWords(lead string, releases []string, findings []*result.Finding) string {
	return lead + " " + v.extent(releases) + ": " + say.Count(len(findings), "finding") + " (" + say.List(v.RulesOf(findings), 2) + ")"
}
