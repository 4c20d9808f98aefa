package view

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/render"
	"github.com/catalog-audit/catalog-audit/internal/render/jsonfmt"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

const (
	// shownEffects is how many of an edit's gains, or of its losses, are named without --all.
	shownEffects = 3
)

// Advice is one result of the search for edits, in the words that every format uses.
// No other part of a report tells the reader how to edit a graph, as only these edits were tried.
type Advice struct {
	// Title is empty where there is only one sentence to say.
	Title string
	Lines []string
	// Patch is for git apply in the folder Root. YAML is for a channel entry. Command applies the patch.
	Patch, Root, YAML, Command string
	At                         result.Entry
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
			all = append(all, v.unmendedAdvice(u, len(all) > 0, style))
		}
	}
	return all
}

func (v *Package) edits(r *result.Report) []result.Edit {
	return lists.Filter(r.Edits, func(e result.Edit) bool { return e.Package == v.Name })
}

func (v *Package) editAdvice(r *result.Report, e result.Edit, style render.Style) Advice {
	a := Advice{Title: "This edit was tried, and helps", Patch: e.Patch, Root: e.Root, At: result.Entry{File: e.File, Line: e.Line}}
	then := "With it, nothing in the package fails."
	switch {
	case e.Next != nil:
		a.Title, a.YAML, a.At = "This channel entry for the next bundle was tried, and helps", EntryYAML(*e.Next), v.Locate(e.Next.Replaces, e.Next.Channel)
		then = fmt.Sprintf("The upgrades that it adds are at worst %s.", e.Next.Verdict)
	case e.Remaining > 0:
		then = say.Count(e.Remaining, "other failure") + say.Agree(e.Remaining, " remains.", " remain.")
	}
	if e.Patch != "" {
		a.Command = v.Command(r, "fix")
	}
	a.Lines = say.NonEmpty(e.Summary, "It mends this: "+v.mendWords(e.Mends, style), then,
		say.If(len(e.Render) > 0, "After the edit, render "+say.List(e.Render, style.Limit(shownEffects))+" again."))
	return a
}

func (v *Package) rangeAdvice(a result.RangeAdvice) Advice {
	return Advice{
		Title: "A narrower skipRange was tried, and helps",
		Lines: []string{fmt.Sprintf("Change the skipRange of %s from '%s' to '%s', by hand. Fewer upgrades fail then, and no installed bundle loses a route.",
			v.Label(a.Bundle), a.SkipRange, a.Widest)},
		At: v.Locate(a.Bundle, lists.Map(v.Channels, func(c result.Channel) string { return c.Name })...),
	}
}

func (v *Package) unmendedAdvice(u result.Unmended, afterEdit bool, style render.Style) Advice {
	what := "this"
	if afterEdit {
		what = "the rest"
	}
	if u.Trade == "" {
		return Advice{Lines: []string{"No edit of replaces, skips or skipRange was found that mends " + what + "."}}
	}
	return Advice{Title: "The only edit that was found for " + what + " helps some users and harms others, so the fix command does not make it", Lines: []string{
		u.Trade, "What it would mend: " + v.mendWords(u.Gains, style), "What it would break: " + v.mendWords(u.Loses, style),
	}}
}

var wordPattern = regexp.MustCompile(`[^ ,]+`)

// mendWords tells what an edit mends or breaks, with the short names of bundles. It joins with semicolons, as an effect may hold a comma.
func (v *Package) mendWords(effects []string, style render.Style) string {
	shown, rest := lists.First(effects, style.Limit(shownEffects))
	shown = lists.Map(shown, func(effect string) string { return wordPattern.ReplaceAllStringFunc(effect, v.Label) })
	return say.Sentence(say.Join("; ", strings.Join(shown, "; "), say.If(rest > 0, "and "+say.Number(rest)+" more (--all lists them)")))
}

// EntryYAML writes a suggested channel entry.
func EntryYAML(s result.Suggestion) string {
	return "name: " + jsonfmt.YAMLString(s.Entry) + "\nreplaces: " + jsonfmt.YAMLString(s.Replaces) + "\nskipRange: " + jsonfmt.Quote(s.SkipRange) + "\n"
}
