// Package fold brings together what one package came to on several OpenShift releases.
package fold

import (
	"cmp"
	"slices"

	"github.com/blang/semver/v4"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/catalog-audit/catalog-audit/internal/base/sorting"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Add puts the result on further releases into a package's entries: into one that
// differs only in its releases and in where its files lie, if there is one.
func Add(entries []*result.Package, next *result.Package) []*result.Package {
	for _, entry := range entries {
		twin := *next
		twin.OpenShift, twin.Channels = entry.OpenShift, entry.Channels
		if slices.EqualFunc(entry.Channels, next.Channels, sameChannel) && same(entry, &twin) {
			entry.OpenShift = slices.Concat(entry.OpenShift, next.OpenShift)
			return entries
		}
	}
	return append(entries, next)
}

func sameChannel(a, b result.Channel) bool {
	return a.Name == b.Name && a.Head == b.Head && a.Deprecation == b.Deprecation && slices.EqualFunc(a.Entries, b.Entries, func(x, y result.Entry) bool {
		x.File, x.Line = y.File, y.Line
		return x == y
	})
}

// AddRoute is Add for routes.
func AddRoute(routes []result.Route, next result.Route) []result.Route {
	for i := range routes {
		twin := next
		twin.OpenShift = routes[i].OpenShift
		if same(&routes[i], &twin) {
			routes[i].OpenShift = slices.Concat(routes[i].OpenShift, next.OpenShift)
			return routes
		}
	}
	return append(routes, next)
}

// same takes an empty list for none, as the cache does.
func same[T any](a, b *T) bool { return equality.Semantic.DeepEqual(a, b) }

// ByName groups a report's entries by package.
func ByName(packages []result.Package) [][]*result.Package {
	var groups [][]*result.Package
	for i := range packages {
		if p := &packages[i]; i > 0 && len(p.OpenShift) > 0 && p.Name == packages[i-1].Name {
			groups[len(groups)-1] = append(groups[len(groups)-1], p)
		} else {
			groups = append(groups, []*result.Package{p})
		}
	}
	return groups
}

// Worst is a package as one entry, with each thing once and at its worst. Its edges
// come from different platforms, so only their own entries can say what they mean.
func Worst(entries []*result.Package) *result.Package {
	worst := *entries[len(entries)-1]
	// The newest release comes first, as it has the newest catalog.
	entries = slices.Clone(entries)
	slices.Reverse(entries)
	// Even one entry may list a bundle twice, for a different reason under each OLM.
	worst.Stranded = union(entries, func(p *result.Package) []result.Stranded { return p.Stranded },
		func(s *result.Stranded) [2]string { return [2]string{s.Channel, s.Bundle} },
		func(a, b *result.Stranded) bool {
			return cmp.Or(sorting.TrueFirst(a.Fails, b.Fails), sorting.TrueFirst(a.Warned != "", b.Warned != ""), sorting.TrueFirst(a.Change == result.New, b.Change == result.New)) < 0
		})
	worst.Detours = union(entries, func(p *result.Package) []result.Detour { return p.Detours },
		func(d *result.Detour) [2]string { return [2]string{d.Channel, d.Bundle} }, nil)
	if len(entries) == 1 {
		return &worst
	}
	worst.OpenShift = nil
	worst.Bundles = union(entries, func(p *result.Package) []result.Bundle { return p.Bundles }, func(b *result.Bundle) string { return b.Name },
		func(a, b *result.Bundle) bool {
			return a.Error != "" && b.Error == "" || a.Obstacle != "" && b.Obstacle+b.Error == ""
		})
	worst.Channels = union(entries, func(p *result.Package) []result.Channel { return p.Channels }, func(c *result.Channel) string { return c.Name }, nil)
	worst.Edges = union(entries, func(p *result.Package) []result.Edge { return p.Edges }, (*result.Edge).Hop, Worse)
	worst.Findings = union(entries, func(p *result.Package) []result.Finding { return p.Findings }, func(f *result.Finding) string { return f.ID }, nil)
	worst.Problems = union(entries, func(p *result.Package) []result.Problem { return p.Problems },
		func(p *result.Problem) [4]string { return [4]string{p.Kind, p.Channel, p.Bundle, p.Message} },
		func(a, b *result.Problem) bool {
			return a.Fails && !b.Fails || a.Fails == b.Fails && (a.New && !b.New || a.Unchecked && !a.Waived && (!b.Unchecked || b.Waived))
		})
	worst.Dangling = union(entries, func(p *result.Package) []result.Dangling { return p.Dangling }, itself, nil)
	worst.Withdrawn = union(entries, func(p *result.Package) []result.Hop { return p.Withdrawn }, itself, nil)
	worst.Advice = union(entries, func(p *result.Package) []result.RangeAdvice { return p.Advice }, itself, nil)
	worst.PreflightOff = slices.ContainsFunc(entries, func(p *result.Package) bool { return p.PreflightOff })
	putInOrder(&worst, entries)
	return &worst
}

// Worse reports whether an edge needs more attention on one release than on another.
func Worse(a, b *result.Edge) bool {
	for _, by := range [][2]bool{
		{a.Fails, b.Fails},
		{a.Unchecked() && !a.Waived && a.Verdict != result.Rejected, b.Unchecked() && !b.Waived && b.Verdict != result.Rejected},
		{a.Warned != "", b.Warned != ""},
		{a.Verdict.WorseThan(b.Verdict), b.Verdict.WorseThan(a.Verdict)},
		{a.Change == result.New, b.Change == result.New},
		{!a.Waived, !b.Waived},
		{a.Likely, b.Likely},
		{!a.Harmless, !b.Harmless},
		{!a.Hypothetical, !b.Hypothetical},
	} {
		if by[0] != by[1] {
			return by[0]
		}
	}
	return false
}

func itself[T any](item *T) T { return *item }

// union keeps one item for each key: the first, unless a later one is worse.
func union[T any, K comparable](entries []*result.Package, list func(*result.Package) []T, key func(*T) K, worse func(a, b *T) bool) []T {
	var all []T
	index := map[K]int{}
	for _, entry := range entries {
		items := list(entry)
		for i := range items {
			at, seen := index[key(&items[i])]
			switch {
			case !seen:
				index[key(&items[i])], all = len(all), append(all, items[i])
			case worse != nil && worse(&items[i], &all[at]):
				all[at] = items[i]
			}
		}
	}
	return all
}

// putInOrder matters where the releases have catalogs of their own.
func putInOrder(p *result.Package, entries []*result.Package) {
	if len(p.Bundles) > len(entries[0].Bundles) {
		slices.SortStableFunc(p.Bundles, func(a, b result.Bundle) int {
			x, _ := semver.ParseTolerant(a.Version) // one with no version comes first
			y, _ := semver.ParseTolerant(b.Version)
			return x.Compare(y)
		})
	}
	position := map[string]int{}
	for i, b := range p.Bundles {
		position[b.Name] = i
	}
	if len(p.Edges) > len(entries[0].Edges) {
		slices.SortStableFunc(p.Edges, func(a, b result.Edge) int {
			return cmp.Or(cmp.Compare(position[a.To], position[b.To]), cmp.Compare(position[a.From], position[b.From]))
		})
	}
	slices.SortFunc(p.Channels, func(a, b result.Channel) int { return cmp.Compare(a.Name, b.Name) })
	slices.SortFunc(p.Findings, func(a, b result.Finding) int { return rule.CompareFindings(&a, &b) })
}
