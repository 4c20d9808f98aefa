// Package policy decides what fails a run. It compares with the baseline,
// applies waivers, the threshold and --warn, and never changes a verdict.
package policy

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Policy is what a user has said should fail.
type Policy struct {
	FailOn   result.FailOn
	Waivers  *Waivers
	Platform result.Platform
	// Baseline is nil when the run has none.
	Baseline Baseline
	// EdgesOnly lets no defect of the graph fail the run.
	EdgesOnly bool
	// Blockers holds the edges in a stranded bundle's way, if a filter may have left
	// some out. To waive such an edge still waives what it strands.
	Blockers result.Package
	// Warn lists the classes of failure that are only warnings, as [Classes] gives them.
	Warn []result.WarnClass
	// Whole is the package with all its edges, if Apply is given only some.
	Whole *result.Package
}

// Apply returns a copy of a surveyed package in which what fails is marked. It
// reports whether anything that counts could not be checked.
func (p Policy) Apply(surveyed result.Package) (decided result.Package, incomplete bool) {
	decided = surveyed
	excused, warner := sets.New[result.Hop](), p.warner(&surveyed)
	decided.Edges, incomplete = p.decide(&surveyed, excused, warner)
	if p.Baseline != nil {
		blockers, _ := p.decide(&p.Blockers, excused, warner)
		decided.Bundles = p.compareBundles(surveyed.Bundles)
		decided.Stranded, decided.Problems = p.compareStranded(&decided, blockers, excused, warner), p.compareProblems(&surveyed)
	}
	incomplete = p.markGaps(&decided) || incomplete
	return decided, p.markImages(&decided) || incomplete
}

// decide marks copies of the edges, and adds to excused those that give no cause to fail, if there is a baseline.
func (p Policy) decide(surveyed *result.Package, excused sets.Set[result.Hop], warner *warner) (edges []result.Edge, incomplete bool) {
	edges = make([]result.Edge, len(surveyed.Edges))
	interpreter, past := p.Platform.Interpreter(surveyed.Findings), p.pastEdges(surveyed)
	for i := range edges {
		// One copy of a very long list cannot be interrupted, and would hold up the garbage collector.
		edges[i] = surveyed.Edges[i]
		e := &edges[i]
		meaning := interpreter.Meaning(e)
		failing := meaning.Failing(p.FailOn)
		reasons := idsOf(failing)
		counted := reasons
		if past != nil {
			counted = past.compare(e, meaning, reasons)
		}
		if past != nil && len(counted) < len(reasons) && len(e.ChosenIn) > 0 && warner.heritage().divertsTo(e, failing) {
			e.Change, counted = result.New, reasons
		}
		waived := p.Waivers.apply(surveyed.Name, e, meaning.Findings, reasons)
		unwaived := func(id string) bool { return !waived[id] }
		if len(counted) > 0 {
			e.Fails = slices.ContainsFunc(counted, unwaived)
			e.Waived = !e.Fails
		}
		if p.Baseline != nil && (e.Waived || !slices.ContainsFunc(reasons, unwaived)) {
			excused.Insert(e.Hop())
		}
		needed := e.Unchecked() && p.mustCheck(e)
		if needed && !e.Fails && p.FailOn != result.FailOnNever {
			e.Waived = p.Waivers.applyToUnknown(surveyed.Name, e)
			incomplete = incomplete || !e.Waived
		}
		// The cause may lie elsewhere: in a waiver that is gone, or in another edge.
		if _, judgedNow := p.Baseline.(Judged); past != nil && e.Fails || needed && judgedNow {
			e.Change = result.New
		}
		if e.Fails {
			e.Warned = warner.ofEdge(e, slices.DeleteFunc(failing, func(f *result.Finding) bool { return waived[f.ID] || !slices.Contains(counted, f.ID) }))
			e.Fails = e.Warned == ""
		}
	}
	return edges, incomplete
}

// mustCheck reports whether a run can pass only if the edge was checked. An edge may go unchecked only if the
// baseline has the same edge, and nothing that bears on it has changed. No other code decides that.
func (p Policy) mustCheck(e *result.Edge) bool {
	return p.Baseline == nil || e.Change != result.Unchanged || len(e.NewFindings) > 0 || p.Baseline.touches(e.Hop())
}

// MayStrand reports whether a newly stranded bundle could fail the run.
func (p Policy) MayStrand() bool { return p.Baseline != nil && p.Baseline.mayStrand() }

func idsOf(findings []*result.Finding) []string {
	ids := make([]string, len(findings))
	for i, f := range findings {
		ids[i] = f.ID
	}
	return ids
}

// NeedsProofs reports whether what fails depends on which changes are proven breaking or harmless.
func (p Policy) NeedsProofs() bool {
	return p.FailOn == result.FailOnHazard || p.FailOn == result.FailOnBreaking || slices.Contains(p.Warn, result.WarnHarmless)
}
