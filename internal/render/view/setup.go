package view

import (
	"fmt"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// SetupWords names the config file and the filters of a run. It is empty if there are none.
func SetupWords(s result.Settings) string {
	only := func(lead, noun string, names []string) string {
		return say.If(len(names) > 0, lead+say.Agree(len(names), noun+" ", noun+"s ")+say.List(names, 0)+".")
	}
	return say.Join(" ", only("Only ", "package", s.Packages), only("Only in ", "channel", s.Channels),
		say.If(len(s.Edges) > 0, "Only upgrades by "+say.List(s.Edges, 0)+"."),
		say.If(s.Chosen, "Only upgrades that OLM takes by itself."), ConfigWords(s.Config))
}

// ConfigWords names the config file that the run obeyed, if any.
func ConfigWords(c result.Config) string {
	return say.If(c.File != "", "Config: "+c.File+say.If(c.Commit != "", fmt.Sprintf(", with its settings as of %.12s", c.Commit))+".")
}

// Cautions tells a reviewer, before the findings, what keeps a change from being checked in full:
// changed packages that a filter hides, edits to the config file, and new waivers.
func Cautions(r *result.Report) []string {
	hidden, config := r.Summary.HiddenChanges, r.Settings.Config
	effect := "This run obeys the edit, because --config names the file."
	if config.Commit != "" {
		effect = "This run ignores the edit, unless --config names the file."
	}
	fresh := lists.Filter(r.Waivers, func(w result.Waiver) bool { return w.New })
	return slices.Concat(say.NonEmpty(
		say.If(len(hidden) > 0, "Not checked: a filter hides the changes to "+say.Agree(len(hidden), "package ", "packages ")+say.List(hidden, 0)+"."),
		say.If(len(config.Edited) > 0, "The change edits "+say.List(config.Edited, 0)+" of "+config.File+". "+effect),
	), lists.Map(fresh, func(w result.Waiver) string { return "New waiver (" + string(w.Status) + "): " + WaiverWords(w) }))
}

// SetupLines is for the formats that have no summary of their own.
func SetupLines(r *result.Report) []string {
	return slices.Concat(say.NonEmpty(FoundWords(r), SetupWords(r.Settings)), Cautions(r))
}
