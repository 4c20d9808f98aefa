package policy

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// compareProblems fails a new defect that stops classic OLM.
func (p Policy) compareProblems(pkg *result.Package) []result.Problem {
	problems := slices.Clone(pkg.Problems)
	for i := range problems {
		problem := &problems[i]
		if slices.ContainsFunc(p.Baseline.Problems, func(old result.Problem) bool { return sameProblem(old, *problem) }) || p.newlyDetected(*problem) {
			continue
		}
		problem.New = true
		if p.isFatal(problem.Kind) && !p.EdgesOnly && p.FailOn != result.FailOnNever {
			problem.Waived = p.Waivers.applyToDefect(pkg.Name, *problem)
			problem.Fails = !problem.Waived
		}
	}
	return problems
}

// markGaps marks the problems that kept upgrades from being checked, and reports whether any counts.
// No baseline excuses one, since nothing tells which edges it hides.
func (p Policy) markGaps(pkg *result.Package) (incomplete bool) {
	pkg.Problems = slices.Clone(pkg.Problems)
	for i := range pkg.Problems {
		problem := &pkg.Problems[i]
		problem.Unchecked = rule.IsGap(problem.Kind) || p.hidesLeftOut(*problem)
		if problem.Unchecked && !p.EdgesOnly && p.FailOn != result.FailOnNever {
			problem.Waived = p.Waivers.applyToDefect(pkg.Name, *problem)
			incomplete = incomplete || !problem.Waived
		}
	}
	return incomplete
}

// hidesLeftOut reports whether a change has left a bundle out of the index, with its upgrades unjudged. The index
// builder refuses to add such a bundle. A published one is judged only if the baseline is a catalog.
func (p Policy) hidesLeftOut(problem result.Problem) bool {
	if problem.Kind != rule.LeftOut || p.Baseline == nil {
		return false
	}
	published := slices.ContainsFunc(p.Baseline.Bundles, func(b result.Bundle) bool { return b.Name == problem.Bundle })
	return !published || problem.New && p.Baseline.Scope == nil
}

// isFatal spares a candidate that leaves entries off the chain, as index builders can add the replaces that it lacks.
func (p Policy) isFatal(kind string) bool {
	return rule.IsFatal(kind) && (kind != rule.OffChain || !p.Candidate)
}

// newlyDetected reports a problem that the baseline had too, though the release that saved it did not look for it.
func (p Policy) newlyDetected(problem result.Problem) bool {
	if problem.Kind != rule.DuplicateVersion || p.Baseline.Checks >= rule.Installs {
		return false
	}
	i := slices.IndexFunc(p.Baseline.Bundles, func(b result.Bundle) bool { return b.Name == problem.Bundle })
	return i >= 0 && slices.ContainsFunc(p.Baseline.Bundles, func(b result.Bundle) bool {
		return b.Name != problem.Bundle && b.Version == p.Baseline.Bundles[i].Version
	})
}

// sameProblem goes by the message only where nothing else tells two apart.
func sameProblem(a, b result.Problem) bool {
	return a.Kind == b.Kind && a.Channel == b.Channel && a.Bundle == b.Bundle && (a.Channel+a.Bundle != "" || a.Message == b.Message)
}

// RemovedChannels lists, as problems, the baseline's channels that a package has lost.
func (p Policy) RemovedChannels(pkg *result.Package) []result.Problem {
	if p.Baseline == nil {
		return nil
	}
	var problems []result.Problem
	for _, old := range p.Baseline.Channels {
		if !slices.ContainsFunc(pkg.Channels, func(c result.Channel) bool { return c.Name == old.Name }) {
			problems = append(problems, result.Problem{
				Kind: rule.ChannelRemoved, Channel: old.Name, New: true,
				Message: "channel " + old.Name + " is gone, so its subscribers get no upgrade until they switch to another",
			})
		}
	}
	return problems
}
