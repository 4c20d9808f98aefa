package report

import (
	"bufio"
	"io"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/jsonfmt"
	"github.com/catalog-audit/catalog-audit/internal/screen"
	"github.com/catalog-audit/catalog-audit/pkg/crdcheck"
)

// WriteRoutes writes each route hop by hop, or what blocks it and what would open it.
func WriteRoutes(w io.Writer, routes []Route, style Style) error {
	out := bufio.NewWriter(w)
	t := newTerminal(out, nil, style)
	for _, route := range routes {
		t.route(route)
	}
	if err := t.Err(); err != nil {
		return err
	}
	return out.Flush()
}

func (t *terminal) route(r Route) {
	t.Heading("%s, channel %s%s", r.Package, r.Channel, when(r.Head != "", ", head "+r.Head))
	words, tone := routeWords(r)
	t.Say(0, tone, "%s", words)
	t.steps(r)
	if r.BlockedBy != nil {
		t.stepFindings(r, *r.BlockedBy, "In the way: ")
	}
	for _, step := range r.Steps {
		if step.Verdict != crdcheck.Accepted || len(step.Findings) > 0 {
			t.stepFindings(r, step, "")
		}
	}
	if s := r.Suggestion; s != nil {
		t.Heading("A catalog edit that opens a route")
		t.Say(2, screen.Plain, "The upgrade %s -> %s was checked, and is %s. To offer it, add this to the entry %s of channel %s:",
			s.Skips, s.Entry, s.Verdict, s.Entry, r.Channel)
		t.snippet("skips:\n  - " + jsonfmt.YAMLString(s.Skips) + "\n")
		if s.SkipRange != "" {
			t.Say(2, screen.Plain, "Or give that entry this range:")
			t.snippet("skipRange: " + jsonfmt.Quote(s.SkipRange) + "\n")
		}
	}
}

func routeWords(r Route) (string, screen.Tone) {
	worst := crdcheck.Worst(mapped(r.Steps, func(s Step) crdcheck.Verdict { return s.Verdict })...)
	caveat := when(slices.ContainsFunc(r.Steps, func(s Step) bool { return isUnknown(s.Verdict) }), " Part of the route could not be checked, and may fail.") +
		when(slices.ContainsFunc(r.Steps, func(s Step) bool { return s.Verdict == crdcheck.Conditional }), " Part of the route fails on some clusters.")
	steps := counted(len(r.Steps), "step")
	switch r.Status {
	case AtHead:
		return r.From + " is the head already.", screen.Green
	case Direct:
		return "OLM " + r.OLM + " takes " + r.From + " to the head by itself, in " + steps + "." + caveat, verdictTone(worst)
	case Pinned:
		return r.From + " reaches the head in " + steps + ", but not by OLM " + r.OLM + "'s own choices." + caveat, screen.Yellow
	}
	return r.From + " is stranded: " + when(r.BlockedBy != nil, "every route to the head has a rejected upgrade.") +
		when(r.BlockedBy == nil, "the channel offers no route to the head."), screen.Red
}

func (t *terminal) steps(r Route) {
	table := &screen.Table{Indent: 2, Ruled: true, Columns: []screen.Column{
		{Title: "STEP", Right: true}, {Title: "UPGRADE TO", Elastic: true}, {Title: "VERSION"}, {Title: "VERDICT"}, {Title: "CHOSEN BY"},
	}}
	for i, step := range r.Steps {
		chooser := "pinning"
		if step.Chosen {
			chooser = "OLM"
		}
		hazard := slices.ContainsFunc(step.Findings, func(f crdcheck.Finding) bool { return f.Hazard })
		table.Add(textCell(number(i+1)), textCell(step.To), textCell(step.Version),
			screen.Cell{Text: string(step.Verdict) + when(hazard, ", hazard"), Tone: verdictTone(step.Verdict)}, textCell(when(r.Status == Pinned, chooser)))
	}
	t.Gap()
	t.Table(table)
	t.Gap()
	switch {
	case r.Status != Pinned:
	case r.OLM == "v0":
		t.Say(2, screen.Plain, "A Subscription cannot pin an upgrade, so under OLM v0 this route needs a catalog that offers each version in turn.")
	default:
		t.Say(2, screen.Plain, "Set spec.source.catalog.version in the ClusterExtension to each version in turn, and let it install before the next.")
	}
}

func (t *terminal) stepFindings(r Route, step Step, lead string) {
	t.Heading("%s%s -> %s is %s", lead, step.From, step.To, step.Verdict)
	j := judge{v0: r.OLM == "v0"}
	findings := filtered(mapped(step.Findings, func(f crdcheck.Finding) *crdcheck.Finding { return &f }), func(f *crdcheck.Finding) bool {
		return f.Hazard || stops(step.Verdict) && j.isReason(f, f.Gates)
	})
	slices.SortStableFunc(findings, j.compareFindings)
	if step.Error != "" {
		t.Item(2, screen.Plain, "%s", step.Error)
	}
	t.items(2, mapped(findings, findingLine))
}
