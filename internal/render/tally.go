package render

import "github.com/catalog-audit/catalog-audit/pkg/result"

// tally totals edges for a headline, with those that no cluster can be on apart.
type tally struct {
	real, hypothetical result.Counts
	// classic counts the hypothetical edges that only classic OLM rejects.
	classic int
	// losing counts the edges that lose users' data, and do not fail the run.
	losing int
	// warned counts the edges that --warn keeps from failing the run.
	warned int
	// installs means that more than CRDs were compared.
	installs bool
}

func tallyAll(views []*packageView) tally {
	var t tally
	for _, v := range views {
		for _, e := range v.edges {
			t.add(e)
		}
	}
	return t
}

func (t *tally) add(e *edgeView) {
	t.installs = t.installs || judgedInstall(e.Edge)
	if e.Warned != "" {
		t.warned++
	}
	if losesData(e) {
		t.losing++
	}
	if !e.hypothetical {
		t.real.Add(e.Verdict)
		return
	}
	t.hypothetical.Add(e.Verdict)
	if e.Verdict != result.Rejected && (result.Platform{OLM: result.V0}).CountingOn(e.Edge).Verdict(e.Gates) == result.Rejected {
		t.classic++
	}
}

// judgedInstall is false for bare CRDs, and in a report saved before there were install gates.
func judgedInstall(e *result.Edge) bool { return e.Gates.InstallV0 != "" && e.Gates.InstallV1 != "" }

func (t tally) total() int { return t.real.Total + t.hypothetical.Total }

func (t tally) unknown() int { return t.real.Unknown + t.hypothetical.Unknown }

// headline answers the audit's question in a sentence.
func (t tally) headline(noun string) string {
	return t.verdictHeadline(noun) + when(t.warned > 0, "; "+agree(t.total(), "it", number(t.warned))+onlyWarnings(t.warned))
}

func (t tally) verdictHeadline(noun string) string {
	n, byCRDs := t.hypothetical.Total, " hypothetical (by CRDs alone, "+byVerdict(t.hypothetical)+")"
	switch {
	case n == 0:
		return t.realHeadline(noun)
	case t.real.Total == 0:
		return agree(n, "the one "+noun+" is", "all "+counted(n, noun)+" are") + byCRDs
	}
	return t.realHeadline(noun) + "; " + number(n) + " more " + agree(n, "is", "are") + byCRDs
}

func (t tally) realHeadline(noun string) string {
	switch {
	case t.losing == 0:
		return t.verdicts(noun)
	case t.real.Accepted == t.real.Total:
		return t.verdicts(noun) + ", but " + agree(t.real.Total, "it", number(t.losing)) + " " + loseWords(t.losing)
	}
	return t.verdicts(noun) + "; " + counted(t.losing, noun) + " " + loseWords(t.losing)
}

func (t tally) verdicts(noun string) string {
	c := t.real
	of := func(n int) string { return agree(c.Total, "the one "+noun, number(n)+" of "+counted(c.Total, noun)) }
	unchecked := when(c.Unknown > 0, ", and "+number(c.Unknown)+" could not be checked")
	switch {
	case c.Total == 0:
		return "no upgrades to check"
	case c.Rejected > 0:
		return of(c.Rejected) + " would be rejected" + unchecked
	case c.Conditional > 0:
		return of(c.Conditional) + " would fail on some clusters" + unchecked
	case c.Unknown > 0:
		return of(c.Unknown) + " could not be checked"
	}
	nothing := "no CRD change"
	if t.installs {
		nothing = "nothing in the bundles"
	}
	return nothing + " stops " + agree(c.Total, "the one "+noun, "any of the "+counted(c.Total, noun))
}

// hypotheticalWords explains the word, if the headline has it.
func (t tally) hypotheticalWords() string {
	return when(t.hypothetical.Total > 0, "Hypothetical means that OLM v1 cannot install the source, so no cluster with OLM v1 takes the upgrade. "+
		"Pass --olm v0 to judge it for classic OLM"+when(t.classic > 0, ", which rejects "+number(t.classic)+" that CRDs alone do not")+".")
}

// cannotInstall says why no cluster with OLM v1 runs a bundle.
func cannotInstall(bundle, obstacle string) string {
	return sentence(joined(": ", "OLM v1 cannot install "+bundle, obstacle))
}
