package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/render"
	"github.com/catalog-audit/catalog-audit/internal/render/jsonfmt"
	"github.com/catalog-audit/catalog-audit/internal/render/plaintext"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

const (
	// shownEffects is how many of an edit's gains, or of its losses, are named without --all.
	shownEffects = 3
	// A comment holds a patch of up to this many bytes.
	LongestPatchInComment = 8000
)

// Advice is one result of the search for edits, in the words that every format uses.
// No other part of a report tells the reader how to edit a graph, as only these edits were tried.
type Advice struct {
	// Title is empty where there is only one sentence to say.
	Title string   `json:"title,omitempty"`
	Lines []string `json:"lines"`
	// Patch is for git apply in the folder Root. YAML is for a channel entry.
	Patch   string `json:"patch,omitempty"`
	Root    string `json:"root,omitempty"`
	YAML    string `json:"yaml,omitempty"`
	Command string `json:"command,omitempty"`

	At result.Entry `json:"-"`
}

// AdviceFor is empty where no search was made, as in the audit of a whole catalog.
func (v *Package) AdviceFor(r *result.Report, style render.Style) []Advice {
	edits := v.edits(r)
	all := lists.Map(edits, func(e result.Edit) Advice { return v.editAdvice(r, e, style) })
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

func (v *Package) edits(r *result.Report) []result.Edit {
	return lists.Filter(r.Edits, func(e result.Edit) bool { return e.Package == v.Name })
}

func (v *Package) editAdvice(r *result.Report, e result.Edit, style render.Style) Advice {
	a := Advice{Title: "An edit that was tried", Patch: e.Patch, Root: e.Root, At: result.Entry{File: e.File, Line: e.Line}}
	then := "Nothing in the package fails then."
	switch {
	case e.Next != nil:
		a.Title, a.YAML, a.At = "An entry for the next bundle that was tried", EntryYAML(*e.Next), v.Locate(e.Next.Replaces, e.Next.Channel)
		then = fmt.Sprintf("The upgrades that it adds are at worst %s.", e.Next.Verdict)
	case e.Remaining > 0:
		then = say.Count(e.Remaining, "other failure") + say.Agree(e.Remaining, " remains.", " remain.")
	}
	if e.File != "" {
		a.Title += fmt.Sprintf(", in %s:%d", e.File, e.Line)
	}
	if e.Patch != "" {
		a.Command = v.Command(r, "fix")
	}
	a.Lines = say.NonEmpty(e.Summary, "What it mends: "+effectWords(e.Mends, style)+" "+then,
		say.If(len(e.Render) > 0, "After the edit, render "+say.List(e.Render, style.Limit(shownEffects))+" again."))
	return a
}

func (v *Package) rangeAdvice(a result.RangeAdvice) Advice {
	return Advice{
		Title: "A narrower skipRange that was tried", YAML: "skipRange: " + jsonfmt.Quote(a.Widest) + "\n",
		Lines: []string{fmt.Sprintf("Change the skipRange of %s from '%s' to '%s'. Fewer upgrades fail then, and no installed bundle loses a route.",
			v.Label(a.Bundle), a.SkipRange, a.Widest)},
		At: v.Locate(a.Bundle, lists.Map(v.Channels, func(c result.Channel) string { return c.Name })...),
	}
}

func unmendedAdvice(u result.Unmended, afterEdit bool, style render.Style) Advice {
	what := "this"
	if afterEdit {
		what = "the rest"
	}
	if u.Trade == "" {
		return Advice{Lines: []string{"No edit to the graph was found that mends " + what + "."}}
	}
	return Advice{Title: "Only a trade was found" + say.If(afterEdit, " for "+what) + ", and it is not applied", Lines: []string{
		u.Trade, "What it would mend: " + effectWords(u.Gains, style), "What it would break: " + effectWords(u.Loses, style),
	}}
}

// effectWords joins with semicolons, as an effect may hold a comma.
func effectWords(effects []string, style render.Style) string {
	shown, rest := lists.First(effects, style.Limit(shownEffects))
	return say.Sentence(say.Join("; ", strings.Join(shown, "; "), say.If(rest > 0, "and "+say.Number(rest)+" more")))
}

func EntryYAML(s result.Suggestion) string {
	return "name: " + jsonfmt.YAMLString(s.Entry) + "\nreplaces: " + jsonfmt.YAMLString(s.Replaces) + "\nskipRange: " + jsonfmt.Quote(s.SkipRange) + "\n"
}

// PatchIf gives the patch if there is room, and if no line of it needs an escape, after which it would not apply.
func (a Advice) PatchIf(fits bool) string {
	escaped := func(line string) bool { return plaintext.LogLine(plaintext.Line(line)) != line }
	return say.If(fits && !slices.ContainsFunc(strings.Split(a.Patch, "\n"), escaped), a.Patch)
}

// CommandLead takes the patch as it is shown.
func (a Advice) CommandLead(patch string) string {
	return "To apply it" + say.If(patch == "", " (without --write, this prints the patch)") + ":"
}
