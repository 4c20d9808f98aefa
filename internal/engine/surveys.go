package engine

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// surveys holds what one package came to on all targets, before any filter or policy. Most findings and edges are the
// same on most targets, and each is held once. That saves memory, and makes the cache's entry quick to read.
type surveys struct {
	Targets  []onTarget
	Bundles  pool[result.Bundle]
	Channels pool[result.Channel]
	Edges    pool[result.Edge]
	Findings pool[result.Finding]
}

// onTarget is the package on one target.
type onTarget struct {
	// Run is the position of the target among those for which the package was selected.
	Run int
	// Rest lacks the lists below, which are numbers in their pools.
	Rest                               result.Package
	Bundles, Channels, Edges, Findings int
}

// add returns an equal package, which shares its lists with those of the other targets.
func (s *surveys) add(run int, p result.Package) result.Package {
	one := onTarget{
		Run:      run,
		Bundles:  s.Bundles.add(p.Bundles, func(b *result.Bundle) string { return b.Name }),
		Channels: s.Channels.add(p.Channels, func(c *result.Channel) string { return c.Name }),
		Edges:    s.Edges.add(p.Edges, func(e *result.Edge) string { return e.From + e.To }),
		Findings: s.Findings.add(p.Findings, func(f *result.Finding) string { return f.ID }),
	}
	p.Bundles, p.Channels, p.Edges, p.Findings = nil, nil, nil, nil
	one.Rest = p
	s.Targets = append(s.Targets, one)
	return s.whole(one)
}

func (s *surveys) whole(one onTarget) result.Package {
	p := one.Rest
	p.Bundles, p.Channels, p.Edges, p.Findings = s.Bundles.list(one.Bundles), s.Channels.list(one.Channels), s.Edges.list(one.Edges), s.Findings.list(one.Findings)
	return p
}

// pool holds lists, and each distinct item of them once.
type pool[T any] struct {
	Items []T
	// Lists holds each distinct list, as positions in Items.
	Lists [][]int

	byName map[string][]int
	made   map[int][]T
}

// add returns the number of a list. It compares an item only with those that have the same name.
func (p *pool[T]) add(list []T, nameOf func(*T) string) int {
	positions := make([]int, len(list))
	if len(p.Lists) == 0 { // often it is the only one, so it is neither copied nor indexed
		for i := range positions {
			positions[i] = i
		}
		p.Items, p.Lists, p.made = slices.Clip(list), [][]int{positions}, map[int][]T{0: list}
		return 0
	}
	if p.byName == nil {
		p.byName = map[string][]int{}
		for i := range p.Items {
			name := nameOf(&p.Items[i])
			p.byName[name] = append(p.byName[name], i)
		}
	}
	for i := range list {
		name := nameOf(&list[i])
		positions[i] = len(p.Items)
		for _, known := range slices.Backward(p.byName[name]) {
			if reflect.DeepEqual(&p.Items[known], &list[i]) {
				positions[i] = known
				break
			}
		}
		if positions[i] == len(p.Items) {
			p.Items, p.byName[name] = append(p.Items, list[i]), append(p.byName[name], positions[i])
		}
	}
	if number := slices.IndexFunc(p.Lists, func(known []int) bool { return slices.Equal(known, positions) }); number >= 0 {
		return number
	}
	p.Lists = append(p.Lists, positions)
	return len(p.Lists) - 1
}

// list is shared, and must not be edited.
func (p *pool[T]) list(number int) []T {
	if p.made == nil {
		p.made = map[int][]T{}
	}
	if p.made[number] == nil {
		p.made[number] = lists.Map(p.Lists[number], func(position int) T { return p.Items[position] })
	}
	return p.made[number]
}

// surveysKey names all that the surveys of a repository's package depend on, without reading its bundles. It is empty if that
// cannot be done, and if the audit needs the bundles anyway: to compare them with a baseline, or to try edits.
func (all runs) surveysKey(ctx context.Context, name string) string {
	first := all[0]
	if first.baseline != nil || first.few || first.options.MendPublished || first.target.Images != nil {
		return ""
	}
	stamp := first.sides.After.Stamp(name)
	if stamp == "" {
		return ""
	}
	key := fmt.Appendf(nil, "%s %q", stamp, first.all.catalogNames())
	for _, r := range all {
		outlines := r.catalog.Outlines(ctx, []string{name})
		if len(outlines) == 0 { // ctx has ended
			return ""
		}
		key = fmt.Appendf(key, "\n%q %s %x", r.other, r.settingsKey(name), r.whole().now.Of(outlines[0]).Digest())
	}
	return string(key)
}

// concludeKnown applies the filters and the policy to surveys from the cache.
func (all runs) concludeKnown(name string, known *surveys) (*folded, error) {
	var results folded
	for _, one := range known.Targets {
		r, surveyed := all[one.Run], known.whole(one)
		j := &job{run: r, listed: &catalog.Package{Name: name, Built: surveyed.Built, Pending: surveyed.Pending}}
		j.subject.Package = j.listed
		done, err := j.conclude(surveyed, r.policy(name), true)
		if err != nil {
			return nil, err
		}
		results.add(r, done)
	}
	all[0].progress.add(all[0].catalog.Size(name))
	return &results, nil
}
