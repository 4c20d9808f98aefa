package advice

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/base/sorting"
	"github.com/catalog-audit/catalog-audit/internal/input/disk"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// maxTrials bounds the work for one package, as each trial checks it again.
const maxTrials = 40

// Bench runs the check of one package again.
type Bench struct {
	Package string
	Files   disk.Disk
	// Start has an outcome for each target, oldest release first.
	Start []*Outcome
	// Try gives the outcome of a draft on the target with some index, or nil if the check ends in an error.
	Try func(*Draft) func(target int) *Outcome

	trials int
}

// state is a draft, and what it comes to on each target.
type state struct {
	draft    *Draft
	outcomes []*Outcome
}

// effect is what a draft does, compared with the state that it was made from.
type effect struct {
	state
	gains, losses tally
	remaining     int
	// failing holds the edges that it makes fail.
	failing sets.Set[result.Hop]
}

// weigh tries a draft, on the targets that fail first. It stops as soon as it sees harm, or that the draft does not help.
func (b *Bench) weigh(from state, draft *Draft, warnings bool) effect {
	b.trials++
	e := effect{state: state{draft, slices.Clone(from.outcomes)}, gains: tally{}, losses: tally{}, failing: sets.New[result.Hop]()}
	order := make([]int, len(from.outcomes))
	for i := range order {
		order[i] = len(order) - 1 - i
	}
	troubled := func(i int) bool { return from.outcomes[i].troubles(warnings).Len() > 0 }
	slices.SortStableFunc(order, func(x, y int) int { return sorting.TrueFirst(troubled(x), troubled(y)) })
	on, remaining := b.Try(draft), sets.New[trouble]()
	for _, i := range order {
		if len(e.losses) > 0 || !troubled(i) && len(e.gains) == 0 {
			break
		}
		was, is := from.outcomes[i], on(i)
		if is == nil {
			return effect{}
		}
		e.outcomes[i], remaining = is, remaining.Union(is.troubles(warnings))
		for t := range was.troubles(warnings).Difference(is.troubles(true)) {
			e.gains.add(is.mended(t), was.OpenShift)
		}
		e.noteHarm(was, is, was.troubles(true), draft.withheld)
		// An edit whose new upgrade fails is still a trade worth telling, as it shows what is really in the way.
		for hop := range e.failing {
			if was.isDeadEnd(hop.From) {
				e.gains.add(subject{"missing upgrade", " from ", hop.From, " towards the head"}, was.OpenShift)
			}
		}
	}
	e.remaining = remaining.Len()
	return e
}

// noteHarm records what a draft breaks on one target: the troubles that are not in known, the routes
// that are lost, and the bundles that leave the catalog without being in withheld.
func (e *effect) noteHarm(was, is *Outcome, known sets.Set[trouble], withheld []string) {
	if was == is {
		return
	}
	added := is.troubles(true).Difference(known).Union(is.troubles(false).Intersection(known).Difference(was.troubles(false)))
	causes := is.causesOf(added)
	for t := range added {
		broken := t.subject()
		broken.rest += causes[t.Hop]
		e.losses.add(broken, was.OpenShift)
		e.failing.Insert(t.Hop)
	}
	for name := range was.listed().Difference(is.listed()).Delete(withheld...) {
		e.losses.add(subject{"bundle", " ", name, ", which would no longer be in the catalog"}, was.OpenShift)
	}
	lost := was.allRoutes().Difference(is.allRoutes())
	for r := range lost {
		// Each loss is told once, in its widest form.
		_, isStranded := e.losses[routeFrom(r.from, r.channel)]
		if !isStranded && (!r.own || !lost.Has(route{r.olm, r.channel, r.from, false})) {
			e.losses.add(r.subject(), was.OpenShift)
		}
	}
}

// Mend is the result of a search.
type Mend struct {
	// Draft and Edit are nil if no edit helps without harm, and Unmended if nothing fails with them.
	Draft    *Draft
	Edit     *result.Edit
	Unmended *result.Unmended
}

// Search builds up an edit step by step, until no proposal helps. Each step takes
// the first proposal of those that leave the fewest failures.
func (b *Bench) Search() Mend {
	now, gains, remaining := state{newDraft(b.Files), b.Start}, tally{}, 1
	var trade effect
	for remaining > 0 {
		var best effect
		best, trade = b.best(now, proposals(now), false)
		if best.draft == nil {
			break
		}
		now, remaining = best.state, best.remaining
		for mended, releases := range best.gains {
			gains.add(mended, releases...)
		}
	}
	var mend Mend
	if len(gains) > 0 {
		mend.Draft, mend.Edit = now.draft, now.draft.edit(b.Package)
		mend.Edit.Mends, mend.Edit.Remaining = gains.phrases(len(b.Start)), remaining
	}
	if remaining > 0 {
		mend.Unmended = &result.Unmended{Package: b.Package}
	}
	if remaining > 0 && trade.draft != nil {
		mend.Unmended.Trade = summary(trade.draft.sentences[len(now.draft.sentences):])
		// The trial stopped at the first release with harm, so it cannot say where else these hold.
		mend.Unmended.Gains, mend.Unmended.Loses = trade.gains.phrases(0), trade.losses.phrases(0)
	}
	return mend
}

// best tries the proposals, and returns the one that helps most without harm. trade is the first that helps, but does harm too.
func (b *Bench) best(now state, all []proposal, warnings bool) (best, trade effect) {
	tried := sets.New(now.draft.key())
	try := func(propose proposal, avoid sets.Set[result.Hop]) effect {
		draft := now.draft.clone()
		if b.trials >= maxTrials || propose(draft, avoid) != nil || tried.Has(draft.key()) {
			return effect{}
		}
		tried.Insert(draft.key())
		return b.weigh(now, draft, warnings)
	}
	for _, propose := range all {
		e := try(propose, nil)
		// If the proposal adds edges that fail, ask it again for an edit without them.
		// Each release of OpenShift may show more such edges.
		for avoid := e.failing; len(e.losses) > 0 && e.failing.Len() > 0; avoid = avoid.Union(e.failing) {
			narrower := try(propose, avoid)
			if len(narrower.gains) == 0 {
				break
			}
			e = narrower
		}
		if len(e.losses) > 0 && e.failing.Len() > 0 && !warnings {
			e = b.withBundleEdit(now, e)
		}
		switch {
		case len(e.gains) == 0:
		case len(e.losses) > 0:
			if trade.draft == nil {
				trade = e
			}
		case e.remaining == 0:
			return e, trade
		case best.draft == nil || e.remaining < best.remaining:
			best = e
		}
	}
	return best, trade
}

// withBundleEdit is for an edit to the graph that brings to light another fault of a new bundle. It tries
// the mend for that alone, and then both. If neither does without harm, it returns the effect as it is.
func (b *Bench) withBundleEdit(now state, e effect) effect {
	if len(bundleProposals(e.outcomes)) == 0 {
		return e
	}
	on, exposed := b.Try(e.draft), make([]*Outcome, len(e.outcomes))
	for i, o := range e.outcomes {
		if exposed[i] = o; o == now.outcomes[i] { // weigh has stopped at the first harm
			exposed[i] = cmp.Or(on(i), o)
		}
	}
	for _, propose := range bundleProposals(exposed) {
		for _, draft := range []*Draft{now.draft.clone(), e.draft.clone()} {
			if b.trials < maxTrials && propose(draft, nil) == nil {
				if both := b.weigh(now, draft, false); len(both.gains) > 0 && len(both.losses) == 0 {
					return both
				}
			}
		}
	}
	return e
}

// NarrowerRanges finds for new bundles the skipRanges that leave out their rejected upgrades, even those that only get a warning.
func (b *Bench) NarrowerRanges() (ranges []result.RangeAdvice) {
	now := state{newDraft(b.Files), b.Start}
	for _, sites := range editableSites(now.outcomes) {
		if best, _ := b.best(now, []proposal{sites.change(withoutFailing(true))}, true); best.draft != nil {
			ranges = append(ranges, best.draft.ranges...)
		}
	}
	return ranges
}
