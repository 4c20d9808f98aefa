package render

import (
	"cmp"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/assess/survey"
	"github.com/catalog-audit/catalog-audit/internal/assess/triage"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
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
func htmlPreflightSwitchOn(e *edgeView) *htmlPreflightSwitch {
	if e.Verdict != result.Rejected || !e.meaning.Counting.Has(result.Preflight) || e.hypothetical {
		return nil
	}
	left := e.stopped(withoutPreflight(e.Gates.Known()), true)
	if !triage.SwitchClears(&e.meaning) {
		return &htmlPreflightSwitch{Heading: "Switching the preflight off does not clear this.", Words: "It is " + left + "."}
	}
	words := capitalized(switchCosts(e))
	if e.Harmless {
		words = "Every change that it objects to is proven harmless. Switch it on again afterwards."
	}
	return &htmlPreflightSwitch{
		Clears: true, Safe: e.Harmless, Heading: "Switching the preflight off clears this" + when(!e.Harmless, ", at a cost") + ".",
		Words: words + when(left != "", " It would still be "+left+"."),
	}
}

// routes is nil unless the sheet is for one OLM and one entry of a catalog.
func (v *htmlSheet) routes() *htmlRoutes {
	if len(v.saved) != 1 || v.report.Settings.OLM == result.Both {
		return nil
	}
	line, saved := v.platform, v.saved[0]
	routes := &htmlRoutes{
		OLM:   "OLM " + cmp.Or(line.OLM, result.V1),
		Steps: []htmlStep{{}}, stepIndexes: map[htmlStep]int{},
		Guessed: slices.ContainsFunc(v.Channels, func(c result.Channel) bool { return len(c.Listed) < len(c.Entries) }),
	}
	teller := wayTeller{v.packageView, routes, map[result.Hop]*edgeView{}}
	for _, e := range v.edges {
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
	*packageView
	routes *htmlRoutes
	edges  map[result.Hop]*edgeView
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
	told := htmlWay{Channel: c.Name, From: way.From, Head: c.Head, Own: t.routes.list(way.Own), Look: result.Worst(result.Accepted, worstOf(own))}
	switch {
	case len(blockers) > 0:
		told.Words = "OLM is stopped at " + t.label(blockers[0].From) + ": its upgrade to " + t.label(blockers[0].To) + " is rejected" +
			when(len(blockers) > 1, ", and so "+agree(len(blockers)-1, "is ", "are ")+counted(len(blockers)-1, "later step")) + "."
		told.Switch = t.switchWords(blockers, when(!arrives, end))
	case !arrives:
		told.Look, told.Words = result.Rejected, "OLM goes no further than "+t.label(end)+", short of the head."+caveats(own)
	case len(own) == 0:
		told.Words = t.label(way.From) + " is the head already."
	default:
		told.Words = "OLM gets to " + when(end == c.Head, "the head, ") + t.label(end) + ", by itself in " + counted(len(own), "step") +
			when(slices.ContainsFunc(own, func(s result.Step) bool { return s.Assumed }), ", if the assumed edge is added") + "." + caveats(own)
	}
	t.addWayRound(&told, way, own)
	if obstacle := t.bundle(way.From).Obstacle; t.platform.Hypothetical(&result.Edge{Hypothetical: obstacle != ""}) {
		told.Obstacle, told.Switch = cannotInstall(t.label(way.From), obstacle)+" So no cluster with OLM v1 takes it.", ""
		told.Look, told.Words = "", "Hypothetical, and by CRDs alone: "+told.Words
	}
	return told
}

func (t wayTeller) addWayRound(told *htmlWay, way survey.Way, own []result.Step) {
	switch {
	case way.Status == result.Pinned:
		pinned := t.steps(way.From, way.Path)
		told.Pinned, told.Pinning = t.routes.list(way.Path), howToPin(t.platform.Line())
		told.Words += " There is a way round, by pinned versions" + when(worstOf(pinned).Stops(), ", which is "+string(worstOf(pinned))) + "."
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
	if !t.platform.Counting().Has(result.Preflight) {
		return ""
	}
	edges := lists.Map(blockers, func(s result.Step) *edgeView { return t.edges[result.Hop{From: s.From, To: s.To}] })
	left := lists.Filter(edges, func(e *edgeView) bool { return !triage.SwitchClears(&e.meaning) })
	switch n := len(edges); {
	case len(left) == n:
		return "switching it off clears nothing here."
	case len(left) > 0:
		return "switching it off clears " + number(n-len(left)) + " of the " + number(n) + " rejected steps, and OLM would still be stopped at " + t.label(left[0].From) + "."
	default:
		breaking := len(lists.Filter(edges, func(e *edgeView) bool {
			return slices.ContainsFunc(e.meaning.Findings, func(f *result.Finding) bool { return f.Impact == result.Breaking })
		}))
		unsafe := len(lists.Filter(edges, func(e *edgeView) bool { return !e.Harmless }))
		on := func(some int) string { return when(n > 1, " on "+number(some)+" of them") + "." }
		return "switching it off clears " + agree(n, "the rejected step", "all "+number(n)+" rejected steps") +
			when(end != "", ", but OLM would go no further than "+t.label(end)) + ". " + cmp.Or(when(breaking > 0, "That lets a proven break through"+on(breaking)),
			when(unsafe > 0, "That is not proven harmless"+on(unsafe)), "That is proven harmless.")
	}
}
