package cli

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/catalog-audit/catalog-audit/internal/input/cache"
	"github.com/catalog-audit/catalog-audit/internal/input/source"
)

func (a *app) cacheCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "cache",
		Short:   "Inspect or empty the cache",
		Example: examples("cache info", "cache prune --older-than 30d"),
		RunE:    showHelp, Args: subcommandOnly,
	}
	cmd.AddCommand(a.cacheInfoCommand(), a.cachePruneCommand())
	return cmd
}

func (a *app) cacheInfoCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "info", Short: "Show where the cache is and what it holds", Example: examples("cache info")}
	return a.onCache(cmd, func(store *cache.Store) (string, error) {
		info, err := store.Info()
		text := fmt.Sprintf("%s: %s\n", info.Dir, usageOf(info.Entries, info.Bytes))
		for _, kind := range info.Kinds {
			text += fmt.Sprintf("  %-9s %s\n", kind.Kind, usageOf(kind.Entries, kind.Bytes))
		}
		return text, err
	})
}

func (a *app) cachePruneCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "prune", Short: "Remove entries from the cache", Example: examples("cache prune", "cache prune --older-than 30d")}
	olderThan := cmd.Flags().String("older-than", "", "only entries unused for `AGE`, such as 30d or 12h (default all)")
	return a.onCache(cmd, func(store *cache.Store) (string, error) {
		age, err := parseAge(*olderThan)
		if err != nil {
			return "", err
		}
		removed, err := store.Prune(age)
		return fmt.Sprintf("Removed %s.\n", usageOf(removed.Entries, removed.Bytes)), err
	})
}

// onCache completes a command that acts on the cache and prints what it did.
func (a *app) onCache(cmd *cobra.Command, act func(*cache.Store) (string, error)) *cobra.Command {
	flags := newAuditFlags(cmd)
	flags.declareCache(cmd)
	cmd.Args, cmd.ValidArgsFunction = arguments(0), cobra.NoFileCompletions
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		options, err := a.settle(cmd, flags)
		if err != nil {
			return err
		}
		dir, err := source.CacheDir(options.CacheDir)
		if err != nil {
			return err
		}
		text, err := act(cache.Open(dir, a.warn))
		if err == nil {
			_, err = fmt.Fprint(a.stdout, text)
		}
		return err
	}
	return cmd
}

func usageOf(entries int, bytes int64) string {
	noun := "entries"
	if entries == 1 {
		noun = "entry"
	}
	return fmt.Sprintf("%d %s, %.1f MB", entries, noun, float64(bytes)/1e6)
}

// parseAge adds days to Go's durations.
func parseAge(text string) (time.Duration, error) {
	if text == "" {
		return 0, nil
	}
	age, err := time.ParseDuration(text)
	if number, inDays := strings.CutSuffix(text, "d"); inDays {
		var days uint64
		days, err = strconv.ParseUint(number, 10, 16)
		age = time.Duration(days) * 24 * time.Hour
	}
	if err != nil || age < 0 {
		return 0, fmt.Errorf("--older-than %s: write an age such as 30d or 12h", text)
	}
	return age, nil
}
