package page

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/assess/survey"
	"github.com/catalog-audit/catalog-audit/internal/assess/triage"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/render/view"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// olmOf gives the position of the switch for a value of --olm, which may name a release such as v1.8.
func olmOf(olm string) string {
	if olm == result.V0 || olm == result.Both {
		return olm
	}
	return result.V1
}

// switchPositions lists the audit's own OLM first. A cluster has no switch, as each operator has its own OLM.
func switchPositions(r *result.Report) []string {
	audited := olmOf(r.Settings.OLM)
	others := lists.Filter([]string{result.V1, result.V0}, func(olm string) bool { return olm != audited && r.Cluster == nil })
	return append([]string{audited}, others...)
}

// reportUnder sets the OLM of a report, and drops the edits, which were tried for the audited OLM alone.
func reportUnder(r *result.Report, olm string) *result.Report {
	under := *r
	if olm != olmOf(r.Settings.OLM) {
		under.Settings.OLM, under.Edits, under.Unmended = olm, nil, nil
	}
	return &under
}

// addPackage takes a package's entries in the report. For each position of the switch, it adds
// a sheet for each entry and, if there are several, one for them all.
func (b *block) addPackage(entries []*result.Package) {
	saved := lists.Map(entries, survey.Reopen)
	for i, olm := range switchPositions(b.report) {
		under := reportUnder(b.report, olm)
		var graphs []*survey.Saved
		under.Packages = nil
		for j, p := range entries {
			if i > 0 {
				p = entryUnder(olm, p, saved[j])
			}
			if p != nil {
				under.Packages, graphs = append(under.Packages, *p), append(graphs, saved[j])
			}
		}
		for v := range view.EachPackage(under) {
			b.listed[olm] = b.addSheets(under, v, graphs)
		}
		clear(b.edges) // The next position has edges and findings of its own.
		clear(b.occurrences)
	}
}

func (b *block) addSheets(r *result.Report, v *view.Package, graphs []*survey.Saved) (listed position) {
	for i, entry := range v.Parts() {
		line, s := b.addSheet(r, entry, &r.Packages[i])
		line.Partial, line.StuckUnknown = entry != v, line.Stuck == 0 && !graphs[i].Whole()
		if r.Settings.OLM != result.Both {
			b.addWays(s, entry, graphs[i])
		}
		listed.Packages = append(listed.Packages, line)
	}
	if v.Entries != nil {
		line, s := b.addSheet(r, v, v.Package)
		s.Parts = lists.Map(listed.Packages, func(part *row) int { return part.Sheet })
		line.StuckUnknown = line.Stuck == 0 && slices.ContainsFunc(listed.Packages, func(part *row) bool { return part.StuckUnknown })
		listed.Packages = append(listed.Packages, line)
	}
	// A view takes much memory, so it is kept only if the overview words something of it.
	if triage.IsChange(r) || v.Counts.Unknown+len(v.Gaps()) > 0 {
		listed.views = []*view.Package{v}
	}
	return listed
}

// entryUnder judges an entry for an OLM that was not audited. It is nil if none of the entry's OpenShift releases has that OLM.
// It drops what the policy decided, except that an edge or a finding that the baseline lacks is new under any OLM.
func entryUnder(olm string, entry *result.Package, saved *survey.Saved) *result.Package {
	releases := entry.OpenShift
	if classic := release.WithoutV1(releases); olm == result.V1 && len(classic) > 0 {
		if releases = lists.Filter(releases, func(name string) bool { return !slices.Contains(classic, name) }); len(releases) == 0 {
			return nil
		}
	}
	p := saved.Under(result.Platform{OLM: olm, PreflightOff: entry.PreflightOff})
	p.OLM, p.OpenShift, p.Advice, p.Withdrawn = olm, releases, nil, nil
	for i := range p.Edges {
		e := &p.Edges[i]
		e.Fails, e.Waived, e.Warned, e.NewlyDetected = false, false, "", nil
		if e.Change != result.New || e.Was != "" && len(e.NewFindings) == 0 {
			e.Change = ""
		}
		// The baseline still had the edge, but its verdict there was for the audited OLM.
		if e.Was != "" {
			e.Was = e.Verdict
		}
	}
	return p
}
