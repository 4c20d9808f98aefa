// Package browser tests the HTML report in Chromium and Firefox, and holds the report that
// those tests draw.
package browser

import (
	"encoding/json"
	"fmt"

	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Hostile would end a script, open a comment, add an element or break an
// address, if it were ever taken for anything but text.
const Hostile = `</script><!--"'><img src=missing.png onerror=console.error(1)>&amp;#a=b%{{.}}`

// Witness holds values that a careless YAML writer would change.
const Witness = `{"apiVersion":"example.com/v1","kind":"Widget","metadata":{"name":"witness"},"spec":{"mode":"Slow",` +
	`"big":9223372036854775807,"words":["no","1.0","null","","a: b # c","two\nlines","<\u202e\u0085>"],"on":true,"none":null,` +
	`"ports":[{"name":"http","tags":[[1,2],[]]},{}],"__proto__":{"x":0.5}}}`

const (
	accepted    = result.Accepted
	conditional = result.Conditional
	unknown     = result.Unknown
	rejected    = result.Rejected
)

// Sample returns a small report that uses every part of the page.
func Sample() *result.Report {
	return Totalled(&result.Report{
		SchemaVersion: result.SchemaVersion,
		Tool:          result.Tool{Version: "v1.0.0", OLMv1: "1.11", OLMv0: "0.40", Crdify: "v0.6.0", Kubernetes: "1.37"},
		Catalog:       result.Catalog{Source: "catalog/" + Hostile, Kind: result.FromFolder, Digest: "sha256:0123"},
		Baseline:      &result.Catalog{Source: "published.json", Kind: result.FromReport},
		Settings:      result.Settings{OLM: "v1", FailOn: result.FailOnRejected, Prove: true, Candidates: []string{"widgets.v2.0.0"}},
		Waivers:       []result.Waiver{{Package: "widgets", Rule: "pattern-removed", Reason: "Agreed with users " + Hostile, Status: result.WaiverUsed}},
		Rules: []result.Rule{
			{ID: "enum-value-removed", Meaning: "An enum lost a value.", Why: "Objects that hold it are refused.", Fix: "Keep the value."},
			{ID: "pattern-removed", Meaning: "A pattern is gone.", Why: "The preflight cannot judge patterns.", Fix: "Turn the preflight off."},
		},
		Packages: []result.Package{hostilePackage(), Chain("gadgets", 3), widgets()},
	})
}

// Totalled fills in a report's summary.
func Totalled(r *result.Report) *result.Report {
	r.Summary = result.Summary{Outcome: result.Pass, Packages: len(r.Packages)}
	for _, p := range r.Packages {
		for _, bundle := range p.Bundles {
			r.Summary.Bundles++
			if bundle.Error == "" {
				r.Summary.BundlesRead++
			}
		}
		for _, edge := range p.Edges {
			r.Summary.Edges.Add(edge.Verdict)
			if edge.Fails {
				r.Summary.Failing++
				r.Summary.Outcome = result.Fail
			}
		}
	}
	return r
}

// Chain returns a package whose bundles 1.0.0, 1.1.0 and so on each replace the last.
func Chain(name string, bundles int) result.Package {
	p := result.Package{Name: name, DefaultChannel: "stable", Channels: []result.Channel{{Name: "stable"}}}
	channel := &p.Channels[0]
	for i := range bundles {
		version := fmt.Sprintf("1.%d.0", i)
		bundle := name + ".v" + version
		if i > 0 {
			channel.Entries[i-1].Next = bundle
			p.Edges = append(p.Edges, result.Edge{
				From: channel.Head, To: bundle, Channels: []string{"stable"}, Via: []string{"replaces"},
				Verdict: accepted, Gates: gates(accepted, accepted, accepted), Change: result.Unchanged, Was: accepted,
			})
		}
		p.Bundles = append(p.Bundles, result.Bundle{Name: bundle, Version: version})
		channel.Entries = append(channel.Entries, result.Entry{Bundle: bundle})
		channel.Head = bundle
	}
	return p
}

func gates(preflight, apiServer, olmV0 result.Verdict) result.Gates {
	return result.Gates{Preflight: preflight, APIServer: apiServer, OLMv0: olmV0}
}

func widgets() result.Package {
	const a, b, c, d = "widgets.v1.0.0", "widgets.v1.1.0", "widgets.v1.2.0", "widgets.v2.0.0"
	stable, replaces := []string{"stable"}, []string{"replaces"}
	return result.Package{
		Name: "widgets", DefaultChannel: "stable",
		Bundles: []result.Bundle{
			{Name: a, Version: "1.0.0", Deprecation: "Out of support."}, {Name: b, Version: "1.1.0"},
			{Name: c, Version: "1.2.0"}, {Name: d, Version: "2.0.0", Candidate: true},
		},
		Channels: []result.Channel{{Name: "stable", Head: d, Entries: []result.Entry{
			{Bundle: a, Next: c}, {Bundle: b, Next: d}, {Bundle: c, Next: d}, {Bundle: d, File: "catalog/widgets.yaml", Line: 12},
		}}},
		Edges: []result.Edge{
			{From: a, To: b, Channels: stable, Via: replaces, Verdict: accepted, Gates: gates(accepted, accepted, accepted),
				Findings: []string{"hazard", "note"}, Change: result.Fixed, Was: rejected},
			{From: a, To: c, Channels: stable, Via: []string{"skips"}, Verdict: rejected, Gates: gates(rejected, accepted, accepted),
				Findings: []string{"pattern"}, Harmless: true, Waived: true, Waivers: []int{0}, Change: result.Unchanged, Was: rejected},
			{From: b, To: d, Channels: stable, Via: []string{"skipRange"}, Verdict: conditional, Gates: gates(conditional, conditional, conditional),
				Findings: []string{"stored"}, Change: result.New},
			{From: c, To: d, Channels: stable, Via: replaces, Verdict: rejected, Gates: gates(rejected, accepted, conditional),
				Findings: []string{"enum", "cel", "note"}, NewFindings: []string{"enum"}, Fails: true, Change: result.New},
		},
		Findings:  widgetFindings(),
		Stranded:  []result.Stranded{{Channel: "stable", Bundle: c, BlockedBy: result.Hop{From: c, To: d}, Change: result.New}},
		Detours:   []result.Detour{{Channel: "stable", Bundle: a, BlockedBy: result.Hop{From: a, To: c}}},
		Withdrawn: []result.Hop{{From: b, To: c}},
		Advice:    []result.RangeAdvice{{Bundle: d, SkipRange: ">=1.1.0 <2.0.0", Widest: ">=1.1.0 <1.2.0", Tried: true}},
	}
}

func widgetFindings() []result.Finding {
	const crd = "widgets.example.com"
	quoted, _ := json.Marshal(Hostile) // A string always encodes.
	return []result.Finding{
		{ID: "enum", Rule: "enum-value-removed", CRD: crd, Version: "v1", Path: ".spec.mode", Keyword: "enum",
			Old: json.RawMessage(`["Fast", "Slow", ` + string(quoted) + `]`), New: json.RawMessage(`["Fast"]`),
			Message: "the enum no longer allows Slow", Gates: gates(rejected, "", conditional), Impact: result.Breaking,
			Detail:  []string{"Stored objects are spared until this field changes."},
			Witness: &result.Witness{Outcome: result.Refused, Object: json.RawMessage(Witness), Error: `spec.mode: Unsupported value: "Slow"`}},
		{ID: "pattern", Rule: "pattern-removed", CRD: crd, Version: "v1", Path: ".spec.name", Keyword: "pattern", Old: json.RawMessage(`"^\\w+$"`),
			Message: "the pattern was removed", Gates: gates(rejected, "", ""), Impact: result.Harmless},
		{ID: "cel", Rule: "cel-rule-added", CRD: crd, Version: "v2", FromVersion: "v1", Path: ".spec.size", Keyword: "x-kubernetes-validations",
			New: json.RawMessage(`[{"rule":"self >= oldSelf"}]`), Message: "size may no longer shrink", Gates: gates(rejected, "", ""), Impact: result.Breaking,
			Witness: &result.Witness{Outcome: result.Refused, ReadAs: "v2",
				Object: json.RawMessage(`{"spec":{"size":2}}`), Update: json.RawMessage(`{"spec":{"size":1}}`)}},
		{ID: "stored", Rule: "stored-version-history", CRD: crd, Version: "v1alpha1", Message: "clusters may have stored this version",
			Gates: gates(conditional, conditional, conditional), Bundles: []string{"widgets.v1.0.0"}},
		{ID: "hazard", Rule: "crd-removed", CRD: "sprockets.example.com", Message: "the bundle no longer holds this CRD", Hazard: true},
		{ID: "note", Rule: "not-installable", Message: "OLM v1 cannot install this bundle"},
	}
}

// hostilePackage has Hostile wherever a catalog supplies the text.
func hostilePackage() result.Package {
	const a, b, c = "__proto__", "b" + Hostile, "c" + Hostile
	channels := []string{Hostile}
	return result.Package{
		Name: Hostile, DefaultChannel: Hostile, Deprecation: Hostile + "\u202e\u200b\x1b\xff", PreflightOff: true,
		Bundles:  []result.Bundle{{Name: a, Pruned: true}, {Name: b, Image: Hostile, Deprecation: Hostile}, {Name: c, Error: Hostile}},
		Channels: []result.Channel{{Name: Hostile, Head: c, Deprecation: Hostile, Entries: []result.Entry{{Bundle: b, Next: c, File: Hostile}, {Bundle: c}}}},
		Edges: []result.Edge{
			{From: a, To: b, Channels: channels, Via: []string{"skips"}, Verdict: accepted, Gates: gates(rejected, accepted, ""), Findings: []string{"hostile", "hostile-hazard"}},
			{From: b, To: c, Channels: channels, Via: []string{"replaces"}, Verdict: unknown, Gates: gates(unknown, unknown, unknown), Error: "pull failed: " + Hostile},
		},
		Findings: []result.Finding{{ID: "hostile", Rule: "enum-value-removed", CRD: Hostile, Version: Hostile, Path: Hostile, Message: Hostile,
			Detail: []string{Hostile}, Gates: gates(rejected, "", "")},
			{ID: "hostile-hazard", Rule: "crd-removed", CRD: Hostile, Message: Hostile, Hazard: true}},
		Problems: []result.Problem{{Kind: "cycle", Channel: Hostile, Message: Hostile}},
		Dangling: []result.Dangling{{Channel: Hostile, Bundle: b, Via: "replaces", Name: Hostile}},
	}
}
