// Package cli is the command line: flags, the config file, progress and exit codes.
package cli

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/catalog-audit/catalog-audit/internal/render/plaintext"
	"github.com/catalog-audit/catalog-audit/internal/version"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

const program = "catalog-audit"

// The exit codes.
const (
	exitPass       = 0
	exitFail       = 1
	exitError      = 2
	exitIncomplete = 3
	// ExitInterrupted is for a run whose context was cancelled. The caller tells the user.
	ExitInterrupted = 130
)

// app is one run of the program.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	bar            *progressBar // nil unless one is showing
	exitCode       int
	inputs         []input // what the command reads
}

// Run runs the program with the arguments after its name, and returns the exit code.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{stdin: stdin, stdout: stdout, stderr: stderr}
	root := a.rootCommand()
	root.SetArgs(append([]string{}, args...)) // cobra takes nil for os.Args
	err := root.ExecuteContext(ctx)
	switch {
	case err != nil && ctx.Err() != nil:
		return ExitInterrupted
	case err != nil:
		a.sayError(err)
		return exitError
	}
	return a.exitCode
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   program,
		Short: "Find the upgrades in an OLM catalog that would be rejected",
		Long: `Find the upgrades in an OLM catalog that would be rejected.

It walks every channel of a File-Based Catalog, and judges each upgrade as OLM
and the Kubernetes API server would: by its CRDs, immutable fields, install
modes and dependencies, and by whether the new bundle can be installed.

Exit codes: 0 nothing fails, 1 something fails, 2 bad usage or an unreadable
catalog, 3 nothing fails but some upgrade could not be checked.`,
		Example: examples("check ./catalog", "explain ./catalog widgets.v1.0.0 widgets.v1.1.0", "diff old-crd.yaml new-crd.yaml"),
		Version: version.Tool().Version,
		RunE:    showHelp, Args: subcommandOnly,
		SilenceErrors: true, SilenceUsage: true,
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetFlagErrorFunc(flagError)
	root.AddCommand(
		a.checkCommand(), a.fixCommand(), a.explainCommand(), a.pathCommand(), a.clusterCommand(), a.diffCommand(), a.changelogCommand(),
		a.renderCommand(), a.rulesCommand(), a.cacheCommand(), a.versionCommand(),
	)
	addCompletion(root)
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"})
	help.Example = examples("help check")
	return root
}

// examples lays out command lines for a command's help.
func examples(lines ...string) string {
	for i, line := range lines {
		lines[i] = "  " + line
		if !strings.HasPrefix(line, "#") {
			lines[i] = "  " + program + " " + line
		}
	}
	return strings.Join(lines, "\n")
}

// say writes to stderr. A message may quote a catalog, so it is made plain text.
func (a *app) say(message string) {
	out := a.stderr
	if a.bar != nil {
		out = a.bar.above()
	}
	lead := program + ": "
	for line := range strings.Lines(message) {
		_, _ = fmt.Fprintln(out, plaintext.LogLine(lead+plaintext.Line(strings.TrimRight(line, "\n")))) // there is nowhere else to complain
		lead = "  "
	}
}

func (a *app) warn(message string) { a.say("warning: " + message) }

func exitCodeOf(outcome result.Outcome) int {
	switch outcome {
	case result.Pass:
		return exitPass
	case result.Fail:
		return exitFail
	default:
		return exitIncomplete
	}
}
