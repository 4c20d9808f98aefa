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
	// failing counts the edges that fail the run, and warned those that --warn keeps from failing it.
	failing, warned, likely int
	// Installs means that more than CRDs were compared.
	Installs bool
}

// TallyAll totals the edges of some packages.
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
	switch {
	case e.Fails:
		t.failing++
	case e.Warned != "":
		t.warned++
	}
	if LosesData(e) {
		t.losing++
	}
	if !e.NoCluster {
		if t.Real.Add(e.Verdict); e.Likely {
			t.likely++
		}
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

// Unknown counts the edges that could not be checked.
func (t Tally) Unknown() int { return t.Real.Unknown + t.Hypothetical.Unknown }

// Headline answers the audit's question in a sentence. Where its numbers do not show how many upgrades fail the run, it adds that.
func (t Tally) Headline(noun string) string {
	return t.verdictHeadline(noun) + say.If(t.warned > 0 && t.failing > 0, "; "+say.Agree(t.total(), "it", say.Number(t.warned))+onlyWarnings(t.warned)) +
		say.If(t.failing > 0 && t.failing != t.Real.Rejected+t.likely-t.warned, "; "+say.Agree(t.total(), "it", say.Number(t.failing))+say.Agree(t.failing, " fails", " fail")+" the run")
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

func (t Tally) of(n int, noun string) string {
	return say.Agree(t.Real.Total, "the one "+noun, say.Number(n)+" of "+say.Count(t.Real.Total, noun))
}

// trouble counts the upgrades with the worst verdict, unless that is accepted or unknown.
func (t Tally) trouble(noun string) string {
	likely := say.Agree(t.likely, " is", " are") + " likely to fail " + WhereUsed
	switch {
	case t.Real.Rejected > 0:
		return t.of(t.Real.Rejected, noun) + " would be rejected" + say.If(t.likely > 0, ", and "+say.Number(t.likely)+" more"+likely)
	case t.likely > 0:
		return t.of(t.likely, noun) + likely
	}
	return say.If(t.Real.Conditional > 0, t.of(t.Real.Conditional, noun)+" may fail on some clusters")
}

func (t Tally) verdicts(noun string) string {
	c := t.Real
	switch {
	case c.Total == 0:
		return "no upgrades to check"
	case t.trouble(noun) != "":
		return t.trouble(noun) + say.If(c.Unknown > 0, ", and "+say.Number(c.Unknown)+" could not be checked")
	case c.Unknown > 0:
		return t.of(c.Unknown, noun) + " could not be checked"
	}
	nothing := "no CRD change"
	if t.Installs {
		nothing = "nothing in the bundles"
	}
	return nothing + " stops " + say.Agree(c.Total, "the one "+noun, "any of the "+say.Count(c.Total, noun))
}

// HypotheticalWords explains the word, if the headline has it.
func (t Tally) HypotheticalWords() string {
	return say.If(t.Hypothetical.Total > 0, "Hypothetical means that OLM v1 cannot install the old bundle, so no cluster with OLM v1 takes the upgrade. "+
		"Pass --olm v0 to judge it for classic OLM"+say.If(t.classic > 0, ", which rejects "+say.Number(t.classic)+" that CRDs alone do not")+".")
}

// CannotInstall says why no cluster with OLM v1 runs a bundle.
func CannotInstall(bundle, obstacle string) string {
	return say.Sentence(say.Join(": ", "OLM v1 cannot install "+bundle, obstacle))
}
