// Package advice finds the edits that mend what fails. It proposes many, and keeps
// only one that it has seen to help and to harm nobody, by running the check again.
package advice

import (
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/assess/survey"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Outcome is what a check finds of a package on one target.
type Outcome struct {
	// OpenShift is the target's release of OpenShift. It is empty if the target is not OpenShift.
	OpenShift string
	Platform  result.Platform
	FailOn    result.FailOn
	// OLMs are all that the target has, whether or not they count.
	OLMs []result.Platform
	// Before is nil if there is no baseline, so that every bundle is published.
	Before, After *catalog.Package
	// Unreleased is the bundle of an operator's own work tree, which Before may have too.
	Unreleased string
	// Decided is the package with what fails marked on it. It is nil if the package is as in the baseline.
	Decided *result.Package
	// Surveyed gives the package with all its edges, or nil if its graph is not known.
	Surveyed func() *result.Package
	// Frozen lists the objects of an edge's source that cannot be updated to those of its target.
	Frozen func(result.Hop) []gate.Object
	// TemplateOf gives the template of a catalog file, if it has one outside the source.
	TemplateOf func(file string) string
	// Former reads a file as it was before the change.
	Former func(file string) ([]byte, error)

	routesOnce, hopsOnce sync.Once
	routes               sets.Set[route]
	hops                 sets.Set[result.Hop]
}

// trouble is an edge, a stranded bundle or a problem that counts against a package.
type trouble struct {
	result.Hop
	// stranded is a bundle, and problem a kind of problem.
	stranded, problem, channel string
}

func (t trouble) subject() subject {
	problem := " (problem: " + t.problem + ")"
	switch {
	case t.stranded != "":
		return routeFrom(t.stranded, t.channel)
	case t.problem == "":
		return upgradeFrom(t.From, " to "+t.To)
	case t.To != "":
		return subject{"bundle", " ", t.To, problem}
	case t.channel != "":
		return subject{noun: "channel", rest: " " + t.channel + problem}
	}
	return subject{noun: "package", rest: problem}
}

// mended describes a trouble that this outcome no longer has. It marks an upgrade that is gone, so that nobody thinks that it now works.
func (o *Outcome) mended(t trouble) subject {
	s := t.subject()
	if t.From != "" && !o.offers(t.Hop) {
		s.rest += " (no longer offered)"
	}
	return s
}

// offers reports whether the package has an edge.
func (o *Outcome) offers(hop result.Hop) bool {
	o.hopsOnce.Do(func() {
		if pkg := o.Surveyed(); pkg != nil {
			o.hops = sets.New(lists.Map(pkg.Edges, func(e result.Edge) result.Hop { return e.Hop() })...)
		}
	})
	return o.hops.Has(hop)
}

// troubles lists what keeps the run from passing, and with warnings also the new edges that would fail but are only shown.
func (o *Outcome) troubles(warnings bool) sets.Set[trouble] {
	all := sets.New[trouble]()
	if o.Decided == nil {
		return all
	}
	for i := range o.Decided.Edges {
		e := &o.Decided.Edges[i]
		isNew := e.Change == result.New && !e.Waived
		if e.Fails || isNew && (e.Unchecked() || warnings && (e.Warned != "" || e.Verdict == result.Rejected || e.Likely)) {
			all.Insert(trouble{Hop: e.Hop()})
		}
	}
	for _, s := range o.Decided.Stranded {
		if s.Fails || warnings && s.Warned != "" {
			all.Insert(trouble{stranded: s.Bundle, channel: s.Channel})
		}
	}
	for _, p := range o.Decided.Problems {
		// A problem with an image is left out, as no edit of the graph can mend it.
		if p.Fails || p.Unchecked && !p.Waived && !rule.IsOfImages(p.Kind) {
			all.Insert(trouble{Hop: result.Hop{To: p.Bundle}, problem: p.Kind, channel: p.Channel})
		}
	}
	return all
}

// Fails reports whether anything keeps the run from passing.
func (o *Outcome) Fails() bool { return o.troubles(false).Len() > 0 }

// route is a way from a published bundle to the head of a channel. An own route is the one that OLM takes by itself.
type route struct {
	olm, channel, from string
	own                bool
}

func (r route) subject() subject {
	s, olm := routeFrom(r.from, r.channel), map[string]string{result.V0: "classic OLM", result.V1: "OLM v1"}[r.olm]
	if r.own {
		s.link = " that " + olm + " takes by itself from "
	} else {
		s.rest += ", under " + olm
	}
	return s
}

func (o *Outcome) allRoutes() sets.Set[route] {
	o.routesOnce.Do(func() {
		o.routes = sets.New[route]()
		pkg := o.Surveyed()
		if pkg == nil {
			return
		}
		saved, beyondV1 := survey.Reopen(pkg), sets.New[string]()
		for _, b := range pkg.Bundles {
			if b.Obstacle != "" {
				beyondV1.Insert(b.Name)
			}
		}
		for _, olm := range o.OLMs {
			waysIn := saved.Ways(olm)
			for _, channel := range pkg.Channels {
				for _, way := range waysIn(channel.Name) {
					if way.Status != result.NoRoute && !o.isNew(way.From) && (olm.Line() == result.V0 || !beyondV1.Has(way.From)) {
						o.routes.Insert(route{olm.Line(), channel.Name, way.From, false}, route{olm.Line(), channel.Name, way.From, way.Status != result.Pinned})
					}
				}
			}
		}
	})
	return o.routes
}

// isNew reports whether a bundle is not published yet, so that its folder may be edited.
func (o *Outcome) isNew(bundle string) bool {
	if is := o.After.Bundle(bundle); is != nil && (is.Candidate || bundle == o.Unreleased) {
		return true
	}
	return o.Before != nil && o.Before.Bundle(bundle) == nil && o.After.Holds(bundle)
}

// isRetired reports whether a bundle is only for earlier releases of OpenShift.
func (o *Outcome) isRetired(bundle string) bool {
	return slices.ContainsFunc(o.After.Retired, func(b catalog.Bundle) bool { return b.Name == bundle })
}

// dropsFromIndex reports whether the change keeps a published bundle's folder, and yet the channel no longer lists the bundle.
func (o *Outcome) dropsFromIndex(bundle, channel string) bool {
	b := o.After.Bundle(bundle)
	return b != nil && b.Placed && o.Before != nil && o.Before.Entries(bundle)[channel].Name != "" && o.After.Entries(bundle)[channel].Name == ""
}

// listed names the bundles that are in a channel.
func (o *Outcome) listed() sets.Set[string] {
	names := sets.New[string]()
	for _, channel := range o.After.Channels {
		for _, entry := range channel.Entries {
			names.Insert(entry.Name)
		}
	}
	return names
}

// isDeadEnd reports whether a bundle fails the run as stranded, with no upgrade that is in its way.
func (o *Outcome) isDeadEnd(bundle string) bool {
	return o.Decided != nil && slices.ContainsFunc(o.Decided.Stranded, func(s result.Stranded) bool {
		return s.Fails && s.Bundle == bundle && s.BlockedBy == result.Hop{}
	})
}

// causesOf names the rules for which each upgrade among some troubles fails, as the end of a phrase.
func (o *Outcome) causesOf(troubles sets.Set[trouble]) map[result.Hop]string {
	if troubles.Len() == 0 {
		return nil
	}
	causes, interpreter := map[result.Hop]string{}, o.Platform.Interpreter(o.Decided.Findings)
	for i := range o.Decided.Edges {
		e := &o.Decided.Edges[i]
		if !troubles.Has(trouble{Hop: e.Hop()}) {
			continue
		}
		if rules := lists.Map(interpreter.Meaning(e).Failing(o.FailOn), func(f *result.Finding) string { return f.Rule }); len(rules) > 0 {
			causes[e.Hop()] = ", because of " + allOf(sets.List(sets.New(rules...)))
		}
	}
	return causes
}
