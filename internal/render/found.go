package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// shownFound is how many places of one kind are named. The JSON report has them all.
const shownFound = 16

// foundWords lists what a search of the source found, and names the release that an operator was judged against.
func foundWords(r *result.Report) string {
	var kinds, passed []string
	for _, same := range lists.Group(lists.Filter(r.Found, func(f result.Found) bool { return f.NotJudged == "" }), func(f result.Found) result.FoundKind { return f.Kind }) {
		noun := "the " + string(same[0].Kind) + agree(len(same), " ", "s ")
		if same[0].Kind == result.FoundCRDs {
			noun = "the CRDs in "
		}
		kinds = append(kinds, noun+listed(lists.Map(same, func(f result.Found) string {
			return f.Path + when(len(f.OpenShift) > 1 || len(f.OpenShift) == 1 && !strings.Contains(f.Path, f.OpenShift[0]), " ("+release.Words(f.OpenShift)+")")
		}), shownFound))
	}
	for _, same := range lists.Group(lists.Filter(r.Found, func(f result.Found) bool { return f.NotJudged != "" }), func(f result.Found) string { return f.NotJudged }) {
		passed = append(passed, "Not judged: "+listed(lists.Map(same, func(f result.Found) string { return f.Path }), shownItems)+", as "+same[0].NotJudged+".")
	}
	words := joined(" ", when(len(kinds) > 0, "Found "+strings.Join(kinds, "; ")+"."), strings.Join(passed, " "))
	if r.Released != nil {
		words = joined(" ", words, fmt.Sprintf("The release is %s, %s.", strings.Replace(r.Released.Ref, r.Released.Commit, fmt.Sprintf("%.12s", r.Released.Commit), 1), r.Released.How))
	}
	return words
}

// AssumedMode keeps a run from passing in silence where a guess at the graph's mode leaves bundles with no upgrade to check.
func AssumedMode(r *result.Report) string {
	var names []string
	var mode string
	for i := range r.Packages {
		p := &r.Packages[i]
		if p.Built != nil && p.Built.Assumed && slices.ContainsFunc(p.Problems, func(p result.Problem) bool { return p.Kind == rule.LeftOut || p.Kind == rule.NoUpgrade }) {
			names, mode = append(names, p.Name), p.Built.Mode
		}
	}
	return when(len(names) > 0 && r.Summary.Outcome != result.Fail, "In the assumed "+mode+", some bundles of "+listed(slices.Compact(names), shownItems)+
		" have no upgrades, so none was checked; if the mode is another, set updateGraph in ci.yaml or in the config file.")
}

// manifestOf points at the manifest that has the gravest of some findings, or else at a fallback.
func (v *packageView) manifestOf(findings []*result.Finding, fallback result.Entry) result.Entry {
	if gravest := v.gravest(findings, 1); len(gravest) > 0 && gravest[0].File != "" {
		return result.Entry{File: gravest[0].File, Line: gravest[0].Line}
	}
	return fallback
}

const graphAloneTitle = "What the graph alone shows"

// readNothing reports a run that had no bundle, as with --offline on catalogs of images. All that it knows is of the graph.
func readNothing(r *result.Report) bool {
	return r.Summary.Edges.Unknown > 0 && r.Summary.BundlesRead == 0
}

// graphAloneLines are the faults and the stranded bundles of such a run, which would otherwise drown among its unknown upgrades.
func graphAloneLines(r *result.Report, views []*packageView, style Style) []string {
	if !readNothing(r) {
		return nil
	}
	lines := problemLinesOf(views, len(views) > 1, style)
	for _, v := range views {
		for _, same := range lists.Group(v.Stranded, func(s result.Stranded) string { return s.Channel }) {
			names := lists.Map(lists.Group(same, func(s result.Stranded) string { return s.Bundle }), func(s []result.Stranded) string { return s[0].Bundle })
			lines = append(lines, when(len(views) > 1, v.Name+": ")+"stranded, with no route to the head of channel "+same[0].Channel+": "+v.bundleWords(names, style)+".")
		}
	}
	return lines
}
