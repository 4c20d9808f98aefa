package audit

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/version"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// report totals the packages, which are in order of name.
func (r *run) report(packages []*audited) *result.Report {
	report := &result.Report{
		SchemaVersion: result.SchemaVersion, Tool: version.Tool(), Catalog: result.Catalog{Kind: result.FromPair},
		Settings: r.options.settings(), Summary: result.Summary{Outcome: result.Pass}, Packages: []result.Package{},
	}
	if r.catalog != nil {
		report.Catalog, report.Settings.Inputs = r.catalog.Origin, r.inputs()
	}
	if r.baseline != nil {
		report.Baseline = &r.baseline.origin
	}
	whole, used := map[string]bool{}, map[string]bool{}
	for _, done := range packages {
		if done.pkg == nil {
			report.Summary.UnchangedPackages++
			continue
		}
		whole[done.pkg.Name] = done.whole
		done.addTo(report)
		for i := range done.pkg.Findings {
			used[done.pkg.Findings[i].Rule] = true
		}
	}
	if report.Summary.Failing > 0 {
		report.Summary.Outcome = result.Fail
	}
	report.Rules = kept(rule.All(), func(described result.Rule) bool { return used[described.ID] })
	report.Waivers = r.waivers.Report(func(pkg string) bool {
		if r.catalog == nil {
			return false
		}
		if slices.Contains(r.catalog.Names(), pkg) {
			return whole[pkg]
		}
		return !slices.ContainsFunc(r.catalog.Names(), func(name string) bool { return !whole[name] })
	})
	return report
}

func (done *audited) addTo(report *result.Report) {
	summary, p := &report.Summary, done.pkg
	summary.Packages++
	summary.Bundles += len(p.Bundles)
	for _, b := range p.Bundles {
		if b.Error == "" {
			summary.BundlesRead++
		}
		if b.Candidate {
			report.Settings.Candidates = append(report.Settings.Candidates, b.Name)
		}
	}
	for i := range p.Edges {
		summary.Edges.Add(p.Edges[i].Verdict)
		if p.Edges[i].Likely {
			summary.Likely++
		}
	}
	edges, stranded, defects := p.Failures()
	summary.Failing += edges + stranded + defects
	if done.incomplete {
		summary.Outcome = result.Incomplete
	}
	report.Packages = append(report.Packages, withoutNulls(*p))
}

// inputs records how the content was found, for the commands that a report suggests.
func (r *run) inputs() result.Inputs {
	o := &r.options
	inputs := result.Inputs{Bundles: o.BundleDirs, Offline: o.Offline, SkipTLSVerify: o.SkipTLSVerify, AuthFile: o.AuthFile, CertDir: o.CertDir}
	if o.Offline && !o.NoCache && r.sources.UsedImages() {
		inputs.CacheDir = o.CacheDir
	}
	for _, from := range sortedKeys(o.Remap) {
		inputs.Remap = append(inputs.Remap, from+"="+o.Remap[from])
	}
	for _, pkg := range sortedKeys(r.candidates) {
		for _, c := range r.candidates[pkg] {
			inputs.Candidates = append(inputs.Candidates, result.CandidateInput{
				Source: c.Source, Package: pkg, Channels: c.Channels, Replaces: c.Replaces, Skips: c.Skips, SkipRange: c.SkipRange,
			})
		}
	}
	return inputs
}

// withoutNulls spares readers of the JSON a null where they expect a list.
func withoutNulls(p result.Package) result.Package {
	p.Bundles, p.Findings, p.Stranded = notNil(p.Bundles), notNil(p.Findings), notNil(p.Stranded)
	p.Edges = mapped(p.Edges, func(e result.Edge) result.Edge {
		e.Channels, e.Via, e.Findings = notNil(e.Channels), notNil(e.Via), notNil(e.Findings)
		return e
	})
	return p
}

func notNil[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
