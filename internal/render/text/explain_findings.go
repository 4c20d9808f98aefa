package text

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/render/jsonfmt"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/internal/render/screen"
	"github.com/catalog-audit/catalog-audit/internal/render/view"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// causesInFull tells up to limit causes by one finding each, the target's own first, and the rest in brief.
func (t *terminal) causesInFull(v *view.Package, e *view.Edge, findings []*result.Finding, limit int) {
	var above []string
	for _, f := range findings {
		above = append(above, say.If(t.told[f.ID] > 0, say.Number(t.told[f.ID])))
	}
	above = lists.Map(lists.Group(say.NonEmpty(above...), view.AsItIs), func(same []string) string { return same[0] })
	if len(above) > 0 {
		t.Say(2, screen.Plain, "As above: %s %s.", say.Agree(len(above), "finding", "findings"), say.List(above, 0))
	}
	findings = lists.Filter(findings, func(f *result.Finding) bool { return t.told[f.ID] == 0 })
	var brief [][]*result.Finding
	room := limit
	for _, inherited := range []bool{false, true} {
		full, rest := view.Ranking{Counting: e.Meaning.Counting}.GravestAlike(lists.Filter(findings, func(f *result.Finding) bool { return e.Inherits(f) == inherited }),
			t.style.Limit(max(room, 1)), t.style)
		for _, same := range full {
			t.numbered++
			for _, f := range same {
				t.told[f.ID] = t.numbered
			}
			t.findingInFull(v, e, same, t.numbered)
		}
		brief, room = append(brief, rest...), room-len(full)
	}
	t.otherFindings(brief)
}

// otherFindings names every finding that may do harm, and only counts the harmless ones.
func (t *terminal) otherFindings(groups [][]*result.Finding) {
	isHarmless := func(same []*result.Finding) bool { return same[0].Impact == result.Harmless }
	harmless := slices.Concat(lists.Filter(groups, isHarmless)...)
	groups = slices.DeleteFunc(groups, isHarmless)
	if len(groups) > 0 {
		t.Heading("%s more, in brief (--all shows each in full)", say.Number(len(slices.Concat(groups...))))
		t.findingsInBrief(groups, 0)
	}
	t.Gap()
	t.leftOut(0, len(harmless), say.Count(len(harmless), "harmless finding")+" ("+view.RuleCounts(view.UsesOf(harmless))+")")
}

// findingInFull tells the first of some like findings, and where the others are.
func (t *terminal) findingInFull(v *view.Package, e *view.Edge, same []*result.Finding, n int) {
	f, label := same[0], strconv.Itoa(n)+"."
	places := 0
	if f.Impact == result.Harmless {
		places = t.room.Places
	}
	indent := len(label) + 1
	t.noteFix(f.Rule)
	t.Gap()
	t.Field(0, label, screen.Bold, say.Join(" ", subjectTitle(f), f.Path))
	t.Say(indent, screen.Plain, "%s", f.Message)
	uncounted := e.Stopped(f.Gates, false)
	showValues := len(f.Old)+len(f.New) > 0 && (f.Keyword != "" && !view.IsSwitch(f) || !view.ValuesTold(f))
	for _, field := range [][2]string{
		{"Also", view.PlaceWords(same[1:], places, view.AsItIs)},
		{"From", v.FromWords(e, f)},
		{"Old", say.If(showValues, view.ValueWords(f.Old))},
		{"New", say.If(showValues, view.ValueWords(f.New))},
		{"Stored", say.If(len(f.Bundles) > 0, "by "+say.List(lists.Map(f.Bundles, v.Label), t.style.Limit(view.ShownRows)))},
		{"Gates", say.Join("; ", e.Stopped(f.Gates, true), say.If(uncounted != "", uncounted+" (does not count)"))},
		{"Likely", f.Likely},
		{"Impact", impactWords(f.Impact)},
		{"Detail", strings.Join(lists.Map(f.Detail, say.Sentence), " ")},
		{"Rule", f.Rule + ", finding " + f.ID + say.If(slices.Contains(e.NewFindings, f.ID), ", new since the baseline")},
	} {
		if field[1] != "" {
			t.Field(indent, fmt.Sprintf("%-7s", field[0]+":"), screen.Plain, field[1])
		}
	}
	if f.Witness != nil {
		t.witness(indent, f)
	}
}

func impactWords(impact result.Impact) string {
	switch impact {
	case result.Harmless:
		return "harmless: every object that was valid stays valid and unchanged"
	case result.Unproven:
		return "unproven: neither a break nor its absence could be shown"
	default:
		return string(impact)
	}
}

func (t *terminal) witness(indent int, f *result.Finding) {
	w, fate := f.Witness, "treats it differently"
	switch w.Outcome {
	case result.Refused:
		fate = "refuses it"
	case result.Pruned:
		fate = "drops part of it"
	case result.Defaulted:
		fate = "fills in other defaults"
	}
	story := "The old CRD accepts this object, and the new one " + fate
	switch {
	case len(w.Update) > 0:
		story = "The old CRD lets the first object be edited into the second, and the new one " + strings.Replace(fate, " it", " that edit", 1)
	case w.ReadAs != "":
		story = "This object is valid in its own API version. Given the same content as " + w.ReadAs + ", the new CRD " + fate
	}
	t.Field(indent, "Proof: ", screen.Plain, story+say.If(len(w.Update) > 0 && w.ReadAs != "", " in version "+w.ReadAs)+".")
	if w.Error != "" {
		t.Field(indent, "Result:", screen.Plain, w.Error)
	}
	t.Gap()
	if len(w.Update) == 0 {
		t.snippet(objectYAML(w.Object))
	} else {
		t.snippet("# Apply this first.\n" + objectYAML(w.Object) + "---\n# Then apply this edit.\n" + objectYAML(w.Update))
	}
	if patches := say.Join("\n", view.StatusPatch(f, w.Object), view.StatusPatch(f, w.Update)); patches != "" {
		t.Say(indent, screen.Plain, "kubectl apply drops the status. Write it afterwards%s:", say.If(len(w.Update) > 0, ", for each step in turn"))
		t.snippet(patches + "\n")
	}
}

func objectYAML(object json.RawMessage) string { return string(jsonfmt.AppendYAML(nil, object, "")) }

// snippet writes YAML at the margin, so that it can be pasted as it is.
func (t *terminal) snippet(yaml string) {
	t.Gap()
	t.Verbatim(0, screen.Cyan, yaml)
	t.Gap()
}
