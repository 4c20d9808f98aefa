package view

import (
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Tally totals edges for a headline, with those that no cluster can be on apart.
type Tally struct {
	Real, Hypothetical result.Counts
	// classic counts the hypothetical edges that only classic OLM rejects.
	classic int
	// losing counts the edges that lose users' data, and do not fail the run.
	losing int
	// warned counts the edges that --warn keeps from failing the run.
	warned int
	// Installs means that more than CRDs were compared.
	Installs bool
}

func TallyAll(views []*Package) Tally {
	var t Tally
	for _, v := range views {
		for _, e := range v.Upgrades {
			t.add(e)
		}
	}
	return t
}

func (t *Tally) add(e *Edge) {
	t.Installs = t.Installs || JudgedInstall(e.Edge)
	if e.Warned != "" {
		t.warned++
	}
	if LosesData(e) {
		t.losing++
	}
	if !e.NoCluster {
		t.Real.Add(e.Verdict)
		return
	}
	t.Hypothetical.Add(e.Verdict)
	if e.Verdict != result.Rejected && (result.Platform{OLM: result.V0}).CountingOn(e.Edge).Verdict(e.Gates) == result.Rejected {
		t.classic++
	}
}

// JudgedInstall is false for bare CRDs, and in a report saved before there were install gates.
func JudgedInstall(e *result.Edge) bool { return e.Gates.InstallV0 != "" && e.Gates.InstallV1 != "" }

func (t Tally) total() int { return t.Real.Total + t.Hypothetical.Total }

func (t Tally) Unknown() int { return t.Real.Unknown + t.Hypothetical.Unknown }

// Headline answers the audit's question in a sentence.
func (t Tally) Headline(noun string) string {
	return t.verdictHeadline(noun) + say.If(t.warned > 0, "; "+say.Agree(t.total(), "it", say.Number(t.warned))+onlyWarnings(t.warned))
}

func (t Tally) verdictHeadline(noun string) string {
	n, byCRDs := t.Hypothetical.Total, " hypothetical (by CRDs alone, "+ByVerdict(t.Hypothetical)+")"
	switch {
	case n == 0:
		return t.realHeadline(noun)
	case t.Real.Total == 0:
		return say.Agree(n, "the one "+noun+" is", "all "+say.Count(n, noun)+" are") + byCRDs
	}
	return t.realHeadline(noun) + "; " + say.Number(n) + " more " + say.Agree(n, "is", "are") + byCRDs
}

func (t Tally) realHeadline(noun string) string {
	switch {
	case t.losing == 0:
		return t.verdicts(noun)
	case t.Real.Accepted == t.Real.Total:
		return t.verdicts(noun) + ", but " + say.Agree(t.Real.Total, "it", say.Number(t.losing)) + " " + LoseWords(t.losing)
	}
	return t.verdicts(noun) + "; " + say.Count(t.losing, noun) + " " + LoseWords(t.losing)
}

func (t Tally) verdicts(noun string) string {
	c := t.Real
	of := func(n int) string {
		return say.Agree(c.Total, "the one "+noun, say.Number(n)+" of "+say.Count(c.Total, noun))
	}
	unchecked := say.If(c.Unknown > 0, ", and "+say.Number(c.Unknown)+" could not be checked")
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
	if t.Installs {
		nothing = "nothing in the bundles"
	}
	return nothing + " stops " + say.Agree(c.Total, "the one "+noun, "any of the "+say.Count(c.Total, noun))
}

// HypotheticalWords explains the word, if the headline has it.
func (t Tally) HypotheticalWords() string {
	return say.If(t.Hypothetical.Total > 0, "Hypothetical means that OLM v1 cannot install the source, so no cluster with OLM v1 takes the upgrade. "+
		"Pass --olm v0 to judge it for classic OLM"+say.If(t.classic > 0, ", which rejects "+say.Number(t.classic)+" that CRDs alone do not")+".")
}

// CannotInstall says why no cluster with OLM v1 runs a bundle.
func CannotInstall(bundle, obstacle string) string {
	return say.Sentence(say.Join(": ", "OLM v1 cannot install "+bundle, obstacle))
}
