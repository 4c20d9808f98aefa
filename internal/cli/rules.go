package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/suggest"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/render"
	"github.com/catalog-audit/catalog-audit/internal/render/doc"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/internal/render/text"
	"github.com/catalog-audit/catalog-audit/pkg/report"
)

func (a *app) rulesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rules [ID]",
		Short: "Explain a rule or a kind of problem, or list them all",
		Long: `Say what a finding or a problem means, why it matters, and how to fix it. ID is
a rule's ID, a kind of problem, or "stranded". With no ID, list them all. With
"findings" or "problems", list only those.`,
		Example: examples("rules", "rules enum-value-removed", "rules stranded", "rules problems"),
		Args:    arguments(0, 1),
	}
	for _, entry := range entriesOf(referencePages()) {
		cmd.ValidArgs = append(cmd.ValidArgs, cobra.CompletionWithDesc(entry.ID, entry.Meaning))
	}
	out := declareOutput(cmd, []report.Format{
		{Name: "table", Description: "for a terminal"}, {Name: "markdown", Description: "the reference pages"}, {Name: "json", Description: "for scripts"},
	})
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		outputs, err := out.parse()
		if err != nil {
			return err
		}
		pages, entries, err := lookUp(args)
		if err != nil {
			return err
		}
		return a.emit(outputs, false, func(w io.Writer, format string, style report.Style) error {
			switch format {
			case "json":
				return writeJSON(w, entries)
			case "markdown":
				return writeReference(w, pages, entries)
			}
			return writeRules(w, pages, entries, style)
		})
	}
	return cmd
}

// lookUp returns the pages that the arguments ask for, with their entries. For an ID it returns one entry and no page.
func lookUp(args []string) ([]referencePage, []rule.Entry, error) {
	pages := referencePages()
	all := entriesOf(pages)
	if len(args) == 0 {
		return pages, all, nil
	}
	if named := lists.Filter(pages, func(page referencePage) bool { return page.name == args[0] }); len(named) > 0 {
		return named, entriesOf(named), nil
	}
	if found := lists.Filter(all, func(entry rule.Entry) bool { return entry.ID == args[0] }); len(found) > 0 {
		return nil, found, nil
	}
	hint := suggest.Hint(args[0], lists.Map(all, func(entry rule.Entry) string { return entry.ID }))
	return nil, nil, fmt.Errorf("there is no rule or kind of problem %q%s", args[0], cmp.Or(hint, "; '"+program+" rules' lists them"))
}

// entriesOf orders the entries of all the pages by ID.
func entriesOf(pages []referencePage) (entries []rule.Entry) {
	for _, page := range pages {
		for _, topic := range page.topics {
			entries = append(entries, topic.Entries...)
		}
	}
	slices.SortFunc(entries, func(a, b rule.Entry) int { return cmp.Compare(a.ID, b.ID) })
	return entries
}

func meaningOf(entry rule.Entry) string {
	if entry.OptIn {
		return entry.Meaning + " Opt-in: turn it on with --enable."
	}
	return entry.Meaning
}

func writeRules(w io.Writer, pages []referencePage, entries []rule.Entry, style report.Style) error {
	var d doc.Document
	if first := entries[0]; len(pages) == 0 {
		d.Blocks = []*doc.Block{doc.Section(first.ID, doc.Text(meaningOf(first)), doc.Field("Why:", first.Why), doc.Field("Fix:", first.Fix), doc.Text(say.If(first.Problem, first.Effect)))}
	}
	for _, page := range pages {
		for _, topic := range page.topics {
			rows := lists.Map(topic.Entries, func(entry rule.Entry) *doc.Block {
				return doc.Row(doc.Cell{Text: entry.ID}, doc.Cell{Text: meaningOf(entry)})
			})
			d.Blocks = append(d.Blocks, doc.Section(page.title+": "+topic.Title, doc.Table([]doc.Cell{{Text: "ID"}, {Text: "MEANING"}}, rows...)))
		}
	}
	return text.Print(w, d, render.Style(style))
}
