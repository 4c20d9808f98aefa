package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/catalog-audit/catalog-audit/internal/assess/fold"
	"github.com/catalog-audit/catalog-audit/pkg/report"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

func (a *app) renderCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "render REPORT.json",
		Short: "Write a saved report in another format",
		Long: `Write a saved report in another format, with the bytes and the exit code of
the run that made it. Give - to read standard input.

With --package, the totals and the exit code are those of that part. --split
writes a file for each package, html unless -o says otherwise, and an index.`,
		Example: examples("render report.json", "render report.json -o html=report.html -o markdown",
			"render report.json --package widgets", "render report.json --split site"),
		Args: arguments(1),
	}
	out := declareOutput(cmd, report.Formats())
	out.declareAll(cmd)
	packages := cmd.Flags().StringSlice("package", nil, "only the package `NAME` (repeatable)")
	dir := cmd.Flags().String("split", "", "write a file for each package, and an index, into `DIR`")
	read := func(path string) (*result.Report, error) {
		saved, err := a.readReport(path)
		if err != nil || len(*packages) == 0 {
			return saved, err
		}
		return fold.Narrow(saved, *packages...)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		a.inputs = []input{{role: "the report", name: args[0]}}
		if cmd.Flags().Changed("package") && len(*packages) == 0 || cmd.Flags().Changed("split") && *dir == "" {
			return errors.New("--package and --split cannot be empty")
		}
		if *dir != "" {
			formats, err := out.splitFormats()
			if err != nil {
				return err
			}
			saved, err := read(args[0])
			if err != nil {
				return err
			}
			return a.split(cmd.Context(), saved, *dir, formats, report.Style{All: out.all})
		}
		outputs, err := out.parse()
		if err != nil {
			return err
		}
		if err := a.refuseOverwrite(cmd.Context(), outputs); err != nil {
			return err
		}
		saved, err := read(args[0])
		if err != nil {
			return err
		}
		return a.conclude(saved, outputs, out.all, reportWriter(saved))
	}
	return cmd
}

func (a *app) readReport(path string) (*result.Report, error) {
	in, name := a.stdin, "standard input"
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		in, name = file, path
	}
	saved, err := report.Read(in)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return saved, nil
}
