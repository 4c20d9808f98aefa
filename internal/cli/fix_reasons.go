package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/assess/policy"
	"github.com/catalog-audit/catalog-audit/internal/assess/triage"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/render/plaintext"
	"github.com/catalog-audit/catalog-audit/pkg/audit"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// shortList is how many lines of a list fix shows without --all.
const shortList = 5

// paragraph is a sentence, and the lines beneath it.
type paragraph struct {
	lines []string
	all   bool
}

func (p *paragraph) add(format string, args ...any) {
	p.lines = append(p.lines, plaintext.Line(fmt.Sprintf(format, args...)))
}

// list adds each distinct item, or the first few, after a label.
func (p *paragraph) list(label string, items []string) { p.each(label+":", items) }

// bullets adds a heading, and beneath it each distinct item, or the first few.
func (p *paragraph) bullets(heading string, items []string) {
	if len(items) > 0 {
		p.add("%s:", heading)
		p.each("-", items)
	}
}

func (p *paragraph) each(lead string, items []string) {
	distinct := lists.Group(items, func(item string) string { return item })
	for i, same := range distinct {
		if i == shortList && len(distinct) > shortList+1 && !p.all {
			p.add("%s %d more, which --all lists", lead, len(distinct)-i)
			return
		}
		p.add("%s %s", lead, same[0])
	}
}

// reasons tells what the patch does, what it leaves, and how check would then end.
func (f *fixFlags) reasons(fixed *audit.Fixed) (paragraphs []string) {
	tell := func(write func(*paragraph)) {
		p := paragraph{all: f.out.all}
		if write(&p); len(p.lines) > 0 {
			paragraphs = append(paragraphs, strings.Join(p.lines, "\n"))
		}
	}
	after := fixed.After
	for _, e := range fixed.Edits {
		tell(func(p *paragraph) { p.edit(e, "") })
	}
	for _, same := range lists.Group(fixed.Waivers, func(w result.Waiver) string { return w.Package }) {
		tell(func(p *paragraph) { p.waivers(same) })
	}
	for _, e := range after.Edits {
		tell(func(p *paragraph) {
			p.edit(e, "This edit belongs in no file that fix may change, so it is not in the patch. Make it yourself.")
		})
	}
	for _, entries := range lists.Group(after.Packages, func(p result.Package) string { return p.Name }) {
		tell(func(p *paragraph) { p.unmended(after, entries, f.waive != "") })
	}
	tell(func(p *paragraph) { p.ending(fixed, f.write) })
	return paragraphs
}

func (p *paragraph) edit(e result.Edit, note string) {
	p.add("%s: %s", e.Package, e.Summary)
	p.bullets("It mends", e.Mends)
	if note != "" {
		p.add("%s", note)
	}
}

func (p *paragraph) waivers(added []result.Waiver) {
	p.add("%s: Add waivers to %s. They keep the check from failing, and change nothing on a cluster.", added[0].Package, added[0].File)
	p.bullets("They waive", lists.Map(added, func(w result.Waiver) string {
		switch {
		case w.To == "":
			return "the stranded bundle " + w.From
		case w.From == "":
			return "finding " + w.Finding + " on the upgrades to " + w.To
		}
		return "finding " + w.Finding + " on the upgrade from " + w.From + " to " + w.To
	}))
}

// unmended tells what still fails in the entries of one package, unless an edit that the user must make mends all of it.
func (p *paragraph) unmended(r *result.Report, entries []result.Package, waiving bool) {
	name := entries[0].Name
	if slices.ContainsFunc(r.Edits, func(e result.Edit) bool { return e.Package == name && e.Next == nil && e.Remaining == 0 }) {
		return
	}
	var failing, unchecked []string
	var causes []*result.Finding
	for i := range entries {
		failing, unchecked = append(failing, failuresOf(&entries[i])...), append(unchecked, gapsOf(&entries[i])...)
		interpreter := r.Platform(&entries[i]).Interpreter(entries[i].Findings)
		for _, e := range lists.Filter(entries[i].Edges, func(e result.Edge) bool { return e.Fails }) {
			causes = append(causes, policy.Unwaived(r, &e, interpreter.Meaning(&e))...)
		}
	}
	if len(failing)+len(unchecked) == 0 {
		return
	}
	if len(failing) > 0 {
		p.add("%s: No edit that fix knows mends this without harm.", name)
	} else {
		p.add("%s: Nothing fails, but not everything could be checked.", name)
	}
	p.bullets("What still fails", failing)
	p.list("Not checked", unchecked)
	p.causes(r, causes)
	for _, u := range lists.Filter(r.Unmended, func(u result.Unmended) bool { return u.Package == name && u.Trade != "" }) {
		p.add("This edit would help some users and harm others, so it is not in the patch: %s", u.Trade)
		p.bullets("It would mend", u.Gains)
		p.bullets("It would break", u.Loses)
	}
	if why := policy.WhyNoWaiver(r, entries); waiving && why != "" {
		p.add("Nothing is waived, as %s.", why)
	} else if waiving && len(unchecked) > 0 {
		p.add("What was not checked is never waived.")
	}
}

func failuresOf(pkg *result.Package) (lines []string) {
	for _, problem := range lists.Filter(pkg.Problems, func(p result.Problem) bool { return p.Fails }) {
		lines = append(lines, problem.Message)
	}
	for _, e := range lists.Filter(pkg.Edges, func(e result.Edge) bool { return e.Fails }) {
		lines = append(lines, "the upgrade from "+e.From+" to "+e.To)
	}
	for _, s := range lists.Filter(pkg.Stranded, func(s result.Stranded) bool { return s.Fails }) {
		lines = append(lines, "the route from "+s.Bundle+" to the head of channel "+s.Channel)
	}
	return lines
}

func gapsOf(pkg *result.Package) []string {
	lines := gapMessages(pkg.Problems)
	for _, e := range lists.Filter(pkg.Edges, func(e result.Edge) bool { return e.Unchecked() && !e.Waived && e.Change != result.Unchanged }) {
		lines = append(lines, "the upgrade from "+e.From+" to "+e.To)
	}
	return lines
}

func gapMessages(problems []result.Problem) []string {
	return lists.Map(lists.Filter(problems, func(p result.Problem) bool { return p.Unchecked && !p.Waived }), func(p result.Problem) string { return p.Message })
}

// causes says for each rule where it is broken, and what to change.
func (p *paragraph) causes(r *result.Report, findings []*result.Finding) {
	for _, same := range lists.Group(findings, func(f *result.Finding) string { return f.Rule }) {
		p.list("Cause", lists.Map(same, func(f *result.Finding) string {
			text := strings.Join(strings.Fields(f.CRD+" "+f.Version+" "+f.Path), " ")
			text = strings.TrimPrefix(text+": "+f.Message, ": ")
			if f.File != "" {
				text += " (" + strings.TrimSuffix(fmt.Sprintf("%s:%d", f.File, f.Line), ":0") + ")"
			}
			return text
		}))
		for _, described := range lists.Filter(r.Rules, func(described result.Rule) bool { return described.ID == same[0].Rule }) {
			p.add("What to change: %s", described.Fix)
		}
	}
	if slices.ContainsFunc(findings, func(f *result.Finding) bool { return f.CRD != "" }) {
		p.add("CRDs are generated, so fix leaves them alone. Change the code that they come from, and generate the bundle again.")
	}
}

func (p *paragraph) ending(fixed *audit.Fixed, written bool) {
	after := fixed.After
	outcome := map[result.Outcome]string{result.Pass: "passes", result.Fail: "still fails", result.Incomplete: "is incomplete"}[after.Summary.Outcome]
	var render []string
	for _, e := range fixed.Edits {
		render = append(render, e.Render...)
	}
	when := "With it"
	if len(render) > 0 {
		when = "With it, and the catalogs rendered again"
	}
	switch files := lists.Some(lists.Map(fixed.Files, func(f audit.File) string { return f.Path })); {
	case fixed.Patch == "":
		p.add("There is nothing to patch, and the check %s.", outcome)
	case written:
		p.add("The patch was applied to %s. %s, the check %s.", files, when, outcome)
	case fixed.Root == ".":
		p.add("Apply the patch with git apply, or pass --write. %s, the check %s.", when, outcome)
	default:
		p.add("Apply the patch with git -C %s apply, or pass --write. %s, the check %s.", plaintext.Shell(fixed.Root), when, outcome)
	}
	p.list("Render again from its template", render)
	p.list("Not checked", gapMessages(after.Problems))
	if !triage.IsChange(after) && (fixed.Patch == "" || after.Summary.Outcome != result.Pass) {
		p.add("Every bundle counts as published, and fix edits no published bundle. To name the new ones, add --since REF or --candidate BUNDLE.")
	}
}
