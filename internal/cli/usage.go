package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/catalog-audit/catalog-audit/internal/base/suggest"
)

func usageError(cmd *cobra.Command, format string, args ...any) error {
	return fmt.Errorf("%s\nSee '%s --help'.", fmt.Sprintf(format, args...), cmd.CommandPath()) //nolint:staticcheck,revive // shown as it is
}

// arguments accepts any of the given numbers of arguments.
func arguments(counts ...int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if slices.Contains(counts, len(args)) {
			return nil
		}
		_, wanted, takesSome := strings.Cut(cmd.Use, " ")
		if !takesSome {
			wanted = "no arguments"
		}
		if len(args) == 0 {
			return usageError(cmd, "%s needs %s", cmd.Name(), wanted)
		}
		return usageError(cmd, "%s takes %s, but got: %s", cmd.Name(), wanted, strings.Join(args, " "))
	}
}

// subcommandOnly refuses what is left over when no subcommand matched.
func subcommandOnly(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	var names []string
	for _, sub := range cmd.Commands() {
		names = append(names, sub.Name())
	}
	return usageError(cmd, "there is no command %q%s", args[0], suggest.Hint(args[0], names))
}

func showHelp(cmd *cobra.Command, _ []string) error { return cmd.Help() }

func flagError(cmd *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		if cmd.HasSubCommands() && cmd.Flags().NArg() > 0 {
			return subcommandOnly(cmd, cmd.Flags().Args())
		}
		var names []string
		cmd.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, "--"+flag.Name) })
		if near := suggest.Near("--"+unknown.GetSpecifiedName(), names); len(near) > 0 && unknown.GetSpecifiedShortnames() == "" {
			return usageError(cmd, "%v; did you mean %s?", err, strings.Join(near, " or "))
		}
	}
	return usageError(cmd, "%v", err)
}
