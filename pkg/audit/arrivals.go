package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/assess/advice"
	"github.com/catalog-audit/catalog-audit/internal/base/suggest"
	"github.com/catalog-audit/catalog-audit/pkg/report"
)

// auditCandidates judges the edges that touch a candidate.
func (j *job) auditCandidates(ctx context.Context) (*audited, error) {
	s, err := j.load(ctx)
	if err != nil {
		return nil, err
	}
	result, err := s.Some(ctx, func(from, to string) bool { return j.contents[from].Candidate || j.contents[to].Candidate })
	if err != nil {
		return nil, err
	}
	for _, c := range j.candidates[j.Name] {
		if err := j.checkArrivals(result, c); err != nil {
			return nil, fmt.Errorf("candidate: %s: %w", c.Source, err)
		}
	}
	for i := range result.Problems {
		result.Problems[i].New = true
	}
	done := j.conclude(result, false)
	for _, c := range j.candidates[j.Name] {
		result.Advice = append(result.Advice, advice.Ranges(j.Package, result, c.content.Name)...)
	}
	return done, nil
}

// checkArrivals keeps a slip from passing as a run that checked nothing. The
// first bundle of a package or a channel rightly has no upgrade into it.
func (j *job) checkArrivals(result *report.Package, c candidate) error {
	name := c.content.Name
	arrives := func(e report.Edge) bool { return e.To == name }
	wanted := func(e report.Edge) bool {
		return arrives(e) && slices.ContainsFunc(e.Channels, j.wantsChannel) && slices.ContainsFunc(e.Via, j.wantsVia)
	}
	switch {
	case slices.ContainsFunc(result.Edges, wanted):
		return nil
	case slices.ContainsFunc(result.Edges, arrives):
		return errors.New("--channel and --edges leave out every upgrade into it, so nothing would be checked")
	}
	if slip := j.findSlip(result, c); slip != "" {
		return errors.New("nothing would be checked, as " + slip)
	}
	message := "no bundle of the catalog upgrades to " + name + ", so no upgrade to it was checked; name one with --replaces"
	result.Problems = append(result.Problems, report.Problem{Kind: "no-upgrade", Bundle: name, Message: message})
	j.Warn(message)
	return nil
}

// findSlip says why a candidate that is meant to have edges has none.
func (j *job) findSlip(result *report.Package, c candidate) string {
	name, replaces, published := c.content.Name, c.content.Replaces, j.catalog.BundleNames(j.Name)
	switch {
	case slices.Contains(published, name):
		return "" // the catalog's own entry decides
	case len(published) == 0:
		if other, err := j.catalog.PackageOf(nil, replaces); err == nil && slices.Contains(j.catalog.BundleNames(other), replaces) {
			return fmt.Sprintf("its package is %s, but it replaces a bundle of %s", j.Name, other)
		}
		return ""
	case replaces == name:
		return "it replaces itself"
	case replaces != "":
		return fmt.Sprintf("it replaces %s, which the catalog lacks%s", replaces, cmp.Or(suggest.Hint(replaces, published), "; name another with --replaces"))
	}
	for _, problem := range result.Problems {
		if problem.Bundle == name && problem.Kind == "invalid-range" {
			return problem.Message
		}
	}
	return ""
}
