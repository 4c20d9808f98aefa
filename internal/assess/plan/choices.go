package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	masterminds "github.com/Masterminds/semver/v3"

	"github.com/catalog-audit/catalog-audit/internal/assess/dependencies"
	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/pkg/graph"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// hop is an upgrade that an operator's settings let it take.
type hop struct {
	graph.Edge
	to     catalog.Bundle
	target gate.Target
	within *choices
	// stage and move say when OLM takes it in the simulation. A stage is the time on one release of
	// OpenShift. Both are zero for an upgrade that OLM does not take by itself.
	stage int
	move  dependencies.Move
	// unlisted means that OLM has begun it, though the catalog lacks its target.
	unlisted bool
}

// choices is a package as one operator sees it: its channels, cut to its version range.
type choices struct {
	offer Offer
	pkg   *catalog.Package
	graph *graph.Graph
	edges []graph.Edge
	// head is the head of the operator's channels. goal is the highest bundle of those channels that its version range allows.
	head, goal string
	// lacking names an entry that has no bundle, so that OLM's choices are not known.
	lacking string
	// excluded means that the bundle that runs is outside the range.
	excluded bool
	// from lists OLM's own choices, one after another, as if no other operator had a say.
	from func(bundle string) []graph.Hop
}

var errChannelGone = errors.New("the catalog has no channel")

// usable gives the operator's choices in a catalog. They are nil if OLM offers nothing, or
// if what it offers is not known; unseen is true in the second case.
func (p *planner) usable(offer Offer, running catalog.Bundle) (c *choices, unseen bool) {
	if offer.Package == nil || p.running.Version == "" {
		return nil, offer.Problem == rule.NotChecked || p.running.Version == ""
	}
	c, err := p.choicesIn(offer, running)
	if err != nil || c.lacking != "" {
		return nil, err == nil
	}
	return c, false
}

// choicesIn works out the choices of an operator that runs a bundle. The offer need not list that bundle.
func (p *planner) choicesIn(offer Offer, running catalog.Bundle) (*choices, error) {
	c := &choices{offer: offer, pkg: dependencies.Subscribed(offer.Package, p.Operator.Channels, running)}
	if len(c.pkg.Channels) == 0 {
		var others []string
		for _, ch := range offer.Package.Channels {
			others = append(others, ch.Name)
		}
		return nil, fmt.Errorf("%w %s; it has %s", errChannelGone, strings.Join(p.Operator.Channels, " or "), cmp.Or(strings.Join(others, ", "), "none"))
	}
	for _, channel := range c.pkg.Channels {
		for _, e := range channel.Entries {
			if _, listed := bundleIn(c.pkg, e.Name); !listed {
				c.lacking = e.Name
			}
		}
	}
	if p.Operator.OLM == result.V0 {
		c.chooseAsClassic()
		return c, nil
	}
	return c, c.chooseAsV1(running.Name, p.Operator.Range, p.Operator.SelfCertified)
}

// chooseAsClassic takes the head of the default channel for a Subscription that names none, though other channels may lead further.
func (c *choices) chooseAsClassic() {
	c.graph = c.pkg.Graph()
	c.edges = c.graph.Edges()
	c.head = c.pkg.Head(c.pkg.Channels[max(0, slices.IndexFunc(c.pkg.Channels, func(ch catalog.Channel) bool { return ch.Name == c.pkg.DefaultChannel }))].Name)
	c.goal = c.head
	c.from = func(bundle string) (hops []graph.Hop) {
		successors := dependencies.Successors(c.pkg)
		for met := map[string]bool{}; !met[bundle]; {
			met[bundle] = true
			if next := successors(bundle); len(next) > 0 {
				hops, bundle = append(hops, graph.Hop{From: bundle, To: next[0]}), next[0]
			}
		}
		return hops
	}
}

func (c *choices) chooseAsV1(running, versions string, selfCertified bool) error {
	c.edges, c.head = c.pkg.Graph().Edges(), c.highest()
	wanted, err := masterminds.NewConstraint(cmp.Or(versions, "*"))
	if err != nil {
		return fmt.Errorf("its version range %q is invalid: %w", versions, err)
	}
	outside := func(name string) bool {
		b, _ := bundleIn(c.pkg, name)
		version, err := masterminds.NewVersion(b.Version)
		return versions != "" && (err != nil || !wanted.Check(version))
	}
	c.excluded = outside(running)
	for i := range c.pkg.Channels {
		channel := &c.pkg.Channels[i]
		channel.Entries = slices.DeleteFunc(channel.Entries, func(e catalog.Entry) bool { return outside(e.Name) })
		for j := range channel.Entries {
			if e := &channel.Entries[j]; selfCertified && e.Name != running {
				e.Skips = append(slices.Clip(e.Skips), running)
			}
		}
	}
	c.graph, c.goal = c.pkg.Graph(), c.highest()
	c.from = c.graph.WithoutChannel
	return nil
}

func (c *choices) highest() string {
	for _, b := range slices.Backward(c.pkg.Graph().Bundles()) {
		if c.offers(b.Name) {
			return b.Name
		}
	}
	return ""
}

func (c *choices) offers(bundle string) bool {
	return slices.ContainsFunc(c.pkg.Channels, func(ch catalog.Channel) bool {
		return slices.ContainsFunc(ch.Entries, func(e catalog.Entry) bool { return e.Name == bundle })
	})
}

// notBelow reports whether a bundle is the other one, or has a later version.
func (c *choices) notBelow(bundle, other string) bool {
	position := func(name string) int {
		return slices.IndexFunc(c.graph.Bundles(), func(b graph.Bundle) bool { return b.Name == name })
	}
	return other != "" && position(bundle) >= position(other)
}

// hop describes the upgrade between two bundles. It has no Via if the catalog has no such
// edge, and only SelfCertified or an upgrade that has begun allows it.
func (c *choices) hop(from, to string) hop {
	h := hop{Edge: graph.Edge{From: from, To: to}, target: c.offer.target, within: c}
	if i := slices.IndexFunc(c.edges, func(e graph.Edge) bool { return e.From == from && e.To == to }); i >= 0 {
		h.Edge = c.edges[i]
	}
	listed, found := bundleIn(c.pkg, to)
	h.to, h.unlisted = listed, !found
	return h
}

// route starts with the upgrade that OLM has begun, if there is one.
func (c *choices) route(from, pending string) (hops []hop) {
	if pending != "" {
		hops, from = append(hops, c.hop(from, pending)), pending
	}
	for _, h := range c.from(from) {
		hops = append(hops, c.hop(h.From, h.To))
	}
	return hops
}

// defect says why classic OLM cannot use the channel, if it cannot.
func (c *choices) defect() string {
	for _, problem := range c.graph.Problems() {
		if problem.Channel != "" && rule.IsFatal(problem.Kind) && c.offer.target.IsClassic() {
			return problem.Message
		}
	}
	return ""
}
