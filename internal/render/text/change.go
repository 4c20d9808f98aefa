package text

import (
	"cmp"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/assess/triage"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/sorting"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/render/doc"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/internal/render/view"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// change tells what is new, then what is fixed, and the rest as counts.
func (b builder) change(views []*view.Package) []*doc.Block {
	totals, changed := view.TotalChanges(view.WithOverall(b.r, views)), view.ChangedPackages(views)
	blocks := []*doc.Block{b.opening(view.ChangeTitle(b.r), views, totals.RestWords(b.r))}
	var headlines, details []*doc.Block
	for i, v := range changed {
		line, detail := rankWarning, rankWarning+1
		if v.Fails() {
			line, detail = doc.Essential, rankFailure
		}
		if i == 0 {
			detail = doc.Essential
		} else if i >= shownCauses {
			line = doc.Extra
		}
		headlines = append(headlines, doc.Item(v.Name+say.If(v.Fails(), " fails the run")+": "+view.TotalChanges([]*view.Package{v}).Headline()+".").Spare(line, "package"))
		details = append(details, doc.Group(b.changedPackage(v)...).Spare(detail, "package report").Named(v.Name))
	}
	blocks = append(append(blocks, ifSo(len(changed) > 1, doc.Section("The packages", headlines...).SpareSection(doc.Essential, "the list of packages"))), details...)
	if b.r.Summary.Outcome == result.Incomplete || totals.Fresh.Unknown() > 0 || totals.Gap != "" {
		// What could not be checked leads, unless that is nearly everything and would bury the faults of the graph.
		at := 1
		if view.ReadNothing(b.r) && b.r.Summary.Outcome == result.Fail {
			at = len(blocks)
		}
		blocks = slices.Insert(blocks, at, b.unchecked(views))
	}
	blocks = slices.Concat(blocks, []*doc.Block{b.problems(rankFailure, []*view.Package{view.Overall(b.r)}, true)}, b.asides(views), []*doc.Block{b.waivers()})
	if b.style.All && totals.Rest.Total > 0 {
		for _, v := range view.WorstPackagesFirst(views) {
			blocks = append(blocks, doc.Fold("All of "+v.Name+": "+v.Tally.Headline("upgrade"), b.wholePackage(v)...))
		}
	}
	return append(blocks, b.next(changed, (*view.Package).NewEdges, false))
}

// News is what the page shows of a change to one package, or else of the edits that were tried for it.
func News(r *result.Report, v *view.Package) []*doc.Block {
	b := builder{r: r}
	blocks := []*doc.Block{doc.Section("What to do", b.advice(v)...)}
	if triage.IsChange(r) && v.IsChanged() {
		blocks = b.changedPackage(v)
	}
	return doc.Document{Blocks: blocks}.Pruned(false)
}

// Asides is what the page shows of the parts of a change that fail nothing.
func Asides(r *result.Report, views []*view.Package) []*doc.Block {
	return doc.Document{Blocks: builder{r: r}.asides(views)}.Pruned(false)
}

// changedPackage tells what fails the run, what to do about that, and what else its author should know.
func (b builder) changedPackage(v *view.Package) []*doc.Block {
	edges := v.NewEdges()
	mendable := func(c *view.Cause) bool {
		return v.Editable(c.Release) || c.Standing && slices.ContainsFunc(view.TargetsOf(c.Edges), v.Editable)
	}
	causes := v.CausesOf(edges, view.NewCauses, b.style)
	slices.SortStableFunc(causes, func(x, y *view.Cause) int {
		return cmp.Or(sorting.TrueFirst(y.Standing, x.Standing), sorting.TrueFirst(mendable(x), mendable(y)))
	})
	fails := func(c *view.Cause) bool { return c.Fails(b.r.Settings.FailOn) }
	stranded := func(failing bool, tone doc.Tone) []*doc.Block {
		some := lists.Filter(v.Stranded, func(s result.Stranded) bool { return view.NewlyStranded(s) && s.Fails == failing })
		return b.stuck(v, lists.Map(some, v.StrandedAt), "is newly stranded", tone)
	}
	failing, unmended := lists.Filter(causes, fails), slices.ContainsFunc(b.r.Unmended, func(u result.Unmended) bool { return u.Package == v.Name })
	failures := slices.Concat(items(doc.Essential, "defect", v.FailingDefectLines()...), b.causes(v, failing, doc.Essential, mendable),
		doc.List(doc.Essential, view.ShownItems, "group of stranded bundles", stranded(true, doc.Bad)...))
	// Beside a failure, a warning gets its room late. With none, the gravest warning gets it first.
	first, rest := rankFailure, rankWarning
	if v.Fails() {
		first, rest = rankPlace, rankPlace
	}
	lesser := lists.Filter(causes, func(c *view.Cause) bool { return !fails(c) })
	slices.SortStableFunc(lesser, func(x, y *view.Cause) int { return sorting.TrueFirst(x.LosesData(), y.LosesData()) })
	told := b.causes(v, lesser, rest, mendable)
	if len(told) > 0 {
		told[0].Spare(first, "cause")
	}
	warnings := slices.Concat(items(first, "note", slices.Concat(v.WarnedLines(b.style), v.AssumptionLines())...), told,
		doc.List(rest, view.ShownItems, "group of stranded bundles", stranded(false, doc.Warning)...),
		items(rankFailure, "problem", view.ProblemLinesOf([]*view.Package{v}, true, b.style)...))
	toDo := doc.Section("What to do in "+v.Name, doc.Item(say.If(unmended && slices.ContainsFunc(failing, mendable), "Change the new bundle as each fix above says, and run the check again.")),
		doc.Group(append(b.advice(v), b.preflightSwitch(v, edges), ifSo(unmended, b.waiving(v)))...)).SpareSection(doc.Essential, "advice")
	return []*doc.Block{
		b.acceptedOwn(v, edges),
		doc.Section("What fails the run in "+v.Name+b.on(v), failures...), ifSo(v.Fails(), toDo),
		doc.Section("Warnings for "+v.Name+b.on(v)+", which do not fail the run", warnings...).SpareSection(doc.Essential, "the warnings"), ifSo(!v.Fails(), toDo),
		doc.Section("The new upgrades of "+v.Name, slices.Concat([]*doc.Block{b.edgeList(v, edges, "")},
			items(rankTable, "note", slices.Concat([]string{v.Tally.HypotheticalWords()}, v.DeclaredLines(b.r, edges, b.style), b.notices(v))...))...).
			SpareSection(rankTable, "the list of new upgrades"),
		ifSo(b.style.All && len(edges) == len(v.Upgrades), b.notes(v)),
	}
}

// acceptedOwn clears the bundles of a change, where its report is all about upgrades to published ones.
func (b builder) acceptedOwn(v *view.Package, edges []*view.Edge) *doc.Block {
	own := lists.Filter(edges, func(e *view.Edge) bool { return v.Editable(e.To) })
	if len(own) == 0 || slices.ContainsFunc(own, (*view.Edge).NeedsAttention) || !slices.ContainsFunc(edges, (*view.Edge).NeedsAttention) {
		return nil
	}
	return doc.Text("In " + v.Name + ", " + v.EdgeWords(own, b.style) + say.Agree(len(own), " is", " are") + " accepted. The change also bears on " +
		say.Count(len(edges)-len(own), "upgrade") + " whose target is published already.")
}

func ifSo(condition bool, b *doc.Block) *doc.Block {
	if condition {
		return b
	}
	return nil
}

// ReasonPlaceholder stands in a printed command where the user must give the reason for a waiver.
const ReasonPlaceholder = "YOUR REASON"

// waiving is the way out where the search for edits left something failing.
func (b builder) waiving(v *view.Package) *doc.Block {
	fatal := slices.ContainsFunc(v.Problems, func(p result.Problem) bool { return p.Fails && rule.IsFatal(p.Kind) })
	command := v.Command(b.r, "fix")
	return ifSo(!fatal && command != "", doc.Item("If you accept what fails, this command waives each finding behind it. A waiver changes nothing on a cluster.",
		doc.Code("sh", strings.Replace(command, " --write", " --write --waive '"+ReasonPlaceholder+"'", 1))).Spare(rankWarning, "note"))
}

// asides are the parts of a change that fail nothing, with a line for each package.
func (b builder) asides(views []*view.Package) []*doc.Block {
	aside := func(name, heading string, words func(*view.Package) string) *doc.Block {
		return section(rankAside, name, heading, lists.Map(views, func(v *view.Package) string {
			text := words(v)
			return say.If(text != "", v.Name+": "+say.Sentence(text))
		}))
	}
	return []*doc.Block{
		aside("what is fixed", "Fixed", func(v *view.Package) string {
			fixed := lists.Filter(v.Upgrades, func(e *view.Edge) bool { return e.Change == result.Fixed && !v.IsNew(e) })
			return say.Join("; ", lists.Map(lists.Group(fixed, view.VerdictWords), func(same []*view.Edge) string {
				return v.EdgeWords(same, b.style) + say.Agree(len(same), " is", " are") + " now " + view.VerdictWords(same[0])
			})...)
		}),
		aside("withdrawn upgrades", "No longer offered, and failed before", func(v *view.Package) string { return v.HopWords(v.Withdrawn, b.style) }),
		aside("newly detected findings", "Newly detected, and not counted, as the run that saved the baseline did not look for it", b.newlyDetected),
		aside("pruned bundles", "Pruned from the catalog, but judged, as clusters may still run them", func(v *view.Package) string {
			return v.BundleWords(lists.Map(lists.Filter(v.Bundles, func(one result.Bundle) bool { return one.Pruned }), view.BundleName), b.style)
		}),
	}
}

func (b builder) newlyDetected(v *view.Package) string {
	stranded := lists.Map(lists.Filter(v.Stranded, func(s result.Stranded) bool { return s.NewlyDetected }), func(s result.Stranded) string { return s.Bundle })
	edges := lists.Filter(v.Upgrades, func(e *view.Edge) bool { return len(e.NewlyDetected) > 0 })
	var findings []*result.Finding
	for _, e := range edges {
		findings = append(findings, lists.Filter(e.Meaning.Findings, func(f *result.Finding) bool { return slices.Contains(e.NewlyDetected, f.ID) })...)
	}
	return say.Join("; ", say.If(len(edges) > 0, say.List(v.RulesOf(findings), b.style.Limit(3))+" on "+v.EdgeWords(edges, b.style)),
		say.If(len(stranded) > 0, v.BundleWords(stranded, b.style)+" stranded"))
}
