package rule

import (
	"maps"
	"slices"
)

// ProblemKind is all that is known of a kind of problem: a fault that belongs to no single upgrade.
type ProblemKind struct {
	// Meaning, Why and Fix are as in result.Rule.
	Meaning, Why, Fix string
	Effect            Effect
	// Also is a sentence on what else the problem does to a run, or empty.
	Also string
}

// Effect is what a problem does to a run. Its text is how the reference says so.
type Effect string

const (
	onlyShown       Effect = "It is shown, and fails nothing."
	refused         Effect = "It fails a run only if it is new, under --since, --baseline or --candidate."
	failsIfNew      Effect = "It fails a run only if the change under --since, --baseline or --candidate causes it."
	hidesUpgrades   Effect = "It makes the run incomplete (exit code 3), even if the baseline has it too."
	incompleteIfNew Effect = "For a new bundle it makes the run incomplete (exit code 3), and otherwise it fails nothing."
	failsOnCluster  Effect = "It fails a run of the cluster command."
	makesIncomplete Effect = "It makes the run incomplete (exit code 3)."
)

var problemKinds = func() map[string]ProblemKind {
	all := maps.Clone(catalogProblems)
	maps.Copy(all, repositoryProblems)
	maps.Copy(all, clusterProblems)
	return all
}()

// IsFatal reports a kind of problem for which opm refuses to serve a catalog, or classic OLM to use a channel.
func IsFatal(kind string) bool { return problemKinds[kind].Effect == refused }

// IsGap reports a kind of problem that keeps upgrades of a catalog from being checked.
func IsGap(kind string) bool { return problemKinds[kind].Effect == hidesUpgrades }

// Waivable lists what a waiver may give as its rule: every rule's ID, and each kind of problem that can keep a run from passing.
func Waivable() []string {
	return append(IDs(), slices.DeleteFunc(slices.Sorted(maps.Keys(problemKinds)), func(kind string) bool {
		return problemKinds[kind].Effect == onlyShown
	})...)
}
