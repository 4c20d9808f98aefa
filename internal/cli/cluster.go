package cli

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/catalog-audit/catalog-audit/internal/cli/atomicfile"
	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/pkg/audit"
	"github.com/catalog-audit/catalog-audit/pkg/report"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

func (a *app) clusterCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "cluster [SOURCE...]",
		Short: "Show which of a cluster's upgrades will fail, and what to do first",
		Long: `Judge the upgrades of the operators that a cluster has installed, against its
real CRDs and objects, and print the commands that clear each blocker. It only
gets and lists, and runs none of them. With no SOURCE, it pulls the cluster's
own catalogs. The platform is the cluster's, unless a flag names another.

` + aboutSource,
		Example: examples(
			"cluster",
			"cluster --context staging --to-openshift 4.20",
			"# Read the cluster in one place, and judge it where the catalog is:",
			"cluster --offline --save cluster.yaml",
			"cluster ./catalog --from cluster.yaml",
		),
	}
	flags, out := newAuditFlags(cmd), declareOutput(cmd, report.Formats())
	var on audit.ClusterOptions
	var save string
	var from []string
	cmd.Flags().StringVar(&on.Kubeconfig, "kubeconfig", "", "find the cluster in `FILE` (default as kubectl does)")
	cmd.Flags().StringVar(&on.Context, "context", "", "use the kubeconfig's context `NAME`")
	cmd.Flags().StringArrayVar(&from, "from", nil, "read the dump in `PATH`, a file or folder, and no cluster (repeatable)")
	cmd.Flags().StringVar(&save, "save", "", "write what was read to `FILE`, for use with --from")
	cmd.Flags().StringVar(&on.ToOpenShift, "to-openshift", "", "plan the move to the OpenShift `RELEASE`, whose catalog SOURCE is")
	completeWith(cmd, "to-openshift", release.OpenShifts()...)
	out.declareAll(cmd)
	flags.declareCatalog(cmd)
	flags.declareOwnPlatform(cmd)
	flags.declareOutcome(cmd)
	cmd.Flags().StringVar(&flags.options.Baseline, "baseline", "", "fail only on what is new since `SOURCE`, a saved JSON report or a catalog; with --to-openshift, a catalog is today's")
	flags.declareAccess(cmd)
	cmd.Flags().Lookup("offline").Usage = "dial no registry: use only inline objects, folders and the cache"
	cmd.RunE = a.auditing(flags, out, reportWriter, func(ctx context.Context, sources []string, options audit.Options) (audited *result.Report, err error) {
		on.Options = options
		if cmd.Flags().Changed("from") {
			if len(from) == 0 || slices.Contains(from, "") {
				return nil, usageError(cmd, "--from is empty")
			}
			on.From, on.MoreFrom = from[0], from[1:]
		}
		if save == "" {
			return audit.Cluster(ctx, sources, on)
		}
		if err := a.checkSave(ctx, save, out); err != nil {
			return nil, err
		}
		// The dump is written as it is read, so an error of the audit must not pass for one of the file.
		written := atomicfile.WritePrivate(save, func(w io.Writer) error {
			on.Save = w
			audited, err = audit.Cluster(ctx, sources, on)
			return err
		})
		if err == nil {
			err = written
		}
		return audited, err
	})
	return cmd
}

func (a *app) checkSave(ctx context.Context, file string, out *outputFlags) error {
	outputs, _ := out.parse() // they have been checked
	if err := checkDestination(file, slices.DeleteFunc(outputs, func(o output) bool { return o.file == "" })); err != nil || file == "-" {
		return fmt.Errorf("--save %s: name a file of its own, in the folder %s", file, filepath.Dir(file))
	}
	for _, in := range a.inputs {
		if a.reads(ctx, in, file) {
			return fmt.Errorf("--save %s would overwrite the input (%s %s); name another file", file, in.role, in.name)
		}
	}
	return nil
}
