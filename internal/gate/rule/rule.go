// Package rule has one record for each kind of finding and of problem, and derives finding IDs.
// Users keep rule IDs in waivers, so none may change.
package rule

import (
	"maps"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/crd/schemadiff"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Rule is all that is known of a kind of finding.
type Rule struct {
	// Meaning, Why, Fix and OptIn are as in result.Rule.
	Meaning, Why, Fix string
	OptIn             bool
	// Hazard means that harm follows even if every gate passes.
	Hazard bool
	// KeepPreflight marks a hazard that loses data or an API. Nobody is advised
	// to switch the preflight off for an edge that has one.
	KeepPreflight bool
	// OnlyInMaps marks a schema change that the preflight accepts outside map values, but in its oldest releases.
	OnlyInMaps bool
	// OfChange marks a rule whose findings always count as brought by the upgrade, and never as already true of the old bundle. Either the
	// rule finds nothing between a bundle and itself, or each upgrade meets the fault anew, as with a missing image.
	OfChange bool
	// Changelog tells an object's author what now holds for the changed field. It is a text/template of
	// Markdown, over the facts in internal/render/changelog/facts.go. It is empty for a change that does not
	// affect how objects are written, and for a field that was added or removed.
	Changelog string
}

// ID is the type of any rule's constant.
type ID interface {
	schemadiff.Kind | OfCRD | OfBundle
}

var byID = func() map[string]Rule {
	all := map[string]Rule{}
	index(all, schemaRules)
	index(all, crdRules)
	index(all, bundleRules)
	index(all, installRules)
	index(all, rightsRules)
	index(all, dependencyRules)
	index(all, startRules)
	index(all, clusterRules)
	return all
}()

func index[T ID](all map[string]Rule, rules map[T]Rule) {
	for id, rule := range rules {
		all[string(id)] = rule
	}
}

// Of returns a rule's record.
func Of[T ID](id T) Rule { return byID[string(id)] }

// Finding makes f a finding of the rule.
func Finding[T ID](id T, f result.Finding) result.Finding {
	f.Rule, f.Hazard = string(id), Of(id).Hazard
	return f
}

// OfTheSource reports whether a finding is, by its rule, about a difference that the old bundle had too.
func OfTheSource(f *result.Finding) bool {
	return f.Rule == string(PassesByChance) || f.Rule == string(ServedDisagree) && f.New == nil
}

// IsRemoval reports the rule for a removed field. Its findings are alike, whatever type each field had.
func IsRemoval(id string) bool { return id == string(schemadiff.FieldRemoved) }

// LosesVersion reports whether a rule is one of the three that say that an API version is gone. Which of them applies
// depends on the old bundle: it stored the version, an earlier bundle did, or it only served it.
func LosesVersion(id string) bool {
	return slices.Contains([]OfCRD{StoredVersionRemoved, StoredVersionHistory, ServedVersionRemoved}, OfCRD(id))
}

// IDs lists every rule's ID, in order.
func IDs() []string { return slices.Sorted(maps.Keys(byID)) }

// OptIn lists the IDs of the rules that report nothing unless they are enabled.
func OptIn() []string {
	return slices.DeleteFunc(IDs(), func(id string) bool { return !byID[id].OptIn })
}

// All describes every rule, ordered by ID.
func All() []result.Rule {
	var all []result.Rule
	for _, id := range IDs() {
		r := byID[id]
		all = append(all, result.Rule{ID: id, Meaning: r.Meaning, Why: r.Why, Fix: r.Fix, OptIn: r.OptIn})
	}
	return all
}

// Harmless reports whether only the preflight rejects an edge, and only for
// changes that are proven harmless. It may then be switched off for that edge.
func Harmless(m result.Meaning) bool {
	return m.Verdict == result.Rejected && passesWithoutPreflight(m) && !slices.ContainsFunc(m.Findings, mayHarm)
}

// passesWithoutPreflight leaves a routine finding aside, as that says nothing of harm.
func passesWithoutPreflight(m result.Meaning) bool {
	routine := func(f *result.Finding) bool { return IsRoutine(f.Rule) }
	if m.WithoutPreflight() != result.Conditional || !slices.ContainsFunc(m.Reasons, routine) {
		return m.WithoutPreflight() == result.Accepted
	}
	return !slices.ContainsFunc(m.Reasons, func(f *result.Finding) bool {
		gates := f.Gates
		gates.Preflight = result.Accepted
		return !routine(f) && m.Counting.Verdict(gates).Stops()
	})
}

func mayHarm(f *result.Finding) bool {
	if f.Keyword != "" {
		return f.Impact != result.Harmless
	}
	return f.Gates.Preflight == result.Rejected || KeepsPreflight(*f)
}

// KeepsPreflight reports a hazard for which nobody is advised to switch the preflight off.
func KeepsPreflight(f result.Finding) bool { return f.Hazard && byID[f.Rule].KeepPreflight }
