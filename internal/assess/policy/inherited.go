package policy

import (
	"reflect"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/assess/survey"
	"github.com/catalog-audit/catalog-audit/internal/assess/triage"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// heritage finds the inherited edges: new edges that fail only for something that was published before the change,
// and that OLM does not take in place of an upgrade that worked. By default those are warnings.
type heritage struct {
	level   result.FailOn
	origins *triage.Origins
	// unpublished holds the bundles that the change adds or edits, and published those of the baseline.
	unpublished, published sets.Set[string]
	past                   map[result.Hop]*result.Edge
	// wasOn holds the channels on which the users of each bundle could be.
	wasOn sets.Set[place]
	// rewired is false if the channels and their edges are as before, so that each OLM chooses as it did.
	rewired bool
	lines   func() []ownSteps
}

// ownSteps finds the edges that one OLM takes by itself, before and after a change.
type ownSteps struct {
	now, then *result.Interpreter
	is, was   choices
}

// choices are those of one OLM on one side of a change. There are none if the baseline does not tell what this OLM did.
type choices struct {
	channels []result.Channel
	edges    map[result.Hop]*result.Edge
	next     func(channel, from string) string
}

// in gives the edge that is taken from a bundle in a channel, or nil.
func (c choices) in(channel, from string) *result.Edge {
	if c.next == nil {
		return nil
	}
	if e := c.edges[result.Hop{From: from, To: c.next(channel, from)}]; e != nil && slices.Contains(e.Channels, channel) {
		return e
	}
	return nil
}

// taking names the channels in which an edge is taken.
func (c choices) taking(hop result.Hop) []string {
	e := c.edges[hop]
	if e == nil {
		return nil
	}
	return lists.Filter(e.Channels, func(channel string) bool { return c.in(channel, hop.From) == e })
}

// from gives the edges that are taken from a bundle in any channel.
func (c choices) from(bundle string) (steps []*result.Edge) {
	for i := range c.channels {
		if e := c.in(c.channels[i].Name, bundle); e != nil {
			steps = append(steps, e)
		}
	}
	return steps
}

func (p Policy) heritageOf(whole *result.Package) *heritage {
	past := p.Baseline.past()
	pastEdges := byHop(past)
	unpublished := lists.Filter(p.compareBundles(whole.Bundles), func(b result.Bundle) bool { return b.New || b.Candidate })
	return &heritage{
		level: p.FailOn, origins: triage.OriginsOf(whole), past: pastEdges, wasOn: entriesOf(past).Union(sourcesOf(past)),
		unpublished: sets.New(lists.Map(unpublished, bundleName)...), published: sets.New(lists.Map(past.Bundles, bundleName)...),
		rewired: !reflect.DeepEqual(whole.Channels, past.Channels) || !slices.EqualFunc(whole.Edges, past.Edges, func(a, b result.Edge) bool {
			return a.Hop() == b.Hop() && slices.Equal(a.Channels, b.Channels) && slices.Equal(a.ChosenIn, b.ChosenIn)
		}),
		lines: sync.OnceValue(func() []ownSteps {
			now, then, edges := survey.Reopen(whole), survey.Reopen(past), byHop(whole)
			return lists.Map(p.Platform.Lines(), func(line result.Platform) ownSteps {
				steps := ownSteps{now: line.Interpreter(whole.Findings), then: line.Interpreter(past.Findings), is: choices{whole.Channels, edges, now.Choices(line)}}
				if then.Whole() && slices.Contains(p.Baseline.platform(p).Lines(), line) {
					steps.was = choices{past.Channels, pastEdges, then.Choices(line)}
				}
				return steps
			})
		}),
	}
}

// covers reports whether an edge that fails for some findings is inherited.
func (h *heritage) covers(e *result.Edge, failing []*result.Finding) bool {
	before := h.past[e.Hop()]
	isNew := before == nil || !sets.New(before.Channels...).HasAll(e.Channels...)
	editsSource := h.unpublished.Has(e.From) && h.published.Has(e.From)
	// An assumed edge stands for the one that OLM would take, were it declared.
	if !isNew || editsSource || e.Assumed || introduces(h.origins, h.unpublished.Has, e, failing) {
		return false
	}
	return len(e.ChosenIn) == 0 || !slices.ContainsFunc(h.lines(), func(line ownSteps) bool { return line.losesStep(e, failing, h.level) })
}

// divertsTo reports whether an OLM now takes an old edge that fails, in place of a step that worked.
func (h *heritage) divertsTo(e *result.Edge, failing []*result.Finding) bool {
	return h.rewired && slices.ContainsFunc(h.lines(), func(line ownSteps) bool {
		return slices.ContainsFunc(line.is.taking(e.Hop()), func(channel string) bool {
			step := line.was.in(channel, e.From)
			return step != nil && step.To != e.To
		}) && line.losesStep(e, failing, h.level)
	})
}

func introduces(origins *triage.Origins, unpublished func(bundle string) bool, e *result.Edge, findings []*result.Finding) bool {
	return slices.ContainsFunc(findings, func(f *result.Finding) bool {
		origin := origins.Of(e, f)
		return !origin.Standing && unpublished(origin.Release)
	})
}

// losesStep reports whether this OLM now takes the failing edge by itself, in a channel where the
// upgrade that it took from the same bundle used to work. If it took none in that channel, the bundle's
// users come from other channels, so the upgrades in all of those count.
func (s ownSteps) losesStep(e *result.Edge, failing []*result.Finding, level result.FailOn) bool {
	now := s.now.Meaning(e)
	ids := sets.New(idsOf(now.Failing(level))...).Intersection(sets.New(idsOf(failing)...))
	// An upgrade that was conditional still worked on some clusters. So it counts as
	// working, unless it had all the findings that fail now.
	worked := func(step *result.Edge) bool {
		then := s.then.Meaning(step)
		if then.Verdict == result.Rejected {
			return !now.Verdict.Stops() // the edge now goes through, so its hazard reaches users that the rejection had protected
		}
		return now.Verdict.WorseThan(then.Verdict) || !sets.New(idsOf(then.Failing(level))...).IsSuperset(ids)
	}
	return ids.Len() > 0 && slices.ContainsFunc(s.is.taking(e.Hop()), func(channel string) bool {
		steps := []*result.Edge{s.was.in(channel, e.From)}
		if steps[0] == nil {
			steps = s.was.from(e.From)
		}
		return slices.Contains(e.Channels, channel) && (len(steps) == 0 || slices.ContainsFunc(steps, worked))
	})
}

// NeedsWholeGraph reports whether one of some judged edges may be inherited, which only all the edges of both sides can tell.
func (p Policy) NeedsWholeGraph(judged *result.Package, isNew func(bundle string) bool) bool {
	if !slices.Contains(p.Warn, result.WarnInherited) {
		return false
	}
	interpreter, origins := p.Platform.Interpreter(judged.Findings), triage.OriginsOf(judged)
	return slices.ContainsFunc(judged.Edges, func(e result.Edge) bool {
		// Waivers may cover the findings that the change introduces, so one old finding is enough.
		return len(e.ChosenIn) > 0 && slices.ContainsFunc(interpreter.Meaning(&e).Failing(p.FailOn), func(f *result.Finding) bool {
			return !introduces(origins, isNew, &e, []*result.Finding{f})
		})
	})
}
