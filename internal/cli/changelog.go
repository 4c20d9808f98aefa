package cli

import (
	"github.com/spf13/cobra"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/input/source"
	"github.com/catalog-audit/catalog-audit/internal/render/changelog"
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
	var notes changelog.Options
	flags := newAuditFlags(cmd)
	cmd.Flags().BoolVar(&notes.All, "all", false, "also list new fields and other changes that break nothing")
	flags.declareCatalog(cmd)
	flags.declareAccess(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		options, err := a.settle(cmd, flags)
		if err != nil {
			return err
		}
		sources, err := source.Open(cmd.Context(), source.Access(options.Access))
		if err != nil {
			return err
		}
		defer sources.Close()
		var from, to source.Side
		if len(args) == 2 {
			from, to, err = sources.Pair(cmd.Context(), args[0], args[1])
		} else {
			from, to, err = sources.CatalogPair(cmd.Context(), args[0], options.Packages, args[1], args[2])
		}
		if err != nil {
			return err
		}
		return changelog.Write(a.stdout, releaseOf(from), releaseOf(to), notes)
	}
	return cmd
}

func releaseOf(side source.Side) changelog.Release {
	release := changelog.Release{Name: side.Label}
	for _, c := range side.CRDs {
		release.CRDs = append(release.CRDs, (*crd.CRD)(c))
	}
	return release
}
