package plan

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/assess/dependencies"
	"github.com/catalog-audit/catalog-audit/internal/assess/survey"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/cluster"
	"github.com/catalog-audit/catalog-audit/pkg/graph"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// judgeNewcomers gives a step the verdict of each install that classic OLM adds to its InstallPlan.
func (p *planner) judgeNewcomers(ctx context.Context, route []*step) error {
	var arrivals dependencies.Arrivals
	installed := map[string]*installation{} // by package
	for _, s := range route {
		if s.Err != nil || s.within.relations == nil {
			continue
		}
		s.Add(arrivals.Clashes(s.within.relations, s.hop())...)
		newcomers, unmet := arrivals.Next(s.within.relations, s.hop())
		s.Add(unmet...)
		for _, n := range newcomers {
			install, after, err := p.install(ctx, s, n, installed[n.Package])
			if err != nil {
				return err
			}
			installed[n.Package] = after
			s.newcomers = append(s.newcomers, n)
			s.brings = append(s.brings, result.Bundle{Name: n.Bundle, Version: install.to.Version, Image: install.to.Image})
			if install.Err != nil {
				s.Err = fmt.Errorf("it brings a dependency that could not be checked: %w", install.Err)
				continue
			}
			s.Add(newcomerFinding(n, install))
			s.Add(lists.Filter(install.Findings, func(f result.Finding) bool { return f.Hazard && !install.stops(f) })...)
			for _, f := range lists.Filter(install.Findings, isMiss) {
				s.miss(f)
			}
		}
		s.unseenProviders()
	}
	return nil
}

// install judges a newcomer as an upgrade from what an earlier step left of its package. If that is nil,
// the old side is only the cluster's CRDs of the same names.
func (p *planner) install(ctx context.Context, beside *step, n dependencies.Newcomer, in *installation) (*step, *installation, error) {
	bundle, content := beside.within.offer.resolver.Provider(n.Package, n.Bundle)
	fresh := &planner{Request: p.Request, memory: p.memory}
	fresh.Operator = &cluster.Operator{Package: n.Package, OLM: result.V0, Namespace: p.Operator.Namespace, Watched: p.Operator.Watched}
	fresh.Fetch = func(catalog.Bundle) survey.Content { return content }
	if in == nil {
		in = &installation{ownedKnown: true, held: map[string]*gate.InstalledCRD{}, mayBeStored: map[string][]string{}}
	}
	s, err := fresh.judge(ctx, in, hop{Edge: graph.Edge{From: n.Earlier, To: n.Bundle}, to: bundle, target: beside.target, within: &choices{relations: beside.within.relations}})
	if err != nil {
		return nil, nil, err
	}
	s.Add(n.Clashes...)
	if n.CutOff {
		s.Add(rule.Finding(rule.DependencyUnmet, result.Finding{
			Gates: result.Gates{InstallV0: result.Rejected}, Message: "no upgrade leads there from " + n.Earlier + ", which an earlier step installs",
		}))
	}
	if n.Earlier == "" { // what objects it gets after that, nobody knows yet
		fresh.tryObjects(ctx, []*step{s})
	}
	for _, what := range fresh.Installed.Unseen {
		p.unseen("%s", what)
	}
	return s, fresh.after(in, s), nil
}

func newcomerFinding(n dependencies.Newcomer, install *step) result.Finding {
	verdict, verb := install.verdict(), "installs"
	f := result.Finding{New: rule.Fact(n.Bundle)}
	if !n.Certain {
		verb = "may install"
	}
	f.Message = fmt.Sprintf("for %s, OLM %s %s too", n.Need, verb, n.Bundle)
	if verdict.Stops() && verdict != result.Unknown { // the step gets the findings that leave it unknown
		cause := install.Findings[slices.IndexFunc(install.Findings, func(f result.Finding) bool { return install.target.Counting().Verdict(f.Gates) == verdict })]
		why := strings.Join(strings.Fields(cause.CRD+" "+cause.Path+" "+cause.Message), " ")
		if cause.Rule == string(rule.InstallModeDropped) { // its own words are for an upgrade
			why = "it lacks an install mode that the OperatorGroup needs"
		}
		f.Message += fmt.Sprintf(", and that is %s: %s", verdict, why)
		f.Objects, f.MoreObjects, f.Gates.InstallV0 = cause.Objects, cause.MoreObjects, result.Conditional
		if n.Certain {
			f.Gates.InstallV0 = verdict
		}
	}
	return rule.Finding(rule.DependencyInstalled, f)
}
