package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Explain audits one edge, and makes its witnesses for that edge. The report
// has one package with one edge, in an entry for each group of OpenShift releases.
// from and to are bundle names, or versions if
// only one package is in question.
func Explain(ctx context.Context, source, from, to string, options Request) (*result.Report, error) {
	options.Channels, options.Edges, options.Chosen = nil, nil, false
	all, err := open(ctx, source, options)
	if err != nil {
		return nil, err
	}
	defer all.close()
	jobs, err := all.jobsFor(ctx, func(j *namedJob) error { return checkEdge(j.subject.Package, j.names[1], j.names[0]) }, to, from)
	if err != nil {
		return nil, err
	}
	if err := all[0].readWaivers(jobs[0].listed.Name); err != nil {
		return nil, err
	}
	all[0].unusedConfigs([]string{jobs[0].listed.Name})
	var results folded
	for _, j := range jobs {
		done, err := j.auditEdge(ctx, result.Hop{From: j.names[1], To: j.names[0]})
		if err != nil {
			return nil, err
		}
		results.add(j.run, done)
	}
	report := all.report([]*folded{&results})
	if report.Summary.Failing == 0 {
		return report, nil
	}
	whole, err := all.finish(ctx, jobs[0].job)
	if err != nil {
		return nil, err
	}
	var advised folded
	advised.advise(ctx, whole)
	advised.addAdvice(report)
	return report, context.Cause(ctx)
}

func (j *namedJob) auditEdge(ctx context.Context, wanted result.Hop) (*audited, error) {
	s, err := j.load(ctx)
	if err != nil {
		return nil, err
	}
	surveyed, err := s.Some(ctx, func(hop result.Hop) bool { return hop == wanted })
	if err != nil {
		return nil, err
	}
	// Whether an edge may go unchecked, or is inherited, depends on the others.
	all, p := surveyed, j.run.policy(j.listed.Name)
	if j.former != nil && (j.run.before() != nil && surveyed.Edges[0].Unchecked() || p.NeedsWholeGraph(surveyed, j.isNew)) {
		all, err = s.All(ctx)
		if err != nil {
			return nil, err
		}
	}
	p.EdgesOnly, p.Whole = true, all
	if j.former != nil {
		p.Baseline = j.former.against(j.job, j.past, all.Edges)
	}
	return j.conclude(*surveyed, p, false)
}

func checkEdge(p *catalog.Package, from, to string) error {
	var targets []string
	for _, e := range p.Graph().Edges() {
		if e.From == from {
			targets = append(targets, e.To)
		}
	}
	if slices.Contains(targets, to) {
		return nil
	}
	offered := cmp.Or(lists.Some(targets), "nothing")
	return fmt.Errorf("the catalog offers no upgrade from %s to %s; from there it offers %s. The path command finds a route, and diff compares any two bundles", from, to, offered)
}

func channelsHolding(p *catalog.Package, bundle string) []string {
	var names []string
	for _, channel := range p.Channels {
		if slices.ContainsFunc(channel.Entries, func(e catalog.Entry) bool { return e.Name == bundle }) {
			names = append(names, channel.Name)
		}
	}
	return names
}
