package policy

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// ApplyToInstalled is Apply for an operator on a cluster, whose problems each keep it
// or the cluster from upgrading. They fail the run unless the baseline had them.
func (p Policy) ApplyToInstalled(planned result.Package) (decided result.Package, incomplete bool) {
	problems := slices.Clone(planned.Problems)
	planned.Problems, p.Warn = nil, nil // whoever caused it, a step that fails stops this cluster
	if saved, isSaved := p.Baseline.(Saved); isSaved {
		saved.Package = excusing(saved.Package, &planned)
		if saved.routeless {
			addUnsought(saved.Package, &planned, problems)
		}
		p.Baseline = saved
	}
	decided, incomplete = p.Apply(planned)
	incomplete = incomplete && p.waiveUnseen(&decided) || slices.ContainsFunc(decided.Problems, func(gap result.Problem) bool { return !gap.Waived && p.FailOn != result.FailOnNever })
	for i := range problems {
		problem := &problems[i]
		known := p.Baseline != nil && slices.ContainsFunc(p.Baseline.past().Problems, func(old result.Problem) bool { return sameProblem(old, *problem) && !old.Waived })
		problem.New, problem.Unchecked = p.Baseline != nil && !known, problem.Kind == rule.NotChecked
		if p.FailOn == result.FailOnNever || known && !problem.Unchecked {
			continue
		}
		problem.Waived = p.Waivers.applyToDefect(planned.Name, *problem)
		problem.Fails = !problem.Waived && !problem.Unchecked
		incomplete = incomplete || !problem.Waived && problem.Unchecked
	}
	decided.Problems = append(problems, decided.Problems...) // the latter are images that were not checked
	return decided, incomplete
}

// OfOperator adjusts a baseline for an operator that was saved in one state, and is now in another. Versions
// of catalog-audit before [rule.BothOLMs] missed some routes: they followed only the default channel for a
// Subscription that names none, called an extension up to date if it was ahead of its channel, and did not
// match a stuck Subscription with a CSV that it does not name.
func (s Saved) OfOperator(was, is result.Installed) Saved {
	sameHead := was.Status == result.UpToDate && was.Bundle == is.Bundle && was.Head == is.Head
	s.routeless = s.Checks < rule.BothOLMs && (sameHead || was.Bundle == "" && was.Status == result.Stuck && is.Status == result.Stuck)
	return s
}

// addUnsought adds to a saved plan the route that the version of catalog-audit which saved it could not see, with
// no findings, and the problems that follow from that route. They then do not count as new.
func addUnsought(saved, planned *result.Package, problems []result.Problem) {
	saved.Bundles = planned.Bundles
	saved.Edges = lists.Map(planned.Edges, func(e result.Edge) result.Edge {
		return result.Edge{From: e.From, To: e.To, Channels: e.Channels, Verdict: result.Accepted}
	})
	saved.Problems = slices.Concat(saved.Problems, lists.Filter(problems, func(is result.Problem) bool {
		return is.Kind == rule.NoSuccessor || slices.ContainsFunc(saved.Problems, func(was result.Problem) bool { return was.Kind == is.Kind && !was.Waived })
	}))
}

// excusing cuts an operator's saved plan down to what can excuse a failure today. A cluster can change while its catalog does not. So an
// edge that was not checked excuses nothing, and nor does a loss of data that has since spread to further objects.
func excusing(saved, planned *result.Package) *result.Package {
	spread := sets.New[string]()
	for _, is := range planned.Findings {
		if i := slices.IndexFunc(saved.Findings, func(was result.Finding) bool { return was.ID == is.ID }); i >= 0 && hasSpread(saved.Findings[i], is) {
			spread.Insert(is.ID)
		}
	}
	excuses := *saved
	excuses.Edges = slices.DeleteFunc(slices.Clone(saved.Edges), func(e result.Edge) bool { return e.Verdict == result.Unknown })
	for i := range excuses.Edges {
		excuses.Edges[i].Findings = without(excuses.Edges[i].Findings, spread)
	}
	return &excuses
}

// hasSpread reports whether a loss of data now affects objects that it did not. It is false if the
// version of catalog-audit that saved the finding did not look for the objects.
func hasSpread(was, is result.Finding) bool {
	named := sets.New(lists.Map(was.Objects, result.Object.String)...)
	return is.LosesData() && (was.Destroys || len(named) > 0) &&
		(is.MoreObjects > was.MoreObjects || !named.HasAll(lists.Map(is.Objects, result.Object.String)...))
}

// waiveUnseen waives an edge that is unchecked only for what was not seen, if waivers name each such finding
// or their rule. A broader waiver must not hide a list that failed. It reports whether any edge is still unchecked.
func (p Policy) waiveUnseen(decided *result.Package) (incomplete bool) {
	interpreter := p.Platform.Interpreter(decided.Findings)
	for i := range decided.Edges {
		e := &decided.Edges[i]
		if !e.Unchecked() || e.Fails || e.Waived {
			continue
		}
		e.Waived = e.Error == rule.DependsOnUnseen && !slices.ContainsFunc(interpreter.Meaning(e).Findings, func(f *result.Finding) bool {
			return f.Rule == string(rule.NotSeen) && !slices.ContainsFunc(e.Waivers, func(index int) bool {
				w := p.Waivers.list[index]
				return w.Rule+w.Finding != "" && w.fitsFinding(f)
			})
		})
		incomplete = incomplete || !e.Waived
	}
	return incomplete
}
