package render

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/assess/triage"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/render/screen"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// findings tells the causes on all of a package's edges, and what is left to do about them.
func (t *terminal) findings(v *packageView) {
	h := v.historyOf(t.style)
	shown, rest := spread(h.introduced, t.style.limit(shownFindings))
	if len(shown) > 0 {
		t.Heading("Findings, by cause%s", when(len(rest) > 0, fmt.Sprintf(" (the %d gravest of %s, spread over the rules)", len(shown), number(len(h.introduced)))))
	}
	for _, same := range byEffect(shown) {
		t.causes(v, same, always, "")
	}
	t.causesLeftOut(rest)
	t.section(standingTitle, v.standingLines(h.standing, v.edges, t.style))
	for i, line := range v.remedyLines(t.r, h, t.style) {
		if i == 0 {
			t.Heading(remediesTitle)
		}
		t.Item(2, screen.Plain, "%s", line)
	}
}

func always(*cause) bool { return true }

// causes tells those of one rule and effect. The fix, if any, follows the gravest.
func (t *terminal) causes(v *packageView, same []*cause, withOrigin func(*cause) bool, fix string) {
	// The explain command shows values that are too long for a list.
	const longestValues = 100
	tone := screen.Yellow
	if same[0].Weight == triage.Rejects {
		tone = screen.Red
	}
	t.Item(2, tone, "%s: %s", same[0].Rule, t.room.cut(cmp.Or(same[0].effect, "does not count")))
	for i, c := range same {
		t.Item(4, screen.Plain, "%s%s", when(i > 0 && fix != "", "Likewise "), joined(": ", placeWords(c.findings, t.room.places, t.room.cut), t.Clip(t.room.cut(sharedMessage(c.findings)), 4)))
		if len(c.findings) == 1 && len(c.Old)+len(c.New) <= longestValues && !valuesTold(c.Finding) && !t.room.terse() {
			t.Field(6, "value:", screen.Plain, valueWords(c.Old)+" -> "+valueWords(c.New))
		}
		if withOrigin(c) {
			t.Item(6, screen.Faint, "%s, on %s", v.originWords(c.Origin), v.edgeWords(c.edges, t.style))
		}
		if i == 0 && fix != "" {
			t.Field(4, "Fix:", screen.Cyan, fix)
		}
	}
}

func (t *terminal) causesLeftOut(rest []*cause) {
	t.leftOut(2, len(findingsOf(rest)), findingCounts(rest))
}

func subjectTitle(f *result.Finding) string { return cmp.Or(subject(f), "The bundle as a whole") }

func (t *terminal) findingsLeftOut(groups [][]*result.Finding) {
	rest := slices.Concat(groups...)
	t.leftOut(2, len(rest), counted(len(rest), "finding")+" ("+ruleCounts(usesOf(rest))+")")
}

// findingsInBrief gives like findings one line, which names up to limit places.
func (t *terminal) findingsInBrief(groups [][]*result.Finding, limit int) {
	for _, same := range groups {
		t.noteFix(same[0].Rule)
		t.Item(2, screen.Plain, "%s (%s)", joined(": ", placeWords(same, limit, asItIs), t.Clip(sharedMessage(same), 4)), findingTags(same[0]))
	}
}

// notes tells, quietly, of what decides no verdict.
func (t *terminal) notes(v *packageView) {
	rest := v.uses(v.edges, notesOf)
	if v.entries != nil {
		// What stops an edge on one release is no note for being idle on another.
		causes := sets.New(lists.Map(v.uses(v.edges, (*edgeView).causes), func(u *findingUse) string { return u.ID })...)
		rest = lists.Filter(rest, func(u *findingUse) bool { return !causes.Has(u.ID) })
	}
	var lines []string
	// What OLM v1 cannot install is why edges are hypothetical, so it is spelled out.
	isPlain := func(u *findingUse) bool { return stopsNoGate(u.Finding) || u.Rule == string(rule.CannotInstall) }
	if uncounted := lists.Filter(rest, func(u *findingUse) bool { return !isPlain(u) }); len(uncounted) > 0 {
		lines = append(lines, v.uncountedLines(uncounted, t.style)...)
	}
	for _, same := range lists.Group(lists.Filter(rest, isPlain), func(u *findingUse) string { return u.Rule + when(t.style.All, u.ID) }) {
		var targets []string
		for _, use := range same {
			targets = append(targets, targetsOf(use.edges)...)
		}
		latest := slices.MaxFunc(same, func(a, b *findingUse) int { return cmp.Compare(a.latest, b.latest) })
		lines = append(lines, fmt.Sprintf("%s: %s%s", joined(" ", v.bundleWords(targets, t.style), v.onOf(latest)), findingLine(latest.Finding),
			when(len(same) > 1, ", and "+number(len(same)-1)+" more like it")))
	}
	if len(v.Dangling) > 0 {
		names := v.inVersionOrder(lists.Map(v.Dangling, func(d result.Dangling) string { return d.Name }))
		lines = append(lines, "Named by replaces or skips, but not in the catalog, so not checked: "+listed(names, t.style.limit(3))+".")
	}
	for i, line := range lines {
		if i == 0 {
			t.Heading("Notes")
		}
		t.Item(2, screen.Faint, "%s", t.Clip(line, 4))
	}
}

// uncountedLines tells of findings that stop only gates that do not count.
func (v *packageView) uncountedLines(uncounted []*findingUse, style Style) []string {
	if style.All {
		return lists.Map(uncounted, func(u *findingUse) string {
			return fmt.Sprintf("Does not count here, but %s: %s, on %s", ranking{}.stopped(u.Gates, false), findingLine(u.Finding), v.edgeWords(u.edges, style))
		})
	}
	var worst result.Gates
	for _, use := range uncounted {
		worst = worst.Merge(use.Gates)
	}
	names := lists.Map(lists.Filter(result.AllGates(), func(gate result.Gate) bool { return worst.At(gate).Stops() }), gateName)
	return []string{fmt.Sprintf("%s %s only to %s, which %s not count here (%s). --all shows %s.", counted(len(uncounted), "finding"),
		agree(len(uncounted), "matters", "matter"), listed(names, 0), agree(len(names), "does", "do"), ruleCounts(uncounted), agree(len(uncounted), "it", "them"))}
}
