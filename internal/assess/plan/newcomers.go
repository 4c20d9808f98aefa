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
	installed := map[string]*installation{} // by package
	for _, s := range lists.Filter(route, func(s *step) bool { return s.Err == nil }) {
		for _, n := range s.move.Arrivals {
			in, err := p.earlier(ctx, s, n, installed[n.Package])
			if err != nil {
				return err
			}
			install, after, err := p.install(ctx, s, n, in)
			if err != nil {
				return err
			}
			installed[n.Package] = after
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

// earlier is what a dependency's upgrade starts from. last is what this route has left of the package, and may be nil.
// Another operator's upgrade may have brought the bundle before.
func (p *planner) earlier(ctx context.Context, beside *step, n dependencies.Arrival, last *installation) (*installation, error) {
	if n.Earlier == "" || last != nil && last.Name == n.Earlier {
		return last, nil
	}
	_, after, err := p.install(ctx, beside, dependencies.Arrival{Package: n.Package, Bundle: n.Earlier, Catalog: n.Catalog}, last)
	return after, err
}

// install judges a newcomer as an upgrade from what an earlier step left of its package. If that is nil,
// the old side is only the cluster's CRDs of the same names.
func (p *planner) install(ctx context.Context, beside *step, n dependencies.Arrival, in *installation) (*step, *installation, error) {
	bundle, content := beside.within.offer.resolver.Provider(n)
	fresh := &planner{Request: p.Request, memory: p.memory}
	fresh.Operator = &cluster.Operator{Package: n.Package, OLM: result.V0, Namespace: p.Operator.Namespace, Watched: p.Operator.Watched}
	fresh.Fetch = func(catalog.Bundle) survey.Content { return content }
	if in == nil {
		in = &installation{ownedKnown: true, held: map[string]*gate.InstalledCRD{}, mayBeStored: map[string][]string{}}
	}
	s, err := fresh.judge(ctx, in, hop{Edge: graph.Edge{From: n.Earlier, To: n.Bundle}, to: bundle, target: beside.target, within: &choices{}})
	if err != nil {
		return nil, nil, err
	}
	s.Add(n.Clashes...)
	if n.Earlier == "" { // what objects it gets after that, nobody knows yet
		fresh.tryObjects(ctx, []*step{s})
	}
	for _, what := range fresh.Installed.Unseen {
		p.unseen("%s", what)
	}
	return s, fresh.after(in, s), nil
}

func newcomerFinding(n dependencies.Arrival, install *step) result.Finding {
	verdict, verb := install.verdict(), "installs"
	f := result.Finding{New: rule.Fact(n.Bundle)}
	if !n.Certain {
		verb = "may install"
	}
	f.Message = fmt.Sprintf("for %s, OLM %s %s too", n.Need, verb, n.Bundle)
	if n.Need == "" {
		f.Message = "OLM also " + verb + " " + n.Bundle + ", a dependency that it keeps up to date by itself"
	}
	if verdict.Stops() && verdict != result.Unknown { // the step gets the findings that leave it unknown
		cause := install.Findings[slices.IndexFunc(install.Findings, func(f result.Finding) bool { return install.target.Counting().Verdict(f.Gates) == verdict })]
		why := strings.Join(strings.Fields(cause.CRD+" "+cause.Path+" "+cause.Message), " ")
		if cause.Rule == string(rule.InstallModeDropped) { // its own words are for an upgrade
			why = "it lacks an install mode that the OperatorGroup needs"
		}
		f.Message += fmt.Sprintf(", and that is %s: %s", verdict, why)
		f.Objects, f.MoreObjects, f.Gates.InstallV0 = cause.Objects, cause.MoreObjects, result.Conditional
		if n.Certain && !n.Later {
			f.Gates.InstallV0 = verdict
		}
	}
	return rule.Finding(rule.DependencyInstalled, f)
}
