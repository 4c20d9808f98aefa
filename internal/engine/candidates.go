package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/suggest"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/source"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// checkCandidates turns into an error a run that fails nothing because a candidate was not checked: the user has asked about just that bundle.
func (all runs) checkCandidates(report *result.Report) error {
	for _, c := range all[0].sides.Candidates {
		var problems []result.Problem
		for _, p := range lists.Filter(report.Packages, func(p result.Package) bool { return p.Name == c.Package }) {
			problems = append(problems, lists.Filter(p.Problems, func(p result.Problem) bool { return !rule.IsOfImages(p.Kind) })...)
		}
		if err := whyUnchecked(c, report, problems); err != nil && report.Summary.Failing == 0 {
			return fmt.Errorf("candidate: %s: %w", c.Path, err)
		}
		for _, p := range lists.Filter(problems, func(p result.Problem) bool {
			return p.Bundle == c.Name && (p.Kind == rule.NoUpgrade || p.Kind == rule.NewChannel)
		}) {
			all[0].sources.Warn(p.Message)
		}
		all.warnOfFlags(c)
	}
	return nil
}

func whyUnchecked(c *source.Proposed, report *result.Report, problems []result.Problem) error {
	if i := slices.IndexFunc(problems, func(p result.Problem) bool { return p.Bundle == c.Name && p.Unchecked && !p.Waived }); i >= 0 {
		return errors.New(problems[i].Message)
	}
	if slices.Contains(report.Settings.Candidates, c.Name) || slices.ContainsFunc(problems, func(p result.Problem) bool { return p.Unchecked }) {
		return nil
	}
	return fmt.Errorf("nothing would be checked, as %s gives %s no place in this catalog; to try it there all the same, pass --candidate-channel", c.PlacedBy(), c.Name)
}

// warnOfFlags only warns of a name that the catalog lacks, as a pruned catalog lacks many.
func (all runs) warnOfFlags(c *source.Proposed) {
	named := lists.Filter(append([]string{c.Flags.Replaces}, c.Flags.Skips...), func(name string) bool { return name != "" })
	if len(named) == 0 {
		return
	}
	var known []string
	for _, r := range all {
		known = append(known, r.catalog.BundleNames(c.Package)...)
	}
	for _, name := range named {
		if !slices.ContainsFunc(known, func(bundle string) bool { return strings.HasSuffix(bundle, name) }) {
			all[0].sources.Warn(fmt.Sprintf("the catalog has no bundle %s, so no upgrade from it was checked%s", name, suggest.Hint(name, known)))
		}
	}
}

// checkFilters refuses filters that would let a candidate pass unchecked.
func (j *job) checkFilters(surveyed, shown result.Package) error {
	for _, b := range lists.Filter(surveyed.Bundles, func(b result.Bundle) bool { return b.Candidate }) {
		into := func(e result.Edge) bool { return e.To == b.Name }
		if slices.ContainsFunc(surveyed.Edges, into) && !slices.ContainsFunc(shown.Edges, into) {
			return fmt.Errorf("candidate: %s: --channel, --edges and --chosen leave out every upgrade into it, so nothing would be checked", b.Name)
		}
	}
	return nil
}
