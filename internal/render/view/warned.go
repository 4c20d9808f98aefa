package view

import (
	"cmp"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/assess/fold"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/render"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// OverThreshold reports whether an edge fails the run, or would but for --warn.
func (e *Edge) OverThreshold() bool { return e.Fails || e.Warned != "" }

// warnedMark follows a verdict, or the name of a stranded bundle.
func warnedMark(class result.WarnClass) string { return say.If(class != "", "warning: "+string(class)) }

// whyWarned says why a failure is only a warning.
func whyWarned(class result.WarnClass) string {
	switch class {
	case result.WarnInherited:
		return "the cause was published before this change, and no upgrade that worked is lost (--warn none fails on it)"
	case result.WarnHarmless:
		return "the preflight objects only to harmless changes (--warn harmless)"
	case result.WarnV1:
		return "only OLM v1 is stopped (--warn v1)"
	case result.WarnNone:
	}
	return "--warn " + string(class) + " covers it"
}

// WarnedSentence says why an edge is only a warning, if it is.
func WarnedSentence(class result.WarnClass) string {
	return say.If(class != "", "This is only a warning, as "+whyWarned(class)+".")
}

// WarnedLines say which of a package's failures are only warnings, and why.
func (v *Package) WarnedLines(style render.Style) []string {
	return lists.Map(warnedClasses(v.Package), func(class result.WarnClass) string {
		edges := lists.Filter(v.Upgrades, func(e *Edge) bool { return e.Warned == class })
		stranded := lists.Map(lists.Filter(v.Stranded, func(s result.Stranded) bool { return s.Warned == class }), func(s result.Stranded) string { return s.Bundle })
		return "The run does not fail for " + say.Join(", or for ", v.EdgeWords(edges, style), say.If(len(stranded) > 0, "stranding "+v.BundleWords(stranded, style))) +
			", as " + whyWarned(class) + "."
	})
}

func warnedClasses(p *result.Package) []result.WarnClass {
	classes := slices.Concat(lists.Map(p.Edges, func(e result.Edge) result.WarnClass { return e.Warned }),
		lists.Map(p.Stranded, func(s result.Stranded) result.WarnClass { return s.Warned }))
	slices.Sort(classes)
	return lists.Filter(slices.Compact(classes), func(class result.WarnClass) bool { return class != "" })
}

// warnings is the sentence that follows the outcome, if anything is only a warning.
func warnings(r *result.Report) string {
	var edges, stranded int
	var classes []string
	for _, entries := range fold.ByName(r.Packages) {
		p := fold.Worst(entries)
		e, s := p.Warnings()
		edges, stranded = edges+e, stranded+s
		classes = append(classes, lists.Map(warnedClasses(p), func(class result.WarnClass) string {
			return cmp.Or(say.If(class == result.WarnInherited, "inherited from published bundles"), "--warn "+string(class))
		})...)
	}
	slices.Sort(classes)
	return say.If(edges+stranded > 0, say.Join(" and ", say.If(edges > 0, say.Count(edges, "upgrade")), say.If(stranded > 0, say.Count(stranded, "stranded bundle")))+
		onlyWarnings(edges+stranded)+" ("+say.Join(", ", slices.Compact(classes)...)+").")
}

func onlyWarnings(n int) string { return say.Agree(n, " is only a warning", " are only warnings") }
