package triage_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/assess/triage"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

var (
	v1       = result.Platform{OLM: result.V1}
	rejected = result.Gates{Preflight: result.Rejected, APIServer: result.Accepted}
)

func change(id, rule, path string) result.Finding {
	return result.Finding{ID: id, Rule: rule, CRD: "widgets", Version: "v1", Path: path, Keyword: rule, Message: rule, Gates: rejected}
}

// packageOf has the releases 1 to 5, and edges like "1>3 a b", which lists findings, or "?" if it was not checked.
func packageOf(findings []result.Finding, edges ...string) *result.Package {
	p := &result.Package{Findings: findings}
	for _, name := range strings.Fields("1 2 3 4 5") {
		p.Bundles = append(p.Bundles, result.Bundle{Name: name})
	}
	for _, edge := range edges {
		words := strings.Fields(edge)
		from, to, _ := strings.Cut(words[0], ">")
		e := result.Edge{From: from, To: to, Findings: words[1:], Verdict: result.Accepted, Gates: result.Gates{Preflight: result.Accepted, APIServer: result.Accepted}}
		if slices.Contains(words, "?") {
			e.Verdict, e.Findings = result.Unknown, nil
		} else if len(e.Findings) > 0 {
			e.Verdict, e.Gates = result.Rejected, rejected
		}
		p.Edges = append(p.Edges, e)
	}
	return p
}

func TestOrigins(t *testing.T) {
	findings := []result.Finding{
		change("a", "field-removed", ".a"), change("b", "field-removed", ".b"),
		change("max9", "bound-tightened", ".n"), change("max5", "bound-tightened", ".n"),
		{ID: "stored", Rule: "stored-version-removed", CRD: "widgets", Version: "v1alpha1"},
		{ID: "served", Rule: "served-version-removed", CRD: "widgets", Version: "v1alpha1"},
		{ID: "disagree", Rule: "served-versions-disagree", CRD: "widgets"},
	}
	for name, c := range map[string]struct {
		edges []string
		want  string // of the findings on the first edge
	}{
		"own and inherited":                   {[]string{"1>4 a b", "2>4 a b", "3>4 b"}, "a:3 b:4"},
		"a range with a gap":                  {[]string{"1>5 a", "1>2 a", "4>5"}, "a:2"},
		"an unread source proves nothing":     {[]string{"1>4 a", "2>4 a", "3>4 ?"}, "a:4"},
		"the same place from another value":   {[]string{"1>3 max9", "2>3 max5"}, "max9:3"},
		"a lost version under another rule":   {[]string{"1>3 stored", "2>3 served"}, "stored:3"},
		"introduced twice":                    {[]string{"3>5 a", "1>2 a", "3>4 a", "4>5"}, "a:4"},
		"a downgrade is no predecessor":       {[]string{"2>3 a", "5>3"}, "a:3"},
		"true of the source in an old report": {[]string{"1>2 disagree"}, "disagree:standing"},
	} {
		t.Run(name, func(t *testing.T) {
			p := packageOf(findings, c.edges...)
			origins, e := triage.OriginsOf(p), &p.Edges[0]
			var got []string
			for _, f := range v1.Interpreter(findings).Meaning(e).Findings {
				origin := origins.Of(e, f)
				if origin.Standing {
					origin.Release = "standing"
				}
				got = append(got, f.ID+":"+origin.Release)
			}
			if strings.Join(got, " ") != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestCausesFoldAndOrder(t *testing.T) {
	findings := []result.Finding{
		change("harmless", "enum-value-added", ".e"),
		{ID: "hazard", Rule: "crd-removed", Hazard: true},
		change("deep", "required-added", ".x.y.name"), change("shallow", "required-added", ".name"),
		change("old", "required-added", ".size"),
	}
	findings[0].Impact = result.Harmless
	p := packageOf(findings, "1>3 harmless hazard deep shallow old", "2>3 harmless hazard deep shallow")
	origins := triage.OriginsOf(p)
	var causes triage.Causes[*result.Edge]
	for i := range p.Edges {
		e := &p.Edges[i]
		m := v1.Interpreter(findings).Meaning(e)
		for _, f := range m.Findings {
			causes.Add(e, e.To, triage.OnEdge(&m, f), origins.Of(e, f))
		}
	}
	var got []string
	for _, c := range causes.Sorted() {
		got = append(got, fmt.Sprintf("%s x%d on %d, own %t", c.ID, len(c.Findings), len(c.Edges), c.Own))
	}
	want := []string{"old x1 on 1, own false", "shallow x2 on 2, own true", "hazard x1 on 2, own true", "harmless x1 on 2, own true"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestHarmOutranksCounts(t *testing.T) {
	findings := []result.Finding{change("a", "field-removed", ".a")}
	wide := packageOf(findings, "1>5 a", "2>5 a", "3>5 a", "4>5")
	stuck := packageOf(findings, "1>2 a")
	stuck.Stranded = []result.Stranded{{Bundle: "1"}}
	atHead := packageOf(findings, "1>2 a")
	atHead.Channels = []result.Channel{{Head: "2", Entries: []result.Entry{{Bundle: "1", Next: "2"}}}}
	breaks := packageOf(slices.Clone(findings), "1>2 a")
	breaks.Channels, breaks.Findings[0].Impact = atHead.Channels, result.Breaking
	hypothetical := packageOf(findings, "1>2 a", "1>3 a", "1>4 a", "1>5 a")
	hypothetical.Bundles[0].Obstacle, hypothetical.Stranded = "it has webhooks", stuck.Stranded
	for i := range hypothetical.Edges {
		hypothetical.Edges[i].Hypothetical = true
	}
	order := []*result.Package{stuck, breaks, atHead, wide, hypothetical, packageOf(nil, "1>2")}
	for i := range order[1:] {
		if a, b := triage.HarmOf(v1, order[i]), triage.HarmOf(v1, order[i+1]); triage.CompareHarm(a, b) >= 0 {
			t.Errorf("%+v does not come before %+v", a, b)
		}
	}
}

func TestUnpublished(t *testing.T) {
	p := packageOf(nil, "1>2", "2>3", "1>3", "3>4")
	p.Edges[0].Was, p.Edges[1].Was = result.Accepted, result.Accepted
	p.Edges[2].Change, p.Edges[3].Change = result.New, result.New
	if got := sets.List(triage.Unpublished(p)); !slices.Equal(got, []string{"4"}) {
		t.Errorf("got %q: 3 only gains an edge, and 4 is new", got)
	}
}
