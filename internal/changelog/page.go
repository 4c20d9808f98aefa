package changelog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/crd"
)

// page lays the changes out as Markdown.
type page struct {
	Options
	strings.Builder
	// printed says where each long list stands, so that a repeat can point there.
	printed map[string]string
}

// section is a heading with its paragraphs and lists.
type section struct {
	heading, text string
	lists         []list
}

type list struct {
	topic topic
	text  string
}

func (p *page) block(text string) {
	if text == "" {
		return
	}
	if p.Len() > 0 {
		p.WriteByte('\n')
	}
	p.WriteString(text + "\n")
}

func bullets(items []string) string {
	return strings.Join(each(items, func(item string) string { return "- " + item }), "\n")
}

func (p *page) write(oldName, nextName string, r releaseChanges) {
	title := "# API changes"
	if oldName != "" && nextName != "" && oldName != nextName {
		title += " from " + code(oldName) + " to " + code(nextName)
	}
	p.block(title)
	p.block(summary(r))
	p.crdList("Removed kinds", r.removed)
	type chapter struct {
		def      *crd.CRD
		sections []section
	}
	chapters := each(r.kinds, func(k kindChanges) chapter { return chapter{k.next, p.sections(&k)} })
	for _, alike := range groupBy(chapters, func(c chapter) string { return fmt.Sprintf("%q", c.sections) }) {
		kinds := series(each(alike, func(c chapter) string { return kindName(c.def) }), "and")
		p.block("## " + kinds)
		p.block(sentence("Defined by " + codeList(each(alike, func(c chapter) string { return c.def.Name() }))))
		for _, s := range alike[0].sections {
			p.section(kinds, s)
		}
	}
	p.crdList("New kinds", r.added)
}

func kindName(c *crd.CRD) string { return prose(kindOf(c)) }

func summary(r releaseChanges) string {
	var breaking, versioned, deprecating []*crd.CRD
	for _, k := range r.kinds {
		if k.breaks() {
			breaking = append(breaking, k.next)
		}
		if len(k.newVersions) > 0 {
			versioned = append(versioned, k.next)
		}
		if k.deprecates() {
			deprecating = append(deprecating, k.next)
		}
	}
	var lines []string
	line := func(label string, crds []*crd.CRD) {
		if len(crds) > 0 {
			lines = append(lines, "**"+label+":** "+strings.Join(slices.Compact(each(byKind(crds), kindName)), ", "))
		}
	}
	line("Removed", r.removed)
	line("Breaking changes", breaking)
	const calm = "The CRDs have no breaking changes."
	if len(lines) == 0 {
		lines = []string{calm}
	}
	line("New API versions", versioned)
	line("Deprecations", deprecating)
	if lines[0] == calm {
		return strings.TrimSpace(calm + "\n\n" + bullets(lines[1:]))
	}
	return bullets(lines)
}

func (p *page) crdList(heading string, crds []*crd.CRD) {
	if len(crds) > 0 {
		p.block("## " + heading)
		p.block(bullets(each(crds, func(c *crd.CRD) string { return code(kindOf(c)) + " (" + code(c.Name()) + ")" })))
	}
}

func (p *page) section(kinds string, s section) {
	const long = 5
	p.block("### " + s.heading)
	p.block(s.text)
	for _, l := range s.lists {
		if !strings.HasPrefix(s.heading, string(l.topic)) {
			p.block("#### " + string(l.topic))
		}
		key := string(l.topic) + l.text
		if place, repeat := p.printed[key]; repeat {
			p.block("The same as for " + place + ".")
			continue
		}
		if strings.Count(l.text, "\n") >= long {
			p.printed[key] = kinds + ", under “" + s.heading + "”"
		}
		p.block(l.text)
	}
}

func (p *page) sections(k *kindChanges) (sections []section) {
	statements := func(heading string, items []string) {
		if len(items) > 0 {
			sections = append(sections, section{heading: heading, text: bullets(items)})
		}
	}
	statements("Breaking changes", k.breaking)
	sections = append(sections, p.editSections("Breaking changes", k.edits, breakingTopics...)...)
	statements("API versions", slices.Concat(k.news, k.deprecations))
	sections = append(sections, p.migrationSections(k)...)
	for _, t := range []topic{deprecated, added, minor} {
		sections = append(sections, p.editSections(string(t), k.edits, t)...)
	}
	return sections
}

// listed is a comparison's lists, by which those that read alike are merged.
type listed struct {
	versionChanges
	lists []list
}

func (p *page) list(changes []versionChanges, topics []topic) []listed {
	return each(changes, func(v versionChanges) listed {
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
	return codeList(slices.SortedFunc(slices.Values(each(alike, func(l listed) string { return l.from })), compareVersions))
}

func (p *page) editSections(heading string, edits []versionChanges, topics ...topic) (sections []section) {
	for _, alike := range groupBy(p.list(edits, topics), func(l listed) string { return fmt.Sprintf("%q", l.lists) }) {
		if lists := alike[0].lists; len(lists) > 0 {
			sections = append(sections, section{heading: heading + " in " + sources(alike), lists: lists})
		}
	}
	return sections
}

func (p *page) migrationSections(k *kindChanges) []section {
	all := p.list(k.migrations, slices.Concat(breakingTopics, []topic{deprecated, added, minor}))
	return each(groupBy(all, func(l listed) string { return fmt.Sprintf("%q %q", l.to, l.lists) }), func(alike []listed) section {
		return section{"Migrating from " + sources(alike) + " to " + code(alike[0].to), k.howToMigrate(alike[0].versionChanges), alike[0].lists}
	})
}

func (k *kindChanges) howToMigrate(v versionChanges) string {
	text := "Set " + code("apiVersion") + " to " + code(k.next.Head().Spec.Group+"/"+v.to)
	switch {
	case !v.has(breakingTopics...):
		return text + ". The schema asks for no other change."
	case k.next.Version(v.from) == nil || k.old.Name() != k.next.Name():
		return text + ", and allow for the changes below."
	case k.next.Converts():
		return text + ", and allow for the changes below. A webhook converts existing objects."
	case v.has(moved, removed, retired, retyped):
		return text + ", and allow for the changes below. No webhook converts between the two, so move any values that you need yourself."
	}
	return text + ", and allow for the changes below."
}

func (p *page) listText(changes fieldChanges, t topic) string {
	if t == moved {
		return p.movesText(changes.moves)
	}
	return bullets(each(fold(changes.notes[t]), func(f folded) string {
		subject := f.subject(p.All)
		switch {
		case f.text == "":
			return subject
		case t == retired || t == deprecated:
			return subject + ": " + f.text
		case len(f.places)*len(f.fields) > 1:
			return subject + ": each " + sentence(f.text)
		}
		return subject + " " + sentence(f.text)
	}))
}

func (p *page) movesText(moves []move) string {
	var shown []move
	text := bullets(each(foldMoves(moves), func(alike []move) string {
		m := alike[0]
		if !inStatus(m.from.path) {
			shown = append(shown, m)
		}
		line := code(m.from.path.String()) + " likely became " + code(m.to.path.String()) + "."
		if len(alike) > 1 {
			line += " Likewise in " + placeList(each(alike[1:], move.place), p.All) + "."
		}
		return line
	}))
	if len(shown) == 0 {
		return text
	}
	before, after := example(shown)
	yaml := "Before:\n\n```yaml\n" + before + "```\n\nAfter:\n\n```yaml\n" + after + "```"
	if screenful := 50; strings.Count(yaml, "\n") > screenful {
		yaml = "<details><summary>Before and after</summary>\n\n" + yaml + "\n\n</details>"
	}
	return text + "\n\n" + yaml
}
