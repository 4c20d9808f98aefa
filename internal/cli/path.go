package cli

import (
	"cmp"
	"encoding/json"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/catalog-audit/catalog-audit/internal/render"
	"github.com/catalog-audit/catalog-audit/internal/render/jsonfmt"
	"github.com/catalog-audit/catalog-audit/internal/render/text"
	"github.com/catalog-audit/catalog-audit/pkg/audit"
	"github.com/catalog-audit/catalog-audit/pkg/report"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

func (a *app) pathCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "path SOURCE FROM",
		Short: "Find the way from a bundle to the channel head",
		Long: `Find the way from a bundle to the head of each channel that lists it, around
rejected upgrades. Where there is none, name what blocks it and an edit that
would open one. To ask about one channel only, pass --channel.

It exits with 1 if the bundle is stranded in any of those channels, under any
OLM or OpenShift release that is judged. Otherwise it exits with 3 if a route
has an upgrade that could not be checked.

` + aboutSource,
		Example: examples("path ./catalog widgets.v1.0.0", "path ./catalog 1.0.0 --package widgets --channel stable --olm v0"),
		Args:    arguments(2),
	}
	flags := newAuditFlags(cmd)
	out := declareOutput(cmd, []report.Format{{Name: "table", Description: "the route, hop by hop"}, {Name: "json", Description: "the same, for scripts"}})
	out.declareAll(cmd)
	flags.declareCatalog(cmd)
	flags.declareChannel(cmd)
	flags.declareCluster(cmd)
	flags.declareChange(cmd)
	flags.declareAccess(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		options, outputs, err := a.prepare(cmd, flags, out)
		if err != nil {
			return err
		}
		stop := a.showProgress(&options)
		routes, err := audit.Path(cmd.Context(), args[0], args[1], options)
		stop()
		if err := cmp.Or(err, cmd.Context().Err()); err != nil {
			return err
		}
		a.exitCode = exitCodeOfRoutes(routes)
		settings := result.Settings{Config: flags.configRead, Packages: options.Packages, Channels: options.Channels}
		return a.emit(outputs, out.all, func(w io.Writer, format string, style report.Style) error {
			if format == "table" {
				return text.Routes(w, routes, settings, render.Style(style))
			}
			return writeJSON(w, struct {
				SchemaVersion int            `json:"schemaVersion"`
				Config        result.Config  `json:"config,omitzero"`
				Packages      []string       `json:"packages,omitempty"`
				Channels      []string       `json:"channels,omitempty"`
				Routes        []result.Route `json:"routes"`
			}{result.SchemaVersion, settings.Config, settings.Packages, settings.Channels, routes})
		})
	}
	return cmd
}

// exitCodeOfRoutes goes by the worst route, since a cluster follows one channel, and cannot use the route of another.
func exitCodeOfRoutes(routes []result.Route) int {
	code := exitPass
	for _, route := range routes {
		switch {
		case route.Status == result.NoRoute:
			return exitFail
		case slices.ContainsFunc(route.Steps, func(s result.Step) bool { return s.Verdict == result.Unknown }):
			code = exitIncomplete
		}
	}
	return code
}

func writeJSON[T any](w io.Writer, value T) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	_, err = w.Write(append(jsonfmt.Layout{Levels: 5}.Append(nil, data), '\n'))
	return err
}
