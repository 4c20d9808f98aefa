package render

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/sorting"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// operatorView is an installed operator with the edges of its route.
type operatorView struct {
	*result.Installed
	pkg *packageView
	// today is the release of OpenShift that the cluster runs, or "".
	today string
	// moves means that the cluster is to take another.
	moves bool
}

// viewOperators puts first those that need it most.
func viewOperators(r *result.Report) []operatorView {
	var all []operatorView
	for i := range min(len(r.Installed), len(r.Packages)) {
		all = append(all, operatorView{&r.Installed[i], viewEntry(r, &r.Packages[i]), cmp.Or(r.Settings.OpenShift...), r.Cluster != nil && r.Cluster.ToOpenShift != ""})
	}
	slices.SortStableFunc(all, func(a, b operatorView) int {
		return cmp.Or(sorting.TrueFirst(a.fails(), b.fails()), worseFirst(cmp.Or(a.Verdict, result.Accepted), cmp.Or(b.Verdict, result.Accepted)),
			worseFirst(a.worst(), b.worst()), sorting.TrueFirst(b.quiet(), a.quiet()), sorting.TrueFirst(a.Next != "", b.Next != ""))
	})
	return all
}

func (o operatorView) fails() bool {
	edges, _, problems := o.pkg.Failures()
	return edges+problems > 0
}

func (o operatorView) worst() result.Verdict { return result.Worst(result.Accepted, worstOf(o.Route)) }

func (o operatorView) unchecked() bool {
	return slices.ContainsFunc(o.pkg.edges, func(e *edgeView) bool { return e.Unchecked() && !e.Waived }) ||
		slices.ContainsFunc(o.pkg.Problems, func(p result.Problem) bool { return p.Unchecked && !p.Waived })
}

// losesData also counts a loss that fails the run, since the verdict of such a step is still accepted.
func (o operatorView) losesData() bool {
	return o.pkg.tally.losing > 0 || slices.ContainsFunc(o.pkg.Findings, func(f result.Finding) bool { return f.LosesData() })
}

// quiet reports whether its line in the list says it all.
func (o operatorView) quiet() bool { return o.pkg.quiet() && len(o.Remedies) == 0 }

// bystander reports whether all that is wrong is another operator of its namespace.
func (o operatorView) bystander() bool {
	own := func(e *edgeView) bool {
		return e.Error != "" || slices.ContainsFunc(e.causes(), func(f *result.Finding) bool { return f.Rule != string(rule.SharedPlan) })
	}
	return !o.quiet() && len(o.Remedies)+len(o.pkg.Problems) == 0 && len(o.pkg.edges) > 0 && !slices.ContainsFunc(o.pkg.edges, own)
}

func (o operatorView) title() string {
	return o.Package + when(o.Namespace != "", " in "+o.Namespace) + " (OLM " + o.OLM + ")"
}

func (o operatorView) runs() string { return cmp.Or(o.Version, o.Bundle, "nothing") }

func (o operatorView) nextLabel() string { return when(o.Next != "", o.pkg.label(o.Next)) }

// standing says in a few words what becomes of the next step, and of the later ones.
func (o operatorView) standing() (next, later string) {
	next, later = o.verdicts()
	brought := lists.Map(o.dependencies(), func(b result.Bundle) string { return b.Name })
	return next, joined("; ", later, when(len(brought) > 0, "installs "+listed(brought, 2)))
}

// dependencies lists what OLM installs along the route.
func (o operatorView) dependencies() []result.Bundle {
	return slices.Concat(lists.Map(o.Route, func(s result.Step) []result.Bundle { return s.Dependencies })...)
}

func (o operatorView) verdicts() (next, later string) {
	states := map[result.InstalledStatus]string{
		result.UpToDate: "up to date", result.Held: "held by its range", result.Stuck: "stuck", result.NoUpgrade: "no upgrade",
		result.Unmanaged: "no Subscription", result.NotInstalled: "not installed", result.NotChecked: "not checked",
	}
	if len(o.pkg.edges) == 0 {
		return cmp.Or(states[o.Status], string(o.Status)), o.previewWords()
	}
	next = joined(", ", when(o.Status == result.Stuck, "stuck"), stepWords(o.pkg.edges[0]), o.waitWords(0))
	rest := o.pkg.edges[1:]
	if e := o.pkg.worstEdge(rest); e != nil {
		first := rest[slices.IndexFunc(rest, func(other *edgeView) bool { return other.Verdict == e.Verdict && !other.quiet() })]
		return next, stepWords(first) + " at " + o.pkg.label(first.To)
	}
	if o.Why != "" && o.Status != result.Stuck {
		return next, "ends at " + o.pkg.label(o.pkg.edges[len(rest)].To)
	}
	return next, when(len(rest) > 0, counted(len(rest), "more step")+" to "+o.pkg.label(o.pkg.edges[len(rest)].To))
}

// stepWords tells a loss of data, which fails the run, from the other hazards.
func stepWords(e *edgeView) string {
	return joined(", ", verdictWords(e), when(slices.ContainsFunc(e.causes(), func(f *result.Finding) bool { return f.LosesData() }), "loses data"))
}

// waitWords says what a step of the route must wait for.
func (o operatorView) waitWords(i int) string {
	if i >= len(o.Route) {
		return ""
	}
	s := o.Route[i]
	return joined(", ", when(o.waitsForMove(i), "after the move"), when(len(s.Needs) > 0, "needs "+listed(s.Needs, 2)))
}

func (o operatorView) waitsForMove(i int) bool {
	return i < len(o.Route) && o.Route[i].OpenShift != "" && o.Route[i].OpenShift != o.today
}

// isClear reports whether a step may be shown as good to take: it waits for nothing, and the operator does not fail the run.
func (o operatorView) isClear(i int) bool { return !o.fails() && o.waitWords(i) == "" }

const (
	moveAllowed = "allows it"
	moveUnknown = "not known"
)

// move says what an operator means for the cluster's own upgrade.
func (o operatorView) move() string {
	blocks := o.BlocksOpenShift != nil && *o.BlocksOpenShift
	switch {
	case o.BeforeMove != "":
		return "upgrade to " + o.pkg.label(o.BeforeMove) + " first"
	case blocks:
		return "blocks it"
	case slices.ContainsFunc(o.pkg.Problems, func(p result.Problem) bool { return p.Kind == rule.PackageGone }):
		return "package gone"
	case slices.ContainsFunc(o.pkg.Problems, func(p result.Problem) bool { return p.Kind == rule.ChannelGone }):
		return "channel gone"
	case o.BlocksOpenShift == nil:
		return moveUnknown
	}
	return moveAllowed
}

func (o operatorView) problemLines() []string {
	return lists.Map(o.pkg.Problems, func(p result.Problem) string {
		return sentence(p.Message) + when(p.Waived, " (Waived.)") + when(!p.New && !p.Fails && !p.Waived && !p.Unchecked, " (Not counted.)")
	})
}

func (o operatorView) stepTitle(i int) string {
	e := o.pkg.edges[i]
	which := "Next"
	if i > 0 {
		which = fmt.Sprintf("Step %d of %d", i+1, len(o.pkg.edges))
	}
	return fmt.Sprintf("%s, %s: %s%s", which, o.pkg.hop(e.From, e.To), joined(", ", stepWords(e), o.waitWords(i)), when(e.Change == result.Unchanged, " (as in the baseline)"))
}

func (o operatorView) remedyWords(r result.Remedy) string {
	later := r.Before != "" && r.Before != o.Next
	if i := slices.IndexFunc(o.Route, func(s result.Step) bool { return s.To == r.Before }); later && i >= 0 {
		return "Once " + o.pkg.label(o.Route[i].From) + " runs, and before " + o.pkg.label(r.Before) + ": " + sentence(r.Action)
	}
	return sentence(r.Action)
}

func objectWords(o result.Object) string {
	return joined(": ", o.String(), joined(" = ", o.Field, o.Value))
}

func clusterHeadline(operators []operatorView) string {
	count := func(trait func(operatorView) bool) int { return len(lists.Filter(operators, trait)) }
	next := func(v result.Verdict) int {
		return count(func(o operatorView) bool { return o.Next != "" && o.Verdict == v })
	}
	status := func(s result.InstalledStatus) int { return count(func(o operatorView) bool { return o.Status == s }) }
	upgrades := joined(", ", some(next(result.Rejected), "rejected"), some(next(result.Unknown), "unknown"),
		some(next(result.Conditional), "conditional"), some(next(result.Accepted), "accepted"))
	return joined("; ", counted(len(operators), "operator"), when(upgrades != "", "next upgrades: "+upgrades), some(status(result.Stuck), "stuck"),
		some(status(result.NoUpgrade), "with no upgrade"), some(status(result.NotChecked), "not checked"), some(status(result.UpToDate), "up to date"),
		some(status(result.Held), "held by a version range"), some(count(operatorView.losesData), "with an upgrade that "+loseWords(1)),
		some(count(func(o operatorView) bool { return o.Verdict != result.Rejected && o.worst() == result.Rejected }), "with a later step that is rejected"),
		some(count(func(o operatorView) bool { return o.waitsForMove(0) }), "to upgrade only after the move"),
		some(count(func(o operatorView) bool {
			return o.fails() && o.move() != moveAllowed && o.move() != moveUnknown && o.moves
		}), "not ready for the move"))
}

func clusterScope(r *result.Report) string {
	platform := "a current Kubernetes, as the cluster's version was not seen"
	switch s := r.Settings; {
	case len(s.OpenShift) > 0:
		platform = "OpenShift " + s.OpenShift[0]
	case s.KubeVersion != "":
		platform = "Kubernetes " + s.KubeVersion
	}
	platform += when(r.Settings.OLM != result.Both, ", with OLM "+r.Settings.OLM)
	if to := r.Cluster.ToOpenShift; to != "" {
		return "The cluster moves to OpenShift " + to + " from " + platform + ". Each upgrade is judged for the release on which the plan takes it."
	}
	return "Judged for " + platform + "."
}

// clusterOutcome is catalogOutcome for a cluster, which counts operators.
func clusterOutcome(r *result.Report) (word, reason string) {
	operators := viewOperators(r)
	names := func(trait func(operatorView) bool) []string {
		return slices.Compact(lists.Map(lists.Filter(operators, trait), func(o operatorView) string { return o.Package }))
	}
	failing, unchecked := names(operatorView.fails), names(func(o operatorView) bool { return !o.fails() && o.unchecked() })
	doubtful := names(func(o operatorView) bool { return !o.fails() && o.worst() == result.Conditional })
	excused := names(func(o operatorView) bool {
		return !o.fails() && !o.unchecked() && (o.worst() == result.Rejected || len(o.pkg.Problems) > 0)
	})
	rest := joined("; ", when(len(unchecked) > 0, listed(unchecked, 3)+" could not be checked"), when(r.Cluster.Partial, "some operators could not be listed"),
		when(len(doubtful) > 0, listed(doubtful, 3)+" may fail, as the findings say"), when(len(excused) > 0, listed(excused, 3)+" will fail, but "+agree(len(excused), "is", "are")+" not counted"))
	switch r.Summary.Outcome {
	case result.Fail:
		return "FAIL", joined("; ", listed(failing, 3)+agree(len(failing), " needs", " need")+" attention", rest) + "."
	case result.Pass:
		return "PASS", joined("; ", "nothing "+when(r.Baseline != nil && r.Cluster.ToOpenShift == "", "new ")+"fails the run", rest) + "."
	default:
		return "INCOMPLETE", rest + "."
	}
}

// causesOn orders an edge's reasons and hazards: what rejects it, then what names real operators and objects.
func (o operatorView) causesOn(e *edgeView) []*result.Finding {
	causes := e.causes()
	slices.SortStableFunc(causes, func(a, b *result.Finding) int {
		return cmp.Or(worseFirst(result.Worst(result.Accepted, e.meaning.Counting.Verdict(a.Gates)), result.Worst(result.Accepted, e.meaning.Counting.Verdict(b.Gates))),
			sorting.TrueFirst(a.Rule == string(rule.VersionInUse), b.Rule == string(rule.VersionInUse)), sorting.TrueFirst(len(a.Objects) > 0, len(b.Objects) > 0),
			sorting.TrueFirst(b.Impact == result.Harmless, a.Impact == result.Harmless))
	})
	return causes
}
