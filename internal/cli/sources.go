package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/catalog-audit/catalog-audit/internal/engine/config"
	"github.com/catalog-audit/catalog-audit/internal/input/source"
	"github.com/catalog-audit/catalog-audit/internal/render/plaintext"
	"github.com/catalog-audit/catalog-audit/pkg/audit"
)

// sourcesOf makes the paths of a config file's sources start from its folder. path is empty for the file that is found by default.
func sourcesOf(file *config.File, path string) (all []audit.Source) {
	for _, s := range file.Sources {
		all = append(all, audit.Source{Path: under(filepath.Dir(path), s.Path), OpenShift: s.OpenShift, Ignore: s.Ignore})
	}
	return all
}

// sayError does not indent the lines that are to be pasted into the config file.
func (a *app) sayError(err error) {
	untold, hasLines := errors.AsType[*source.UntoldError](err)
	if !hasLines {
		a.say(err.Error())
		return
	}
	a.say(strings.TrimSuffix(err.Error(), "\n"+untold.Config))
	for line := range strings.SplitSeq(untold.Config, "\n") {
		_, _ = fmt.Fprintln(a.stderr, plaintext.LogLine(line)) // there is nowhere else to complain
	}
}

// someArguments accepts one argument or more.
func someArguments(cmd *cobra.Command, args []string) error {
	return arguments(max(len(args), 1))(cmd, args)
}
