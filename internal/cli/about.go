package cli

import (
	"bytes"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/version"
)

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Show this version, and the versions of OLM and Kubernetes whose checks it mirrors",
		Example: examples("version"),
		Args:    arguments(0), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(*cobra.Command, []string) error {
			tool := version.Tool()
			var text bytes.Buffer
			fmt.Fprintf(&text, "%s %s\nMirrors the checks of:\n  OLM v1      %s\n  OLM v0      %s\n  crdify      %s\n  Kubernetes  %s\n",
				program, tool.Version, tool.OLMv1, tool.OLMv0, tool.Crdify, tool.Kubernetes)
			for _, table := range []release.Table{release.UpstreamTable(), release.OpenShiftTable()} {
				columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
				fmt.Fprintln(columns)
				for _, row := range table {
					fmt.Fprintln(columns, strings.Join(row, "\t"))
				}
				_ = columns.Flush() // a Buffer never fails
			}
			_, err := text.WriteTo(a.stdout)
			return err
		},
	}
}

// addCompletion adds cobra's completion command. Left as it is, that command
// answers a missing or mistyped shell with its help and exit code 0.
func addCompletion(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	cmd, _, _ := root.Find([]string{"completion"})
	cmd.Args = subcommandOnly
	cmd.RunE = func(*cobra.Command, []string) error { return usageError(cmd, "completion needs SHELL") }
	cmd.Example = examples("completion bash > ~/.local/share/bash-completion/completions/catalog-audit", "completion zsh --help")
	for _, shell := range cmd.Commands() {
		shell.Example = examples("completion " + shell.Name())
	}
}
