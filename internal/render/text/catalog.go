package text

import (
	"cmp"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/render/doc"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/internal/render/view"
)

const (
	// detailedPackages is how many packages a report may have for each to be told in full.
	detailedPackages = 4
	// foldedPackages is how many of a larger report Markdown tells in folds, if there is room.
	foldedPackages = 50
)

// catalog is the report on a catalog as it stands.
func (b builder) catalog(views []*view.Package) []*doc.Block {
	views = view.WorstPackagesFirst(views)
	title := cmp.Or(b.r.Catalog.Source, "The catalog")
	if len(views) == 1 {
		title = views[0].Name
	}
	detailed := len(views) <= detailedPackages || len(b.r.Settings.Packages) > 0 && b.style.All
	blocks := []*doc.Block{
		b.opening(title, views, view.TallyAll(views).HypotheticalWords()), b.graphAlone(views),
		ifSo(len(views) > 1, doc.Section("In all", lists.Map(view.TotalLines(b.r, views), func(line string) *doc.Block { return doc.Item(line) })...)),
		b.releaseTotals(views), b.unchecked(views),
	}
	if !detailed {
		blocks = append(blocks, b.rules("Why upgrades fail (one upgrade can have several causes)", view.RuleTotals(views, view.ReasonsOf)),
			b.rules("Hazards", view.RuleTotals(views, view.HazardsOf)), section(rankAside, "shared causes", "Causes that several packages share", view.SharedLines(views)))
	}
	blocks = append(blocks, ifSo(len(views) > 1, b.packageList(views)), b.problems(rankWarning, []*view.Package{view.Overall(b.r)}, false))
	if !detailed {
		blocks = append(blocks, b.problems(rankWarning, views, false))
	}
	for i, v := range views {
		if len(views) == 1 {
			blocks = append(blocks, b.wholePackage(v)...)
		} else if detailed || b.markdown && !v.Quiet() && (i < foldedPackages || b.style.All) {
			blocks = append(blocks, doc.Fold(v.Name+": "+v.Tally.Headline("upgrade"), b.wholePackage(v)...).Spare(rankDetail+shownRows*i, "package report").Named(v.Name))
		}
	}
	return append(blocks, b.waivers(), b.next(views, func(v *view.Package) []*view.Edge { return v.Upgrades }, !detailed))
}

// graphAlone leads a run that could read no bundle, where the faults of the graph would otherwise drown among the unknown upgrades.
func (b builder) graphAlone(views []*view.Package) *doc.Block {
	if !view.ReadNothing(b.r) {
		return nil
	}
	blocks := items(rankFailure, "problem", view.ProblemLinesOf(views, false, b.style)...)
	var stranded []*doc.Block
	for _, v := range views {
		stranded = append(stranded, b.stuck(v, lists.Map(v.Stranded, v.StrandedAt), say.If(len(views) > 1, "of "+v.Name+" ")+"is stranded", doc.Bad)...)
	}
	return doc.Section("What the graph alone shows", append(blocks, doc.List(rankFailure, view.ShownItems, "group of stranded bundles", stranded...)...)...)
}

// releaseTotals gives each group of OpenShift releases a row, unless there is only one.
func (b builder) releaseTotals(views []*view.Package) *doc.Block {
	rows := lists.Map(view.ReleaseTotals(b.r, views), func(total view.ReleaseTotal) *doc.Block {
		c := total.Counts
		return doc.Row(cell(release.Words(total.Releases)), count(c.Rejected, doc.Bad), count(c.Unknown, doc.Unsure), count(c.Conditional, doc.Warning),
			count(c.Accepted, doc.Good), count(total.Stranded, ""), count(total.Failing, doc.Bad))
	})
	return ifSo(len(rows) > 1, doc.Section("By OpenShift release (elsewhere, an upgrade counts at its worst)",
		doc.Table(titles("OPENSHIFT", "REJECTED#", "UNKNOWN#", "CONDITIONAL#", "ACCEPTED#", "STRANDED#", "FAILS THE RUN#"), rows...)))
}

// rules counts the upgrades and the packages that each rule bears on.
func (b builder) rules(heading string, totals []view.RuleTotal) *doc.Block {
	return doc.Section(heading, doc.Table(titles("RULE", "UPGRADES#", "PACKAGES#", "MEANING"), doc.List(rankWarning, shownCauses, "rarer rule", lists.Map(totals, func(total view.RuleTotal) *doc.Block {
		return doc.Row(cell(total.Rule), count(total.Edges, ""), count(total.Packages, ""), cell(view.FindRule(b.r, total.Rule).Meaning)).Named(total.Rule)
	})...)...))
}

// packageList takes the views worst first. A log can be searched, so it gets every package in trouble. On a screen, the totals would scroll away.
func (b builder) packageList(views []*view.Package) *doc.Block {
	rows := make([]*doc.Block, len(views))
	for i, v := range views {
		rows[i] = doc.Row(append([]doc.Cell{cell(v.Name + say.If(v.Deprecation != "", " (deprecated)"))}, HarmCells(v)...)...)
		switch {
		case len(views) > shownRows && v.Quiet():
			rows[i].Spare(doc.Extra, "untroubled package")
		case i >= shownRows && b.style.Width > 0:
			rows[i].Spare(doc.Extra, "package")
		default:
			rows[i].Spare(rankWarning, "package")
		}
	}
	harmed := slices.ContainsFunc(views, func(v *view.Package) bool { return v.Harm().Stuck+v.Harm().Breaks+v.Harm().Mendable > 0 })
	return doc.Section("Packages, worst first", doc.Table(append(titles("PACKAGE"), HarmTitles()...), rows...), doc.Text(say.If(harmed, view.HarmLegend)).In(doc.Faint))
}

// HarmTitles are the columns that follow a package's name in a list of packages.
func HarmTitles() []doc.Cell {
	return titles("STUCK#", "BREAKS#", "AT HEAD#", "UPGRADES#", "REJECTED#", "UNKNOWN#", "MAIN CAUSE")
}

// HarmCells fills those columns. Hypothetical upgrades count only among all upgrades.
func HarmCells(v *view.Package) []doc.Cell {
	harm := v.Harm()
	return []doc.Cell{
		count(harm.Stuck, doc.Bad), count(harm.Breaks, doc.Bad), count(harm.Mendable, doc.Bad), cell(say.Number(v.Counts.Total)),
		count(v.Tally.Real.Rejected, doc.Bad), count(v.Counts.Unknown, doc.Unsure), cell(v.MainCause()),
	}
}
