package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/catalog-audit/catalog-audit/internal/base/suggest"
	"github.com/catalog-audit/catalog-audit/internal/version"
)

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Show this version, and the releases whose checks it mirrors",
		Example: examples("version"),
		Args:    arguments(0), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(*cobra.Command, []string) error {
			tool := version.Tool()
			_, err := fmt.Fprintf(a.stdout, "%s %s\nMirrors the checks of:\n  OLM v1      %s\n  OLM v0      %s\n  crdify      %s\n  Kubernetes  %s\n",
				program, tool.Version, tool.OLMv1, tool.OLMv0, tool.Crdify, tool.Kubernetes)
			return err
		},
	}
}

func (a *app) completionCommand() *cobra.Command {
	shells := []string{"bash", "zsh", "fish", "powershell"}
	return &cobra.Command{
		Use:   "completion SHELL",
		Short: "Write a completion script for bash, zsh, fish or powershell",
		Example: examples(
			"completion bash > ~/.local/share/bash-completion/completions/catalog-audit",
			`completion zsh > "${fpath[1]}/_catalog-audit"`,
			"completion fish > ~/.config/fish/completions/catalog-audit.fish",
		),
		Args: arguments(1), ValidArgs: shells,
		RunE: func(cmd *cobra.Command, args []string) error {
			switch root := cmd.Root(); args[0] {
			case "bash":
				return root.GenBashCompletionV2(a.stdout, true)
			case "zsh":
				return root.GenZshCompletion(a.stdout)
			case "fish":
				return root.GenFishCompletion(a.stdout, true)
			case "powershell":
				return root.GenPowerShellCompletionWithDesc(a.stdout)
			}
			return fmt.Errorf("there is no completion for %q%s", args[0], suggest.Hint(args[0], shells))
		},
	}
}
