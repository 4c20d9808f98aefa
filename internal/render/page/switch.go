package page

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/assess/survey"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/internal/render/view"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

func htmlAuditedOLM(r *result.Report) string {
	if r.Settings.OLM == result.V0 || r.Settings.OLM == result.Both {
		return r.Settings.OLM
	}
	return result.V1
}

// htmlSwitch lists the positions, the audit's own first.
func htmlSwitch(r *result.Report) []string {
	audited := htmlAuditedOLM(r)
	return append([]string{audited}, lists.Filter([]string{result.V1, result.V0}, func(olm string) bool { return olm != audited })...)
}

// reportUnder is the report at a position. saved is parallel to its packages.
func reportUnder(r *result.Report, olm string, saved []*survey.Saved) *result.Report {
	if olm == htmlAuditedOLM(r) {
		return r
	}
	under := *r
	under.Settings.OLM, under.Packages = olm, slices.Clone(r.Packages)
	under.Edits, under.Unmended = nil, nil
	for i := range under.Packages {
		p := &under.Packages[i]
		if view.LacksV1(p) {
			p.OLM = result.V0
		}
		line := under.Platform(p)
		*p = *saved[i].Under(line)
		p.OLM = line.OLM
		forgetPolicy(p)
	}
	return &under
}

// forgetPolicy drops what holds only for the OLM that was audited. An edge or a
// finding that the baseline lacks is new under any.
func forgetPolicy(p *result.Package) {
	p.Advice, p.Withdrawn = nil, nil
	for i := range p.Edges {
		e := &p.Edges[i]
		e.Fails, e.Waived, e.Warned, e.NewlyDetected = false, false, "", nil
		if e.Change != result.New || e.Was != "" && len(e.NewFindings) == 0 {
			e.Change = ""
		}
		// That the baseline had the edge still holds, but not what it made of it.
		if e.Was != "" {
			e.Was = e.Verdict
		}
	}
}

// switchNotice says what a position other than the audit's own cannot show.
func switchNotice(r *result.Report, olm string, saved []*survey.Saved) string {
	if olm == htmlAuditedOLM(r) {
		return ""
	}
	partial := slices.ContainsFunc(saved, func(s *survey.Saved) bool { return !s.Whole() })
	return "The outcome is that of " + view.PlatformWords(result.Settings{OLM: r.Settings.OLM}) + ". To learn what would fail the run" +
		say.If(r.Baseline != nil, ", and what is worse or better than in the baseline") + ", pass --olm " + olm + "." +
		say.If(partial, " The audit left out some upgrades, so it cannot say who is stranded.")
}
