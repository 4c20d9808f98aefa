package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/assess/dependencies"
	"github.com/catalog-audit/catalog-audit/internal/assess/survey"
	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
)

// Offers are the catalogs from which an operator may upgrade on a platform. There is at least one.
type Offers struct {
	Target gate.Target
	From   []Offer
	Resolver
	// StandIn means that these are the catalogs of another release of OpenShift, as the platform's own were not given.
	StandIn bool
}

// Resolver is what classic OLM finds around a package, in the catalogs of one platform.
type Resolver struct {
	Visible func() dependencies.Visible
	// Provider reads a bundle that OLM installs as a dependency.
	Provider func(dependencies.Arrival) (catalog.Bundle, survey.Content)
}

// Offer is what one catalog has of the operator's package.
type Offer struct {
	Source   string
	Priority int
	// Package is nil if the catalog lacks it, or could not be read.
	Package *catalog.Package
	// Missing says why Package is nil, and Problem is the kind of problem that this makes.
	Missing, Problem string
	// Doubt names a catalog that was not seen, and says why OLM may not take this offer.
	Doubt string
	// Assumed means that the user chose the source to stand for whichever catalog OLM
	// takes. A Doubt is then only shown, and leaves the verdict alone.
	Assumed bool

	target   gate.Target
	resolver Resolver
}

// pick chooses between catalogs as OLM v1 does: of those that offer something, one whose bundle
// is not deprecated, and then the one of the highest priority. Versions play no part.
func (p *planner) pick(offers Offers) Offer {
	type ranked struct {
		Offer
		// rank is higher for what OLM prefers. A catalog that was not read may have the best.
		rank int
	}
	var all []ranked
	for _, offer := range offers.From {
		offer.target, offer.resolver = offers.Target, offers.Resolver
		r := ranked{offer, 0}
		switch {
		case offer.Problem == rule.NotChecked:
			r.rank = 3
		case p.hasPlaceIn(offer, p.running):
			r.rank = 3
			if p.resolvesToDeprecated(offer) {
				r.rank = 2
			}
		case offer.Package != nil:
			r.rank = 1
		}
		all = append(all, r)
	}
	better := func(a, b ranked) int { return cmp.Or(cmp.Compare(b.rank, a.rank), cmp.Compare(b.Priority, a.Priority)) }
	slices.SortStableFunc(all, better)
	best := all[0].Offer
	switch {
	case len(all) == 1 || all[0].rank < 2 || better(all[0], all[1]) != 0 || best.Package == nil:
	case all[1].Package == nil:
		best = all[1].Offer
	default:
		best.Package, best.Problem = nil, rule.NoSuccessor
		best.Missing = fmt.Sprintf(`%s and %s both offer it, and OLM v1 refuses "multiple catalogs with the same priority"; set a selector, or a priority`, best.Source, all[1].Source)
	}
	return best
}

func (p *planner) resolvesToDeprecated(offer Offer) bool {
	c, _ := p.choicesIn(offer, p.running) // hasPlaceIn has made them
	name := p.running.Name
	if hops := c.from(name); len(hops) > 0 {
		name = hops[0].To
	}
	b, _ := bundleIn(offer.Package, name)
	return b.Deprecation != ""
}
