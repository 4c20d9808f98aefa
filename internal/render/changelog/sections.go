package changelog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
)

// section is a heading with its paragraphs and lists.
type section struct {
	heading, text string
	lists         []list
}

type list struct {
	topic topic
	text  string
}

// sections lays out the changes of one kind, the breaking ones first.
func (p *page) sections(k *kindChanges) (sections []section) {
	statements := func(heading string, items []string) {
		if len(items) > 0 {
			sections = append(sections, section{heading: heading, text: bullets(items)})
		}
	}
	statements("Breaking changes", k.breaking)
	sections = append(sections, p.editSections("Breaking changes", k.edits, breakingTopics...)...)
	sections = append(sections, p.editSections(string(unproven), k.edits, unproven)...)
	statements("API versions", slices.Concat(k.news, k.deprecations))
	sections = append(sections, p.migrationSections(k)...)
	for _, t := range []topic{deprecated, added, minor} {
		sections = append(sections, p.editSections(string(t), k.edits, t)...)
	}
	return sections
}

// listed is a comparison with its lists as text. Those with equal lists share a section.
type listed struct {
	versionChanges
	lists []list
}

func (p *page) list(changes []versionChanges, topics []topic) []listed {
	return lists.Map(changes, func(v versionChanges) listed {
		l := listed{versionChanges: v}
		for _, t := range topics {
			if v.has(t) {
				l.lists = append(l.lists, list{t, p.listText(v.fieldChanges, t)})
			}
		}
		return l
	})
}

func sources(alike []listed) string {
	return codeList(slices.SortedFunc(slices.Values(lists.Map(alike, func(l listed) string { return l.from })), compareVersions))
}

func (p *page) editSections(heading string, edits []versionChanges, topics ...topic) (sections []section) {
	for _, alike := range lists.Group(p.list(edits, topics), func(l listed) string { return fmt.Sprintf("%q", l.lists) }) {
		if len(alike[0].lists) > 0 {
			sections = append(sections, section{heading: heading + " in " + sources(alike), lists: alike[0].lists})
		}
	}
	return sections
}

func (p *page) migrationSections(k *kindChanges) []section {
	all := p.list(k.migrations, slices.Concat(breakingTopics, []topic{unproven, deprecated, added, minor}))
	return lists.Map(lists.Group(all, func(l listed) string { return fmt.Sprintf("%q %q", l.to, l.lists) }), func(alike []listed) section {
		return section{"Migrating from " + sources(alike) + " to " + code(alike[0].to), k.howToMigrate(alike[0].versionChanges), alike[0].lists}
	})
}

func (k *kindChanges) howToMigrate(v versionChanges) string {
	text := "Set " + code("apiVersion") + " to " + code(k.next.Head().Spec.Group+"/"+v.to)
	if !v.breaks() && v.has(unproven) {
		return text + ", and check your objects against the new rules below."
	}
	if !v.breaks() {
		return text + ". The schema asks for no other change."
	}
	text += ", and allow for the breaking changes below."
	switch {
	case k.next.Version(v.from) == nil || k.old.Name() != k.next.Name():
	case k.next.Converts():
		text += " A webhook converts existing objects."
	case v.has(moved, removed, retired, retyped):
		text += " The CRD has no conversion webhook, so edit existing objects too."
	}
	return text
}

func (p *page) listText(changes fieldChanges, t topic) string {
	if t == moved {
		return p.movesText(changes.moves)
	}
	var lines []string
	for _, f := range fold(changes.notes[t]) {
		lines = append(lines, f.lines(p.All)...)
	}
	if screenful := 25; len(lines) > screenful && (t == validated || t == unproven || t == defaulted || t == minor) {
		return collapsed(fmt.Sprintf("%d changes", len(lines)), bullets(lines))
	}
	return bullets(lines)
}

func collapsed(summary, text string) string {
	return "<details><summary>" + summary + "</summary>\n\n" + text + "\n\n</details>"
}

func (p *page) movesText(moves []move) string {
	var shown []move
	text := bullets(lists.Map(foldMoves(moves), func(alike []move) string {
		m := alike[0]
		if !inStatus(m.from.path) {
			shown = append(shown, m)
		}
		line := code(m.from.path.String()) + " likely became " + code(m.to.path.String())
		if m.inverts() {
			line += ", with the opposite meaning"
		}
		line += "."
		if len(alike) > 1 {
			line += " Likewise in " + placeList(lists.Map(alike[1:], move.place), p.All) + "."
		}
		return line
	}))
	if len(shown) == 0 {
		return text
	}
	before, after := example(shown)
	yaml := "Before:\n\n```yaml\n" + before + "```\n\nAfter:\n\n```yaml\n" + after + "```"
	if screenful := 50; strings.Count(yaml, "\n") > screenful {
		yaml = collapsed("Before and after", yaml)
	}
	return text + "\n\n" + yaml
}
