package page

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/assess/survey"
	"github.com/catalog-audit/catalog-audit/internal/assess/triage"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/internal/render/view"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// step is a link in a list of bundles. Routes to one head share their ends that way. Index 0 is the empty list.
type step struct {
	To   string `json:"to,omitempty"`
	Rest int    `json:"rest,omitempty"`
}

// way is the route from a bundle through one channel.
type way struct {
	// Channel is empty for a ClusterExtension that names none. Listed means that the path command answers for this channel.
	Channel string `json:"channel,omitempty"`
	Listed  bool   `json:"listed,omitempty"`
	From    string `json:"from"`
	Head    string `json:"head,omitempty"`
	// Own and Pinned are indexes in block.Steps: OLM's own choices, and a better route.
	Own    int `json:"own,omitempty"`
	Pinned int `json:"pinned,omitempty"`
	// Blocker cuts off the head, and is not among OLM's own choices.
	Blocker result.Hop `json:"blocker,omitzero"`
	// Look marks the worst that OLM meets, and is empty if no cluster takes this way. The rest are sentences.
	Look     string `json:"look,omitempty"`
	Words    string `json:"words"`
	Pinning  string `json:"pinning,omitempty"`
	Obstacle string `json:"obstacle,omitempty"`
}

// addWays finds the way from every bundle through every channel that it can be on. The view must be for one OLM.
func (b *block) addWays(s *sheet, v *view.Package, saved *survey.Saved) {
	s.Guessed = slices.ContainsFunc(v.Channels, func(c result.Channel) bool { return len(c.Listed) < len(c.Entries) })
	finder := wayFinder{b, v, map[result.Hop]*view.Edge{}}
	for _, e := range v.Upgrades {
		finder.byHop[e.Hop()] = e
	}
	listing := lists.Map(v.Bundles, func(bundle result.Bundle) []string { return saved.ChannelsOf(bundle.Name) })
	waysIn := saved.Ways(v.Platform)
	for _, c := range v.Channels {
		for _, found := range waysIn(c.Name) {
			w := finder.describe(c, found)
			w.Listed = slices.Contains(listing[v.Position[w.From]], c.Name)
			s.Ways = append(s.Ways, b.share(w))
		}
	}
	if s.OLM == result.V1 && len(v.Channels) > 1 && len(b.report.Settings.Channels) == 0 {
		for _, bundle := range v.Bundles {
			if own := saved.WithoutChannel(bundle.Name); len(own) > 0 {
				s.Ways = append(s.Ways, b.share(finder.describe(result.Channel{}, survey.Way{From: bundle.Name, Own: own})))
			}
		}
	}
}

// wayFinder puts the ways of one sheet into words.
type wayFinder struct {
	block *block
	*view.Package
	byHop map[result.Hop]*view.Edge
}

// follow gives a route's index in block.Steps, and its steps that are not plainly accepted. An edge that the audit left out is unknown.
func (f wayFinder) follow(from string, bundles []string) (index int, notable []result.Step) {
	for _, name := range slices.Backward(bundles) {
		index = intern(&f.block.Steps, f.block.steps, step{name, index}, step{name, index})
	}
	for _, to := range bundles {
		if e := f.byHop[result.Hop{From: from, To: to}]; e == nil {
			notable = append(notable, result.Step{From: from, To: to, Verdict: result.Unknown})
		} else if e.Verdict != result.Accepted || e.Assumed {
			notable = append(notable, result.Step{From: from, To: to, Verdict: e.Verdict.Known(), Likely: e.Likely, Assumed: e.Assumed})
		}
		from = to
	}
	return index, notable
}

func (f wayFinder) describe(c result.Channel, found survey.Way) way {
	index, own := f.follow(found.From, found.Own)
	blockers := lists.Filter(own, func(s result.Step) bool { return s.Verdict == result.Rejected })
	passed := append([]string{found.From}, found.Own...)
	end, worst := passed[len(found.Own)], result.Worst(result.Accepted, view.WorstOf(own))
	w := way{Channel: c.Name, From: found.From, Head: c.Head, Own: index, Look: string(worst)}
	switch {
	case len(blockers) > 0:
		w.Words = "OLM is stopped at " + f.Label(blockers[0].From) + ": its upgrade to " + f.Label(blockers[0].To) + " is rejected" +
			say.If(len(blockers) > 1, ", and so "+say.Agree(len(blockers)-1, "is ", "are ")+say.Count(len(blockers)-1, "later step")) + "."
	case c.Name != "" && !slices.Contains(passed, c.Head):
		w.Look, w.Words = string(result.Rejected), "OLM goes no further than "+f.Label(end)+", short of the head."+view.Caveats(own)
	case len(found.Own) == 0:
		w.Words = f.Label(found.From) + " is the head already."
	default:
		assumed := slices.ContainsFunc(own, func(s result.Step) bool { return s.Assumed })
		w.Words = "OLM gets to " + say.If(end == c.Head, "the head, ") + f.Label(end) + ", by itself in " + say.Count(len(found.Own), "step") +
			say.If(assumed, ", if the assumed edge is added") + "." + view.Caveats(own)
		if assumed && worst == result.Accepted {
			w.Look = "assumed"
		}
	}
	f.addWayRound(&w, found, blockers)
	if obstacle := f.BundleNamed(found.From).Obstacle; f.Platform.Hypothetical(&result.Edge{Hypothetical: obstacle != ""}) {
		w.Obstacle = view.CannotInstall(f.Label(found.From), obstacle) + " So no cluster with OLM v1 takes this route."
		w.Look, w.Words = "", "Hypothetical, as OLM v1 cannot install this version. If only the CRDs counted: "+w.Words
	}
	return w
}

func (f wayFinder) addWayRound(w *way, found survey.Way, blockers []result.Step) {
	switch {
	case found.Status == result.Pinned:
		index, pinned := f.follow(found.From, found.Path)
		w.Pinned, w.Pinning = index, view.HowToPin(f.Platform.Line())
		w.Words += " There is a way round, by pinned versions" + say.If(view.WorstOf(pinned).Stops(), ", which is "+string(view.WorstOf(pinned))) + "."
	case found.Status == result.NoRoute && found.Blocker == (result.Hop{}):
		w.Words += " The channel offers no route to the head."
	case found.Status == result.NoRoute:
		w.Words += " Every route to the head has a rejected upgrade."
		if !slices.ContainsFunc(blockers, func(s result.Step) bool { return s.From == found.Blocker.From && s.To == found.Blocker.To }) {
			w.Blocker = found.Blocker
		}
	}
}

// preflightSwitch says what switching the preflight off does to an edge. Its tone is "accepted" only if that can be advised.
type preflightSwitch struct {
	Tone    result.Verdict `json:"tone"`
	Heading string         `json:"heading"`
	Words   string         `json:"words"`
}

// preflightSwitchOn is nil unless the edge is rejected where the preflight counts.
func preflightSwitchOn(e *view.Edge) *preflightSwitch {
	if e.Verdict != result.Rejected || !e.Meaning.Counting.Has(result.Preflight) || e.NoCluster {
		return nil
	}
	left := e.Stopped(view.WithoutPreflight(e.Gates.Known()), true)
	still := say.If(left != "", " It would still be "+left+".")
	switch {
	case !triage.SwitchClears(&e.Meaning):
		return &preflightSwitch{result.Rejected, "Switching the preflight off does not clear this.", "It is " + left + "."}
	case e.Harmless:
		return &preflightSwitch{result.Accepted, "Switching the preflight off clears this.",
			"Every change that it objects to is proven harmless. Switch it on again afterwards." + still}
	}
	return &preflightSwitch{result.Conditional, "Switching the preflight off clears this, at a cost.", say.Capitalized(view.SwitchCosts(e)) + still}
}
