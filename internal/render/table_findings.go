package render

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/render/screen"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// findings lists the reasons and hazards, grouped by CRD and version.
func (t *terminal) findings(v *packageView, uses []*findingUse) {
	if len(uses) == 0 {
		return
	}
	shown, rest := v.choose(uses, t.style.limit(shownFindings))
	t.Heading("Findings%s", when(len(rest) > 0, fmt.Sprintf(" (the %d gravest of %s, spread over the rules)", len(shown), number(len(uses)))))
	for i, group := range bySubject(shown) {
		if i > 0 {
			t.Gap()
		}
		t.Say(2, screen.Bold, "%s", subjectTitle(group[0].Finding))
		for _, use := range group {
			t.finding(v, use)
		}
	}
	t.Gap()
	t.findingsLeftOut(rest)
}

func bySubject(uses []*findingUse) [][]*findingUse {
	return grouped(uses, func(u *findingUse) string { return subject(u.Finding) })
}

func subjectTitle(f *result.Finding) string { return cmp.Or(subject(f), "The bundle as a whole") }

func (t *terminal) findingsLeftOut(rest []*findingUse) {
	t.leftOut(2, len(rest), counted(len(rest), "finding")+" ("+ruleCounts(rest)+")")
}

// findingsInBrief gives each finding a line, under its CRD and version.
func (t *terminal) findingsInBrief(uses []*findingUse) {
	for _, group := range bySubject(uses) {
		t.Say(2, screen.Bold, "%s", subjectTitle(group[0].Finding))
		for _, use := range group {
			t.noteFix(use.Rule)
			t.Item(4, screen.Plain, "%s (%s)", joined(": ", use.Path, t.Clip(use.Message, 4)), findingTags(use.Finding))
		}
	}
}

func (t *terminal) finding(v *packageView, use *findingUse) {
	// The explain command shows values that are too long for a list.
	const longestValues = 100
	t.noteFix(use.Rule)
	t.Item(4, screen.Plain, "%s", joined(": ", use.Path, t.Clip(use.Message, 4)))
	if len(use.Old)+len(use.New) <= longestValues && !valuesTold(use.Finding) {
		t.Field(6, "value:", screen.Plain, valueWords(use.Old)+" -> "+valueWords(use.New))
	}
	tone := screen.Yellow
	if v.counting.Verdict(use.Gates) == result.Rejected && use.Impact != result.Harmless {
		tone = screen.Red
	}
	t.Field(6, use.Rule+":", tone, cmp.Or(v.effect(use), "does not count"))
	t.Field(6, "on:", screen.Plain, v.edgeWords(use.edges, t.style))
}

// notes tells, quietly, of what decides no verdict.
func (t *terminal) notes(v *packageView) {
	rest := v.uses(v.edges, notesOf)
	if v.entries != nil {
		// What stops an edge on one release is no note for being idle on another.
		causes := sets.New(mapped(v.uses(v.edges, (*edgeView).causes), func(u *findingUse) string { return u.ID })...)
		rest = filtered(rest, func(u *findingUse) bool { return !causes.Has(u.ID) })
	}
	var lines []string
	// What OLM v1 cannot install is why edges are hypothetical, so it is spelled out.
	isPlain := func(u *findingUse) bool { return stopsNoGate(u.Finding) || u.Rule == string(rule.CannotInstall) }
	if uncounted := filtered(rest, func(u *findingUse) bool { return !isPlain(u) }); len(uncounted) > 0 {
		lines = append(lines, v.uncountedLines(uncounted, t.style)...)
	}
	for _, same := range grouped(filtered(rest, isPlain), func(u *findingUse) string { return u.Rule + when(t.style.All, u.ID) }) {
		var targets []string
		for _, use := range same {
			targets = append(targets, targetsOf(use.edges)...)
		}
		latest := slices.MaxFunc(same, func(a, b *findingUse) int { return cmp.Compare(a.latest, b.latest) })
		lines = append(lines, fmt.Sprintf("%s: %s%s", joined(" ", v.bundleWords(targets, t.style), v.onOf(latest)), findingLine(latest.Finding),
			when(len(same) > 1, ", and "+number(len(same)-1)+" more like it")))
	}
	if len(v.Dangling) > 0 {
		names := v.inVersionOrder(mapped(v.Dangling, func(d result.Dangling) string { return d.Name }))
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
		return mapped(uncounted, func(u *findingUse) string {
			return fmt.Sprintf("Does not count here, but %s: %s, on %s", ranking{}.stopped(u.Gates, false), findingLine(u.Finding), v.edgeWords(u.edges, style))
		})
	}
	var worst result.Gates
	for _, use := range uncounted {
		worst = worst.Merge(use.Gates)
	}
	names := mapped(filtered(result.AllGates(), func(gate result.Gate) bool { return worst.At(gate).Stops() }), gateName)
	return []string{fmt.Sprintf("%s %s only to %s, which %s not count here (%s). --all shows %s.", counted(len(uncounted), "finding"),
		agree(len(uncounted), "matters", "matter"), listed(names, 0), agree(len(names), "does", "do"), ruleCounts(uncounted), agree(len(uncounted), "it", "them"))}
}
