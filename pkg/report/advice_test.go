package report_test

import (
	"strings"
	"testing"

	"github.com/catalog-audit/catalog-audit/internal/assess/fold"
	"github.com/catalog-audit/catalog-audit/pkg/report"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// widgetsPatch has a line that would end a plain fence.
const widgetsPatch = "--- a/csv.yaml\n+++ b/csv.yaml\n@@ -7,1 +7,2 @@\n ```\n+  replaces: widgets.v1.3.0\n"

// advised gives widgets an edit and a trade, and gizmos an entry for its next bundle.
func advised(r *result.Report) *result.Report {
	r.Edits = []result.Edit{
		{Package: "gizmos", Summary: "Give the next bundle a skipRange.", Mends: []string{"gizmos.v1 is stranded"},
			Next: &result.Suggestion{Entry: "gizmos.v3", Channel: "stable", Replaces: "gizmos.v2", SkipRange: "<2.0.0", Verdict: ok}},
		{Package: "widgets", File: "csv.yaml", Line: 8, Root: ".", Summary: "Let 2.0.0 replace 1.3.0.", Patch: widgetsPatch,
			Render: []string{"catalog.yaml"}, Mends: []string{"1.3.0 is stranded"}, Remaining: 1},
	}
	r.Unmended = []result.Unmended{{Package: "widgets", Trade: "Remove the skipRange.", Gains: []string{"an upgrade fails"}, Loses: []string{"1.0.0 loses its route"}}}
	return r
}

func TestEveryFormatTellsAnEditInTheSameWords(t *testing.T) {
	texts := []string{explained(t, advised(only(widgets(), 4)))}
	for _, format := range []string{"table", "markdown", "github", "sarif"} {
		texts = append(texts, written(t, advised(gated()), format, report.Style{}), written(t, advised(sample()), format, report.Style{}))
	}
	for _, text := range texts {
		says(t, text, true, "This edit was tried, and helps", "csv.yaml", "Let 2.0.0 replace 1.3.0.", "It mends this: 1.3.0 is stranded.", "1 other failure remains.",
			"After the edit, render", "catalog-audit fix ", " --write", "the fix command does not make it", "What it would break: 1.0.0 loses its route.")
		says(t, text, false, "narrower skipRange")
	}
	says(t, written(t, advised(gated()), "github", report.Style{}), true, "::notice file=csv.yaml,line=8,")
	says(t, written(t, advised(sample()), "table", report.Style{}), true, `name: gizmos.v3 replaces: gizmos.v2 skipRange: "<2.0.0"`)
	golden(t, "edits.table", written(t, advised(gated()), "table", report.Style{}))
	golden(t, "edits.markdown", written(t, advised(gated()), "markdown", report.Style{}))
}

func TestAPatchIsShownWholeOrNotAtAll(t *testing.T) {
	long := widgetsPatch + strings.Repeat("+  more\n", 60)
	for _, test := range []struct {
		patch, format string
		want          bool
	}{
		{widgetsPatch, "table", true}, {long, "table", false}, {long, "markdown", true},
		{strings.Repeat(long, 200), "markdown", false}, {widgetsPatch + "+\tmore\r\n", "markdown", false},
	} {
		r := advised(gated())
		r.Edits[1].Patch, r.Unmended = test.patch, nil
		text := written(t, r, test.format, report.Style{})
		says(t, text, test.want, "+ replaces: widgets.v1.3.0")
		says(t, text, true, "Without --write, it prints the patch")
		if test.format == "table" && strings.Count(text, "\n") > 50 || test.format == "markdown" && strings.Contains(strings.ReplaceAll(text, "\n  ", "\n"), "````diff\n"+test.patch+"````\n") != test.want {
			t.Errorf("a patch of %d bytes gives:\n%s", len(test.patch), text)
		}
	}
}

func TestOnlyWhatWasSearchedForIsClaimed(t *testing.T) {
	for _, format := range []string{"table", "markdown", "github", "sarif"} {
		r := gated()
		says(t, written(t, r, format, report.Style{}), true, ">=2.0.0 <2.1.0")
		r.Packages[1].Advice[0].Tried = false // as an earlier release saved it
		says(t, written(t, r, format, report.Style{}), false, ">=2.0.0 <2.1.0", "was tried", "No edit")
	}
	r := gated()
	r.Packages[1].Advice, r.Unmended = nil, []result.Unmended{{Package: "widgets"}}
	says(t, written(t, r, "table", report.Style{}), true, "No edit of replaces, skips or skipRange was found that mends this.")
}

func TestAPartKeepsOnlyItsOwnEdits(t *testing.T) {
	part, err := fold.Narrow(advised(gated()), "gizmos")
	if err != nil || len(part.Edits) != 1 || part.Edits[0].Package != "gizmos" || len(part.Unmended) != 0 {
		t.Errorf("got %+v and %v", part, err)
	}
}
