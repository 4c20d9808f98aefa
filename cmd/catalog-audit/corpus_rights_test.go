package main

import (
	"slices"
	"testing"

	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// These two releases have one preflight, and only the earlier installs as the extension's account.
func TestCorpusInstallersRightsOnlyMakeEdgesConditional(t *testing.T) {
	before := checkCorpus(t, 1, "catalog", "--bundles", "bundles", "--olm", "v1.10")
	after := checkCorpus(t, 1, "catalog", "--bundles", "bundles", "--olm", "v1.11")
	var accepted, conditional int
	for i, p := range after.Packages {
		for j, without := range p.Edges {
			with := before.Packages[i].Edges[j]
			needsRights := without.Verdict == result.Accepted && with.Verdict == result.Conditional
			if with.Verdict != without.Verdict && !needsRights || with.Fails != without.Fails || with.Harmless != without.Harmless {
				t.Errorf("%s: v1.10 gives %+v, and v1.11 %+v", p.Name, with, without)
			}
			if without.Verdict == result.Accepted && !without.Hypothetical && slices.Contains(without.Via, "replaces") {
				accepted++
				if needsRights {
					conditional++
				}
			}
		}
	}
	if t.Logf("%d of %d accepted replaces edges need more rights", conditional, accepted); conditional < accepted/20 || conditional > accepted/5 {
		t.Error("want about a tenth")
	}
}
