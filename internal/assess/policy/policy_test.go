package policy

import (
	"testing"
	"time"

	"github.com/catalog-audit/catalog-audit/pkg/crdcheck"
	"github.com/catalog-audit/catalog-audit/pkg/report"
)

func findings() []crdcheck.Finding {
	rejects := crdcheck.Gates{Preflight: crdcheck.Rejected}
	return []crdcheck.Finding{
		{ID: "break", Rule: "field-removed", CRD: "a.example.com", Path: ".spec.ports[].id", Gates: rejects, Impact: crdcheck.Breaking},
		{ID: "mild", Rule: "pattern-removed", CRD: "b.example.com", Path: ".spec.name", Gates: rejects, Impact: crdcheck.Harmless},
		{ID: "refusal", Rule: "crd-invalid", Gates: crdcheck.Gates{APIServer: crdcheck.Rejected}},
		{ID: "history", Rule: "stored-version-history", Gates: crdcheck.Gates{APIServer: crdcheck.Conditional}},
		{ID: "hazard", Rule: "crd-removed", Hazard: true},
	}
}

func verdictOf(gates crdcheck.Gates) crdcheck.Verdict {
	return crdcheck.Worst(gates.Preflight, gates.APIServer)
}

// withEdge is a package whose one edge has these findings, or is "unknown".
func withEdge(ids ...string) *report.Package {
	edge := report.Edge{From: "w.v1", To: "w.v2", Gates: crdcheck.Gates{Preflight: crdcheck.Accepted, APIServer: crdcheck.Accepted}}
	for _, id := range ids {
		if id == "unknown" {
			edge.Gates = crdcheck.Gates{Preflight: crdcheck.Unknown, APIServer: crdcheck.Unknown}
		}
		for _, f := range findings() {
			if f.ID == id {
				edge.Findings, edge.Gates = append(edge.Findings, id), edge.Gates.Merge(f.Gates)
			}
		}
	}
	edge.Verdict = verdictOf(edge.Gates)
	return &report.Package{Name: "w", Edges: []report.Edge{edge}, Findings: findings()}
}

func outcome(t *testing.T, p Policy, pkg *report.Package, waivers ...report.Waiver) report.Outcome {
	t.Helper()
	for i := range waivers {
		waivers[i].Reason = "Because."
	}
	var err error
	p.Waivers, err = NewWaivers(waivers, time.Date(2030, 1, 31, 23, 0, 0, 0, time.UTC))
	if err != nil {
		t.Fatal(err)
	}
	decided, incomplete := p.Apply(*pkg)
	*pkg = decided
	switch {
	case pkg.Edges[0].Fails:
		return report.Fail
	case incomplete:
		return report.Incomplete
	}
	return report.Pass
}

func TestThresholds(t *testing.T) {
	const pass, fail, incomplete = report.Pass, report.Fail, report.Incomplete
	levels := []report.FailOn{report.FailOnHazard, report.FailOnConditional, report.FailOnRejected, report.FailOnBreaking, report.FailOnNever}
	for id, want := range map[string][]report.Outcome{
		"break":   {fail, fail, fail, fail, pass},
		"refusal": {fail, fail, fail, fail, pass},
		"mild":    {fail, fail, fail, pass, pass},
		"history": {fail, fail, pass, pass, pass},
		"hazard":  {fail, pass, pass, pass, pass},
		"unknown": {incomplete, incomplete, incomplete, incomplete, pass},
	} {
		for i, level := range levels {
			if got := outcome(t, Policy{FailOn: level}, withEdge(id)); got != want[i] {
				t.Errorf("%s at %s: got %s, want %s", id, level, got, want[i])
			}
		}
	}
}

func TestWaiverSelectors(t *testing.T) {
	for waiver, covers := range map[report.Waiver]bool{
		{Package: "w"}: true, {Package: "x"}: false,
		{From: "w.v1", To: "w.v2"}: true, {From: "w.v1", To: "w.v3"}: false,
		{CRD: "a.example.com"}: true, {CRD: "a.example.com", Rule: "type-changed"}: false,
		{Finding: "break"}: true, {Rule: "field-removed"}: true,
		{Path: ".spec.ports[].id"}: true, {Path: ".spec.**"}: true, {Path: "**.id"}: true, {Path: ".spec.*.id"}: true,
		{Path: ".spec.*"}: false, {Path: ".spec"}: false,
		{Package: "w", Expires: "2030-01-31"}: true, {Package: "w", Expires: "2030-01-30"}: false,
	} {
		pkg := withEdge("break", "hazard")
		if got := outcome(t, Policy{FailOn: report.FailOnRejected}, pkg, waiver); (got == report.Pass) != covers || pkg.Edges[0].Verdict != crdcheck.Rejected {
			t.Errorf("%+v: got %s and %+v", waiver, got, pkg.Edges[0])
		}
	}
}

func TestEveryReasonNeedsAWaiver(t *testing.T) {
	p := Policy{FailOn: report.FailOnRejected}
	if outcome(t, p, withEdge("break", "mild"), report.Waiver{Finding: "break"}) != report.Fail {
		t.Error("one waiver excused two reasons")
	}
	if outcome(t, p, withEdge("break", "mild"), report.Waiver{Finding: "break"}, report.Waiver{Finding: "mild"}) != report.Pass {
		t.Error("two waivers did not excuse two reasons")
	}
	if outcome(t, p, withEdge("unknown"), report.Waiver{Package: "w"}) != report.Incomplete {
		t.Error("a waiver that names no bundle excused an unknown edge")
	}
}

func TestWaiverDoesNotHideWhatWasNotCompared(t *testing.T) {
	pkg := withEdge("break")
	pkg.Edges[0].Error = "another CRD could not be compared"
	if got := outcome(t, Policy{FailOn: report.FailOnRejected}, pkg, report.Waiver{Finding: "break"}); got != report.Incomplete {
		t.Errorf("got %s", got)
	}
}

func inChannel(name string, p *report.Package) *report.Package {
	p.Edges[0].Channels = []string{name}
	return p
}

func withImage(image string, p *report.Package) *report.Package {
	p.Bundles = []report.Bundle{{Name: p.Edges[0].To, Image: image}}
	return p
}

func TestOnlyWhatIsNewFails(t *testing.T) {
	for name, test := range map[string]struct {
		was, is *report.Package
		change  report.Change
		want    report.Outcome
	}{
		"the same failure":         {withEdge("break"), withEdge("break"), report.Unchanged, report.Pass},
		"a new edge":               {&report.Package{}, withEdge("break"), report.New, report.Fail},
		"a worse verdict":          {withEdge("history"), withEdge("history", "mild"), report.New, report.Fail},
		"a further reason":         {withEdge("break"), withEdge("break", "mild"), report.New, report.Fail},
		"a further hazard":         {withEdge("break"), withEdge("break", "hazard"), report.Unchanged, report.Pass},
		"promoted":                 {withEdge("break"), inChannel("stable", withEdge("break")), report.New, report.Fail},
		"rebuilt, and not checked": {withEdge("unknown"), withImage("other", withEdge("unknown")), report.New, report.Incomplete},
		"rebuilt, and the same":    {withEdge("break"), withImage("other", withEdge("break")), report.Unchanged, report.Pass},
		"mended":                   {withEdge("break"), withEdge(), report.Fixed, report.Pass},
		"no longer checked":        {withEdge("break"), withEdge("unknown"), report.New, report.Incomplete},
		"still not checked":        {withEdge("unknown"), withEdge("unknown"), report.Unchanged, report.Pass},
		"checked, and it fails":    {withEdge("unknown"), withEdge("break"), report.New, report.Fail},
		"checked, and it passes":   {withEdge("unknown"), withEdge(), report.Fixed, report.Pass},
	} {
		got := outcome(t, Policy{FailOn: report.FailOnRejected, Baseline: &Baseline{Package: test.was, Scope: &Scope{}}}, test.is)
		if change := test.is.Edges[0].Change; got != test.want || change != test.change {
			t.Errorf("%s: got %s and %s, want %s and %s", name, got, change, test.want, test.change)
		}
	}
}
