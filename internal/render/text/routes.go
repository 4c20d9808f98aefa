package text

import (
	"cmp"
	"io"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/render"
	"github.com/catalog-audit/catalog-audit/internal/render/doc"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/internal/render/view"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Routes writes each route hop by hop, or what blocks it and what would open it.
// It first names the config file and the filters that the settings hold.
func Routes(w io.Writer, routes []result.Route, settings result.Settings, style render.Style) error {
	b := builder{style: style}
	blocks := lists.Map(view.SetupLines(&result.Report{Settings: settings}), func(line string) *doc.Block { return doc.Text(line) })
	for i, route := range routes {
		blocks = append(blocks, doc.Heading(route.Package+", channel "+route.Channel+say.If(route.Head != "", ", head "+route.Head)+routePlatform(route, routes)))
		twin := slices.IndexFunc(routes[:i], func(other result.Route) bool { return sameRoute(route, other) })
		underOtherOLM := slices.IndexFunc(routes[:i], func(other result.Route) bool {
			other.OLM = route.OLM
			return other.Channel == route.Channel && slices.Equal(other.OpenShift, route.OpenShift) && sameRoute(route, other)
		})
		switch {
		case twin >= 0 && !style.All:
			blocks = append(blocks, doc.Text("The same as in channel "+routes[twin].Channel+
				say.If(!slices.Equal(route.OpenShift, routes[twin].OpenShift), routePlatform(routes[twin], routes))+"."))
		case underOtherOLM >= 0 && !style.All:
			blocks = append(blocks, doc.Text("The same as"+strings.TrimPrefix(routePlatform(routes[underOtherOLM], routes), ",")+"."+say.If(route.Status == result.Pinned, " "+view.HowToPin(route.OLM))))
		default:
			blocks = append(blocks, b.route(route)...)
		}
	}
	roaming := lists.Filter(routes, func(r result.Route) bool { return len(r.WithoutChannel) > 0 })
	for _, same := range lists.Group(roaming, func(r result.Route) string { return routePlatform(r, routes) }) {
		blocks = append(append(blocks, doc.Heading(same[0].Package+", with no channel named"+routePlatform(same[0], routes))), b.withoutChannel(same[0], routes)...)
	}
	return Print(w, doc.Document{Blocks: blocks}, style)
}

// routePlatform follows a heading, where the routes are for several OLMs or for OpenShift.
func routePlatform(r result.Route, all []result.Route) string {
	if len(r.OpenShift) > 0 {
		return ", under " + view.OLMName(r.OLM) + " on OpenShift " + release.Words(r.OpenShift)
	}
	return say.If(slices.ContainsFunc(all, func(other result.Route) bool { return other.OLM != r.OLM }), ", under "+view.OLMName(r.OLM))
}

// sameRoute reports whether two routes differ only in their channel and their releases.
func sameRoute(r, other result.Route) bool {
	other.Channel, other.WithoutChannel, other.OpenShift = r.Channel, r.WithoutChannel, r.OpenShift
	return reflect.DeepEqual(r, other)
}

func (b builder) route(r result.Route) []*doc.Block {
	words, tone := routeWords(r)
	blocks := []*doc.Block{doc.Text(words).In(tone), steps(r)}
	if r.BlockedBy != nil {
		blocks = append(blocks, b.step(r, *r.BlockedBy, "In the way: "))
	}
	blocks = append(blocks, b.troubledSteps(r))
	if s := r.Suggestion; s != nil {
		return append(blocks, doc.Section("An entry that opens a route", doc.Text("Give the next bundle this entry in channel "+r.Channel+
			". That was checked with the manifests of the head, and its upgrades are at worst "+string(s.Verdict)+"."), doc.Code("yaml", view.EntryYAML(*s))))
	}
	return append(blocks, doc.Text(say.If(r.Status == result.NoRoute && !r.Hypothetical, "No replaces or skipRange was found with which a future bundle would open a route.")))
}

// withoutChannel tells where OLM v1 goes when it has every channel to choose from.
func (b builder) withoutChannel(r result.Route, all []result.Route) []*doc.Block {
	const lead = "A ClusterExtension that names no channel gets the highest successor of all channels"
	alike := func(other result.Route) bool {
		return len(other.WithoutChannel) == 0 && other.OLM == r.OLM && sets.New(other.OpenShift...).HasAll(r.OpenShift...)
	}
	if same := slices.IndexFunc(all, alike); same >= 0 {
		words := lead + ": the same as OLM's own choices in channel " + all[same].Channel
		if status := all[same].Status; status == result.Pinned || status == result.NoRoute {
			return []*doc.Block{doc.Text(words + ", which do not reach its head.").In(doc.Bad)}
		}
		return []*doc.Block{doc.Text(words + ".")}
	}
	r.Steps, r.Status = r.WithoutChannel, result.Direct
	last := r.Steps[len(r.Steps)-1]
	words := lead + ", and so goes to " + last.To + " in " + say.Count(len(r.Steps), "step") + "." + view.Caveats(r.Steps)
	if last.Verdict == result.Rejected {
		words = lead + ". From " + last.From + " that is " + last.To + ", which is rejected. Name a channel in spec.source.catalog.channels."
	}
	return []*doc.Block{doc.Text(words).In(verdictTone(view.WorstOf(r.Steps))), steps(r), b.troubledSteps(r)}
}

func (b builder) troubledSteps(r result.Route) *doc.Block {
	return doc.Group(lists.Map(r.Steps, func(s result.Step) *doc.Block {
		return ifSo(s.Verdict != result.Accepted || stepHasHazard(s), b.step(r, s, ""))
	})...)
}

func stepHasHazard(s result.Step) bool {
	return slices.ContainsFunc(s.Findings, func(f result.Finding) bool { return f.Hazard })
}

func routeWords(r result.Route) (string, doc.Tone) {
	worst, caveat := view.WorstOf(r.Steps), view.Caveats(r.Steps)
	steps := say.Count(len(r.Steps), "step")
	if r.Hypothetical && r.Status != result.AtHead {
		byCRDs := "no route leads to the head"
		if r.Status != result.NoRoute {
			byCRDs = "the head is " + steps + " away"
		}
		return view.CannotInstall(r.From, r.Obstacle) + " So this route is hypothetical, and no cluster with OLM v1 takes it. " +
			"Pass --olm v0 for the route of classic OLM. By CRDs alone, " + byCRDs + "." + caveat, doc.Warning
	}
	switch r.Status {
	case result.AtHead:
		return r.From + " is the head already.", doc.Good
	case result.Direct:
		if slices.ContainsFunc(r.Steps, func(s result.Step) bool { return s.Assumed }) {
			return r.From + " reaches the head in " + steps + ", if the assumed edge is added." + caveat, doc.Warning
		}
		return say.Capitalized(view.OLMName(r.OLM)) + " takes " + r.From + " to the head by itself, in " + steps + "." + caveat, verdictTone(worst)
	case result.Pinned:
		return r.From + " reaches the head in " + steps + ", but not by the upgrades that " + view.OLMName(r.OLM) + " picks." + caveat, doc.Warning
	default:
		return r.From + " is stranded: " + say.If(r.BlockedBy != nil, "every route to the head has a rejected upgrade.") +
			say.If(r.BlockedBy == nil, "the channel offers no route to the head."), doc.Bad
	}
}

func steps(r result.Route) *doc.Block {
	pinned := r.Status == result.Pinned && !r.Hypothetical
	var rows []*doc.Block
	notes := []*doc.Block{doc.Text(say.If(pinned, view.HowToPin(r.OLM)))}
	for i, step := range r.Steps {
		verdict := say.Join(", ", string(step.Verdict), say.If(step.Hypothetical, "hypothetical"), say.If(step.Likely, "likely"), say.If(stepHasHazard(step), "hazard"))
		rows = append(rows, doc.Row(count(i+1, ""), cell(step.To), cell(step.Version), doc.Cell{Text: verdict, Tone: verdictTone(step.Verdict)},
			cell(say.If(pinned, cmp.Or(say.If(step.Chosen, "OLM"), "pinning")))))
		notes = append(notes, doc.Text(say.If(step.Assumed, say.Sentence(result.Hop{From: step.From, To: step.To}.Assumption()))).In(doc.Warning),
			doc.Text(say.If(step.NeedsRelease, "Only its release field tells "+step.To+" from another "+step.Version+". OLM v1 ignores that field unless BundleReleaseSupport is switched on.")).In(doc.Warning))
	}
	return doc.Group(doc.Table(titles("STEP#", "UPGRADE TO", "VERSION", "VERDICT", "CHOSEN BY"), rows...), doc.Group(notes...))
}

func (b builder) step(r result.Route, step result.Step, lead string) *doc.Block {
	groups := view.Ranking{Counting: result.Platform{OLM: r.OLM}.Counting()}.GravestAlike(lists.Map(step.Findings, func(f result.Finding) *result.Finding { return &f }), b.style)
	section := doc.Heading(lead + step.From + " -> " + step.To + " is " + string(step.Verdict) + say.If(!step.Verdict.Stops(), ", with a hazard"))
	section.Blocks = doc.Present(slices.Concat(
		[]*doc.Block{doc.Text(say.If(step.Assumed && lead != "", say.Sentence(result.Hop{From: step.From, To: step.To}.Assumption()))).In(doc.Warning), doc.Item(step.Error)},
		doc.List(rankFailure, view.ShownItems, "cause", lists.Map(groups, func(same []*result.Finding) *doc.Block { return inBrief(same, shownPlaces+1) })...),
		[]*doc.Block{doc.Text(say.If(step.Harmless && !step.Hypothetical, "Every change behind that is proven harmless. The explain command shows how to let this upgrade through."))})...)
	return section
}
