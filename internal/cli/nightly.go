package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/catalog-audit/catalog-audit/internal/engine"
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
		var file, refusal string
		err := a.auditing(flags, out, reportWriter, func(ctx context.Context, args []string, options audit.Options) (_ *result.Report, err error) {
			file = options.Baseline
			if last, err = a.lastNight(cmd, out, options); err != nil {
				return nil, err
			}
			if last == nil {
				options.Baseline = ""
			}
			if tonight, err = run(ctx, args, options); err == nil {
				refusal = engine.Succeed(tonight, last)
			}
			return tonight, err
		})(cmd, args)
		if err != nil { // a failure that reached no report must fail the next run again
			return err
		}
		return a.updateBaseline(file, tonight, refusal)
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

func (a *app) updateBaseline(file string, tonight *result.Report, refusal string) error {
	if refusal != "" {
		a.say("This report is not kept as the baseline, as " + refusal + ".")
		a.say(gapAdvice(tonight))
		return nil
	}
	if err := a.emit([]output{{format: "json", file: file}}, false, reportWriter(tonight)); err != nil {
		return err
	}
	if tonight.Summary.FirstNight {
		a.say(gapAdvice(tonight))
		a.say("There was no " + file + ", so this is the first night. This report is kept there as the baseline.")
	} else {
		a.say("This report is kept as the baseline in " + file + ".")
	}
	return nil
}

// gapAdvice names the first few waivers that would let the baseline be replaced. It is empty if none is needed.
func gapAdvice(r *result.Report) string {
	const atMost = 5
	waivers := engine.GapWaivers(r)
	if len(waivers) == 0 {
		return ""
	}
	lines := []string{"No run replaces the baseline until all is checked. For what is lost for good, add to the waivers in .catalog-audit.yaml:"}
	for _, w := range waivers[:min(len(waivers), atMost)] {
		line := "- {"
		for _, field := range [][2]string{{"package", w.Package}, {"from", w.From}, {"to", w.To}, {"rule", w.Rule}} {
			if field[1] != "" {
				line += fmt.Sprintf("%s: %+q, ", field[0], field[1])
			}
		}
		lines = append(lines, line+"reason: It cannot be read.}")
	}
	if len(waivers) > atMost {
		lines = append(lines, fmt.Sprintf("and %d more.", len(waivers)-atMost))
	}
	if r.Settings.FailOn == result.FailOnNever {
		lines = append(lines, "Such waivers do not apply under --fail-on never.")
	}
	return strings.Join(lines, "\n")
}
