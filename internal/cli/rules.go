package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/catalog-audit/catalog-audit/internal/base/suggest"
	"github.com/catalog-audit/catalog-audit/internal/render/screen"
	"github.com/catalog-audit/catalog-audit/pkg/crdcheck"
	"github.com/catalog-audit/catalog-audit/pkg/report"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

func (a *app) rulesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "rules [ID]",
		Short:   "List the rules, or explain one",
		Long:    "List the rules that findings name, or say why one matters and how to fix it.",
		Example: examples("rules", "rules enum-value-removed"),
		Args:    arguments(0, 1),
	}
	var ids []string
	for _, rule := range crdcheck.Rules() {
		ids = append(ids, rule.ID)
		cmd.ValidArgs = append(cmd.ValidArgs, cobra.CompletionWithDesc(rule.ID, rule.Meaning))
	}
	out := declareOutput(cmd, []report.Format{
		{Name: "table", Description: "for a terminal"}, {Name: "markdown", Description: "the reference page"}, {Name: "json", Description: "for scripts"},
	})
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		outputs, err := out.parse()
		if err != nil {
			return err
		}
		rules := crdcheck.Rules()
		if len(args) == 1 {
			i := slices.Index(ids, args[0])
			if i < 0 {
				return fmt.Errorf("there is no rule %q%s", args[0], cmp.Or(suggest.Hint(args[0], ids), "; '"+program+" rules' lists them, and docs/problems.md has the kinds of problem"))
			}
			rules = rules[i : i+1]
		}
		return a.emit(outputs, false, func(w io.Writer, format string, style report.Style) error {
			switch format {
			case "json":
				return writeJSON(w, rules)
			case "markdown":
				return writeRulesPage(w, rules)
			}
			return writeRules(w, rules, style)
		})
	}
	return cmd
}

func meaningOf(rule result.Rule) string {
	if rule.OptIn {
		return rule.Meaning + " Opt-in: turn it on with --enable."
	}
	return rule.Meaning
}

func writeRules(w io.Writer, rules []result.Rule, style report.Style) error {
	out := bufio.NewWriter(w)
	s := screen.New(out, style.Width, style.Color, true)
	if len(rules) == 1 {
		s.Heading("%s", rules[0].ID)
		s.Say(2, screen.Plain, "%s", meaningOf(rules[0]))
		s.Field(2, "Why", screen.Plain, rules[0].Why)
		s.Field(2, "Fix", screen.Plain, rules[0].Fix)
		return out.Flush()
	}
	widest := len(slices.MaxFunc(rules, func(a, b result.Rule) int { return len(a.ID) - len(b.ID) }).ID)
	for _, rule := range rules {
		s.Field(0, fmt.Sprintf("%-*s", widest, rule.ID), screen.Plain, meaningOf(rule))
	}
	return out.Flush()
}

func writeRulesPage(w io.Writer, rules []result.Rule) error {
	var page strings.Builder
	page.WriteString("# Rules\n\nEvery finding names one of these rules. `catalog-audit rules -o markdown` writes this page from the rule table.\n")
	for _, rule := range rules {
		fmt.Fprintf(&page, "\n## %s\n\n%s\n\n- **Why:** %s\n- **Fix:** %s\n", rule.ID, meaningOf(rule), rule.Why, rule.Fix)
	}
	_, err := io.WriteString(w, page.String())
	return err
}
