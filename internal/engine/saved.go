package engine

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/assess/policy"
	"github.com/catalog-audit/catalog-audit/internal/assess/survey"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/repository"
	"github.com/catalog-audit/catalog-audit/pkg/report"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// savedReport is a baseline that an earlier run judged. It has verdicts, and no bundles.
type savedReport struct {
	*result.Report
	// release is the report's own that is nearest to the run's. It is empty if the report names none.
	release string
	// other is the run's.
	other string
}

// useSaved gives every run a saved report as its baseline.
func (all runs) useSaved(name string, text []byte) error {
	saved, err := report.Read(bytes.NewReader(text))
	if err != nil {
		return fmt.Errorf("baseline (a catalog or a JSON report): %s: %w", name, err)
	}
	for _, r := range all {
		r.baseline = savedReport{saved, release.Nearest(saved.Settings.OpenShift, r.target.OpenShift), r.other}
		r.comparedWith = &result.Catalog{Source: name, Kind: result.FromReport, Digest: saved.Catalog.Digest}
	}
	all[0].warnOfOtherSettings(name, saved)
	return nil
}

func (r *run) warnOfOtherSettings(name string, saved *result.Report) {
	now, then := r.options.settings(), saved.Settings
	// A report has the gates of both OLMs, but only of one release of OLM v1.
	isRelease := func(olm string) bool { return olm != result.V0 && olm != result.V1 && olm != result.Both }
	if now.OLM != then.OLM && (isRelease(now.OLM) || isRelease(then.OLM)) || now.KubeVersion != then.KubeVersion {
		r.sources.Warn(name + " was made with another --olm or --kube-version, so some old failures may count as new")
	}
	if (len(now.OpenShift) > 0) != (len(then.OpenShift) > 0) && saved.Tool.Checks == rule.Revision || saved.Catalog.Kind != result.FromRepository && len(then.OpenShift) > 0 && !sets.New(then.OpenShift...).HasAll(now.OpenShift...) {
		r.sources.Warn(name + " was made with another --openshift, so some old failures may count as new")
	}
	if filtersOut(then, now) || len(then.Candidates)+saved.Summary.UnchangedPackages > 0 {
		r.sources.Warn(name + " covers only part of its catalog, and whatever it left out counts as new")
	}
}

func (s savedReport) isForRelease(p *result.Package) bool {
	if s.other+p.Catalog != "" {
		return s.other == p.Catalog
	}
	return s.release == "" || slices.Contains(p.OpenShift, s.release)
}

func (s savedReport) packageNames() []string {
	return sortedSet(lists.Map(lists.Filter(s.Packages, func(p result.Package) bool { return s.isForRelease(&p) && len(p.Channels) > 0 }), func(p result.Package) string { return p.Name }))
}

func (s savedReport) bundleNames(pkg string) []string {
	return sortedSet(lists.Map(s.published(pkg).Bundles, func(b result.Bundle) string { return b.Name }))
}

// published leaves out the candidates, and the bundles that were pruned already.
func (s savedReport) published(name string) *result.Package {
	i := slices.IndexFunc(s.Packages, func(p result.Package) bool { return p.Name == name && s.isForRelease(&p) })
	if i < 0 {
		return &result.Package{Name: name}
	}
	p := *policy.Published(&s.Packages[i])
	pruned := sets.New(lists.Map(lists.Filter(p.Bundles, func(b result.Bundle) bool { return b.Pruned }), func(b result.Bundle) string { return b.Name })...)
	if pruned.Len() > 0 {
		p.Bundles = lists.Filter(p.Bundles, func(b result.Bundle) bool { return !b.Pruned })
		p.Edges = lists.Filter(p.Edges, func(e result.Edge) bool { return !pruned.HasAny(e.From, e.To) })
	}
	return &p
}

// asBaseline says how the run that saved a package differs from this one.
func (s savedReport) asBaseline(r *run, p *result.Package) policy.Saved {
	on := r.target.OpenShift
	return policy.Saved{
		Package: p, Tool: s.Tool, Platform: s.Platform(p),
		OtherCluster: (s.release == "") != (on == "") || s.Settings.KubeVersion != r.options.KubeVersion,
		OtherRelease: s.release != "" && on != "" && s.release != on,
	}
}

func (s savedReport) of(_ context.Context, j *job) (former, error) {
	saved := s.published(j.listed.Name)
	listed := survey.Listed(saved)
	for i := range listed.Bundles {
		// A report names only the image, so nothing else shows a bundle to be rebuilt.
		if b, is := &listed.Bundles[i], j.listed.Bundle(listed.Bundles[i].Name); is != nil {
			b.Objects, b.Defect = is.Objects, is.Defect
		}
	}
	for _, problem := range lists.Filter(saved.Problems, func(p result.Problem) bool { return rule.IsGap(p.Kind) }) {
		// A first night is kept whatever it could not read, so what a file proves to hold once it can be read is new.
		lasts := slices.ContainsFunc(j.listed.Notices, func(n catalog.Notice) bool { return n.Kind == problem.Kind && sameEnding(n.File, problem.File) })
		if lasts || !s.Summary.FirstNight {
			listed.Notices = append(listed.Notices, catalog.Notice{Kind: problem.Kind, File: problem.File, Message: problem.Message})
		}
	}
	listed.Sort()
	return savedPackage{s.asBaseline(j.run, saved), listed}, nil
}

type savedPackage struct {
	policy.Saved
	listed *catalog.Package
}

func (was savedPackage) listing() *catalog.Package { return was.listed }

func (was savedPackage) against(*job, *result.Package, []result.Edge) policy.Baseline {
	return was.Saved
}

// unjudged gives the benefit of the doubt to an earlier version of this program, which did not record what was pending.
func (was savedPackage) unjudged(j *job) (gaps []result.Problem) {
	for _, item := range j.listed.Pending {
		name, _, _ := strings.Cut(item, "@")
		if was.Checks >= rule.BothOLMs && !slices.Contains(was.Package.Pending, item) {
			gaps = append(gaps, result.Problem{Kind: rule.Unjudged,
				Message: name + " is new or has changed, and no rendered catalog shows it. A saved report cannot tell what it will do; use --since, or render it"})
		}
	}
	return gaps
}

// recall fetches each pruned bundle by the image that the report names.
func (was savedPackage) recall(ctx context.Context, j *job) (*result.Package, error) {
	pruned := lists.Filter(was.listed.Bundles, func(b catalog.Bundle) bool { return j.listed.Bundle(b.Name) == nil })
	contents, err := j.fetchAll(ctx, pruned, func(b catalog.Bundle) survey.Content { return survey.Content{Found: j.fetcher.Bundle(ctx, b)} })
	if err != nil {
		return nil, err
	}
	for _, b := range pruned {
		found := contents[b.Name].Found
		if found.Err != nil {
			found.Err = fmt.Errorf("it is pruned, and a saved report holds no bundles, so give a catalog as the baseline: %w", found.Err)
		} else {
			rendered := repository.Render(found.Listing(), b.Image)
			b.Requires, b.Relations = rendered.Requires, rendered.Relations
		}
		j.keepPruned(b, found)
	}
	// The result for a package that has lost nothing does not depend on its past, and so can come from the cache.
	if len(pruned) > 0 || !j.listed.KeepsEntriesOf(was.listed) {
		j.subject.Past = was.Package
	}
	return was.Package, nil
}
