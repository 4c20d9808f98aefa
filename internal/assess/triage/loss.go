package triage

import (
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/crd/schemadiff"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Losses is the one place that says by which of an edge's findings users lose data. An edge that
// every OLM of the platform rejects loses none. On a cluster, only the objects that are there count.
func Losses(platform result.Platform, p *result.Package, e *result.Edge, findings []*result.Finding) []*result.Finding {
	if p.Installation != "" {
		return lists.Filter(findings, (*result.Finding).LosesData)
	}
	takers := lists.Filter(platform.Lines(), func(line result.Platform) bool {
		return !line.Hypothetical(e) && line.CountingOn(e).Verdict(e.Gates) != result.Rejected
	})
	return lists.Filter(findings, func(f *result.Finding) bool {
		return slices.ContainsFunc(takers, func(line result.Platform) bool { return losesUnder(line, f) })
	})
}

func losesUnder(olm result.Platform, f *result.Finding) bool {
	// The operator writes the status again, and no schema prunes metadata.
	if root, _, _ := strings.Cut(strings.TrimPrefix(f.Path, "."), "."); root == "status" || root == "metadata" {
		return false
	}
	pruned := f.Witness != nil && f.Witness.Outcome == result.Pruned
	switch f.Rule {
	case string(rule.CRDRemoved):
		return f.Hazard && olm.Line() == result.V1 // classic OLM leaves the CRD and its objects
	case string(rule.PruningBegins), string(rule.WebhookRemoved):
		return true
	case string(schemadiff.FieldRemoved):
		return f.Impact != result.Harmless
	case string(schemadiff.UnknownFieldsPruned):
		return pruned || f.Witness == nil && f.Impact != result.Harmless
	case string(schemadiff.NullForbidden):
		return false // all that is pruned is a null
	}
	return pruned
}
