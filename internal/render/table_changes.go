package render

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/render/jsonfmt"
	"github.com/catalog-audit/catalog-audit/internal/render/screen"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// changes writes the report on a change: what is new, what is fixed, and the rest as counts.
func (t *terminal) changes(views []*packageView) {
	totals := totalChanges(views)
	t.Heading("%s: %s", changeTitle(t.r), totals.headline())
	t.scope(totals.fresh)
	changed := changedPackages(views)
	detailed, rest := firstOf(changed, t.style.limit(detailedPackages))
	for _, v := range filtered(detailed, (*packageView).hasNews) {
		t.newInPackage(v)
	}
	if rest > 0 {
		t.Heading("New in other packages (--package NAME or --all shows them in full)")
		others, more := firstOf(changed[len(detailed):], shownRows)
		for _, v := range others {
			t.Item(2, screen.Plain, "%s: %s", v.Name, totalChanges([]*packageView{v}).headline())
		}
		t.leftOut(2, more, counted(more, "more package"))
	}
	if t.r.Summary.Outcome == result.Incomplete || totals.fresh.unknown() > 0 ||
		slices.ContainsFunc(views, func(v *packageView) bool { return len(v.gaps()) > 0 }) {
		t.unknown(views)
	}
	t.howToFix()
	t.section("Fixed", fixedLines(views, t.style))
	t.section("No longer offered, and failed in the baseline", withdrawnLines(views, t.style))
	t.section(newlyDetectedTitle, newlyDetectedLines(views, t.style))
	t.section("Pruned from the catalog, but judged, as clusters may still run them", prunedLines(views, t.style))
	t.problems(changed)
	if words := totals.restWords(t.r); words != "" {
		t.Gap()
		t.Say(0, screen.Plain, "%s%s", words, when(totals.rest.Total > 0 && !t.style.All, " --all shows every upgrade."))
	}
	if t.style.All && totals.rest.Total > 0 {
		for _, v := range worstPackagesFirst(views) {
			t.Heading("== All of %s: %s", v.Name, v.tally.headline("upgrade"))
			t.packageInFull(v)
		}
	}
	t.waivers()
	t.next(changed, (*packageView).newEdges)
}

func (t *terminal) newInPackage(v *packageView) {
	edges := v.newEdges()
	t.Heading("New in %s", v.Name)
	t.packageNotices(v)
	t.Gap()
	var marks legend
	t.edgeList(v, edges, "", &marks)
	t.releaseGrid(v, edges, &marks)
	t.legend(marks)
	if declared := v.declaredLines(t.r, edges, t.style); len(declared) > 0 {
		t.Gap()
		t.items(2, declared)
	}
	t.paragraphs(screen.Yellow, v.assumptionLines())
	t.paragraphs(screen.Red, v.failingDefectLines())
	for _, group := range v.strandedByChannels(filtered(v.Stranded, newlyStranded)) {
		t.stuckBundles(v, counted(len(group.stuck), "bundle")+" newly stranded, with no route to the head of "+channelWords(group.channels)+":", screen.Red, group.stuck)
	}
	for _, advice := range v.Advice {
		t.Gap()
		t.Say(2, screen.Cyan, "%s", v.adviceWords(advice))
		if advice.Widest != "" {
			t.Verbatim(4, screen.Cyan, "skipRange: "+jsonfmt.Quote(advice.Widest))
		}
	}
	t.findings(v, v.uses(edges, newCauses))
}

func (t *terminal) paragraphs(tone screen.Tone, texts []string) {
	for _, text := range texts {
		t.Gap()
		t.Say(2, tone, "%s", text)
	}
}
