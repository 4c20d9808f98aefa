package view

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/assess/fold"
	"github.com/catalog-audit/catalog-audit/internal/assess/triage"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Headline opens the report on a catalog or a change. Where upgrades are in trouble and the run does not fail, it says that first.
func Headline(r *result.Report, views []*Package) string {
	all := WithOverall(r, views)
	if triage.IsChange(r) {
		totals := TotalChanges(all)
		return say.If(r.Summary.Outcome != result.Fail && (totals.Fresh.trouble("") != "" || totals.stranded > 0), "nothing fails the run, but ") + totals.Headline()
	}
	totals := TallyAll(views)
	return say.If(r.Summary.Outcome != result.Fail && totals.trouble("") != "", "nothing fails the run, but ") + say.Join("; ", totals.Headline("upgrade"), GapWords(all))
}

// OutcomeWords gives the last line of a report: the outcome as a word, and its reason.
func OutcomeWords(r *result.Report) (word, reason string) {
	if r.Cluster != nil {
		reason = clusterOutcome(r)
	} else {
		reason = catalogOutcome(r)
	}
	return strings.ToUpper(string(cmp.Or(r.Summary.Outcome, result.Incomplete))), say.Join(" ", reason, DataLoss(r), warnings(r), AssumedMode(r))
}

// openItems counts what decides a run's outcome, over all its packages.
type openItems struct {
	edges, stranded, defects int
	// unknown counts the upgrades that could not be checked, and partial the packages of which a part could not.
	waived, unknown, partial int
}

func openItemsOf(r *result.Report) openItems {
	isWaived := func(p result.Problem) bool { return p.Waived }
	n := openItems{waived: len(lists.Filter(r.Problems, isWaived))}
	for _, entries := range fold.ByName(r.Packages) {
		p := fold.Worst(entries)
		edges, stranded, defects := p.Failures()
		n.edges, n.stranded, n.defects = n.edges+edges, n.stranded+stranded, n.defects+defects
		n.waived += len(lists.Filter(p.Problems, isWaived))
		n.partial += min(1, len(lists.Filter(p.Problems, isOpenGap)))
		for j := range p.Edges {
			switch e := &p.Edges[j]; {
			case e.Fails, e.Warned != "":
			case e.Waived:
				n.waived++
			case e.Unchecked() && (e.Change == result.New || !triage.IsChange(r) || r.Summary.Outcome != result.Pass):
				n.unknown++
			}
		}
	}
	return n
}

func isOpenGap(p result.Problem) bool { return p.Unchecked && !p.Waived }

func catalogOutcome(r *result.Report) string {
	n, level := openItemsOf(r), r.Settings.FailOn
	unchecked := say.Join(" and ", say.If(n.unknown > 0, say.Count(n.unknown, "upgrade")), say.If(n.partial > 0, "a part of "+say.Count(n.partial, "package")),
		say.If(slices.ContainsFunc(r.Problems, isOpenGap), "a part of the change"))
	unchecked = say.If(unchecked != "", unchecked+" could not be checked")
	asides := say.Join("; ", say.If(level != "" && level != release.DefaultFailOn(r.Settings.OLM, r.Settings.OpenShift), "--fail-on "+string(level)), say.Some(n.waived, "waived"))
	asides = say.If(asides != "", " ("+asides+")") + "."
	night := say.If(r.Summary.FirstNight, "on the first night ")
	if r.Summary.Outcome == result.Fail {
		failing := say.List(say.NonEmpty(say.If(n.edges > 0 || n.stranded+n.defects == 0, say.Count(n.edges, "upgrade")),
			say.If(n.stranded > 0, say.Count(n.stranded, "stranded bundle")), say.If(n.defects > 0, say.Count(n.defects, "graph defect"))), 0)
		return night + say.Join(", ", failing+say.Agree(n.edges+n.stranded+n.defects, " fails", " fail")+" the run", failingReleases(r), say.If(unchecked != "", "and "+unchecked)) + asides
	}
	// This is the headline's own count, so that the two lines agree.
	var counted Tally
	for e := range judgedEdges(r) {
		counted.add(e)
	}
	fresh := say.If(triage.IsChange(r), "new ")
	return night + say.Join(", but ", "nothing "+fresh+"fails the run", say.Join(", and ", counted.trouble(fresh+"upgrade"), unchecked)) + asides +
		say.If(counted.likely > 0 && level == result.FailOnRejected, " With --fail-on likely, an upgrade that is likely to fail would fail the run.") +
		say.If(counted.classic > 0, " Classic OLM rejects "+say.Count(counted.classic, "upgrade")+" that OLM v1 never takes, which --olm both counts.")
}

// judgedEdges gives the edges that a run is about: the new ones of a change, or else all.
func judgedEdges(r *result.Report) iter.Seq[*Edge] {
	return func(yield func(*Edge) bool) {
		for v := range EachPackage(r) {
			for _, e := range v.Upgrades {
				if (!triage.IsChange(r) || r.Cluster != nil || v.IsNew(e)) && !yield(e) {
					return
				}
			}
		}
	}
}

// failingReleases names the OpenShift releases on which the run fails, unless those are all that the failing packages are in.
func failingReleases(r *result.Report) string {
	var failing, all []string
	for _, entries := range fold.ByName(r.Packages) {
		var on, in []string
		for _, p := range entries {
			in = append(in, p.OpenShift...)
			if edges, stranded, defects := p.Failures(); edges+stranded+defects > 0 {
				on = append(on, p.OpenShift...)
			}
		}
		if len(on) > 0 {
			failing, all = inOrder(append(failing, on...)), inOrder(append(all, in...))
		}
	}
	return say.If(len(failing) < len(all), "on OpenShift "+release.Words(failing)+" only")
}
