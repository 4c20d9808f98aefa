package report_test

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/catalog-audit/catalog-audit/internal/assess/fold"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/render/view"
	"github.com/catalog-audit/catalog-audit/pkg/report"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

func changeEnding(outcome result.Outcome, packages ...result.Package) *result.Report {
	r := reportOf(packages...)
	r.Baseline, r.Summary.Outcome = &result.Catalog{Source: "before"}, outcome
	return r
}

func overallProblems() []result.Problem {
	return []result.Problem{
		{Kind: rule.ReleaseRemoved, Message: "the first release is gone"},
		{Kind: rule.ReleaseRemoved, Message: "the second release is gone"},
		{Kind: rule.ReleaseAdded, Message: "a third release is added"},
		{Kind: rule.NotCompared, Message: "a fourth release was left out"},
		{Kind: rule.Unjudged, Message: "no target covers a file", File: "catalogs/next/a.yaml", Unchecked: true},
	}
}

// withProblems is a change with problems of a package, and with problems of no package.
func withProblems() *result.Report {
	gone := result.Package{Name: "gone", Problems: []result.Problem{
		{Kind: rule.PackageRemoved, Message: "it is gone", New: true}, {Kind: rule.UnknownKey, Message: "a key is misspelt", Unchecked: true},
	}}
	r := changeEnding(result.Incomplete, chain("cogs", "1.0.0"), gone)
	r.Problems = overallProblems()
	return r
}

// inEveryFormat requires each phrase in all formats. The page's own test shows that it draws its data.
func inEveryFormat(t *testing.T, r *result.Report, phrases ...string) {
	t.Helper()
	for _, format := range report.Formats() {
		t.Run(format.Name, func(t *testing.T) {
			text := written(t, r, format.Name, report.Style{})
			if format.Name == "html" {
				text = htmlUnpacked(t, []byte(text))
			}
			says(t, text, true, phrases...)
		})
	}
}

func TestEveryFormatShowsTheProblemsOfNoPackage(t *testing.T) {
	var messages []string
	for _, p := range overallProblems() {
		messages = append(messages, p.Message)
	}
	whole := reportOf(gizmos(), chain("cogs", "1.0.0"))
	for _, r := range []*result.Report{changeEnding(result.Incomplete), changeEnding(result.Incomplete, chain("cogs", "1.0.0")), reportOf(), whole} {
		r.Problems = overallProblems()
		inEveryFormat(t, r, messages...)
	}
}

func TestAGapOfNoPackageIsInTheFirstAndLastLines(t *testing.T) {
	r := changeEnding(result.Incomplete)
	r.Problems = overallProblems()
	says(t, written(t, r, "table", report.Style{}), true,
		"Against before: no known upgrade is new or worse, but a part could not be checked; the change removes 2 OpenShift releases",
		"INCOMPLETE: nothing new fails the run, but a part of the change could not be checked.")
	says(t, written(t, r, "github", report.Style{}), true, "::warning file=catalogs/next/a.yaml,title=change-not-judged::no target covers a file")
	says(t, written(t, r, "junit", report.Style{}), true, `<testsuites name="catalog-audit" tests="5" failures="0" errors="0" skipped="1">`)
	if got, want := view.FirstGap(r), "Not checked: no target covers a file (change-not-judged)."; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	r.Problems[4].Waived, r.Summary.Outcome = true, result.Pass
	says(t, written(t, r, "table", report.Style{}), true, "no target covers a file (change-not-judged). It is waived.", "PASS: nothing new fails the run (1 waived).")
}

func TestAGapOfNoPackageLeavesEachPartIncomplete(t *testing.T) {
	for waived, want := range map[bool]result.Outcome{false: result.Incomplete, true: result.Pass} {
		r := changeEnding(result.Fail, chain("cogs", "1.0.0"), widgets())
		r.Problems = overallProblems()
		r.Problems[4].Waived = waived
		if part, err := fold.Narrow(r, "cogs"); err != nil || part.Summary.Outcome != want || len(part.Problems) != 5 {
			t.Errorf("waived is %t: got %+v and %v, want %s", waived, part, err, want)
		}
	}
}

func TestEveryFormatShowsTheNewProblemsOfAnEmptyPackage(t *testing.T) {
	for _, c := range []struct {
		problem result.Problem
		outcome result.Outcome
	}{
		{result.Problem{Kind: rule.PackageRemoved}, result.Pass},
		{result.Problem{Kind: rule.ChannelRemoved, Channel: "fast"}, result.Pass},
		{result.Problem{Kind: rule.BaselineUnreadable}, result.Pass},
		{result.Problem{Kind: "several-heads", Channel: "fast"}, result.Pass},
		{result.Problem{Kind: "several-heads", Channel: "fast", Fails: true}, result.Fail},
		{result.Problem{Kind: rule.Unjudged, Unchecked: true}, result.Incomplete},
	} {
		t.Run(c.problem.Kind, func(t *testing.T) {
			c.problem.New, c.problem.Message = true, "this is what happened"
			old := result.Problem{Kind: "several-heads", Channel: "alpha", Message: "this was always so"}
			inEveryFormat(t, changeEnding(c.outcome, result.Package{Name: "cogs", Problems: []result.Problem{old, c.problem}}), "cogs", c.problem.Message)
		})
	}
}

func TestABudgetCountsTheProblemsThatItDrops(t *testing.T) {
	const releases = 40
	r := changeEnding(result.Pass, result.Package{Name: "cogs", Problems: []result.Problem{{Kind: rule.PackageRemoved, Message: "cogs is gone", New: true}}})
	for i := range releases {
		r.Problems = append(r.Problems, result.Problem{Kind: rule.ReleaseRemoved, Message: fmt.Sprintf("release %d is gone", i)})
	}
	for _, format := range []string{"table", "markdown", "github"} {
		text := written(t, r, format, report.Style{})
		count := regexp.MustCompile(`(\d+) (more|items)`).FindStringSubmatch(text)
		if count == nil || strconv.Itoa(releases+1-strings.Count(text, " is gone")) != count[1] {
			t.Errorf("%s does not account for %d problems:\n%s", format, releases+1, text)
		}
		says(t, text, format != "github", "the change removes 40 OpenShift releases and 1 package")
	}
}

func TestAGapComesFirstInItsPackage(t *testing.T) {
	const gap = "a key is misspelt"
	p := widgets()
	for i := range p.Edges {
		p.Edges[i].Fails, p.Edges[i].Change = false, result.New
	}
	p.Stranded = nil
	p.Problems = append(p.Problems, result.Problem{Kind: rule.UnknownKey, Message: gap, Unchecked: true})
	for _, r := range []*result.Report{reportOf(p), changeEnding(result.Incomplete, p)} {
		for _, format := range slices.DeleteFunc(textFormats(), func(name string) bool { return name == "json" || name == "yaml" }) {
			text := written(t, r, format, report.Style{})
			if before, _, found := strings.Cut(text, gap); !found || regexp.MustCompile(`1\.\d\.0`).MatchString(before) {
				t.Errorf("%s names a bundle before the gap:\n%.2000s", format, text)
			}
		}
	}
}
