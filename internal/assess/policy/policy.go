// Package policy decides what fails a run. It compares with the baseline,
// applies waivers and the threshold, and never changes a verdict.
package policy

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/pkg/crdcheck"
	"github.com/catalog-audit/catalog-audit/pkg/report"
)

// Policy is what a user has said should fail.
type Policy struct {
	FailOn  report.FailOn
	Waivers *Waivers
	// Verdict picks from the gates the one that counts for this package.
	Verdict func(crdcheck.Gates) crdcheck.Verdict
	// Baseline is the package as it was, and empty if it is new. It is nil when
	// the run has no baseline.
	Baseline *report.Package
	// BaselineIsCatalog excuses an unknown edge that a change to the catalog did
	// not touch. A saved report cannot: it may date from the same outage.
	BaselineIsCatalog bool
}

// OptInRules lists the IDs of the rules that can be enabled.
func OptInRules() []string {
	var ids []string
	for _, rule := range crdcheck.Rules() {
		if rule.OptIn {
			ids = append(ids, rule.ID)
		}
	}
	return ids
}

// Apply marks what fails in a package. It reports whether an edge that counts
// could not be checked.
func (p Policy) Apply(pkg *report.Package) (incomplete bool) {
	findings := make(map[string]*crdcheck.Finding, len(pkg.Findings))
	for i := range pkg.Findings {
		findings[pkg.Findings[i].ID] = &pkg.Findings[i]
	}
	before, rebuilt := indexBaseline(p.Baseline), rebuiltBundles(p.Baseline, pkg)
	excused := map[report.Hop]bool{}
	for i := range pkg.Edges {
		e := &pkg.Edges[i]
		reasons := p.reasons(e, findings)
		counted := reasons
		if p.Baseline != nil {
			counted = p.compare(e, before[hopOf(e)], reasons, rebuilt[e.From] || rebuilt[e.To])
		}
		waived := p.Waivers.apply(pkg.Name, e, findings, reasons)
		unwaived := func(id string) bool { return !waived[id] }
		if len(counted) > 0 {
			e.Fails = slices.ContainsFunc(counted, unwaived)
			e.Waived = !e.Fails
		}
		if e.Fails && p.Baseline != nil {
			e.Change = report.New // its waiver may be all that changed
		}
		excused[hopOf(e)] = e.Waived || !slices.ContainsFunc(reasons, unwaived)
		// One CRD may be rejected and excused while another could not be compared.
		unchecked := e.Verdict == crdcheck.Unknown || e.Error != ""
		if unchecked && (e.Change != report.Unchanged || !p.BaselineIsCatalog) && p.FailOn != report.FailOnNever && !e.Fails {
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

func hopOf(e *report.Edge) report.Hop { return report.Hop{From: e.From, To: e.To} }

// reasons lists the findings that put an edge over the threshold.
func (p Policy) reasons(e *report.Edge, findings map[string]*crdcheck.Finding) []string {
	var reasons []string
	for _, id := range e.Findings {
		if p.over(e, findings[id]) {
			reasons = append(reasons, id)
		}
	}
	return reasons
}

func (p Policy) over(e *report.Edge, f *crdcheck.Finding) bool {
	stops := (e.Verdict == crdcheck.Rejected || e.Verdict == crdcheck.Conditional) && p.Verdict(f.Gates) != ""
	switch p.FailOn {
	case report.FailOnBreaking:
		return f.Impact == crdcheck.Breaking || e.Gates.APIServer == crdcheck.Rejected && f.Gates.APIServer == crdcheck.Rejected
	case report.FailOnHazard:
		return stops || f.Hazard || f.Impact == crdcheck.Breaking
	case report.FailOnConditional:
		return stops
	case report.FailOnRejected:
		return e.Verdict == crdcheck.Rejected && p.Verdict(f.Gates) == crdcheck.Rejected
	}
	return false
}
