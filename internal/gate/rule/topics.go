package rule

import (
	"maps"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Topic is a section of the reference: rules, or kinds of problem, that belong together.
type Topic struct {
	Title   string
	Entries []Entry // ordered by ID
}

// Entry explains a rule or a kind of problem.
type Entry struct {
	result.Rule
	// Problem means that the ID is a kind of problem, and Effect then says what it does to a run.
	Problem bool   `json:"problem,omitempty"`
	Effect  string `json:"effect,omitempty"`
}

// The titles of ProblemTopics. Other pages of the manual link to them.
const (
	InCatalog    = "In a catalog"
	InRepository = "In a repository"
	OnCluster    = "On a cluster"
)

// FindingTopics has every rule once.
func FindingTopics() []Topic {
	return []Topic{
		{"Changes to a schema", ruleEntries(schemaRules)},
		{"A CRD as a whole", ruleEntries(crdRules)},
		{"Installing the bundle", ruleEntries(bundleRules, installRules, rightsRules)},
		{"Dependencies", ruleEntries(dependencyRules)},
		{"Starting the new operator", ruleEntries(startRules)},
		{"Found only on a cluster", ruleEntries(clusterRules)},
	}
}

// ProblemTopics has every kind of problem once, but for those of [IsOfImages], which their rules explain.
func ProblemTopics() []Topic {
	return []Topic{
		{InCatalog, problemEntries(catalogProblems)},
		{InRepository, problemEntries(repositoryProblems)},
		{OnCluster, problemEntries(clusterProblems)},
	}
}

func ruleEntries[T ID](tables ...map[T]Rule) (entries []Entry) {
	for _, described := range All() {
		if slices.ContainsFunc(tables, func(table map[T]Rule) bool { return table[T(described.ID)] != Rule{} }) {
			entries = append(entries, Entry{Rule: described})
		}
	}
	return entries
}

func problemEntries(table map[string]ProblemKind) (entries []Entry) {
	for _, id := range slices.Sorted(maps.Keys(table)) {
		kind := table[id]
		entries = append(entries, Entry{result.Rule{ID: id, Meaning: kind.Meaning, Why: kind.Why, Fix: kind.Fix}, true, strings.TrimSpace(string(kind.Effect) + " " + kind.Also)})
	}
	return entries
}
