package engine

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/assess/fold"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/version"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// report totals the packages, which are in order of name.
func (all runs) report(packages []*folded) *result.Report {
	r := all[0]
	report := &result.Report{
		SchemaVersion: result.SchemaVersion, Tool: version.Tool(), Catalog: result.Catalog{Kind: result.FromPair},
		Settings: r.options.settings(), Summary: result.Summary{Outcome: result.Pass}, Packages: []result.Package{},
	}
	if r.catalog != nil {
		report.Catalog, report.Settings.Inputs = r.catalog.Origin, all.inputs()
	}
	if after := r.sides.After; after != nil {
		report.Found, report.Released = after.Found, r.sides.Released
	}
	report.Baseline = r.comparedWith
	whole, used := map[string]bool{}, map[string]bool{}
	for _, done := range lists.Filter(packages, func(done *folded) bool { return done.present }) {
		if len(done.entries) == 0 {
			if r.before() != nil && r.comparedWith != nil {
				report.Summary.UnchangedPackages++
			}
			continue
		}
		whole[done.entries[0].Name] = !done.partial
		done.addTo(report)
	}
	for i := range report.Packages {
		if p := &report.Packages[i]; r.sides.After != nil {
			r.sides.After.Manifests(p.Name).Locate(p.Findings)
		}
		for j := range report.Packages[i].Findings {
			used[report.Packages[i].Findings[j].Rule] = true
		}
	}
	if report.Summary.Failing > 0 {
		report.Summary.Outcome = result.Fail
	}
	report.Rules = lists.Filter(rule.All(), func(described result.Rule) bool { return used[described.ID] })
	report.Waivers = r.waivers.Report(r.options.OpenShift, func(pkg string) bool { return r.catalog != nil && all.covered(pkg, whole) })
	return report
}

// covered reports whether a package is among the whole ones. For any other name, all must be.
func (all runs) covered(pkg string, whole map[string]bool) bool {
	if len(all.having(pkg)) > 0 {
		return whole[pkg]
	}
	return !slices.ContainsFunc(all, func(r *run) bool {
		return slices.ContainsFunc(r.catalog.Names(), func(name string) bool { return !whole[name] })
	})
}

func (done *folded) addTo(report *result.Report) {
	fold.Count(report, done.entries)
	done.addAdvice(report)
	if done.hidesChange {
		report.Summary.HiddenChanges = append(report.Summary.HiddenChanges, done.entries[0].Name)
	}
	if done.incomplete {
		report.Summary.Outcome = result.Incomplete
	}
}

// inputs records how the content was found, for the commands that a report suggests.
func (all runs) inputs() result.Inputs {
	r := all[0]
	o := &r.options
	inputs := result.Inputs{Released: o.Released, Bundles: o.BundleDirs, Offline: o.Offline, SkipTLSVerify: o.SkipTLSVerify, AuthFile: o.AuthFile, CertDir: o.CertDir}
	if o.Offline && !o.NoCache && r.sources.UsedImages() {
		inputs.CacheDir = o.CacheDir
	}
	for _, from := range sortedKeys(o.Remap) {
		inputs.Remap = append(inputs.Remap, from+"="+o.Remap[from])
	}
	for _, c := range r.sides.Candidates {
		inputs.Candidates = append(inputs.Candidates, result.CandidateInput{
			Source: c.Path, Package: c.Package, Channels: c.Flags.Channels, Replaces: c.Flags.Replaces, Skips: c.Flags.Skips, SkipRange: c.Flags.SkipRange,
		})
	}
	return inputs
}
