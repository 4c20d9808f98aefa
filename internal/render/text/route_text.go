package text

import (
	"bufio"
	"io"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/render"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/internal/render/screen"
	"github.com/catalog-audit/catalog-audit/internal/render/view"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Routes writes each route hop by hop, or what blocks it and what would open it.
// It first names the config file and the filters that the settings hold.
func Routes(w io.Writer, routes []result.Route, settings result.Settings, style render.Style) error {
	out := bufio.NewWriter(w)
	t := newTerminal(out, nil, style)
	for _, line := range view.SetupLines(&result.Report{Settings: settings}) {
		t.Say(0, screen.Plain, "%s", line)
	}
	for i, route := range routes {
		t.Heading("%s, channel %s%s%s", route.Package, route.Channel, say.If(route.Head != "", ", head "+route.Head), routePlatform(route, routes))
		twin := slices.IndexFunc(routes[:i], func(other result.Route) bool { return sameRoute(route, other) })
		underOtherOLM := slices.IndexFunc(routes[:i], func(other result.Route) bool {
			other.OLM = route.OLM
			return other.Channel == route.Channel && slices.Equal(other.OpenShift, route.OpenShift) && sameRoute(route, other)
		})
		switch {
		case twin >= 0 && !style.All:
			t.Say(0, screen.Plain, "The same as in channel %s%s.", routes[twin].Channel,
				say.If(!slices.Equal(route.OpenShift, routes[twin].OpenShift), routePlatform(routes[twin], routes)))
		case underOtherOLM >= 0 && !style.All:
			t.Say(0, screen.Plain, "The same as above%s.%s", routePlatform(routes[underOtherOLM], routes), say.If(route.Status == result.Pinned, " "+view.HowToPin(route.OLM)))
		default:
			t.route(route)
		}
	}
	roaming := lists.Filter(routes, func(r result.Route) bool { return len(r.WithoutChannel) > 0 })
	for _, same := range lists.Group(roaming, func(r result.Route) string { return routePlatform(r, routes) }) {
		t.withoutChannel(same[0], routes)
	}
	if err := t.Err(); err != nil {
		return err
	}
	return out.Flush()
}

// routePlatform follows a heading, where the routes are for several OLMs or for OpenShift.
func routePlatform(r result.Route, all []result.Route) string {
	if len(r.OpenShift) > 0 {
		return ", under OLM " + r.OLM + " on OpenShift " + release.Words(r.OpenShift)
	}
	return say.If(slices.ContainsFunc(all, func(other result.Route) bool { return other.OLM != r.OLM }), ", under OLM "+r.OLM)
}

// sameRoute reports whether two routes differ only in their channel and their releases.
func sameRoute(r, other result.Route) bool {
	other.Channel, other.WithoutChannel, other.OpenShift = r.Channel, r.WithoutChannel, r.OpenShift
	return reflect.DeepEqual(r, other)
}

func (t *terminal) route(r result.Route) {
	words, tone := routeWords(r)
	t.Say(0, tone, "%s", words)
	t.steps(r)
	for _, step := range r.Steps {
		if step.Assumed {
			t.Say(2, screen.Yellow, "%s", say.Sentence(result.Hop{From: step.From, To: step.To}.Assumption()))
		}
	}
	if r.BlockedBy != nil {
		t.stepFindings(r, *r.BlockedBy, "In the way: ")
	}
	t.troubledSteps(r)
	if r.Suggestion != nil {
		t.suggestion(*r.Suggestion, r.Channel)
	} else if r.Status == result.NoRoute && !r.Hypothetical {
		t.Gap()
		t.Say(0, screen.Plain, "No entry was found with which the next bundle would open a route.")
	}
}

// withoutChannel tells where OLM v1 goes when it has every channel to choose from.
func (t *terminal) withoutChannel(r result.Route, all []result.Route) {
	t.Heading("%s, with no channel named%s", r.Package, routePlatform(r, all))
	const lead = "A ClusterExtension that names no channel gets the highest successor of all channels"
	alike := func(other result.Route) bool {
		return len(other.WithoutChannel) == 0 && other.OLM == r.OLM && sets.New(other.OpenShift...).HasAll(r.OpenShift...)
	}
	if same := slices.IndexFunc(all, alike); same >= 0 {
		tone, outcome := screen.Plain, ""
		if status := all[same].Status; status == result.Pinned || status == result.NoRoute {
			tone, outcome = screen.Red, ", which do not reach its head"
		}
		t.Say(0, tone, "%s: the same as OLM's own choices in channel %s%s.", lead, all[same].Channel, outcome)
		return
	}
	r.Steps, r.Status = r.WithoutChannel, result.Direct
	last := r.Steps[len(r.Steps)-1]
	if last.Verdict == result.Rejected {
		t.Say(0, screen.Red, "%s. From %s that is %s, which is rejected. Name a channel in spec.source.catalog.channels.", lead, last.From, last.To)
	} else {
		t.Say(0, verdictTone(view.WorstOf(r.Steps)), "%s, and so goes to %s in %s.%s", lead, last.To, say.Count(len(r.Steps), "step"), view.Caveats(r.Steps))
	}
	t.steps(r)
	t.troubledSteps(r)
}

func (t *terminal) troubledSteps(r result.Route) {
	for _, step := range r.Steps {
		if step.Verdict != result.Accepted || stepHasHazard(step) {
			t.stepFindings(r, step, "")
		}
	}
}

func stepHasHazard(s result.Step) bool {
	return slices.ContainsFunc(s.Findings, func(f result.Finding) bool { return f.Hazard })
}

func (t *terminal) suggestion(s result.Suggestion, channel string) {
	t.Heading("An entry that opens a route")
	t.Say(2, screen.Plain, "Give the next bundle this entry in channel %s. That was checked with the manifests of the head, and its upgrades are at worst %s.", channel, s.Verdict)
	t.snippet(view.EntryYAML(s))
}

func routeWords(r result.Route) (string, screen.Tone) {
	worst, caveat := view.WorstOf(r.Steps), view.Caveats(r.Steps)
	steps := say.Count(len(r.Steps), "step")
	if r.Hypothetical && r.Status != result.AtHead {
		byCRDs := "no route leads to the head"
		if r.Status != result.NoRoute {
			byCRDs = "the head is " + steps + " away"
		}
		return view.CannotInstall(r.From, r.Obstacle) + " So this route is hypothetical, and no cluster with OLM v1 takes it. " +
			"Pass --olm v0 for the route of classic OLM. By CRDs alone, " + byCRDs + "." + caveat, screen.Yellow
	}
	switch r.Status {
	case result.AtHead:
		return r.From + " is the head already.", screen.Green
	case result.Direct:
		if slices.ContainsFunc(r.Steps, func(s result.Step) bool { return s.Assumed }) {
			return r.From + " reaches the head in " + steps + ", if the assumed edge is added." + caveat, screen.Yellow
		}
		return "OLM " + r.OLM + " takes " + r.From + " to the head by itself, in " + steps + "." + caveat, verdictTone(worst)
	case result.Pinned:
		return r.From + " reaches the head in " + steps + ", but not by OLM " + r.OLM + "'s own choices." + caveat, screen.Yellow
	default:
		return r.From + " is stranded: " + say.If(r.BlockedBy != nil, "every route to the head has a rejected upgrade.") +
			say.If(r.BlockedBy == nil, "the channel offers no route to the head."), screen.Red
	}
}

func (t *terminal) steps(r result.Route) {
	table := &screen.Table{Indent: 2, Ruled: true, Columns: []screen.Column{
		{Title: "STEP", Right: true}, {Title: "UPGRADE TO", Elastic: true}, {Title: "VERSION"}, {Title: "VERDICT"}, {Title: "CHOSEN BY"},
	}}
	for i, step := range r.Steps {
		chooser := "pinning"
		if step.Chosen {
			chooser = "OLM"
		}
		verdict := say.Join(", ", string(step.Verdict), say.If(step.Hypothetical, "hypothetical"), say.If(step.Likely, "likely"), say.If(stepHasHazard(step), "hazard"))
		table.Add(textCell(say.Number(i+1)), textCell(step.To), textCell(step.Version),
			screen.Cell{Text: verdict, Tone: verdictTone(step.Verdict)}, textCell(say.If(r.Status == result.Pinned && !r.Hypothetical, chooser)))
	}
	t.Gap()
	t.Table(table)
	t.Gap()
	if r.Status == result.Pinned && !r.Hypothetical {
		t.Say(2, screen.Plain, "%s", view.HowToPin(r.OLM))
	}
	for _, step := range lists.Filter(r.Steps, func(s result.Step) bool { return s.NeedsRelease }) {
		t.Say(2, screen.Yellow, "Only its release field tells %s from another %s. OLM v1 ignores that field unless BundleReleaseSupport is switched on.", step.To, step.Version)
	}
}

func (t *terminal) stepFindings(r result.Route, step result.Step, lead string) {
	t.Heading("%s%s -> %s is %s%s", lead, step.From, step.To, step.Verdict, say.If(!step.Verdict.Stops(), ", with a hazard"))
	findings := lists.Map(step.Findings, func(f result.Finding) *result.Finding { return &f })
	if step.Assumed && lead != "" {
		t.Say(2, screen.Yellow, "%s", say.Sentence(result.Hop{From: step.From, To: step.To}.Assumption()))
	}
	if step.Error != "" {
		t.Item(2, screen.Plain, "%s", step.Error)
	}
	shown, rest := view.Ranking{Counting: result.Platform{OLM: r.OLM}.Counting()}.GravestAlike(findings, t.style.Limit(view.ShownItems), t.style)
	t.findingsInBrief(shown, t.room.Places)
	t.findingsLeftOut(rest)
	if step.Harmless && !step.Hypothetical {
		t.Say(2, screen.Plain, "Every change behind that is proven harmless. The explain command shows how to let this upgrade through.")
	}
}
