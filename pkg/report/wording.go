package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/plaintext"
	"github.com/catalog-audit/catalog-audit/pkg/crdcheck"
)

// number groups thousands.
func number(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", number(n/1000), n%1000)
}

func counted(n int, noun string) string { return number(n) + " " + agree(n, noun, noun+"s") }

func agree(n int, one, many string) string {
	if n == 1 {
		return one
	}
	return many
}

// listed joins up to limit items, or all if it is zero, as "a, b and 3 more".
func listed(items []string, limit int) string {
	items, rest := firstOf(items, limit)
	if rest > 0 {
		return strings.Join(items, ", ") + " and " + number(rest) + " more"
	}
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}

// joined joins the parts that are not empty.
func joined(separator string, parts ...string) string {
	return strings.Join(filtered(parts, func(s string) bool { return s != "" }), separator)
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func some(n int, what string) string { return when(n > 0, number(n)+" "+what) }

// sentence ends text with a full stop, unless it is empty or has one.
func sentence(text string) string {
	text = strings.TrimSpace(text)
	return text + when(text != "" && !strings.HasSuffix(text, "."), ".")
}

// words gives the totals, as in "5 upgrades: 2 rejected, 3 accepted".
func (c Counts) words() string {
	if c.Total == 0 {
		return "no upgrades"
	}
	return counted(c.Total, "upgrade") + ": " + c.byVerdict()
}

func (c Counts) byVerdict() string {
	return joined(", ", some(c.Rejected, "rejected"), some(c.Unknown, "unknown"), some(c.Conditional, "conditional"), some(c.Accepted, "accepted"))
}

// headline answers the audit's question in a sentence.
func (c Counts) headline() string {
	of := func(n int) string { return number(n) + " of " + counted(c.Total, "upgrade") }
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
	return "no CRD change stops " + agree(c.Total, "the one upgrade", "any of the "+counted(c.Total, "upgrade"))
}

// scopeWords says whose verdict counts and how much was read.
func scopeWords(r *Report) string {
	s := r.Settings
	return fmt.Sprintf("Judged for OLM %s%s. Read %s of %s in %s.", s.OLM, when(s.KubeVersion != "", " on Kubernetes "+s.KubeVersion),
		number(r.Summary.BundlesRead), counted(r.Summary.Bundles, "bundle"), counted(r.Summary.Packages, "package")) +
		when(len(s.Channels) > 0, " Only in "+agree(len(s.Channels), "channel ", "channels ")+listed(s.Channels, 0)+".") +
		when(len(s.Edges) > 0, " Only upgrades by "+listed(s.Edges, 0)+".")
}

// outcomeWords returns the outcome as a word and its reason.
func outcomeWords(r *Report) (word, reason string) {
	var failing, stranded, waived, unknown, excused int
	for i := range r.Packages {
		p := &r.Packages[i]
		stranded += len(filtered(p.Stranded, func(s Stranded) bool { return s.Fails }))
		for j := range p.Edges {
			switch e := &p.Edges[j]; {
			case e.Fails:
				failing++
			case e.Waived:
				waived++
			case isUnknown(e.Verdict):
				unknown++
			case e.Verdict == crdcheck.Rejected:
				excused++
			}
		}
	}
	rest := joined(", ", some(unknown, "unknown"), some(waived, "waived"))
	fresh := when(r.Baseline != nil, "new ")
	switch r.Summary.Outcome {
	case Fail:
		word, reason = "FAIL", joined(" and ", when(failing > 0 || stranded == 0, counted(failing, "upgrade")),
			when(stranded > 0, counted(stranded, "stranded bundle")))+agree(failing+stranded, " fails", " fail")+" the run"
	case Pass:
		word, reason = "PASS", "nothing "+fresh+"fails the run"
		rest = joined(", ", some(excused, "rejected but not counted"), rest)
	default:
		word, reason = "INCOMPLETE", "nothing "+fresh+"fails, but "+counted(unknown, "upgrade")+" could not be checked"
		rest = some(waived, "waived")
	}
	rest = joined("; ", when(r.Settings.FailOn != FailOnRejected && r.Settings.FailOn != "", "--fail-on "+string(r.Settings.FailOn)), rest)
	return word, reason + when(rest != "", " ("+rest+")") + "."
}

// verdictWords gives an edge's verdict with whatever qualifies it.
func verdictWords(e *edgeView) string {
	return joined(", ", string(cmp.Or(e.Verdict, crdcheck.Unknown)), when(e.Harmless, "harmless"),
		when(e.hasHazard(), "hazard"), when(e.Waived, "waived"), when(e.Was != "" && e.Was != e.Verdict, "was "+string(e.Was)))
}

// subject names a finding's CRD and API version.
func subject(f *crdcheck.Finding) string {
	return joined(" ", f.CRD, joined(" -> ", f.FromVersion, f.Version))
}

// findingLine tells a finding in one line.
func findingLine(f *crdcheck.Finding) string {
	return joined(": ", joined(" ", subject(f), f.Path), f.Message) + " (" + joined(", ", f.Rule, string(f.Impact), when(f.Hazard, "hazard")) + ")"
}

// span names bundles by the first and the last, with their number if there are more.
func (v *packageView) span(bundles []string) string {
	bundles = v.inVersionOrder(bundles)
	if len(bundles) <= 2 {
		return strings.Join(mapped(bundles, v.label), ", ")
	}
	return fmt.Sprintf("%s .. %s (%d)", v.label(bundles[0]), v.label(bundles[len(bundles)-1]), len(bundles))
}

// bundleWords names bundles, folding each run of neighbours in version order.
func (v *packageView) bundleWords(bundles []string, style Style) string {
	bundles = v.inVersionOrder(bundles)
	runs := runsOf(bundles, func(a, b string) bool { return !style.All && v.position[a]+1 == v.position[b] })
	if !style.All && len(runs) > 4 {
		return fmt.Sprintf("%d of %s .. %s", len(bundles), v.label(bundles[0]), v.label(bundles[len(bundles)-1]))
	}
	return strings.Join(mapped(runs, v.span), ", ")
}

// edgeWords names a few edges, or gives the extent of many.
func (v *packageView) edgeWords(edges []*edgeView, style Style) string {
	if len(edges) > 3 && !style.All {
		return fmt.Sprintf("%s, from %s to %s", counted(len(edges), "upgrade"), v.span(sourcesOf(edges)), v.span(targetsOf(edges)))
	}
	return strings.Join(mapped(edges, func(e *edgeView) string { return v.hop(e.From, e.To) }), ", ")
}

func sourcesOf(edges []*edgeView) []string {
	return mapped(edges, func(e *edgeView) string { return e.From })
}

func targetsOf(edges []*edgeView) []string {
	return mapped(edges, func(e *edgeView) string { return e.To })
}

// command spells a catalog-audit command on the report's source, for a shell.
func command(r *Report, verb string, flags []string, operands ...string) string {
	source := cmp.Or(r.Catalog.Source, "-")
	words := slices.Concat([]string{source}, operands, flags)
	if slices.ContainsFunc(words[:1+len(operands)], func(s string) bool { return len(s) > 1 && s[0] == '-' }) {
		words = slices.Concat(flags, []string{"--", source}, operands)
	}
	return "catalog-audit " + verb + " " + strings.Join(mapped(words, plaintext.Shell), " ")
}

func (w Waiver) scope() string {
	field := func(key, value string) string { return when(value != "", key+" "+value) }
	return cmp.Or(joined(", ", field("package", w.Package), field("from", w.From), field("to", w.To), field("crd", w.CRD),
		field("path", w.Path), field("rule", w.Rule), field("finding", w.Finding)), "everything")
}

func (w Waiver) words() string {
	return w.scope() + ": " + sentence(w.Reason) + when(w.Expires != "", " Last day: "+w.Expires+".")
}

func waiversOf(r *Report, e *Edge) []Waiver {
	known := filtered(e.Waivers, func(i int) bool { return i >= 0 && i < len(r.Waivers) })
	return mapped(known, func(i int) Waiver { return r.Waivers[i] })
}

func (v *packageView) adviceWords(a RangeAdvice) string {
	lead := fmt.Sprintf("The skipRange '%s' of %s takes in sources that fail. ", a.SkipRange, v.label(a.Bundle))
	if a.Widest == "" {
		return lead + "No part of it passes."
	}
	return lead + fmt.Sprintf("The widest range that passes is '%s'.", a.Widest)
}
