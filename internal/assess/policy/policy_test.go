package policy

import (
	"testing"
	"time"

	"github.com/catalog-audit/catalog-audit/pkg/result"
)

func findings() []result.Finding {
	rejects := result.Gates{Preflight: result.Rejected}
	return []result.Finding{
		{ID: "break", Rule: "field-removed", CRD: "a.example.com", Path: ".spec.ports[].id", Gates: rejects, Impact: result.Breaking},
		{ID: "mild", Rule: "pattern-removed", CRD: "b.example.com", Path: ".spec.name", Gates: rejects, Impact: result.Harmless},
		{ID: "refusal", Rule: "crd-invalid", Gates: result.Gates{APIServer: result.Rejected}},
		{ID: "history", Rule: "stored-version-history", Gates: result.Gates{APIServer: result.Conditional}},
		{ID: "hazard", Rule: "crd-removed", Hazard: true},
	}
}

func verdictOf(gates result.Gates) result.Verdict {
	return result.Worst(gates.Preflight, gates.APIServer)
}

// withEdge is a package whose one edge has these findings, or is "unknown".
func withEdge(ids ...string) *result.Package {
	edge := result.Edge{From: "w.v1", To: "w.v2", Gates: result.Gates{Preflight: result.Accepted, APIServer: result.Accepted}}
	for _, id := range ids {
		if id == "unknown" {
			edge.Gates = result.Gates{Preflight: result.Unknown, APIServer: result.Unknown}
		}
		for _, f := range findings() {
			if f.ID == id {
				edge.Findings, edge.Gates = append(edge.Findings, id), edge.Gates.Merge(f.Gates)
			}
		}
	}
	edge.Verdict = verdictOf(edge.Gates)
	return &result.Package{Name: "w", Edges: []result.Edge{edge}, Findings: findings()}
}

func outcome(t *testing.T, p Policy, pkg *result.Package, waivers ...result.Waiver) result.Outcome {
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
		return result.Fail
	case incomplete:
		return result.Incomplete
	}
	return result.Pass
}

func TestThresholds(t *testing.T) {
	const pass, fail, incomplete = result.Pass, result.Fail, result.Incomplete
	levels := []result.FailOn{result.FailOnHazard, result.FailOnConditional, result.FailOnRejected, result.FailOnBreaking, result.FailOnNever}
	for id, want := range map[string][]result.Outcome{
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
	for waiver, covers := range map[result.Waiver]bool{
		{Package: "w"}: true, {Package: "x"}: false,
		{From: "w.v1", To: "w.v2"}: true, {From: "w.v1", To: "w.v3"}: false,
		{CRD: "a.example.com"}: true, {CRD: "a.example.com", Rule: "type-changed"}: false,
		{Finding: "break"}: true, {Rule: "field-removed"}: true,
		{Path: ".spec.ports[].id"}: true, {Path: ".spec.**"}: true, {Path: "**.id"}: true, {Path: ".spec.*.id"}: true,
		{Path: ".spec.*"}: false, {Path: ".spec"}: false,
		{Package: "w", Expires: "2030-01-31"}: true, {Package: "w", Expires: "2030-01-30"}: false,
	} {
		pkg := withEdge("break", "hazard")
		if got := outcome(t, Policy{FailOn: result.FailOnRejected}, pkg, waiver); (got == result.Pass) != covers || pkg.Edges[0].Verdict != result.Rejected {
			t.Errorf("%+v: got %s and %+v", waiver, got, pkg.Edges[0])
		}
	}
}

func TestEveryReasonNeedsAWaiver(t *testing.T) {
	p := Policy{FailOn: result.FailOnRejected}
	if outcome(t, p, withEdge("break", "mild"), result.Waiver{Finding: "break"}) != result.Fail {
		t.Error("one waiver excused two reasons")
	}
	if outcome(t, p, withEdge("break", "mild"), result.Waiver{Finding: "break"}, result.Waiver{Finding: "mild"}) != result.Pass {
		t.Error("two waivers did not excuse two reasons")
	}
	if outcome(t, p, withEdge("unknown"), result.Waiver{Package: "w"}) != result.Incomplete {
		t.Error("a waiver that names no bundle excused an unknown edge")
	}
}

func TestWaiverDoesNotHideWhatWasNotCompared(t *testing.T) {
	pkg := withEdge("break")
	pkg.Edges[0].Error = "another CRD could not be compared"
	if got := outcome(t, Policy{FailOn: result.FailOnRejected}, pkg, result.Waiver{Finding: "break"}); got != result.Incomplete {
		t.Errorf("got %s", got)
	}
}

func inChannel(name string, p *result.Package) *result.Package {
	p.Edges[0].Channels = []string{name}
	return p
}

func withImage(image string, p *result.Package) *result.Package {
	p.Bundles = []result.Bundle{{Name: p.Edges[0].To, Image: image}}
	return p
}

func TestOnlyWhatIsNewFails(t *testing.T) {
	for name, test := range map[string]struct {
		was, is *result.Package
		change  result.Change
		want    result.Outcome
	}{
		"the same failure":         {withEdge("break"), withEdge("break"), result.Unchanged, result.Pass},
		"a new edge":               {&result.Package{}, withEdge("break"), result.New, result.Fail},
		"a worse verdict":          {withEdge("history"), withEdge("history", "mild"), result.New, result.Fail},
		"a further reason":         {withEdge("break"), withEdge("break", "mild"), result.New, result.Fail},
		"a further hazard":         {withEdge("break"), withEdge("break", "hazard"), result.Unchanged, result.Pass},
		"promoted":                 {withEdge("break"), inChannel("stable", withEdge("break")), result.New, result.Fail},
		"rebuilt, and not checked": {withEdge("unknown"), withImage("other", withEdge("unknown")), result.New, result.Incomplete},
		"rebuilt, and the same":    {withEdge("break"), withImage("other", withEdge("break")), result.Unchanged, result.Pass},
		"mended":                   {withEdge("break"), withEdge(), result.Fixed, result.Pass},
		"no longer checked":        {withEdge("break"), withEdge("unknown"), result.New, result.Incomplete},
		"still not checked":        {withEdge("unknown"), withEdge("unknown"), result.Unchanged, result.Pass},
		"checked, and it fails":    {withEdge("unknown"), withEdge("break"), result.New, result.Fail},
		"checked, and it passes":   {withEdge("unknown"), withEdge(), result.Fixed, result.Pass},
	} {
		got := outcome(t, Policy{FailOn: result.FailOnRejected, Baseline: Judged{Package: test.was, Scope: &Scope{}}}, test.is)
		if change := test.is.Edges[0].Change; got != test.want || change != test.change {
			t.Errorf("%s: got %s and %s, want %s and %s", name, got, change, test.want, test.change)
		}
	}
}
