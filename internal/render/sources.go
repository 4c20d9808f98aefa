package render

import (
	"fmt"
	"path"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// builtLines say how a package's graph was worked out, if it was, and which of several catalogs for plain Kubernetes it is from.
func (v *packageView) builtLines() []string {
	built := lists.Filter(v.parts(), func(entry *packageView) bool { return entry.Built != nil })
	lines := lists.Map(lists.Group(built, func(entry *packageView) result.Built { return *entry.Built }), func(same []*packageView) string {
		return joined(" ", "The graph", v.on(releasesOfEntries(same)), builtWords(*same[0].Built))
	})
	return append(lines, nonEmpty(when(v.Catalog != "", "This is for the catalog "+v.Catalog+", on plain Kubernetes."))...)
}

func builtWords(b result.Built) string {
	switch {
	case b.From == result.FromTemplate:
		return "is rendered from the template " + b.File + "."
	case b.Assumed:
		return "is built from bundle folders in " + b.Mode + ", which is assumed, as no ci.yaml sets updateGraph."
	case b.File == "" && path.Ext(b.Mode) == "":
		return "is built from bundle folders in " + b.Mode + ", as the config says."
	case b.File == "":
		return "is built from bundle folders, each by its " + b.Mode + "."
	}
	return "is built from bundle folders in " + b.Mode + ", as " + b.File + " says."
}

// builtTotal is builtLines for many packages.
func builtTotal(views []*packageView) string {
	built := lists.Filter(views, func(v *packageView) bool { return v.Built != nil && v.Built.From == result.FromBundles })
	assumed, mode := 0, ""
	for _, v := range lists.Filter(built, func(v *packageView) bool { return v.Built.Assumed }) {
		assumed, mode = assumed+1, v.Built.Mode
	}
	return when(len(built) > 0 && len(views) > 1, counted(len(built), "package")+agree(len(built), " is", " are")+" built from bundle folders"+
		when(assumed > 0, "; for "+number(assumed)+", no ci.yaml sets updateGraph, so "+mode+" is assumed")+".")
}

// declaredAt gives the file and line that declare an edge, unless that is simply the catalog that the user named.
func declaredAt(r *result.Report, e *edgeView) string {
	at := e.entry.locate(e.To, e.Channels...)
	plain := r.Catalog.Kind == result.FromFolder || r.Catalog.Kind == result.FromFile || r.Catalog.Kind == result.FromImage || r.Catalog.Kind == result.FromStdin
	return when(at.Line > 0 && !e.Assumed && (!plain || path.Base(at.File) == "release-config.yaml"), fmt.Sprintf("%s:%d", at.File, at.Line))
}

// declaredLines say where the edges into each bundle are declared.
func (v *packageView) declaredLines(r *result.Report, edges []*edgeView, style Style) []string {
	var lines []string
	for _, into := range lists.Group(edges, func(e *edgeView) string { return e.To }) {
		parts := slices.Concat(lists.Map(into, (*edgeView).parts)...)
		places := nonEmpty(lists.Map(lists.Group(parts, func(e *edgeView) string { return declaredAt(r, e) }), func(same []*edgeView) string { return declaredAt(r, same[0]) })...)
		if len(places) > 0 {
			lines = append(lines, "The upgrades to "+v.label(into[0].To)+" are declared in "+listed(places, style.limit(2))+".")
		}
	}
	return lines
}

// gaps are the problems that kept upgrades from being checked.
func (v *packageView) gaps() []result.Problem {
	return lists.Filter(v.Problems, func(p result.Problem) bool { return p.Unchecked })
}

// gapLines tells one gap of each kind in a package, and each gap that belongs to no package.
func gapLines(views []*packageView, style Style) (lines []string) {
	for _, v := range views {
		for _, same := range lists.Group(v.gaps(), func(p result.Problem) string { return joined(" ", p.Kind, when(style.All || v.Name == "", p.Message)) }) {
			lines = append(lines, joined(": ", v.Name, v.problemWords(same[0]))+when(len(same) > 1, " "+number(len(same)-1)+" more of this kind.")+when(same[0].Waived, " It is waived."))
		}
	}
	return lines
}

// uncheckedLines tell all that could not be checked, the gaps first.
func uncheckedLines(r *result.Report, views []*packageView, style Style) []string {
	return append(gapLines(withOverall(r, views), style), lists.Map(unknownCauses(views), (*unknownCause).words)...)
}
