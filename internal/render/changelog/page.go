package changelog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/crd"
)

// page lays the changes out as Markdown.
type page struct {
	Options
	strings.Builder
	// printed says where each long list stands, so that a repeat can point there.
	printed map[string]string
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
	return strings.Join(lists.Map(items, func(item string) string { return "- " + item }), "\n")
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
	chapters := lists.Map(r.kinds, func(k kindChanges) chapter { return chapter{k.next, p.sections(&k)} })
	for _, alike := range lists.Group(chapters, func(c chapter) string { return fmt.Sprintf("%q", c.sections) }) {
		kinds := series(lists.Map(alike, func(c chapter) string { return kindName(c.def) }), "and")
		p.block("## " + kinds)
		groups := newWordSet(lists.Map(alike, func(c chapter) string { return c.def.Head().Spec.Group }))
		p.block("In " + codeList(groups) + ".")
		for _, s := range alike[0].sections {
			p.section(kinds, s)
		}
	}
	p.crdList("New kinds", r.added)
}

func kindName(c *crd.CRD) string { return prose(kindOf(c)) }

func summary(r releaseChanges) string {
	var lines []string
	line := func(label string, crds []*crd.CRD) {
		if len(crds) > 0 {
			lines = append(lines, "**"+label+":** "+strings.Join(slices.Compact(lists.Map(byKind(crds), kindName)), ", "))
		}
	}
	where := func(holds func(*kindChanges) bool) (crds []*crd.CRD) {
		for _, k := range r.kinds {
			if holds(&k) {
				crds = append(crds, k.next)
			}
		}
		return crds
	}
	line("Removed", r.removed)
	line("Breaking changes", where((*kindChanges).breaks))
	toCheck := where(func(k *kindChanges) bool {
		return slices.ContainsFunc(k.edits, func(v versionChanges) bool { return v.has(unproven) })
	})
	var nothingBreaks string
	if len(lines) == 0 && len(toCheck) > 0 {
		nothingBreaks = "No breaking change was found in the existing API versions.\n\n"
	} else if len(lines) == 0 {
		nothingBreaks = "The existing API versions have no breaking changes.\n\n"
	}
	line("New rules to check", toCheck)
	line("New API version, with breaking changes", where(func(k *kindChanges) bool { return len(k.newVersions) > 0 && k.migrationBreaks() }))
	line("New API version", where(func(k *kindChanges) bool { return len(k.newVersions) > 0 && !k.migrationBreaks() }))
	line("Deprecations", where((*kindChanges).deprecates))
	return strings.TrimSpace(nothingBreaks + bullets(lines))
}

func (p *page) crdList(heading string, crds []*crd.CRD) {
	if len(crds) > 0 {
		p.block("## " + heading)
		p.block(bullets(lists.Map(crds, func(c *crd.CRD) string { return code(kindOf(c)) + " (" + code(c.Name()) + ")" })))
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
