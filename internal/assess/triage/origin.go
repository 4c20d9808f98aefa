// Package triage says what to look at first: which bundle introduced each finding, which findings are one cause, and
// which causes and packages do the most harm. It reads only a result, and changes no verdict.
package triage

import (
	"cmp"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Origin says where a finding on an edge comes from.
type Origin struct {
	// Standing means that it was already true of the edge's source.
	Standing bool
	// Release is the bundle that introduced it: the edge's target, or one that the
	// edge passes over. It is empty for a standing finding.
	Release string
}

// Origins finds the origin of each finding on a package's edges.
type Origins struct {
	position     map[string]int
	introducedBy map[string][]string
	// saved marks a report from before origins were recorded.
	saved bool
}

// OriginsOf reads what [Trace] recorded. For a report saved without that, it works it out.
func OriginsOf(p *result.Package) *Origins {
	if !recorded(p) {
		return Trace(p, true)
	}
	o := &Origins{position: positions(p), introducedBy: make(map[string][]string, len(p.Findings))}
	for i := range p.Findings {
		o.introducedBy[p.Findings[i].ID] = p.Findings[i].IntroducedBy
	}
	return o
}

func recorded(p *result.Package) bool {
	return slices.ContainsFunc(p.Findings, func(f result.Finding) bool { return len(f.IntroducedBy) > 0 }) ||
		slices.ContainsFunc(p.Edges, func(e result.Edge) bool { return len(e.Standing) > 0 })
}

func positions(p *result.Package) map[string]int {
	position := make(map[string]int, len(p.Bundles))
	for i, b := range p.Bundles {
		position[b.Name] = i
	}
	return position
}

// Of gives the origin of a finding on an edge.
func (o *Origins) Of(e *result.Edge, f *result.Finding) Origin {
	if o.standing(e, f) {
		return Origin{Standing: true}
	}
	return Origin{Release: cmp.Or(o.latestBetween(f.ID, e.From, e.To), e.To)}
}

// IntroducedBy lists the bundles that introduced a finding, in version order.
func (o *Origins) IntroducedBy(id string) []string { return o.introducedBy[id] }

func (o *Origins) standing(e *result.Edge, f *result.Finding) bool {
	return slices.Contains(e.Standing, f.ID) || o.saved && rule.OfTheSource(f)
}

// latestBetween gives the latest bundle that introduced a finding, of those
// above after and up to upTo. It is empty if there is none.
func (o *Origins) latestBetween(id, after, upTo string) string {
	for _, name := range slices.Backward(o.introducedBy[id]) {
		if name == upTo || o.position[after] < o.position[name] && o.position[name] < o.position[upTo] {
			return name
		}
	}
	return ""
}

// Trace works out origins by comparing the edges into each bundle. If the edge from the latest source has a
// finding, the bundle itself introduced it. If the edge from 1.0 has it and the edge from 1.1 does not, 1.1
// introduced it. saved means that the report is too old to have Edge.Standing filled in.
func Trace(p *result.Package, saved bool) *Origins {
	o := &Origins{position: positions(p), introducedBy: map[string][]string{}, saved: saved}
	findings := make(map[string]*traced, len(p.Findings))
	places := map[place]*run{}
	for i := range p.Findings {
		at := placeOf(&p.Findings[i])
		if places[at] == nil {
			places[at] = &run{}
		}
		findings[p.Findings[i].ID] = &traced{&p.Findings[i], places[at]}
	}
	var later *result.Edge
	for _, e := range o.latestSourceFirst(p.Edges) {
		if later != nil && (later.To != e.To || o.position[later.From] > o.position[e.To]) {
			later = nil
		}
		for _, id := range e.Findings {
			if f := findings[id]; f != nil && !o.standing(e, f.Finding) {
				o.add(id, e.From, f.extend(e, later))
			}
		}
		// An edge that was not checked says nothing of what its source lacks.
		if !e.Unchecked() {
			later = e
		}
	}
	return o
}

func (o *Origins) latestSourceFirst(all []result.Edge) []*result.Edge {
	type placed struct{ to, from, index int }
	order := make([]placed, len(all))
	for i := range all {
		order[i] = placed{o.position[all[i].To], o.position[all[i].From], i}
	}
	slices.SortFunc(order, func(a, b placed) int { return cmp.Or(a.to-b.to, b.from-a.from, a.index-b.index) })
	edges := make([]*result.Edge, len(all))
	for i, p := range order {
		edges[i] = &all[p.index]
	}
	return edges
}

// add records that a bundle introduced a finding, unless one between source and that bundle is known to have. A
// skipRange may have gaps, so the bundle that is passed can be later than the true one.
func (o *Origins) add(id, source, bundle string) {
	if o.latestBetween(id, source, bundle) == "" {
		o.introducedBy[id] = append(o.introducedBy[id], bundle)
		slices.SortFunc(o.introducedBy[id], func(a, b string) int { return cmp.Compare(o.position[a], o.position[b]) })
	}
}

type traced struct {
	*result.Finding
	*run
}

// run follows one place through the edges into a bundle, from the latest
// source back, for as long as each edge has a finding there.
type run struct {
	last   *result.Edge
	bundle string
}

// extend adds an edge to the run, and gives the bundle that changed the place.
// later is the edge from the next later source, or nil.
func (r *run) extend(e, later *result.Edge) string {
	switch {
	case later == nil:
		r.bundle = e.To
	case r.last != later && r.last != e:
		r.bundle = later.From
	}
	if !e.Unchecked() {
		r.last = e
	}
	return r.bundle
}

// place is what a finding is about, without the old value, which differs from source to source.
type place struct{ rule, crd, fromVersion, version, path, keyword, value string }

func placeOf(f *result.Finding) place {
	switch {
	case rule.LosesVersion(f.Rule):
		return place{crd: f.CRD, version: f.Version}
	case f.Keyword != "":
		return place{crd: f.CRD, fromVersion: f.FromVersion, version: f.Version, path: f.Path, keyword: f.Keyword}
	}
	return place{rule: f.Rule, crd: f.CRD, fromVersion: f.FromVersion, version: f.Version, path: f.Path, value: string(f.New)}
}
