package olm

import (
	"slices"
	"strings"
	"testing"

	"github.com/catalog-audit/catalog-audit/e2e/olm/cluster"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// compareOLM requires the program's verdict under --olm v0 of classic OLM, and returns OLM's.
func (u upgrade) compareOLM(t *testing.T, on *cluster.Cluster, a *audited) result.Verdict {
	t.Helper()
	edge := a.edge(t, u.from, u.to)
	meaning := a.Meaning(edge)
	u.resources = withWitnesses(t, slices.Concat(u.resources, u.examples()), meaning)
	seen := u.underOLM(t, on, edge.Verdict)
	if u.optional && seen.verdict == result.Unknown {
		t.SkipNow()
	}
	if u.optional && edge.Verdict == result.Conditional && seen.verdict == result.Accepted && (seen.untried || slices.ContainsFunc(meaning.Reasons, lacksWitness)) {
		t.Log("not borne out, as the cluster on which it would fail could not be set up")
		return seen.verdict
	}
	seen.require(t, "v0", edge.Verdict, meaning.Reasons)
	return seen.verdict
}

// compareHelm does the same for OLM v1 without its preflight. It returns no
// verdict where OLM v1 refuses a bundle before Helm gets it.
func (u upgrade) compareHelm(t *testing.T, on *cluster.Cluster, a *audited) result.Verdict {
	t.Helper()
	edge := a.edge(t, u.from, u.to)
	meaning := a.Meaning(edge)
	if edge.Hypothetical || hasRule(meaning.Findings, string(rule.CannotInstall)) {
		return ""
	}
	seen := u.underHelm(t, on)
	if u.optional && seen.verdict == result.Unknown {
		return seen.verdict // as for a source that holds a resource of its own CRD, which only an upgrade can install
	}
	seen.require(t, "v1", meaning.WithoutPreflight(), meaning.Reasons)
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
	var quotes []string
	for _, f := range reasons {
		index := slices.IndexFunc(f.Detail, func(line string) bool { return strings.HasPrefix(line, "OLM "+olm+" reports: ") })
		if index < 0 {
			return
		}
		_, quote, _ := strings.Cut(f.Detail[index], ": ")
		quotes = append(quotes, quote)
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
