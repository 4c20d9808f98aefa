package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// shownFound is how many places of one kind are named. The JSON report has them all.
const shownFound = 16

// FoundWords lists what a search of the source found, and names the version of an operator that users are taken to run.
func FoundWords(r *result.Report) string {
	var kinds, passed []string
	for _, same := range lists.Group(lists.Filter(r.Found, func(f result.Found) bool { return f.NotJudged == "" }), func(f result.Found) result.FoundKind { return f.Kind }) {
		noun := "the " + string(same[0].Kind) + say.Agree(len(same), " ", "s ")
		if same[0].Kind == result.FoundCRDs {
			noun = "the CRDs "
		}
		noun += "in "
		kinds = append(kinds, noun+say.List(lists.Map(same, func(f result.Found) string {
			return cmp.Or(map[string]string{".": "this folder", "..": "the folder above"}[f.Path], f.Path) + say.If(len(f.OpenShift) > 1 || len(f.OpenShift) == 1 && !strings.Contains(f.Path, f.OpenShift[0]), " ("+release.Words(f.OpenShift)+")")
		}), shownFound))
	}
	for _, same := range lists.Group(lists.Filter(r.Found, func(f result.Found) bool { return f.NotJudged != "" }), func(f result.Found) string { return f.NotJudged }) {
		passed = append(passed, "Not judged: "+say.List(lists.Map(same, func(f result.Found) string { return f.Path }), ShownItems)+", as "+same[0].NotJudged+".")
	}
	words := say.Join(" ", say.If(len(kinds) > 0, "Found "+strings.Join(kinds, "; ")+"."), strings.Join(passed, " "))
	if r.Released != nil {
		words = say.Join(" ", words, fmt.Sprintf("Users are taken to run %s, %s.", strings.Replace(r.Released.Ref, r.Released.Commit, fmt.Sprintf("%.12s", r.Released.Commit), 1), r.Released.How))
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
	return say.If(len(names) > 0 && r.Summary.Outcome != result.Fail, "In the assumed "+mode+", some bundles of "+say.List(slices.Compact(names), ShownItems)+
		" have no upgrades, so none was checked; if the mode is another, set updateGraph in ci.yaml or in the config file.")
}

// ManifestOf points at the manifest that has the gravest of some findings, or else at a fallback.
func (v *Package) ManifestOf(findings []*result.Finding, fallback result.Entry) result.Entry {
	if gravest := v.Gravest(findings, 1); len(gravest) > 0 && gravest[0].File != "" {
		return result.Entry{File: gravest[0].File, Line: gravest[0].Line}
	}
	return fallback
}

// ReadNothing reports a run that had no bundle, as with --offline on catalogs of images. All that it knows is of the graph.
func ReadNothing(r *result.Report) bool {
	return r.Summary.Edges.Unknown > 0 && r.Summary.BundlesRead == 0
}
