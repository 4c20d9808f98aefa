package view

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/render"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// BuiltLines say how a package's graph was worked out, if it was, and which of several catalogs for plain Kubernetes it is from.
func (v *Package) BuiltLines() []string {
	built := lists.Filter(v.Parts(), func(entry *Package) bool { return entry.Built != nil })
	lines := lists.Map(lists.Group(built, func(entry *Package) result.Built { return *entry.Built }), func(same []*Package) string {
		return say.Join(" ", "The graph", v.on(ReleasesOfEntries(same)), builtWords(*same[0].Built))
	})
	return append(lines, say.NonEmpty(say.If(v.Catalog != "", "This is for the catalog "+v.Catalog+", on plain Kubernetes."))...)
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

// builtTotal is BuiltLines for many packages.
func builtTotal(views []*Package) string {
	built := lists.Filter(views, func(v *Package) bool { return v.Built != nil && v.Built.From == result.FromBundles })
	assumed, mode := 0, ""
	for _, v := range lists.Filter(built, func(v *Package) bool { return v.Built.Assumed }) {
		assumed, mode = assumed+1, v.Built.Mode
	}
	return say.If(len(built) > 0 && len(views) > 1, say.Count(len(built), "package")+say.Agree(len(built), " is", " are")+" built from bundle folders"+
		say.If(assumed > 0, "; for "+say.Number(assumed)+", no ci.yaml sets updateGraph, so "+mode+" is assumed")+".")
}

// DeclaredAt gives the file and line that declare an edge, unless that is simply the catalog that the user named.
func DeclaredAt(r *result.Report, e *Edge) string {
	at := e.In.Locate(e.To, e.Channels...)
	plain := r.Catalog.Kind == result.FromFolder || r.Catalog.Kind == result.FromFile || r.Catalog.Kind == result.FromImage || r.Catalog.Kind == result.FromStdin
	return say.If(at.Line > 0 && !e.Assumed && (!plain || path.Base(at.File) == "release-config.yaml"), fmt.Sprintf("%s:%d", at.File, at.Line))
}

// DeclaredLines say where the edges into each bundle are declared.
func (v *Package) DeclaredLines(r *result.Report, edges []*Edge, style render.Style) []string {
	var lines []string
	for _, into := range lists.Group(edges, func(e *Edge) string { return e.To }) {
		parts := slices.Concat(lists.Map(into, (*Edge).Parts)...)
		places := say.NonEmpty(lists.Map(lists.Group(parts, func(e *Edge) string { return DeclaredAt(r, e) }), func(same []*Edge) string { return DeclaredAt(r, same[0]) })...)
		if len(places) > 0 {
			lines = append(lines, "The channel entry of "+v.Label(into[0].To)+" comes from "+say.List(places, style.Limit(2))+".")
		}
	}
	return lines
}

// Gaps are the problems that kept upgrades from being checked.
func (v *Package) Gaps() []result.Problem {
	return lists.Filter(v.Problems, func(p result.Problem) bool { return p.Unchecked })
}

// GapLines tells one gap of each kind in a package, and each gap that belongs to no package.
func GapLines(views []*Package, style render.Style) (lines []string) {
	for _, v := range views {
		for _, same := range lists.Group(v.Gaps(), func(p result.Problem) string {
			return say.Join(" ", p.Kind, say.If(style.All || v.Name == "", p.Message))
		}) {
			lines = append(lines, say.Join(": ", v.Name, v.problemWords(same[0]))+say.If(len(same) > 1, " "+say.Number(len(same)-1)+" more of this kind.")+say.If(same[0].Waived, " It is waived."))
		}
	}
	return lines
}

// UncheckedLines tell all that could not be checked, the gaps first.
func UncheckedLines(r *result.Report, views []*Package, style render.Style) []string {
	return append(GapLines(WithOverall(r, views), style), lists.Map(UnknownCauses(views), (*UnknownCause).Words)...)
}

// Locate finds a bundle's entry in one of the channels. For a bundle that has
// none, such as a pruned one, it gives the channel's file with no line.
func (v *Package) Locate(bundle string, channels ...string) result.Entry {
	var near result.Entry
	for _, c := range v.Channels {
		if !slices.Contains(channels, c.Name) {
			continue
		}
		for _, entry := range c.Entries {
			if entry.Bundle == bundle && entry.File != "" {
				return entry
			}
			near.File = cmp.Or(near.File, entry.File)
		}
	}
	return near
}
