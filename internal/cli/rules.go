package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/suggest"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/render/screen"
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

// writeRules lists the pages' entries by topic. With no page, it explains the one entry in full.
func writeRules(w io.Writer, pages []referencePage, entries []rule.Entry, style report.Style) error {
	out := bufio.NewWriter(w)
	s := screen.New(out, style.Width, style.Color, true)
	if len(pages) == 0 {
		s.Heading("%s", entries[0].ID)
		s.Say(2, screen.Plain, "%s", meaningOf(entries[0]))
		s.Field(2, "Why", screen.Plain, entries[0].Why)
		s.Field(2, "Fix", screen.Plain, entries[0].Fix)
		if entries[0].Problem {
			s.Say(2, screen.Plain, "%s", entries[0].Effect)
		}
	}
	widest := len(slices.MaxFunc(entries, func(a, b rule.Entry) int { return len(a.ID) - len(b.ID) }).ID)
	for _, page := range pages {
		for _, topic := range page.topics {
			s.Heading("%s: %s", page.title, topic.Title)
			for _, entry := range topic.Entries {
				s.Field(0, fmt.Sprintf("%-*s", widest, entry.ID), screen.Plain, meaningOf(entry))
			}
		}
	}
	return out.Flush()
}
