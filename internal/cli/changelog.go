package cli

import (
	"github.com/spf13/cobra"

	"github.com/catalog-audit/catalog-audit/pkg/audit"
)

func (a *app) changelogCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "changelog {OLD NEW | SOURCE FROM TO}",
		Short: "Write migration notes in Markdown",
		Long: "Write the migration notes for an upgrade in Markdown: what breaks, what moved,\nand what is deprecated.\n\n" +
			aboutPair + " Or name a catalog and two of its bundles.",
		Example: examples("changelog ./bundle-1.0.0 ./bundle-1.1.0 > MIGRATION.md", "changelog ./catalog widgets.v1.0.0 widgets.v1.1.0 --all"),
		Args:    arguments(2, 3),
	}
	var notes audit.ChangelogOptions
	flags := newAuditFlags(cmd)
	cmd.Flags().BoolVar(&notes.All, "all", false, "also list new fields and other changes that break nothing")
	flags.declareCatalog(cmd)
	flags.declareAccess(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		options, err := a.settle(cmd, flags)
		if err != nil {
			return err
		}
		notes.Access, notes.Packages = options.Access, options.Packages
		if len(args) == 3 {
			notes.Catalog, args = args[0], args[1:]
		}
		return audit.Changelog(cmd.Context(), a.stdout, args[0], args[1], notes)
	}
	return cmd
}
