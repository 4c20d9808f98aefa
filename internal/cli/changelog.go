package cli

import (
	"github.com/spf13/cobra"

	"github.com/catalog-audit/catalog-audit/pkg/audit"
)

func (a *app) changelogCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "changelog {REPOSITORY | OLD NEW | SOURCE FROM TO}",
		Short: "Write migration notes in Markdown",
		Long: "Write the migration notes for an upgrade in Markdown: what breaks, what moved,\nand what is deprecated.\n\n" +
			aboutPair + " Or name a catalog and two of its bundles. In an operator's own\nrepository, the notes go from the released version to the work tree, or between two git refs.",
		Example: examples("changelog . > MIGRATION.md", "changelog ./bundle-1.0.0 ./bundle-1.1.0 > MIGRATION.md", "changelog ./catalog widgets.v1.0.0 widgets.v1.1.0 --all"),
		Args:    arguments(1, 2, 3),
	}
	var notes audit.ChangelogOptions
	flags := newAuditFlags(cmd)
	cmd.Flags().BoolVar(&notes.All, "all", false, "also list new fields and other changes that break nothing")
	cmd.Flags().StringVar(&flags.options.Released, "released", "", "start from the git `REF` (default the highest version tag)")
	cmd.Flags().StringVar(&flags.options.Since, "since", "", "start from the git tag `REF`, or from where HEAD left that branch")
	flags.declareCatalog(cmd)
	flags.declareAccess(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		options, err := a.settle(cmd, flags)
		if err != nil {
			return err
		}
		notes.Access, notes.Packages = options.Access, options.Packages
		if len(args) == 1 {
			notes.Released, notes.Since, args = options.Released, options.Since, append(args, "", "")
		} else if given := cmd.Flags().Changed; given("released") || given("since") {
			return usageError(cmd, "--released and --since take one argument, an operator's own repository")
		}
		if len(args) == 3 {
			notes.Catalog, args = args[0], args[1:]
		}
		return audit.Changelog(cmd.Context(), a.stdout, args[0], args[1], notes)
	}
	return cmd
}
