package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/catalog-audit/catalog-audit/internal/cli/atomicfile"
	"github.com/catalog-audit/catalog-audit/internal/engine/config"
	"github.com/catalog-audit/catalog-audit/internal/render/plaintext"
	"github.com/catalog-audit/catalog-audit/internal/render/text"
	"github.com/catalog-audit/catalog-audit/pkg/audit"
)

// fixFlags are those of check, and two that take no default from a config file.
type fixFlags struct {
	*auditFlags
	out   *outputFlags
	write bool
	waive string
}

func (a *app) fixCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "fix SOURCE...",
		Short: "Print a patch that mends what check fails on",
		Long: `Print a patch for git apply that mends what check fails on, with the reasons on
standard error. Each edit was tried: nothing new fails with it, and no published
bundle loses a route. Published bundles, generated catalogs and CRDs are never
edited. The exit code is that of check after the edits.

SOURCE and the flags are those of check. -o FORMAT=FILE saves the report from
before the edits.`,
		Example: examples(
			"fix . --since origin/main | git apply",
			"fix . --since origin/main --write",
			"fix ./catalog --candidate ./bundle --write",
			`fix . --since origin/main --write --waive "No cluster sets this field."`,
		),
		Args: someArguments,
	}
	var f fixFlags
	cmd.Flags().BoolVar(&f.write, "write", false, "apply the patch, all of it or none")
	cmd.Flags().StringVar(&f.waive, "waive", "", "add the narrowest waivers for what no edit mends, with this `REASON`")
	f.auditFlags, f.out = declareCheck(cmd)
	cmd.Flag("output").Usage = "save the report as `FORMAT=FILE` (repeatable)"
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return a.fix(cmd, args, &f) }
	return cmd
}

func (a *app) fix(cmd *cobra.Command, args []string, f *fixFlags) error {
	options, outputs, err := a.prepare(cmd, f.auditFlags, f.out)
	switch {
	case err != nil:
		return err
	case len(f.out.given) == 0:
		outputs = nil
	case slices.ContainsFunc(outputs, func(o output) bool { return o.file == "" }):
		return usageError(cmd, "standard output is for the patch; send a report to a file, with -o FORMAT=FILE")
	}
	if cmd.Flags().Changed("waive") && (strings.TrimSpace(f.waive) == "" || f.waive == text.ReasonPlaceholder) {
		return usageError(cmd, "--waive needs a reason, which is saved with each waiver")
	}
	options.MoreSources = args[1:]
	stop := a.showProgress(&options)
	fixed, err := audit.Fix(cmd.Context(), args[0], audit.FixOptions{Options: options, Waive: f.waive})
	stop()
	if err := cmp.Or(err, cmd.Context().Err()); err != nil {
		return err
	}
	f.record(cmd, fixed.Before)
	if err := a.emit(outputs, f.out.all, reportWriter(fixed.Before)); err != nil {
		return err
	}
	if f.write {
		if err := writeWithin(f.writable(cmd, args), fixed.Files); err != nil {
			return fmt.Errorf("nothing was changed: %w", err)
		}
	}
	a.exitCode = exitCodeOf(fixed.After.Summary.Outcome)
	err = a.printPatch(fixed.Patch)
	for _, paragraph := range f.reasons(fixed) {
		a.say(paragraph)
	}
	return err
}

// printPatch changes no byte, unless a terminal would act on what a file holds.
func (a *app) printPatch(patch string) error {
	if terminalWidth(a.stdout) > 0 {
		var shown strings.Builder
		for line := range strings.Lines(patch) {
			shown.WriteString(plaintext.Line(strings.TrimRight(line, "\r\n")) + "\n")
		}
		patch = shown.String()
	}
	_, err := io.WriteString(a.stdout, patch)
	return err
}

// writable lists the files and folders that --write may change. A config file that was only found comes
// with a checkout, so neither it nor a candidate that it names may lead out of the working folder.
func (f *fixFlags) writable(cmd *cobra.Command, sources []string) []string {
	places := slices.Clone(sources)
	for _, source := range sources {
		if target, err := filepath.EvalSymlinks(source); err == nil { // a link into a repository is read at its target
			places = append(places, target)
		}
	}
	for _, candidate := range f.candidates {
		if cmd.Flags().Changed("candidate") || f.config != "" || !leadsOutside(candidate) {
			places = append(places, candidate)
		}
	}
	if f.waive != "" && (f.config != "" || !leadsOutside(config.DefaultName)) {
		places = append(places, cmp.Or(f.config, config.DefaultName))
	}
	return places
}

func writeWithin(places []string, files []audit.File) error {
	var changes []atomicfile.Change
	for _, file := range files {
		target, err := resolveWithin(places, file.Path)
		if err != nil {
			return fmt.Errorf("cannot write %s: %w", file.Path, err)
		}
		changes = append(changes, atomicfile.Change{Path: target, Old: file.Old, New: file.New})
	}
	return atomicfile.WriteAll(changes)
}

// resolveWithin finds the real path of a file that lies in one of some places. A place may itself be a link, as the user
// has named it. No link beneath it is followed: one may lead out, or to a published bundle.
func resolveWithin(places []string, path string) (string, error) {
	file, errFile := filepath.Abs(path)
	target, errTarget := followLinks(file)
	if err := cmp.Or(errFile, errTarget); err != nil {
		return "", err
	}
	refusal := errors.New("it lies outside SOURCE and the folders that --candidate names; to review the patch, leave out --write")
	for _, place := range places {
		place, errPlace := filepath.Abs(place)
		name, errName := filepath.Rel(place, file)
		root, errRoot := followLinks(place)
		switch {
		case cmp.Or(errPlace, errName, errRoot) != nil || !filepath.IsLocal(name):
		case target == filepath.Join(root, name):
			return target, nil
		default:
			refusal = fmt.Errorf("a symbolic link leads from there to %s", target)
		}
	}
	return "", refusal
}
