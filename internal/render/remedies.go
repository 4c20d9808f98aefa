package render

import (
	"fmt"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// history sorts the causes on all of a package's edges, where every release is taken to be published.
type history struct{ introduced, standing []*cause }

func (v *packageView) historyOf(style Style) history {
	// rightsLine tells of the routine ones, once.
	causes := lists.Filter(v.causesOf(v.edges, (*edgeView).causes, style), func(c *cause) bool { return style.All || !isRoutine(c.Finding) })
	return history{lists.Filter(causes, func(c *cause) bool { return !c.Standing }), lists.Filter(causes, func(c *cause) bool { return c.Standing })}
}

const remediesTitle = "What can still be done"

// remedyLines say what is left to do about published releases.
func (v *packageView) remedyLines(r *result.Report, h history, style Style) []string {
	var lines []string
	var told fixes
	for _, head := range v.mendableHeads(h, style) {
		lines = append(lines, fmt.Sprintf("%s is the head of %s, so the next release can still mend it. --candidate checks such a release.",
			v.label(head.bundle), channelWords(head.channels)))
		for _, c := range head.causes {
			if fix := told.of(r, c.Rule); fix != "" {
				lines = append(lines, c.Rule+": "+fix)
			}
		}
	}
	if edges := lists.Filter(v.edges, (*edgeView).onlyInherits); len(edges) > 0 {
		lines = append(lines, "Only what "+agree(len(edges), "it inherits", "they inherit")+" rejects "+v.edgeWords(edges, style)+".")
	}
	if len(v.Stranded) > 0 && len(v.edits(r)) == 0 {
		lines = append(lines, "A published release cannot be edited. For a stranded one, the path command looks for an entry with which the next bundle would open a route.")
	}
	if style.All {
		for _, c := range slices.Concat(h.introduced, h.standing) {
			if fix := told.of(r, c.Rule); fix != "" {
				lines = append(lines, "To avoid "+c.Rule+" in future: "+fix)
			}
		}
	}
	return nonEmpty(append(lines, v.switchWords(v.edges), v.rightsLine(style))...)
}

// mendableHead is a head with the causes that it introduced, and then those that it keeps up.
type mendableHead struct {
	bundle   string
	channels []string
	causes   []*cause
}

// mendableHeads gives the latest few.
func (v *packageView) mendableHeads(h history, style Style) []mendableHead {
	var heads []mendableHead
	for _, same := range lists.Group(v.Channels, func(c result.Channel) string { return c.Head }) {
		head := same[0].Head
		own, _ := spread(lists.Filter(h.introduced, func(c *cause) bool { return c.Release == head }), style.limit(shownItems))
		if causes := slices.Concat(own, lists.Filter(h.standing, func(c *cause) bool { return slices.Contains(targetsOf(c.edges), head) })); len(causes) > 0 {
			heads = append(heads, mendableHead{head, lists.Map(same, func(c result.Channel) string { return c.Name }), causes})
		}
	}
	slices.SortStableFunc(heads, func(a, b mendableHead) int { return v.position[b.bundle] - v.position[a.bundle] })
	heads, _ = firstOf(heads, style.limit(2))
	return heads
}

// inherits reports a finding that came with a release which the edge passes over.
func (e *edgeView) inherits(f *result.Finding) bool {
	origin := e.origin(f)
	return !origin.Standing && origin.Release != e.To
}

func (e *edgeView) byOrigin(findings []*result.Finding) (own, inherited, standing []*result.Finding) {
	for _, f := range findings {
		switch origin := e.origin(f); {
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
func (e *edgeView) onlyInherits() bool {
	if e.Verdict != result.Rejected || e.Waived {
		return false
	}
	rejecting := e.meaning.Failing(result.FailOnRejected)
	return len(rejecting) > 0 && !slices.ContainsFunc(rejecting, func(f *result.Finding) bool { return !e.inherits(f) })
}

// inheritedOn is the one line for those of an edge's findings that came with published releases.
func (v *packageView) inheritedOn(e *edgeView, findings []*result.Finding) string {
	findings = lists.Filter(findings, func(f *result.Finding) bool { return e.inherits(f) && !v.editable(e.origin(f).Release) })
	if len(findings) == 0 {
		return ""
	}
	releases := lists.Map(findings, func(f *result.Finding) string { return e.origin(f).Release })
	return v.olderWords("Inherited from", releases, findings) + "."
}

func (v *packageView) olderWords(lead string, releases []string, findings []*result.Finding) string {
	return lead + " " + v.extent(releases) + ": " + counted(len(findings), "finding") + " (" + listed(v.rulesOf(findings), 2) + ")"
}
