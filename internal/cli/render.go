package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/catalog-audit/catalog-audit/pkg/report"
)

func (a *app) renderCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "render REPORT.json",
		Short: "Write a saved report in another format",
		Long: `Write a saved report in another format, with the bytes and the exit code of
the run that made it. Give - to read standard input.`,
		Example: examples("render report.json", "render report.json -o html=report.html -o markdown"),
		Args:    arguments(1),
	}
	out := declareOutput(cmd, report.Formats())
	out.declareAll(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		outputs, err := out.parse()
		if err != nil {
			return err
		}
		a.inputs = []input{{role: "the report", name: args[0]}}
		if err := a.refuseOverwrite(cmd.Context(), outputs); err != nil {
			return err
		}
		saved, err := a.readReport(args[0])
		if err != nil {
			return err
		}
		return a.conclude(saved, outputs, out.all, reportWriter(saved))
	}
	return cmd
}

func (a *app) readReport(path string) (*report.Report, error) {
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
