package plan

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/assess/dependencies"
	"github.com/catalog-audit/catalog-audit/internal/assess/survey"
	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/cluster"
	"github.com/catalog-audit/catalog-audit/pkg/graph"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// judgeNewcomers gives a step the verdict of each install that classic OLM adds to its InstallPlan.
func (p *planner) judgeNewcomers(ctx context.Context, route []*step) error {
	told := sets.New[string]()
	for _, s := range route {
		if s.Err != nil || s.within.relations == nil {
			continue
		}
		for _, n := range s.within.relations.Newcomers(s.hop()) {
			if told.Has(n.Bundle) {
				continue
			}
			told.Insert(n.Bundle)
			install, err := p.install(ctx, s, n)
			if err != nil {
				return err
			}
			if install.Err != nil {
				s.Err = fmt.Errorf("it brings a dependency that could not be checked: %w", install.Err)
				continue
			}
			s.Add(newcomerFinding(n, install))
		}
	}
	return nil
}

// install judges a newcomer as the upgrade of an operator that has nothing yet, but for the cluster's CRDs of the same names.
func (p *planner) install(ctx context.Context, beside *step, n dependencies.Newcomer) (*step, error) {
	bundle, content := p.Provider(n.Package, n.Bundle)
	fresh := &planner{Request: p.Request, memory: p.memory}
	fresh.Operator = &cluster.Operator{Package: n.Package, OLM: result.V0, Namespace: p.Operator.Namespace, Watched: p.Operator.Watched}
	fresh.Fetch = func(catalog.Bundle) survey.Content { return content }
	nothing := &installation{ownedKnown: true, held: map[string]*gate.InstalledCRD{}, mayBeStored: map[string][]string{}}
	s, err := fresh.judge(ctx, nothing, hop{Edge: graph.Edge{To: n.Bundle}, to: bundle, target: beside.target, within: beside.within})
	if err != nil {
		return nil, err
	}
	s.Add(n.Clashes...)
	fresh.tryObjects(ctx, []*step{s})
	for _, what := range fresh.Installed.Unseen {
		p.unseen("%s", what)
	}
	return s, nil
}

func newcomerFinding(n dependencies.Newcomer, install *step) result.Finding {
	verdict, verb := install.verdict(), "installs"
	f := result.Finding{New: rule.Fact(n.Bundle), Detail: []string{"Its image is " + install.to.Image + "."}}
	if !n.Certain {
		verb = "may install"
	}
	f.Message = fmt.Sprintf("for %s, OLM %s %s too", n.Need, verb, n.Bundle)
	if verdict.Stops() {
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
