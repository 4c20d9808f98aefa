package view

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/sorting"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Operator is an installed operator with the edges of its route.
type Operator struct {
	*result.Installed
	View *Package
	// today is the release of OpenShift that the cluster runs, or "".
	today string
	// moves means that the cluster is to take another.
	moves bool
}

// Operators puts first those that need it most.
func Operators(r *result.Report) []Operator {
	var all []Operator
	for i := range min(len(r.Installed), len(r.Packages)) {
		all = append(all, Operator{&r.Installed[i], Entry(r, &r.Packages[i]), cmp.Or(r.Settings.OpenShift...), r.Cluster != nil && r.Cluster.ToOpenShift != ""})
	}
	slices.SortStableFunc(all, func(a, b Operator) int {
		return cmp.Or(sorting.TrueFirst(a.Fails(), b.Fails()), WorseFirst(cmp.Or(a.Verdict, result.Accepted), cmp.Or(b.Verdict, result.Accepted)),
			WorseFirst(a.worst(), b.worst()), sorting.TrueFirst(b.quiet(), a.quiet()), sorting.TrueFirst(a.Next != "", b.Next != ""))
	})
	return all
}

// Fails reports whether a step or a problem of the operator fails the run.
func (o Operator) Fails() bool {
	edges, _, problems := o.View.Failures()
	return edges+problems > 0
}

func (o Operator) worst() result.Verdict { return result.Worst(result.Accepted, WorstOf(o.Route)) }

// Unchecked reports whether a part of its route could not be checked, and no waiver excuses that.
func (o Operator) Unchecked() bool {
	return slices.ContainsFunc(o.View.Upgrades, func(e *Edge) bool { return e.Unchecked() && !e.Waived }) ||
		slices.ContainsFunc(o.View.Problems, func(p result.Problem) bool { return p.Unchecked && !p.Waived })
}

// losesData also counts a loss that fails the run, since the verdict of such a step is still accepted.
func (o Operator) losesData() bool {
	return o.View.Tally.losing > 0 || slices.ContainsFunc(o.View.Findings, func(f result.Finding) bool { return f.LosesData() })
}

// quiet reports whether its line in the list says it all.
func (o Operator) quiet() bool { return o.View.Quiet() && len(o.Remedies) == 0 }

// Bystander reports whether all that is wrong is another operator of its namespace.
func (o Operator) Bystander() bool {
	own := func(e *Edge) bool {
		return e.Error != "" || slices.ContainsFunc(e.Causes(), func(f *result.Finding) bool { return f.Rule != string(rule.SharedPlan) })
	}
	return !o.quiet() && len(o.Remedies)+len(o.View.Problems) == 0 && len(o.View.Upgrades) > 0 && !slices.ContainsFunc(o.View.Upgrades, own)
}

// Title names the operator with its namespace and its OLM.
func (o Operator) Title() string {
	return o.Package + say.If(o.Namespace != "", " in "+o.Namespace) + " (" + OLMName(o.OLM) + ")"
}

// Runs gives the installed version.
func (o Operator) Runs() string { return cmp.Or(o.Version, o.Bundle, "nothing") }

// NextLabel gives the version that OLM would install next, if any.
func (o Operator) NextLabel() string { return say.If(o.Next != "", o.View.Label(o.Next)) }

// Standing says in a few words what becomes of the next step, and of the later ones.
func (o Operator) Standing() (next, later string) {
	next, later = o.verdicts()
	brought := lists.Map(o.dependencies(), func(b result.Bundle) string { return b.Name })
	return next, say.Join("; ", later, say.If(len(brought) > 0, "installs "+say.List(brought, 2)))
}

// dependencies lists what OLM installs along the route.
func (o Operator) dependencies() []result.Bundle {
	return slices.Concat(lists.Map(o.Route, func(s result.Step) []result.Bundle { return s.Dependencies })...)
}

func (o Operator) verdicts() (next, later string) {
	states := map[result.InstalledStatus]string{
		result.UpToDate: "up to date", result.Held: "held by its range", result.Stuck: "stuck", result.NoUpgrade: "no upgrade",
		result.Unmanaged: "no Subscription", result.NotInstalled: "not installed", result.NotChecked: "not checked",
	}
	if len(o.View.Upgrades) == 0 {
		return cmp.Or(states[o.Status], string(o.Status)), o.previewWords()
	}
	next = say.Join(", ", say.If(o.Status == result.Stuck, "stuck"), stepWords(o.View.Upgrades[0]), o.waitWords(0))
	rest := o.View.Upgrades[1:]
	if e := o.View.WorstEdge(rest); e != nil {
		first := rest[slices.IndexFunc(rest, func(other *Edge) bool { return other.Verdict == e.Verdict && !other.Quiet() })]
		return next, stepWords(first) + " at " + o.View.Label(first.To)
	}
	if o.Why != "" && o.Status != result.Stuck {
		return next, "ends at " + o.View.Label(o.View.Upgrades[len(rest)].To)
	}
	return next, say.If(len(rest) > 0, say.Count(len(rest), "more step")+" to "+o.View.Label(o.View.Upgrades[len(rest)].To))
}

// stepWords tells a loss of data, which fails the run, from the other hazards.
func stepWords(e *Edge) string {
	return say.Join(", ", VerdictWords(e), say.If(slices.ContainsFunc(e.Causes(), func(f *result.Finding) bool { return f.LosesData() }), "loses data"))
}

// waitWords says what a step of the route must wait for.
func (o Operator) waitWords(i int) string {
	if i >= len(o.Route) {
		return ""
	}
	s := o.Route[i]
	return say.Join(", ", say.If(o.waitsForMove(i), "after the move"), say.If(len(s.Needs) > 0, "needs "+say.List(s.Needs, 2)))
}

func (o Operator) waitsForMove(i int) bool {
	return i < len(o.Route) && o.Route[i].OpenShift != "" && o.Route[i].OpenShift != o.today
}

// IsClear reports whether a step may be shown as good to take: it waits for nothing, and the operator does not fail the run.
func (o Operator) IsClear(i int) bool { return !o.Fails() && o.waitWords(i) == "" }

// These are the answers of MoveWords that ask nothing of the admin.
const (
	MoveAllowed = "allows it"
	MoveUnknown = "not known"
)

// MoveWords says what an operator means for the cluster's own upgrade.
func (o Operator) MoveWords() string {
	blocks := o.BlocksOpenShift != nil && *o.BlocksOpenShift
	switch {
	case o.BeforeMove != "":
		return "upgrade to " + o.View.Label(o.BeforeMove) + " first"
	case blocks:
		return "blocks it"
	case slices.ContainsFunc(o.View.Problems, func(p result.Problem) bool { return p.Kind == rule.PackageGone }):
		return "package gone"
	case slices.ContainsFunc(o.View.Problems, func(p result.Problem) bool { return p.Kind == rule.ChannelGone }):
		return "channel gone"
	case o.BlocksOpenShift == nil:
		return MoveUnknown
	}
	return MoveAllowed
}

// ProblemLines gives a sentence for each problem, and says if it does not count.
func (o Operator) ProblemLines() []string {
	return lists.Map(o.View.Problems, func(p result.Problem) string {
		return say.Sentence(p.Message) + say.If(p.Waived, " (Waived.)") + say.If(!p.New && !p.Fails && !p.Waived && !p.Unchecked, " (Not counted.)")
	})
}

// StepTitle introduces a step of the route with its verdict.
func (o Operator) StepTitle(i int) string {
	e := o.View.Upgrades[i]
	which := "Next"
	if i > 0 {
		which = fmt.Sprintf("Step %d of %d", i+1, len(o.View.Upgrades))
	}
	return fmt.Sprintf("%s, %s: %s%s", which, o.View.Hop(e.From, e.To), say.Join(", ", stepWords(e), o.waitWords(i)), say.If(e.Change == result.Unchanged, " (as in the baseline)"))
}

// RemedyWords words a remedy, and says when it is due if that is not now.
func (o Operator) RemedyWords(r result.Remedy) string {
	later := r.Before != "" && r.Before != o.Next
	if i := slices.IndexFunc(o.Route, func(s result.Step) bool { return s.To == r.Before }); later && i >= 0 {
		return "Once " + o.View.Label(o.Route[i].From) + " runs, and before " + o.View.Label(r.Before) + ": " + say.Sentence(r.Action)
	}
	return say.Sentence(r.Action)
}

// ObjectWords names an object of a cluster, and the field that is in the way.
func ObjectWords(o result.Object) string {
	return say.Join(": ", o.String(), say.Join(" = ", o.Field, o.Value))
}

// ClusterHeadline counts the operators by what becomes of them.
func ClusterHeadline(operators []Operator) string {
	count := func(trait func(Operator) bool) int { return len(lists.Filter(operators, trait)) }
	next := func(v result.Verdict) int {
		return count(func(o Operator) bool { return o.Next != "" && o.Verdict == v })
	}
	status := func(s result.InstalledStatus) int { return count(func(o Operator) bool { return o.Status == s }) }
	upgrades := say.Join(", ", say.Some(next(result.Rejected), "rejected"), say.Some(next(result.Unknown), "unknown"),
		say.Some(next(result.Conditional), "conditional"), say.Some(next(result.Accepted), "accepted"))
	return say.Join("; ", say.Count(len(operators), "operator"), say.If(upgrades != "", "next upgrades: "+upgrades), say.Some(status(result.Stuck), "stuck"),
		say.Some(status(result.NoUpgrade), "with no upgrade"), say.Some(status(result.NotChecked), "not checked"), say.Some(status(result.UpToDate), "up to date"),
		say.Some(status(result.Held), "held by a version range"), say.Some(count(Operator.losesData), "with an upgrade that "+LoseWords(1)),
		say.Some(count(func(o Operator) bool { return o.Verdict != result.Rejected && o.worst() == result.Rejected }), "with a later step that is rejected"),
		say.Some(count(func(o Operator) bool { return o.waitsForMove(0) }), "to upgrade only after the move"),
		say.Some(count(func(o Operator) bool {
			return o.Fails() && o.MoveWords() != MoveAllowed && o.MoveWords() != MoveUnknown && o.moves
		}), "not ready for the move"))
}

// ClusterScope says which platform the cluster was judged for.
func ClusterScope(r *result.Report) string {
	platform := "a current Kubernetes, as the cluster's version was not seen"
	switch s := r.Settings; {
	case len(s.OpenShift) > 0:
		platform = "OpenShift " + s.OpenShift[0]
	case s.KubeVersion != "":
		platform = "Kubernetes " + s.KubeVersion
	}
	platform += say.If(r.Settings.OLM != result.Both, ", with "+OLMName(r.Settings.OLM))
	if to := r.Cluster.ToOpenShift; to != "" {
		return "The cluster moves to OpenShift " + to + " from " + platform + ". Each upgrade is judged for the release on which the plan takes it."
	}
	return "Judged for " + platform + "."
}

// clusterOutcome is catalogOutcome for a cluster, which counts operators.
func clusterOutcome(r *result.Report) string {
	operators := Operators(r)
	names := func(trait func(Operator) bool) []string {
		return slices.Compact(lists.Map(lists.Filter(operators, trait), func(o Operator) string { return o.Package }))
	}
	failing, unchecked := names(Operator.Fails), names(func(o Operator) bool { return !o.Fails() && o.Unchecked() })
	doubtful := names(func(o Operator) bool { return !o.Fails() && o.worst() == result.Conditional })
	excused := names(func(o Operator) bool {
		return !o.Fails() && !o.Unchecked() && (o.worst() == result.Rejected || len(o.View.Problems) > 0)
	})
	rest := say.Join("; ", say.If(len(unchecked) > 0, say.List(unchecked, 3)+" could not be checked"), say.If(r.Cluster.Partial, "some operators could not be listed"),
		say.If(len(doubtful) > 0, say.List(doubtful, 3)+" may fail, as the findings say"), say.If(len(excused) > 0, say.List(excused, 3)+" will fail, but "+say.Agree(len(excused), "is", "are")+" not counted"))
	switch r.Summary.Outcome {
	case result.Fail:
		return say.Join("; ", say.List(failing, 3)+say.Agree(len(failing), " needs", " need")+" attention", rest) + "."
	case result.Pass:
		return say.Join("; ", "nothing "+say.If(r.Baseline != nil && r.Cluster.ToOpenShift == "", "new ")+"fails the run", rest) + "."
	default:
		return rest + "."
	}
}

// CausesOn orders an edge's reasons and hazards: what rejects it, then what names real operators and objects.
func (o Operator) CausesOn(e *Edge) []*result.Finding {
	causes := e.Causes()
	slices.SortStableFunc(causes, func(a, b *result.Finding) int {
		return cmp.Or(WorseFirst(result.Worst(result.Accepted, e.Meaning.Counting.Verdict(a.Gates)), result.Worst(result.Accepted, e.Meaning.Counting.Verdict(b.Gates))),
			sorting.TrueFirst(a.Rule == string(rule.VersionInUse), b.Rule == string(rule.VersionInUse)), sorting.TrueFirst(len(a.Objects) > 0, len(b.Objects) > 0),
			sorting.TrueFirst(b.Impact == result.Harmless, a.Impact == result.Harmless))
	})
	return causes
}
