package report_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/catalog-audit/catalog-audit/pkg/report"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

const (
	ok    = result.Accepted
	maybe = result.Conditional
	no    = result.Rejected
)

func gates(preflight, apiserver, olmv0 result.Verdict) result.Gates {
	return result.Gates{Preflight: preflight, APIServer: apiserver, OLMv0: olmv0}
}

// chain returns a package with one channel, in which OLM goes from each version to the next.
func chain(name string, versions ...string) result.Package {
	p := result.Package{Name: name, DefaultChannel: "stable"}
	channel := result.Channel{Name: "stable"}
	for i, version := range versions {
		channel.Head = name + ".v" + version
		p.Bundles = append(p.Bundles, result.Bundle{Name: channel.Head, Version: version, Image: "registry.example/" + name + ":" + version})
		channel.Entries = append(channel.Entries, result.Entry{Bundle: channel.Head, File: "my catalog/" + name + ".yaml", Line: 8 + 2*i})
		if i > 0 {
			channel.Entries[i-1].Next = channel.Head
		}
	}
	p.Channels = []result.Channel{channel}
	return p
}

// link adds the edge between two bundles, judged for OLM v1 by its findings.
func link(p *result.Package, from, to int, findings ...int) *result.Edge {
	e := result.Edge{From: p.Bundles[from].Name, To: p.Bundles[to].Name, Channels: []string{"stable"}, Via: []string{"skipRange"}, Gates: gates(ok, ok, ok)}
	if to == from+1 {
		e.Via = []string{"replaces"}
	}
	for _, i := range findings {
		e.Findings, e.Gates = append(e.Findings, p.Findings[i].ID), e.Gates.Merge(p.Findings[i].Gates)
	}
	e.Verdict = result.Worst(e.Gates.Preflight, e.Gates.APIServer)
	e.Fails = e.Verdict == no
	p.Edges = append(p.Edges, e)
	return &p.Edges[len(p.Edges)-1]
}

const widgetObject = `{"apiVersion":"example.com/v1","kind":"Widget","metadata":{"name":"witness"},"spec":{"mode":"off","ports":[{"port":9007199254740993}]}}`

func widgets() result.Package {
	const crd = "widgets.example.com"
	p := chain("widgets", "1.0.0", "1.1.0", "1.2.0", "1.3.0", "2.0.0", "2.1.0")
	p.Findings = []result.Finding{
		{ID: "a0", Rule: "olmv1-cannot-install", Message: "OLM v1 cannot install a bundle that has dependencies"},
		{ID: "b1", Rule: "crd-removed", CRD: "sprockets.example.com", Message: "the bundle no longer ships this CRD", Hazard: true},
		{
			ID: "c2", Rule: "enum-value-removed", CRD: crd, Version: "v1", Path: ".spec.mode", Keyword: "enum", Message: `the value "off" is no longer allowed`,
			Old: json.RawMessage(`["on", "off"]`), New: json.RawMessage(`["on"]`), Gates: gates(no, "", maybe),
			Impact: result.Breaking, Detail: []string{"Stored objects are spared until this field is edited."},
			Witness: &result.Witness{Outcome: result.Refused, Object: json.RawMessage(widgetObject), Error: `spec.mode: Unsupported value: "off"`},
		},
		{
			ID: "d3", Rule: "cel-rule-removed", CRD: crd, Version: "v1", Path: ".spec.size", Message: "a CEL rule was removed",
			Old: json.RawMessage(`"self \u003c 9 && self > 0"`), Gates: gates(no, "", ""), Impact: result.Harmless,
		},
		{
			ID: "e4", Rule: "stored-version-removed", CRD: crd, Version: "v1alpha1", Message: "clusters that ran an earlier bundle still list this version as stored",
			Gates: gates(maybe, maybe, maybe), Bundles: []string{"widgets.v1.0.0"},
		},
		{ID: "f5", Rule: "served-versions-disagree", CRD: crd, FromVersion: "v1beta1", Version: "v1", Message: "an object can be valid in one version only", Gates: gates("", "", maybe)},
	}
	link(&p, 0, 1, 0)
	link(&p, 0, 2, 5)
	link(&p, 1, 2, 3).Harmless = true
	link(&p, 2, 3, 1, 4)
	link(&p, 3, 4, 0, 2, 3, 5)
	waived := link(&p, 3, 5, 2)
	waived.Fails, waived.Waived, waived.Waivers = false, true, []int{0}
	link(&p, 4, 5)
	for _, b := range p.Bundles[:4] {
		p.Stranded = append(p.Stranded, result.Stranded{Channel: "stable", Bundle: b.Name, BlockedBy: result.Hop{From: "widgets.v1.3.0", To: "widgets.v2.0.0"}})
	}
	p.Bundles[0].Deprecation = "1.0.0 is out of support.\n"
	p.Dangling = []result.Dangling{{Channel: "stable", Bundle: "widgets.v1.0.0", Via: "replaces", Name: "widgets.v0.9.0"}}
	return p
}

func gadgets() result.Package {
	p := chain("gadgets", "0.1.0", "0.2.0", "0.3.0")
	for i := 1; i < len(p.Bundles); i++ {
		p.Bundles[i].Error = p.Bundles[i].Image + " is not in the cache"
		e := link(&p, i-1, i)
		e.Verdict, e.Gates, e.Error = result.Unknown, gates(result.Unknown, result.Unknown, result.Unknown), p.Bundles[i].Error
	}
	p.Channels[0].Deprecation = "Use widgets."
	p.Problems = []result.Problem{{Kind: "invalid-range", Channel: "stable", Bundle: "gadgets.v0.3.0", Message: `the skipRange "^0.1" of gadgets.v0.3.0 is not valid`}}
	return p
}

func gizmos() result.Package {
	p := chain("gizmos", "1.0.0", "1.1.0", "1.2.0")
	p.Findings = []result.Finding{{ID: "g6", Rule: "scope-changed", CRD: "gizmos.example.com", Message: "the scope changed",
		Old: json.RawMessage(`"Namespaced"`), New: json.RawMessage(`"Cluster"`), Gates: gates(no, no, "")}}
	link(&p, 0, 1)
	link(&p, 0, 2, 0)
	link(&p, 1, 2)
	p.Channels[0].Entries[0].Next = "gizmos.v1.2.0"
	p.Detours = []result.Detour{{Channel: "stable", Bundle: "gizmos.v1.0.0", BlockedBy: result.Hop{From: "gizmos.v1.0.0", To: "gizmos.v1.2.0"}}}
	return p
}

// reportOf totals the packages.
func reportOf(packages ...result.Package) *result.Report {
	r := &result.Report{
		SchemaVersion: result.SchemaVersion,
		Tool:          result.Tool{Version: "1.2.3", OLMv1: "1.11", OLMv0: "0.46", Crdify: "0.6", Kubernetes: "1.37"},
		Catalog:       result.Catalog{Source: "my catalog", Kind: result.FromFolder},
		Settings:      result.Settings{OLM: "v1", FailOn: result.FailOnRejected, Prove: true},
		Summary:       result.Summary{Outcome: result.Pass, Packages: len(packages)},
		Packages:      packages,
	}
	seen := map[string]bool{}
	for _, p := range packages {
		for _, b := range p.Bundles {
			r.Summary.Bundles++
			if b.Error == "" {
				r.Summary.BundlesRead++
			}
		}
		for _, e := range p.Edges {
			if r.Summary.Edges.Add(e.Verdict); e.Fails {
				r.Summary.Failing++
			}
			if e.Waived {
				r.Waivers = []result.Waiver{
					{Package: p.Name, To: e.To, Reason: "No customer uses mode off", Expires: "2099-01-31", Status: result.WaiverUsed},
					{Rule: "field-removed", Reason: "Announced", Expires: "2020-01-31", Status: result.WaiverExpired},
					{Path: ".status.**", Reason: "The operator rewrites it", Status: result.WaiverUnused},
				}
			}
		}
		for _, f := range p.Findings {
			if !seen[f.Rule] {
				seen[f.Rule] = true
				r.Rules = append(r.Rules, result.Rule{ID: f.Rule, Meaning: "Meaning of " + f.Rule + ".", Why: "Why " + f.Rule + " matters.", Fix: "Fix for " + f.Rule + "."})
			}
		}
	}
	if r.Summary.Failing > 0 {
		r.Summary.Outcome = result.Fail
	} else if r.Summary.Edges.Unknown > 0 {
		r.Summary.Outcome = result.Incomplete
	}
	return r
}

func sample() *result.Report { return reportOf(gadgets(), gizmos(), widgets()) }

// gated is the sample against a baseline that lacked only widgets 2.0.0.
func gated() *result.Report {
	g, w := gizmos(), widgets()
	for _, p := range []*result.Package{&g, &w} {
		for i := range p.Edges {
			e := &p.Edges[i]
			e.Change = result.New
			if e.To != "widgets.v2.0.0" {
				e.Change, e.Was, e.Fails = result.Unchanged, e.Verdict, false
			}
		}
	}
	g.Edges[0].Change, g.Edges[0].Was = result.Fixed, no
	g.Bundles[0].Pruned = true
	w.Bundles[slices.IndexFunc(w.Bundles, func(b result.Bundle) bool { return b.Name == "widgets.v2.0.0" })].New = true
	w.Stranded[3].Change, w.Stranded[3].Fails = result.New, true
	w.Withdrawn = []result.Hop{{From: "widgets.v1.0.0", To: "widgets.v1.3.0"}}
	w.Advice = []result.RangeAdvice{{Bundle: "widgets.v2.1.0", SkipRange: ">=1.3.0 <2.1.0", Widest: ">=2.0.0 <2.1.0", Tried: true}}
	r := reportOf(g, w)
	r.Baseline, r.Summary.UnchangedPackages = &result.Catalog{Source: "published", Kind: result.FromFolder}, 7
	return r
}

// only narrows a package to one edge, as explain does.
func only(p result.Package, edge int) *result.Report {
	p.Edges = p.Edges[edge : edge+1]
	return reportOf(p)
}

func pair() *result.Report {
	r := only(gizmos(), 1)
	r.Catalog = result.Catalog{Kind: result.FromPair}
	p := &r.Packages[0]
	p.Channels, p.Detours, p.Edges[0].Channels, p.Edges[0].Via = nil, nil, nil, nil
	return r
}

// dense returns a package in which every version skips all earlier ones, and
// each release removes some fields.
func dense(name string, releases, removals int) result.Package {
	var versions []string
	for i := range releases {
		versions = append(versions, fmt.Sprintf("1.%d.0", i))
	}
	p := chain(name, versions...)
	for i := range releases * removals {
		p.Findings = append(p.Findings, result.Finding{
			ID: fmt.Sprintf("%012x", i), Rule: "field-removed", CRD: name + ".example.com", Version: "v1",
			Path: fmt.Sprintf(".spec.field%d", i), Message: "the field was removed", Gates: gates(no, "", ""),
		})
	}
	for to := range releases {
		for from := range to {
			var findings []int
			for i := from * removals; i < to*removals; i++ {
				findings = append(findings, i)
			}
			link(&p, from, to, findings...)
		}
	}
	return p
}

func written(t testing.TB, r *result.Report, format string, style report.Style) string {
	t.Helper()
	var out bytes.Buffer
	if err := report.Write(&out, r, format, style); err != nil {
		t.Fatalf("%s: %v", format, err)
	}
	return out.String()
}

func explained(t testing.TB, r *result.Report) string {
	t.Helper()
	var out bytes.Buffer
	if err := report.WriteEdge(&out, r, report.Style{}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// says requires text to hold, or not to hold, each phrase, however it is wrapped.
func says(t *testing.T, text string, want bool, phrases ...string) {
	t.Helper()
	flat := strings.Join(strings.Fields(text), " ")
	for _, phrase := range phrases {
		if strings.Contains(flat, phrase) != want {
			t.Errorf("holds %q: got %t, want %t, in:\n%.6000s", phrase, !want, want, text)
		}
	}
}
