package text

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/render/doc"
	"github.com/catalog-audit/catalog-audit/internal/render/jsonfmt"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/internal/render/view"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// findings tells up to limit causes by one finding each, the new bundle's own first, and the rest in brief.
func (x *explainer) findings(v *view.Package, e *view.Edge, heading string, findings []*result.Finding, limit int) *doc.Block {
	above := lists.Distinct(say.NonEmpty(lists.Map(findings, func(f *result.Finding) string { return say.If(x.told[f.ID] > 0, say.Number(x.told[f.ID])) })...))
	blocks := []*doc.Block{doc.Text(say.If(len(above) > 0, "As above: "+say.Agree(len(above), "finding ", "findings ")+say.List(above, 0)+"."))}
	fresh, room := lists.Filter(findings, func(f *result.Finding) bool { return x.told[f.ID] == 0 }), limit
	var brief [][]*result.Finding
	for _, inherited := range []bool{false, true} {
		groups := view.Ranking{Counting: e.Meaning.Counting}.GravestAlike(lists.Filter(fresh, func(f *result.Finding) bool { return e.Inherits(f) == inherited }), x.style)
		full, _ := lists.First(groups, x.style.Limit(max(room, 1)))
		for _, same := range full {
			blocks = append(blocks, x.finding(v, e, same))
		}
		brief, room = append(brief, groups[len(full):]...), room-len(full)
	}
	// Every finding that may do harm is named, and the harmless ones are only counted.
	for _, same := range brief {
		if same[0].Impact == result.Harmless {
			blocks = append(blocks, inBrief(same, 0).Spare(doc.Extra, "harmless cause"))
		} else {
			blocks, x.rules = append(blocks, inBrief(same, 0).Spare(rankDetail, "cause")), append(x.rules, same[0].Rule)
		}
	}
	return doc.Section(heading+": "+impactCounts(findings), blocks...)
}

// inBrief gives like findings one line, which names up to limit places.
func inBrief(same []*result.Finding, limit int) *doc.Block {
	return doc.Item(view.CauseWords(same, limit) + " (" + view.FindingTags(same[0]) + ")").Named(same[0].Rule)
}

// impactCounts totals findings, as in "5 findings (2 breaking, 3 harmless)".
func impactCounts(findings []*result.Finding) string {
	count := func(impact result.Impact) string {
		return say.Some(len(lists.Filter(findings, func(f *result.Finding) bool { return f.Impact == impact })), string(impact))
	}
	impacts := say.Join(", ", count(result.Breaking), count(result.Unproven), count(result.Harmless))
	return say.Count(len(findings), "finding") + say.If(impacts != "" && len(findings) > 1, " ("+impacts+")")
}

// finding tells the first of some like findings, and where the others are.
func (x *explainer) finding(v *view.Package, e *view.Edge, same []*result.Finding) *doc.Block {
	f, places := same[0], 0
	if f.Impact == result.Harmless {
		places = shownPlaces + 1
	}
	x.numbered, x.rules = x.numbered+1, append(x.rules, f.Rule)
	for _, one := range same {
		x.told[one.ID] = x.numbered
	}
	uncounted := e.Stopped(f.Gates, false)
	showValues := len(f.Old)+len(f.New) > 0 && (f.Keyword != "" && !view.IsSwitch(f) || !view.ValuesTold(f))
	return doc.Field(strconv.Itoa(x.numbered)+".", say.Join(": ", say.Join(" ", view.Subject(f), f.Path), f.Message),
		doc.Field("Also:  ", view.PlaceWords(same[1:], places)),
		doc.Field("From:  ", v.FromWords(e, f)),
		doc.Value("Old:   ", say.If(showValues, view.ValueWords(f.Old))),
		doc.Value("New:   ", say.If(showValues, view.ValueWords(f.New))),
		doc.Field("Stored:", say.If(len(f.Bundles) > 0, "by "+say.List(lists.Map(f.Bundles, v.Label), x.style.Limit(shownRows)))),
		doc.Field("Gates: ", say.Join("; ", e.Stopped(f.Gates, true), say.If(uncounted != "", uncounted+" (does not count)"))),
		doc.Field("Likely:", f.Likely),
		doc.Field("Impact:", string(f.Impact)+map[result.Impact]string{
			result.Harmless: ": every object that was valid stays valid and unchanged", result.Unproven: ": neither a break nor its absence could be shown",
		}[f.Impact]),
		doc.Field("Hazard:", say.If(f.Hazard && slices.Contains(e.Meaning.Reasons, f), "wherever the upgrade goes through, for the reason given under its rule")),
		doc.Field("Detail:", strings.Join(lists.Map(f.Detail, say.Sentence), " ")),
		doc.Field("Rule:  ", f.Rule+", finding "+f.ID+say.If(slices.Contains(e.NewFindings, f.ID), ", new since the baseline")),
		witness(f)).Spare(rankFailure, "finding")
}

// witness shows the object that proves a break.
func witness(f *result.Finding) *doc.Block {
	w := f.Witness
	if w == nil {
		return nil
	}
	fates := map[result.WitnessOutcome]string{result.Refused: "refuses it", result.Pruned: "drops part of it", result.Defaulted: "fills in other defaults"}
	fate, objects := cmp.Or(fates[w.Outcome], "treats it differently"), string(jsonfmt.AppendYAML(nil, w.Object, ""))
	story := "The old CRD accepts this object, and the new one " + fate
	switch {
	case len(w.Update) > 0:
		story = "The old CRD lets the first object be edited into the second, and the new one " + strings.Replace(fate, " it", " that edit", 1) + say.If(w.ReadAs != "", " in version "+w.ReadAs)
		objects = "# Apply this first.\n" + objects + "---\n# Then apply this edit.\n" + string(jsonfmt.AppendYAML(nil, w.Update, ""))
	case w.ReadAs != "":
		story = "This object is valid in its own API version. Given the same content as " + w.ReadAs + ", the new CRD " + fate
	}
	patches := say.Join("\n", view.StatusPatch(f, w.Object), view.StatusPatch(f, w.Update))
	return doc.Group(doc.Field("Proof: ", story+"."), doc.Value("Result:", w.Error), doc.Code("yaml", objects),
		doc.Text(say.If(patches != "", "kubectl apply drops the status. Write it afterwards"+say.If(len(w.Update) > 0, ", for each step in turn")+":"), doc.Code("sh", patches)))
}
