// Package policy decides what fails a run. It compares with the baseline,
// applies waivers and the threshold, and never changes a verdict.
package policy

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Policy is what a user has said should fail.
type Policy struct {
	FailOn   result.FailOn
	Waivers  *Waivers
	Platform result.Platform
	// Baseline is the package as it was, and empty if it is new. It is nil when
	// the run has no baseline.
	Baseline *result.Package
	// BaselineIsCatalog excuses an unknown edge that a change to the catalog did
	// not touch. A saved report cannot: it may date from the same outage.
	BaselineIsCatalog bool
}

// Apply marks what fails in a package. It reports whether an edge that counts
// could not be checked.
func (p Policy) Apply(pkg *result.Package) (incomplete bool) {
	interpreter := p.Platform.Interpreter(pkg.Findings)
	before, rebuilt := indexBaseline(p.Baseline), rebuiltBundles(p.Baseline, pkg)
	excused := map[result.Hop]bool{}
	for i := range pkg.Edges {
		e := &pkg.Edges[i]
		meaning := interpreter.Meaning(e)
		reasons := idsOf(meaning.Failing(p.FailOn))
		counted := reasons
		if p.Baseline != nil {
			counted = p.compare(e, before[hopOf(e)], reasons, rebuilt[e.From] || rebuilt[e.To])
		}
		waived := p.Waivers.apply(pkg.Name, e, meaning.Findings, reasons)
		unwaived := func(id string) bool { return !waived[id] }
		if len(counted) > 0 {
			e.Fails = slices.ContainsFunc(counted, unwaived)
			e.Waived = !e.Fails
		}
		if e.Fails && p.Baseline != nil {
			e.Change = result.New // its waiver may be all that changed
		}
		excused[hopOf(e)] = e.Waived || !slices.ContainsFunc(reasons, unwaived)
		// One CRD may be rejected and excused while another could not be compared.
		unchecked := e.Verdict == result.Unknown || e.Error != ""
		if unchecked && (e.Change != result.Unchanged || !p.BaselineIsCatalog) && p.FailOn != result.FailOnNever && !e.Fails {
			e.Waived = p.Waivers.applyToUnknown(pkg.Name, e)
			incomplete = incomplete || !e.Waived
		}
	}
	if p.Baseline != nil {
		p.compareStranded(pkg, excused)
		p.compareProblems(pkg)
	}
	return incomplete
}

func idsOf(findings []*result.Finding) []string {
	ids := make([]string, len(findings))
	for i, f := range findings {
		ids[i] = f.ID
	}
	return ids
}

func hopOf(e *result.Edge) result.Hop { return result.Hop{From: e.From, To: e.To} }
