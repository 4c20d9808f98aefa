package olm

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/catalog-audit/catalog-audit/e2e/olm/cluster"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// compareOLM requires the program's verdict under --olm v0 of classic OLM, and returns OLM's, if it gives one.
func (u upgrade) compareOLM(t *testing.T, on *cluster.Cluster, a *audited) result.Verdict {
	t.Helper()
	edge := a.edge(t, u.from, u.to)
	meaning := a.Meaning(edge)
	u.resources = withWitnesses(t, slices.Concat(u.resources, u.examples()), meaning)
	seen := u.underOLM(t, on, edge.Verdict)
	if u.optional && seen.verdict == result.Unknown {
		return u.untried(t, seen.whyUntried())
	}
	if u.optional && edge.Verdict == result.Conditional && seen.verdict == result.Accepted && (seen.untried || slices.ContainsFunc(meaning.Reasons, lacksWitness)) {
		return u.untried(t, "the cluster on which it would fail could not be set up")
	}
	seen.require(t, "v0", edge.Verdict, meaning.Reasons)
	return seen.verdict
}

// lacksWitness reports a finding that depends on some object, and offers none to try.
func lacksWitness(f *result.Finding) bool {
	return f.Gates.OLMv0 == result.Conditional && f.Witness == nil
}

func hasRule(findings []*result.Finding, id string) bool {
	return slices.ContainsFunc(findings, func(f *result.Finding) bool { return f.Rule == id })
}

// require also wants the refusal to hold the words that some reason quotes, if all quote any.
func (o outcome) require(t *testing.T, olm string, verdict result.Verdict, reasons []*result.Finding) {
	t.Helper()
	if o.verdict != verdict {
		t.Errorf("under %s it is %s on the cluster, and %s in the audit", olm, o.verdict, verdict)
		for _, f := range reasons {
			t.Logf("%s: %s %s: %s", f.Rule, f.CRD, f.Path, f.Message)
		}
		return
	}
	lead := map[string]string{result.V0: "Classic OLM reports: ", result.V1: "OLM v1 reports: "}[olm]
	var quotes []string
	for _, f := range reasons {
		if olm == result.V1 && f.Gates.Preflight.Stops() {
			quotes = append(quotes, fmt.Sprintf("validating upgrade for CRD %q", f.CRD))
		}
		index := slices.IndexFunc(f.Detail, func(line string) bool { return strings.HasPrefix(line, lead) })
		if index >= 0 {
			_, quote, _ := strings.Cut(f.Detail[index], ": ")
			quotes = append(quotes, strings.Split(quote, ", or: ")...)
		} else if olm != result.V1 || !f.Gates.Preflight.Stops() || f.Gates.APIServer.Stops() {
			return
		}
	}
	if o.refusal != "" && !slices.ContainsFunc(quotes, o.holds) {
		t.Errorf("under %s the refusal holds none of %q", olm, quotes)
	}
}

// holds takes three dots in a quote for any text.
func (o outcome) holds(quote string) bool {
	rest, found := o.refusal, true
	for part := range strings.SplitSeq(quote, "...") {
		_, rest, found = strings.Cut(rest, strings.TrimSpace(part))
		if !found {
			break
		}
	}
	return found
}
