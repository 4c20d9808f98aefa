package report_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/catalog-audit/catalog-audit/pkg/report"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// configured is a report with a config file, filters, a hidden change and a new waiver.
func configured() *result.Report {
	r := sample()
	r.Settings.Packages, r.Settings.Channels = []string{"widgets"}, []string{"stable"}
	r.Settings.Config = result.Config{File: "audit", Commit: "0123456789abcdef", Edited: []string{"enable", "preflightOff"}}
	r.Summary.HiddenChanges = []string{"gizmos", "sprockets"}
	r.Waivers = append(r.Waivers, result.Waiver{Package: "cogs", Reason: "Agreed", New: true, Status: result.WaiverUsed})
	return r
}

func TestEveryFormatForPeopleTellsHowTheRunWasSetUp(t *testing.T) {
	change := configured()
	change.Baseline = &result.Catalog{Since: "main", Commit: "0123456789abcdef"}
	for _, r := range []*result.Report{configured(), change} {
		for _, format := range []string{"table", "markdown", "sarif", "junit", "github", "mermaid"} {
			text := strings.Join(strings.Fields(strings.ReplaceAll(written(t, r, format, report.Style{}), `\`, "")), " ")
			for _, want := range []string{
				"Only package widgets. Only in channel stable. Config: audit, with its settings as of 0123456789ab.",
				"a filter hides the changes to packages gizmos and sprockets.",
				"The change edits enable and preflightOff of audit. This run ignores the edit",
				"New waiver (used): package cogs: Agreed.",
			} {
				if !strings.Contains(text, want) {
					t.Errorf("%s lacks %q", format, want)
				}
			}
		}
	}
}

func TestNewWaiversComeBeforeTheFindings(t *testing.T) {
	for _, format := range []string{"table", "markdown", "github"} {
		lines := strings.Split(written(t, configured(), format, report.Style{}), "\n")
		if at := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "New waiver") }); at < 0 || at > 8 {
			t.Errorf("%s has the new waiver on line %d", format, at+1)
		}
	}
}
