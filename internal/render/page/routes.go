package page

import (
	"cmp"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/assess/survey"
	"github.com/catalog-audit/catalog-audit/internal/assess/triage"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/internal/render/view"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// htmlRoutes holds the way from every bundle through every channel that it can be on.
type htmlRoutes struct {
	// OLM is in words.
	OLM  string    `json:"olm"`
	Ways []htmlWay `json:"ways,omitempty"`
	// Steps holds lists of bundles that share their ends. The first stands for the empty list.
	Steps []htmlStep `json:"steps"`
	// Guessed means that the report does not have the channels as written.
	Guessed bool `json:"guessed,omitempty"`

	stepIndexes map[htmlStep]int
}

type htmlStep struct {
	To   string `json:"to,omitempty"`
	Rest int    `json:"rest,omitempty"`
}

type htmlWay struct {
	// Channel is empty for a ClusterExtension that names none.
	Channel string `json:"channel,omitempty"`
	From    string `json:"from"`
	Head    string `json:"head,omitempty"`
	// Own and Pinned are indexes in htmlRoutes.Steps: OLM's own choices, and a better route.
	Own    int `json:"own,omitempty"`
	Pinned int `json:"pinned,omitempty"`
	// Blocker cuts off the head, and is not among OLM's own choices.
	Blocker result.Hop `json:"blocker,omitzero"`
	// Look is the worst that OLM meets, and empty if no cluster takes this way. The rest are sentences.
	Look     result.Verdict `json:"look,omitempty"`
	Words    string         `json:"words"`
	Switch   string         `json:"switch,omitempty"`
	Pinning  string         `json:"pinning,omitempty"`
	Obstacle string         `json:"obstacle,omitempty"`
}

// htmlPreflightSwitch says what switching the preflight off does to an edge.
type htmlPreflightSwitch struct {
	Clears bool `json:"clears,omitempty"`
	// Safe means that it can be advised.
	Safe    bool   `json:"safe,omitempty"`
	Heading string `json:"heading"`
	Words   string `json:"words,omitempty"`
}

// htmlPreflightSwitchOn is nil unless the edge is rejected where the preflight counts.
func htmlPreflightSwitchOn(e *view.Edge) *htmlPreflightSwitch {
	if e.Verdict != result.Rejected || !e.Meaning.Counting.Has(result.Preflight) || e.NoCluster {
		return nil
	}
	left := e.Stopped(view.WithoutPreflight(e.Gates.Known()), true)
	if !triage.SwitchClears(&e.Meaning) {
		return &htmlPreflightSwitch{Heading: "Switching the preflight off does not clear this.", Words: "It is " + left + "."}
	}
	words := say.Capitalized(view.SwitchCosts(e))
	if e.Harmless {
		words = "Every change that it objects to is proven harmless. Switch it on again afterwards."
	}
	return &htmlPreflightSwitch{
		Clears: true, Safe: e.Harmless, Heading: "Switching the preflight off clears this" + say.If(!e.Harmless, ", at a cost") + ".",
		Words: words + say.If(left != "", " It would still be "+left+"."),
	}
}

// routes is nil unless the sheet is for one OLM and one entry of a catalog.
func (v *htmlSheet) routes() *htmlRoutes {
	if len(v.saved) != 1 || v.report.Settings.OLM == result.Both {
		return nil
	}
	line, saved := v.Platform, v.saved[0]
	routes := &htmlRoutes{
		OLM:   "OLM " + cmp.Or(line.OLM, result.V1),
		Steps: []htmlStep{{}}, stepIndexes: map[htmlStep]int{},
		Guessed: slices.ContainsFunc(v.Channels, func(c result.Channel) bool { return len(c.Listed) < len(c.Entries) }),
	}
	teller := wayTeller{v.Package, routes, map[result.Hop]*view.Edge{}}
	for _, e := range v.Upgrades {
		teller.edges[e.Hop()] = e
	}
	for _, c := range v.Channels {
		for _, way := range saved.Ways(line, v.Edges, c.Name) {
			routes.Ways = append(routes.Ways, teller.tell(c, way))
		}
	}
	if line.Line() == result.V1 && len(v.Channels) > 1 && len(v.report.Settings.Channels) == 0 {
		for _, b := range v.Bundles {
			if own := saved.WithoutChannel(b.Name); len(own) > 0 {
				routes.Ways = append(routes.Ways, teller.tell(result.Channel{}, survey.Way{From: b.Name, Own: own}))
			}
		}
	}
	return routes
}

func (r *htmlRoutes) list(bundles []string) (index int) {
	for _, name := range slices.Backward(bundles) {
		step := htmlStep{name, index}
		if r.stepIndexes[step] == 0 {
			r.stepIndexes[step], r.Steps = len(r.Steps), append(r.Steps, step)
		}
		index = r.stepIndexes[step]
	}
	return index
}

// wayTeller puts the ways of one sheet into words.
type wayTeller struct {
	*view.Package
	routes *htmlRoutes
	edges  map[result.Hop]*view.Edge
}

// steps has an unknown one for an edge that the audit left out.
func (t wayTeller) steps(from string, bundles []string) []result.Step {
	steps := make([]result.Step, len(bundles))
	for i, to := range bundles {
		steps[i] = result.Step{From: from, To: to, Verdict: result.Unknown}
		if e := t.edges[result.Hop{From: from, To: to}]; e != nil {
			steps[i].Verdict, steps[i].Likely, steps[i].Assumed = e.Verdict.Known(), e.Likely, e.Assumed
		}
		from = to
	}
	return steps
}

func (t wayTeller) tell(c result.Channel, way survey.Way) htmlWay {
	own := t.steps(way.From, way.Own)
	blockers := lists.Filter(own, func(s result.Step) bool { return s.Verdict == result.Rejected })
	passed := append([]string{way.From}, way.Own...)
	end, arrives := passed[len(way.Own)], c.Name == "" || slices.Contains(passed, c.Head)
	told := htmlWay{Channel: c.Name, From: way.From, Head: c.Head, Own: t.routes.list(way.Own), Look: result.Worst(result.Accepted, view.WorstOf(own))}
	switch {
	case len(blockers) > 0:
		told.Words = "OLM is stopped at " + t.Label(blockers[0].From) + ": its upgrade to " + t.Label(blockers[0].To) + " is rejected" +
			say.If(len(blockers) > 1, ", and so "+say.Agree(len(blockers)-1, "is ", "are ")+say.Count(len(blockers)-1, "later step")) + "."
		told.Switch = t.switchWords(blockers, say.If(!arrives, end))
	case !arrives:
		told.Look, told.Words = result.Rejected, "OLM goes no further than "+t.Label(end)+", short of the head."+view.Caveats(own)
	case len(own) == 0:
		told.Words = t.Label(way.From) + " is the head already."
	default:
		told.Words = "OLM gets to " + say.If(end == c.Head, "the head, ") + t.Label(end) + ", by itself in " + say.Count(len(own), "step") +
			say.If(slices.ContainsFunc(own, func(s result.Step) bool { return s.Assumed }), ", if the assumed edge is added") + "." + view.Caveats(own)
	}
	t.addWayRound(&told, way, own)
	if obstacle := t.BundleNamed(way.From).Obstacle; t.Platform.Hypothetical(&result.Edge{Hypothetical: obstacle != ""}) {
		told.Obstacle, told.Switch = view.CannotInstall(t.Label(way.From), obstacle)+" So no cluster with OLM v1 takes it.", ""
		told.Look, told.Words = "", "Hypothetical, and by CRDs alone: "+told.Words
	}
	return told
}

func (t wayTeller) addWayRound(told *htmlWay, way survey.Way, own []result.Step) {
	switch {
	case way.Status == result.Pinned:
		pinned := t.steps(way.From, way.Path)
		told.Pinned, told.Pinning = t.routes.list(way.Path), view.HowToPin(t.Platform.Line())
		told.Words += " There is a way round, by pinned versions" + say.If(view.WorstOf(pinned).Stops(), ", which is "+string(view.WorstOf(pinned))) + "."
	case way.Status == result.NoRoute && way.Blocker == (result.Hop{}):
		told.Words += " The channel offers no route to the head."
	case way.Status == result.NoRoute:
		told.Words += " Every route to the head has a rejected upgrade."
		if !slices.ContainsFunc(own, func(s result.Step) bool { return s.From == way.Blocker.From && s.To == way.Blocker.To }) {
			told.Blocker = way.Blocker
		}
	}
}

// switchWords says how far OLM would get with the preflight off. end is where its choices end, if short of the head.
func (t wayTeller) switchWords(blockers []result.Step, end string) string {
	if !t.Platform.Counting().Has(result.Preflight) {
		return ""
	}
	edges := lists.Map(blockers, func(s result.Step) *view.Edge { return t.edges[result.Hop{From: s.From, To: s.To}] })
	left := lists.Filter(edges, func(e *view.Edge) bool { return !triage.SwitchClears(&e.Meaning) })
	switch n := len(edges); {
	case len(left) == n:
		return "switching it off clears nothing here."
	case len(left) > 0:
		return "switching it off clears " + say.Number(n-len(left)) + " of the " + say.Number(n) + " rejected steps, and OLM would still be stopped at " + t.Label(left[0].From) + "."
	default:
		breaking := len(lists.Filter(edges, func(e *view.Edge) bool {
			return slices.ContainsFunc(e.Meaning.Findings, func(f *result.Finding) bool { return f.Impact == result.Breaking })
		}))
		unsafe := len(lists.Filter(edges, func(e *view.Edge) bool { return !e.Harmless }))
		on := func(some int) string { return say.If(n > 1, " on "+say.Number(some)+" of them") + "." }
		return "switching it off clears " + say.Agree(n, "the rejected step", "all "+say.Number(n)+" rejected steps") +
			say.If(end != "", ", but OLM would go no further than "+t.Label(end)) + ". " + cmp.Or(say.If(breaking > 0, "That lets a proven break through"+on(breaking)),
			say.If(unsafe > 0, "That is not proven harmless"+on(unsafe)), "That is proven harmless.")
	}
}
