package cli

import (
	"cmp"
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/catalog-audit/catalog-audit/pkg/audit"
	"github.com/catalog-audit/catalog-audit/pkg/report"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

const aboutSource = `SOURCE is a catalog image (docker://REF, a bare reference, oci:, oci-archive:,
docker-archive:), a folder, a file, or - for standard input. It may also be an
opm template, a folder of bundle folders, or a repository: one with operators/,
one with a product's catalogs, or an operator's own.`

func (a *app) checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check SOURCE...",
		Short: "Show which of a catalog's upgrades would be rejected",
		Long:  "Judge every upgrade that a catalog offers, and write the matrix.\n\n" + aboutSource,
		Example: examples(
			"check registry.example.com/catalog:latest",
			"check ./catalog --package widgets --bundles ./bundles --offline",
			"check ./catalog -o table -o html=report.html -o json=report.json",
			"# Fail only on what a change breaks, or an unpublished bundle would:",
			"check . --since origin/main",
			"check . --released v1.2.0",
			"check ./catalog --baseline registry.example.com/catalog:latest",
			"check registry.example.com/catalog:latest --candidate ./bundle",
		),
		Args: someArguments,
	}
	flags, out := declareCheck(cmd)
	cmd.RunE = a.nightly(cmd, flags, out, func(ctx context.Context, args []string, options audit.Options) (*result.Report, error) {
		options.MoreSources = args[1:]
		return audit.Check(ctx, args[0], options)
	})
	return cmd
}

func declareCheck(cmd *cobra.Command) (*auditFlags, *outputFlags) {
	flags, out := newAuditFlags(cmd), declareOutput(cmd, report.Formats())
	out.declareAll(cmd)
	flags.declareCatalog(cmd)
	flags.declareChannel(cmd)
	flags.declareEdges(cmd)
	flags.declareCluster(cmd)
	flags.declareOutcome(cmd)
	flags.declareWarn(cmd)
	flags.declareChange(cmd)
	flags.declareAccess(cmd)
	return flags, out
}

func (a *app) explainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain SOURCE FROM TO",
		Short: "Show one upgrade in full, with proofs and the fix",
		Long: "Show one upgrade in full: each gate, every finding with its proof, and\nwhat to do. " +
			"FROM and TO are bundle names, or versions with --package.\n\n" + aboutSource,
		Example: examples(
			"explain ./catalog widgets.v1.0.0 widgets.v1.1.0",
			"explain ./catalog 1.0.0 1.1.0 --package widgets --olm v0",
		),
		Args: arguments(3),
	}
	flags, out := newAuditFlags(cmd), declareOutput(cmd, report.Formats())
	out.declareAll(cmd)
	flags.declareCatalog(cmd)
	flags.declareCluster(cmd)
	flags.declareOutcome(cmd)
	flags.declareWarn(cmd)
	flags.declareChange(cmd)
	flags.declareAccess(cmd)
	cmd.RunE = a.auditing(flags, out, edgeWriter, func(ctx context.Context, args []string, options audit.Options) (*result.Report, error) {
		return audit.Explain(ctx, args[0], args[1], args[2], options)
	})
	return cmd
}

func edgeWriter(r *result.Report) writer {
	return func(w io.Writer, format string, style report.Style) error {
		if format == "table" {
			return report.WriteEdge(w, r, style)
		}
		return report.Write(w, r, format, style)
	}
}

const aboutPair = "OLD and NEW are each a CRD file, a folder of CRDs, a bundle folder or a bundle\nimage."

func (a *app) diffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Judge the upgrade between any two bundles or sets of CRDs",
		Long:  "Judge the upgrade between any two bundles or sets of CRDs, with no catalog.\n\n" + aboutPair,
		Example: examples(
			"diff old-crd.yaml new-crd.yaml",
			"diff registry.example.com/widgets-bundle:1.0.0 ./bundle --fail-on breaking",
		),
		Args: arguments(2),
	}
	flags, out := newAuditFlags(cmd), declareOutput(cmd, report.Formats())
	out.declareAll(cmd)
	flags.declareCluster(cmd)
	flags.declareOutcome(cmd)
	flags.declareWarn(cmd)
	flags.declareAccess(cmd)
	cmd.RunE = a.auditing(flags, out, reportWriter, func(ctx context.Context, args []string, options audit.Options) (*result.Report, error) {
		return audit.Diff(ctx, args[0], args[1], options)
	})
	return cmd
}

// auditing is the body of a command that ends in a report.
func (a *app) auditing(
	flags *auditFlags, out *outputFlags, writerOf func(*result.Report) writer,
	run func(ctx context.Context, args []string, options audit.Options) (*result.Report, error),
) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		options, outputs, err := a.prepare(cmd, flags, out)
		if err != nil {
			return err
		}
		stop := a.showProgress(&options)
		audited, err := run(cmd.Context(), args, options)
		stop()
		// What an interruption cut short must not be reported, or replace the last report.
		if err := cmp.Or(err, cmd.Context().Err()); err != nil {
			return err
		}
		flags.record(cmd, audited)
		return a.conclude(audited, outputs, out.all, writerOf(audited))
	}
}

// record puts in a report the settings of which only the command line knows.
func (f *auditFlags) record(cmd *cobra.Command, r *result.Report) {
	r.Settings.Inputs.Config, r.Settings.Inputs.Extensions, r.Settings.Config = f.config, f.namedExtensions(cmd), f.configRead
}

func (a *app) prepare(cmd *cobra.Command, flags *auditFlags, out *outputFlags) (audit.Options, []output, error) {
	options, err := a.settle(cmd, flags)
	if err != nil {
		return options, nil, err
	}
	outputs, err := out.parse()
	if err != nil {
		return options, nil, err
	}
	a.inputs = auditInputs(cmd, flags)
	return options, outputs, a.refuseOverwrite(cmd.Context(), outputs)
}
