package render

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/render/jsonfmt"
	"github.com/catalog-audit/catalog-audit/internal/render/screen"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// causesInFull tells up to limit causes by one finding each, the target's own first, and the rest in brief.
func (t *terminal) causesInFull(v *packageView, e *edgeView, findings []*result.Finding, limit int) {
	var above []string
	for _, f := range findings {
		above = append(above, when(t.told[f.ID] > 0, number(t.told[f.ID])))
	}
	above = lists.Map(lists.Group(nonEmpty(above...), asItIs), func(same []string) string { return same[0] })
	if len(above) > 0 {
		t.Say(2, screen.Plain, "As above: %s %s.", agree(len(above), "finding", "findings"), listed(above, 0))
	}
	findings = lists.Filter(findings, func(f *result.Finding) bool { return t.told[f.ID] == 0 })
	var brief [][]*result.Finding
	room := limit
	for _, inherited := range []bool{false, true} {
		full, rest := ranking{e.meaning.Counting}.gravestAlike(lists.Filter(findings, func(f *result.Finding) bool { return e.inherits(f) == inherited }),
			t.style.limit(max(room, 1)), t.style)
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
		t.Heading("%s more, in brief (--all shows each in full)", number(len(slices.Concat(groups...))))
		t.findingsInBrief(groups, 0)
	}
	t.Gap()
	t.leftOut(0, len(harmless), counted(len(harmless), "harmless finding")+" ("+ruleCounts(usesOf(harmless))+")")
}

// findingInFull tells the first of some like findings, and where the others are.
func (t *terminal) findingInFull(v *packageView, e *edgeView, same []*result.Finding, n int) {
	f, label := same[0], strconv.Itoa(n)+"."
	places := 0
	if f.Impact == result.Harmless {
		places = t.room.places
	}
	indent := len(label) + 1
	t.noteFix(f.Rule)
	t.Gap()
	t.Field(0, label, screen.Bold, joined(" ", subjectTitle(f), f.Path))
	t.Say(indent, screen.Plain, "%s", f.Message)
	uncounted := e.stopped(f.Gates, false)
	showValues := len(f.Old)+len(f.New) > 0 && (f.Keyword != "" && !isSwitch(f) || !valuesTold(f))
	for _, field := range [][2]string{
		{"Also", placeWords(same[1:], places, asItIs)},
		{"From", v.fromWords(e, f)},
		{"Old", when(showValues, valueWords(f.Old))},
		{"New", when(showValues, valueWords(f.New))},
		{"Stored", when(len(f.Bundles) > 0, "by "+listed(lists.Map(f.Bundles, v.label), t.style.limit(shownRows)))},
		{"Gates", joined("; ", e.stopped(f.Gates, true), when(uncounted != "", uncounted+" (does not count)"))},
		{"Likely", f.Likely},
		{"Impact", impactWords(f.Impact)},
		{"Detail", strings.Join(lists.Map(f.Detail, sentence), " ")},
		{"Rule", f.Rule + ", finding " + f.ID + when(slices.Contains(e.NewFindings, f.ID), ", new since the baseline")},
	} {
		if field[1] != "" {
			t.Field(indent, fmt.Sprintf("%-7s", field[0]+":"), screen.Plain, field[1])
		}
	}
	if f.Witness != nil {
		t.witness(indent, f)
	}
}

// fromWords is empty for what the target itself introduced.
func (v *packageView) fromWords(e *edgeView, f *result.Finding) string {
	if origin := e.origin(f); origin.Standing {
		return "standing, as it was already true of " + v.label(e.From)
	} else if origin.Release != e.To {
		return "inherited from " + v.label(origin.Release)
	}
	return ""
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
	t.Field(indent, "Proof: ", screen.Plain, story+when(len(w.Update) > 0 && w.ReadAs != "", " in version "+w.ReadAs)+".")
	if w.Error != "" {
		t.Field(indent, "Result:", screen.Plain, w.Error)
	}
	t.Gap()
	if len(w.Update) == 0 {
		t.snippet(objectYAML(w.Object))
	} else {
		t.snippet("# Apply this first.\n" + objectYAML(w.Object) + "---\n# Then apply this edit.\n" + objectYAML(w.Update))
	}
	if patches := joined("\n", statusPatch(f, w.Object), statusPatch(f, w.Update)); patches != "" {
		t.Say(indent, screen.Plain, "kubectl apply drops the status. Write it afterwards%s:", when(len(w.Update) > 0, ", for each step in turn"))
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
