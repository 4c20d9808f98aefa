package text

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/assess/triage"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/render"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/internal/render/screen"
	"github.com/catalog-audit/catalog-audit/internal/render/view"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// findings tells the causes on all of a package's edges, and what is left to do about them.
func (t *terminal) findings(v *view.Package) {
	h := v.HistoryOf(t.style)
	shown, rest := view.Spread(h.Introduced, t.style.Limit(view.ShownFindings))
	if len(shown) > 0 {
		t.Heading("Findings, by cause%s", say.If(len(rest) > 0, fmt.Sprintf(" (the %d gravest of %s, spread over the rules)", len(shown), say.Number(len(h.Introduced)))))
	}
	for _, same := range view.ByEffect(shown) {
		t.causes(v, same, always, "")
	}
	t.causesLeftOut(rest)
	t.section(view.StandingTitle, v.StandingLines(h.Standing, v.Upgrades, t.style))
	for i, line := range v.RemedyLines(t.r, h, t.style) {
		if i == 0 {
			t.Heading(view.RemediesTitle)
		}
		t.Item(2, screen.Plain, "%s", line)
	}
}

func always(*view.Cause) bool { return true }

// causes tells those of one rule and effect. The fix, if any, follows the gravest.
func (t *terminal) causes(v *view.Package, same []*view.Cause, withOrigin func(*view.Cause) bool, fix string) {
	// The explain command shows values that are too long for a list.
	const longestValues = 100
	tone := screen.Yellow
	if same[0].Weight == triage.Rejects {
		tone = screen.Red
	}
	t.Item(2, tone, "%s: %s", same[0].Rule, t.room.Cut(cmp.Or(same[0].Effect, "does not count")))
	for i, c := range same {
		t.Item(4, screen.Plain, "%s%s", say.If(i > 0 && fix != "", "Likewise "), say.Join(": ", view.PlaceWords(c.Findings, t.room.Places, t.room.Cut), t.Clip(t.room.Cut(view.SharedMessage(c.Findings)), 4)))
		if len(c.Findings) == 1 && len(c.Old)+len(c.New) <= longestValues && !view.ValuesTold(c.Finding) && !t.room.Terse() {
			t.Field(6, "value:", screen.Plain, view.ValueWords(c.Old)+" -> "+view.ValueWords(c.New))
		}
		if withOrigin(c) {
			t.Item(6, screen.Faint, "%s, on %s", v.OriginWords(c.Origin), v.EdgeWords(c.Edges, t.style))
		}
		if i == 0 && fix != "" {
			t.Field(4, "Fix:", screen.Cyan, fix)
		}
	}
}

func (t *terminal) causesLeftOut(rest []*view.Cause) {
	t.leftOut(2, len(view.FindingsOf(rest)), view.FindingCounts(rest))
}

func subjectTitle(f *result.Finding) string { return cmp.Or(view.Subject(f), "The bundle as a whole") }

func (t *terminal) findingsLeftOut(groups [][]*result.Finding) {
	rest := slices.Concat(groups...)
	t.leftOut(2, len(rest), say.Count(len(rest), "finding")+" ("+view.RuleCounts(view.UsesOf(rest))+")")
}

// findingsInBrief gives like findings one line, which names up to limit places.
func (t *terminal) findingsInBrief(groups [][]*result.Finding, limit int) {
	for _, same := range groups {
		t.noteFix(same[0].Rule)
		t.Item(2, screen.Plain, "%s (%s)", say.Join(": ", view.PlaceWords(same, limit, view.AsItIs), t.Clip(view.SharedMessage(same), 4)), view.FindingTags(same[0]))
	}
}

// notes tells, quietly, of what decides no verdict.
func (t *terminal) notes(v *view.Package) {
	rest := v.Uses(v.Upgrades, view.NotesOf)
	if v.Entries != nil {
		// What stops an edge on one release is no note for being idle on another.
		causes := sets.New(lists.Map(v.Uses(v.Upgrades, (*view.Edge).Causes), func(u *view.FindingUse) string { return u.ID })...)
		rest = lists.Filter(rest, func(u *view.FindingUse) bool { return !causes.Has(u.ID) })
	}
	var lines []string
	// What OLM v1 cannot install is why edges are hypothetical, so it is spelled out.
	isPlain := func(u *view.FindingUse) bool {
		return view.StopsNoGate(u.Finding) || u.Rule == string(rule.CannotInstall)
	}
	if uncounted := lists.Filter(rest, func(u *view.FindingUse) bool { return !isPlain(u) }); len(uncounted) > 0 {
		lines = append(lines, uncountedLines(v, uncounted, t.style)...)
	}
	for _, same := range lists.Group(lists.Filter(rest, isPlain), func(u *view.FindingUse) string { return u.Rule + say.If(t.style.All, u.ID) }) {
		var targets []string
		for _, use := range same {
			targets = append(targets, view.TargetsOf(use.Edges)...)
		}
		latest := slices.MaxFunc(same, func(a, b *view.FindingUse) int { return cmp.Compare(a.Latest, b.Latest) })
		lines = append(lines, fmt.Sprintf("%s: %s%s", say.Join(" ", v.BundleWords(targets, t.style), v.OnOf(latest)), view.FindingLine(latest.Finding),
			say.If(len(same) > 1, ", and "+say.Number(len(same)-1)+" more like it")))
	}
	if len(v.Dangling) > 0 {
		names := v.InVersionOrder(lists.Map(v.Dangling, func(d result.Dangling) string { return d.Name }))
		lines = append(lines, "Named by replaces or skips, but not in the catalog, so not checked: "+say.List(names, t.style.Limit(3))+".")
	}
	for i, line := range lines {
		if i == 0 {
			t.Heading("Notes")
		}
		t.Item(2, screen.Faint, "%s", t.Clip(line, 4))
	}
}

// uncountedLines tells of findings that stop only gates that do not count.
func uncountedLines(v *view.Package, uncounted []*view.FindingUse, style render.Style) []string {
	if style.All {
		return lists.Map(uncounted, func(u *view.FindingUse) string {
			return fmt.Sprintf("Does not count here, but %s: %s, on %s", view.Ranking{}.Stopped(u.Gates, false), view.FindingLine(u.Finding), v.EdgeWords(u.Edges, style))
		})
	}
	var worst result.Gates
	for _, use := range uncounted {
		worst = worst.Merge(use.Gates)
	}
	names := lists.Map(lists.Filter(result.AllGates(), func(gate result.Gate) bool { return worst.At(gate).Stops() }), view.GateName)
	return []string{fmt.Sprintf("%s %s only to %s, which %s not count here (%s). --all shows %s.", say.Count(len(uncounted), "finding"),
		say.Agree(len(uncounted), "matters", "matter"), say.List(names, 0), say.Agree(len(names), "does", "do"), view.RuleCounts(uncounted), say.Agree(len(uncounted), "it", "them"))}
}
