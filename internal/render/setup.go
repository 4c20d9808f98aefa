package render

import (
	"fmt"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/render/screen"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// setupWords names the config file and the filters of a run. It is empty if there are none.
func setupWords(s result.Settings) string {
	only := func(lead, noun string, names []string) string {
		return when(len(names) > 0, lead+agree(len(names), noun+" ", noun+"s ")+listed(names, 0)+".")
	}
	return joined(" ", only("Only ", "package", s.Packages), only("Only in ", "channel", s.Channels),
		when(len(s.Edges) > 0, "Only upgrades by "+listed(s.Edges, 0)+"."),
		when(s.Chosen, "Only upgrades that OLM takes by itself."), configWords(s.Config))
}

func configWords(c result.Config) string {
	return when(c.File != "", "Config: "+c.File+when(c.Commit != "", fmt.Sprintf(", with its settings as of %.12s", c.Commit))+".")
}

// cautions tells a reviewer, before the findings, what keeps a change from being checked in full:
// changed packages that a filter hides, edits to the config file, and new waivers.
func cautions(r *result.Report) []string {
	hidden, config := r.Summary.HiddenChanges, r.Settings.Config
	effect := "This run obeys the edit, because --config names the file."
	if config.Commit != "" {
		effect = "This run ignores the edit, unless --config names the file."
	}
	fresh := lists.Filter(r.Waivers, func(w result.Waiver) bool { return w.New })
	return slices.Concat(nonEmpty(
		when(len(hidden) > 0, "Not checked: a filter hides the changes to "+agree(len(hidden), "package ", "packages ")+listed(hidden, 0)+"."),
		when(len(config.Edited) > 0, "The change edits "+listed(config.Edited, 0)+" of "+config.File+". "+effect),
	), lists.Map(fresh, func(w result.Waiver) string { return "New waiver (" + string(w.Status) + ") for " + waiverWords(w) }))
}

// setupLines is for the formats that have no summary of their own.
func setupLines(r *result.Report) []string {
	return slices.Concat(nonEmpty(foundWords(r), setupWords(r.Settings)), cautions(r))
}

// cautions are never left out to save room, as a long list could otherwise hide one.
func (t *terminal) cautions() {
	for _, line := range cautions(t.r) {
		t.Item(0, screen.Yellow, "%s", line)
	}
}

func (c *comment) cautions() {
	c.add("the new waivers and the changes that were not checked", c.list("For reviewers", cautions(c.r), 0))
}
