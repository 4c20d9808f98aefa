package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/render/jsonfmt"
	"github.com/catalog-audit/catalog-audit/internal/render/plaintext"
	"github.com/catalog-audit/catalog-audit/internal/render/screen"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

const (
	// shownEffects is how many of an edit's gains, or of its losses, are named without --all.
	shownEffects = 3
	// A comment holds a patch of up to this many bytes.
	longestPatchInComment = 8000
)

// advice is one result of the search for edits, in the words that every format uses.
// No other part of a report tells the reader how to edit a graph, as only these edits were tried.
type advice struct {
	// Title is empty where there is only one sentence to say.
	Title string   `json:"title,omitempty"`
	Lines []string `json:"lines"`
	// Patch is for git apply in the folder Root. YAML is for a channel entry.
	Patch   string `json:"patch,omitempty"`
	Root    string `json:"root,omitempty"`
	YAML    string `json:"yaml,omitempty"`
	Command string `json:"command,omitempty"`

	at result.Entry
}

// advice is empty where no search was made, as in the audit of a whole catalog.
func (v *packageView) advice(r *result.Report, style Style) []advice {
	edits := v.edits(r)
	all := lists.Map(edits, func(e result.Edit) advice { return v.editAdvice(r, e, style) })
	for _, a := range v.Advice {
		if a.Tried && len(edits) == 0 {
			all = append(all, v.rangeAdvice(a))
		}
	}
	for _, u := range r.Unmended {
		if u.Package == v.Name {
			all = append(all, unmendedAdvice(u, len(all) > 0, style))
		}
	}
	return all
}

func (v *packageView) edits(r *result.Report) []result.Edit {
	return lists.Filter(r.Edits, func(e result.Edit) bool { return e.Package == v.Name })
}

func (v *packageView) editAdvice(r *result.Report, e result.Edit, style Style) advice {
	a := advice{Title: "An edit that was tried", Patch: e.Patch, Root: e.Root, at: result.Entry{File: e.File, Line: e.Line}}
	then := "Nothing in the package fails then."
	switch {
	case e.Next != nil:
		a.Title, a.YAML, a.at = "An entry for the next bundle that was tried", entryYAML(*e.Next), v.locate(e.Next.Replaces, e.Next.Channel)
		then = fmt.Sprintf("The upgrades that it adds are at worst %s.", e.Next.Verdict)
	case e.Remaining > 0:
		then = counted(e.Remaining, "other failure") + agree(e.Remaining, " remains.", " remain.")
	}
	if e.File != "" {
		a.Title += fmt.Sprintf(", in %s:%d", e.File, e.Line)
	}
	if e.Patch != "" {
		a.Command = v.command(r, "fix")
	}
	a.Lines = nonEmpty(e.Summary, "What it mends: "+effectWords(e.Mends, style)+" "+then,
		when(len(e.Render) > 0, "After the edit, render "+listed(e.Render, style.limit(shownEffects))+" again."))
	return a
}

func (v *packageView) rangeAdvice(a result.RangeAdvice) advice {
	return advice{
		Title: "A narrower skipRange that was tried", YAML: "skipRange: " + jsonfmt.Quote(a.Widest) + "\n",
		Lines: []string{fmt.Sprintf("Change the skipRange of %s from '%s' to '%s'. Fewer upgrades fail then, and no installed bundle loses a route.",
			v.label(a.Bundle), a.SkipRange, a.Widest)},
		at: v.locate(a.Bundle, lists.Map(v.Channels, func(c result.Channel) string { return c.Name })...),
	}
}

func unmendedAdvice(u result.Unmended, afterEdit bool, style Style) advice {
	what := "this"
	if afterEdit {
		what = "the rest"
	}
	if u.Trade == "" {
		return advice{Lines: []string{"No edit to the graph was found that mends " + what + "."}}
	}
	return advice{Title: "Only a trade was found" + when(afterEdit, " for "+what) + ", and it is not applied", Lines: []string{
		u.Trade, "What it would mend: " + effectWords(u.Gains, style), "What it would break: " + effectWords(u.Loses, style),
	}}
}

// effectWords joins with semicolons, as an effect may hold a comma.
func effectWords(effects []string, style Style) string {
	shown, rest := firstOf(effects, style.limit(shownEffects))
	return sentence(joined("; ", strings.Join(shown, "; "), when(rest > 0, "and "+number(rest)+" more")))
}

func entryYAML(s result.Suggestion) string {
	return "name: " + jsonfmt.YAMLString(s.Entry) + "\nreplaces: " + jsonfmt.YAMLString(s.Replaces) + "\nskipRange: " + jsonfmt.Quote(s.SkipRange) + "\n"
}

// patchIf gives the patch if there is room, and if no line of it needs an escape, after which it would not apply.
func (a advice) patchIf(fits bool) string {
	escaped := func(line string) bool { return plaintext.LogLine(plaintext.Line(line)) != line }
	return when(fits && !slices.ContainsFunc(strings.Split(a.Patch, "\n"), escaped), a.Patch)
}

// commandLead takes the patch as it is shown.
func (a advice) commandLead(patch string) string {
	return "To apply it" + when(patch == "", " (without --write, this prints the patch)") + ":"
}

func (t *terminal) advice(indent int, all []advice) {
	for _, a := range all {
		inner := indent
		if !t.room.terse() {
			t.Gap()
		}
		if a.Title != "" {
			t.Item(indent, screen.Bold, "%s", a.Title)
			inner += 2
		}
		for _, line := range a.Lines {
			t.Say(inner, screen.Plain, "%s", t.room.cut(line))
		}
		patch := a.patchIf(t.room.patches)
		t.Verbatim(inner+2, screen.Cyan, patch+a.YAML)
		if a.Command != "" {
			t.Say(inner, screen.Plain, "%s", a.commandLead(patch))
			t.Verbatim(inner+2, screen.Cyan, a.Command)
		}
	}
}

func (c *comment) advice(v *packageView) string {
	var text strings.Builder
	for _, a := range v.advice(c.r, c.style) {
		patch := a.patchIf(c.room.patches && (c.style.All || len(a.Patch) <= longestPatchInComment))
		text.WriteString(joined("\n\n", when(a.Title != "", "**"+c.prose(a.Title)+"**"), strings.Join(lists.Map(a.Lines, plaintext.Markdown), "<br>"),
			plaintext.CodeBlock("diff", patch), plaintext.CodeBlock("yaml", a.YAML),
			when(a.Command != "", a.commandLead(patch)+" "+plaintext.Code(a.Command))) + "\n\n")
	}
	return text.String()
}

// adviceAlerts leave out that no edit was found, which has no place to point at.
func (v *packageView) adviceAlerts(r *result.Report, style Style) []alert {
	titled := lists.Filter(v.advice(r, style), func(a advice) bool { return a.Title != "" })
	return lists.Map(titled, func(a advice) alert {
		return alert{
			severity: severityNote, gravity: gravityAdvice, rule: alertEdit, name: v.Name + "/edit/" + a.Lines[0], title: v.Name + ": " + a.Title, at: a.at,
			lines: nonEmpty(slices.Concat([]string{a.Title + ":"}, a.Lines, []string{when(a.Command != "", a.commandLead("")+" "+a.Command)})...),
		}
	})
}
