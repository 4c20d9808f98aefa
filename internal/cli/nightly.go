package cli

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/catalog-audit/catalog-audit/pkg/audit"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// auditor is the work of a command that ends in a report.
type auditor = func(ctx context.Context, args []string, options audit.Options) (*result.Report, error)

// nightly is auditing with --update-baseline. That flag takes no default from a config file, since it writes.
func (a *app) nightly(cmd *cobra.Command, flags *auditFlags, out *outputFlags, run auditor) func(*cobra.Command, []string) error {
	update := cmd.Flags().Bool("update-baseline", false, "replace the --baseline FILE.json with this run's report, if everything was checked")
	return func(cmd *cobra.Command, args []string) error {
		if !*update {
			return a.auditing(flags, out, reportWriter, run)(cmd, args)
		}
		var tonight, last *result.Report
		var file string
		err := a.auditing(flags, out, reportWriter, func(ctx context.Context, args []string, options audit.Options) (_ *result.Report, err error) {
			file = options.Baseline
			if last, err = a.lastNight(cmd, out, options); err != nil {
				return nil, err
			}
			if last == nil {
				options.Baseline = ""
			}
			if tonight, err = run(ctx, args, options); err == nil && last == nil {
				failNothing(tonight)
			}
			return tonight, err
		})(cmd, args)
		if err != nil { // a failure that reached no report must fail the next run again
			return err
		}
		return a.updateBaseline(file, last, tonight)
	}
}

// lastNight reads the baseline, and refuses one that must not be replaced. It is nil on the first night.
func (a *app) lastNight(cmd *cobra.Command, out *outputFlags, options audit.Options) (*result.Report, error) {
	file := options.Baseline
	outputs, _ := out.parse() // they were parsed before the audit began
	switch {
	case filepath.Ext(file) != ".json":
		return nil, usageError(cmd, "--update-baseline needs --baseline FILE.json")
	case len(options.Candidates) > 0 || options.Since != "":
		return nil, usageError(cmd, "--update-baseline keeps a report of the whole catalog, so it takes no --candidate or --since")
	case !cmd.Flags().Changed("baseline") && !cmd.Flags().Changed("config") && leadsOutside(file):
		return nil, usageError(cmd, "--update-baseline would write to %s, outside the config file's folder; to allow that, give --baseline on the command line", file)
	}
	if err := checkDestination(file, outputs); err != nil {
		return nil, usageError(cmd, "--update-baseline cannot write %s: %v", file, err)
	}
	if _, err := os.Stat(file); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	last, err := a.readReport(file)
	if err != nil {
		return nil, usageError(cmd, "--update-baseline replaces only a saved report: %v", err)
	}
	return last, nil
}

// failNothing is for the first night, when nothing is new. Unlike --fail-on never, it leaves a run incomplete.
func failNothing(r *result.Report) {
	for _, p := range r.Packages {
		for i := range p.Edges {
			p.Edges[i].Fails = false
		}
	}
	r.Settings.FailOn, r.Summary.Failing, r.Summary.Outcome = result.FailOnNever, 0, result.Pass
	if leavesUnchecked(r) {
		r.Summary.Outcome = result.Incomplete
	}
}

// leavesUnchecked looks past the outcome, in which a failure hides an upgrade that could not be checked.
func leavesUnchecked(r *result.Report) bool {
	isGap := func(p result.Problem) bool { return p.Unchecked && !p.Waived }
	return r.Summary.Outcome == result.Incomplete || slices.ContainsFunc(r.Problems, isGap) || slices.ContainsFunc(r.Packages, func(p result.Package) bool {
		return slices.ContainsFunc(p.Problems, isGap) || slices.ContainsFunc(p.Edges, func(e result.Edge) bool { return e.Unchecked() && !e.Waived })
	})
}

// coversLess reports whether filters leave out something that an earlier run had.
func coversLess(now, then result.Settings) bool {
	narrower := func(now, then []string) bool {
		return len(now) > 0 && (len(then) == 0 || slices.ContainsFunc(then, func(name string) bool { return !slices.Contains(now, name) }))
	}
	return narrower(now.Packages, then.Packages) || narrower(now.Channels, then.Channels) || narrower(now.Edges, then.Edges) || now.Chosen && !then.Chosen
}

func (a *app) updateBaseline(file string, last, tonight *result.Report) error {
	var why string
	switch {
	case leavesUnchecked(tonight):
		why = "something could not be checked"
	case last != nil && coversLess(tonight.Settings, last.Settings):
		why = "its filters leave out a part of what " + file + " holds; to start anew with them, delete that file"
	}
	if why != "" {
		a.say("This report is not kept as the baseline, as " + why + ".")
		if tonight.Summary.Outcome == result.Pass {
			a.exitCode = exitCodeOf(result.Incomplete)
		}
		return nil
	}
	if err := a.emit([]output{{format: "json", file: file}}, false, reportWriter(tonight)); err != nil {
		return err
	}
	if last == nil {
		a.say("There was no " + file + ", so nothing counts as new. This report is kept there as the baseline.")
	} else {
		a.say("This report is kept as the baseline in " + file + ".")
	}
	return nil
}
