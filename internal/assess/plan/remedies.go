package plan

import (
	"context"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/gate/install"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/cluster"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// advise says, for each rejected step, what clears it, or else how to stay short of it.
func (p *planner) advise(ctx context.Context, route []*step) error {
	for i, s := range route {
		if s.verdict() != result.Rejected {
			continue
		}
		remedies, cleared := p.remediesFor(s)
		if !cleared {
			return p.goAround(ctx, s, i == 0)
		}
		for _, r := range remedies {
			r.Before = s.To
			p.Installed.Remedies = append(p.Installed.Remedies, r)
		}
		if i == 0 {
			p.retry()
		}
	}
	if len(route) > 0 && route[0].verdict() != result.Rejected {
		p.retry()
	}
	return nil
}

func (p *planner) remedy(action string, commands ...string) {
	p.Installed.Remedies = append(p.Installed.Remedies, result.Remedy{Action: action, Commands: commands})
}

// hold keeps OLM from going on by itself: under OLM v1 past a version, and otherwise at all.
func (p *planner) hold(version string) (commands []string) {
	switch o := p.Operator; {
	case o.OLM == result.V1:
		return []string{p.pin(version)}
	case !o.Manual:
		return []string{patch(o.Namespace, "subscriptions.operators.coreos.com", o.Name, "Manual", "spec", "installPlanApproval")}
	}
	return nil
}

// remediesFor reports whether they clear all that rejects the step.
func (p *planner) remediesFor(s *step) (remedies []result.Remedy, cleared bool) {
	var invalid []result.Finding
	cleared, byPreflight, byUpdate := true, false, false
	for _, f := range s.Findings {
		if s.target.Counting().Verdict(f.Gates) != result.Rejected {
			continue
		}
		var remedy *result.Remedy
		switch f.Rule {
		case string(rule.ObjectInvalid):
			invalid = append(invalid, f)
			continue
		case string(rule.SelectorChanged), string(rule.ImmutableChanged):
			byUpdate = true
			continue
		case string(rule.StoredVersionRemoved):
			remedy = migration(crd.Named(s.old.CRDs, f.CRD), crd.Named(s.next.CRDs, f.CRD))
		case string(rule.InstallModeDropped):
			remedy = p.otherMode(s)
		case string(rule.MinKubeUnmet):
			remedy = &result.Remedy{Action: "Upgrade the cluster to Kubernetes " + s.next.MinKubeVersion + " or later"}
		case string(rule.APIOptional):
			remedy = &result.Remedy{Action: "Install what serves the APIs named above"}
		case string(rule.DependencyDropped), string(rule.UpgradeOrder):
			remedy = &result.Remedy{Action: "The other operator named above holds it back. Ask that one's publisher for a release that fits, or switch it to a channel that has one"}
		case string(rule.DependencyUnmet):
			remedy = &result.Remedy{Action: "Add a catalog that has what is required above. If that package is installed, switch it to a channel that has a version that fits"}
		case string(rule.DependencyInstalled):
			remedy = &result.Remedy{
				Action:   "Clear what stops the dependency named above, or first subscribe to a version of it that fits. Until then, approve no InstallPlan that leads there",
				Commands: p.hold(""),
			}
		case string(rule.NotUpgradeable):
			remedy = &result.Remedy{Action: "Do what the operator asks, or wait until it is upgradeable"}
		default:
			if s.target.Counting().Unavoidable(f.Gates) != result.Rejected && !s.target.IsClassic() {
				byPreflight = true
				continue
			}
		}
		cleared = cleared && remedy != nil
		if remedy != nil && !slices.ContainsFunc(remedies, func(r result.Remedy) bool { return r.Action == remedy.Action }) {
			remedies = append(remedies, *remedy)
		}
	}
	remedies = append(mendObjects(s, invalid), remedies...)
	if byUpdate {
		remedies = append(remedies, p.recreate(s))
	}
	if byPreflight {
		cleared = cleared && s.harmSeen && !slices.ContainsFunc(s.Findings, rule.KeepsPreflight)
		remedies = append(remedies, p.withoutPreflight(s))
	}
	return remedies, cleared
}

// otherMode is nil unless the new bundle and all that run in the namespace share a mode that needs no choice of namespaces.
func (p *planner) otherMode(s *step) *result.Remedy {
	o := p.Operator
	if o.Group == "" || o.CSV == nil {
		return nil
	}
	type spec struct {
		Selector *struct{} `json:"selector"`
		Targets  []string  `json:"targetNamespaces"`
	}
	for _, option := range []struct {
		mode    mode
		words   string
		targets []string
	}{
		{v1alpha1.InstallModeTypeAllNamespaces, "all namespaces", nil},
		{v1alpha1.InstallModeTypeOwnNamespace, "only its own namespace", []string{o.Namespace}},
	} {
		lacksIt := func(other *cluster.Operator) bool {
			return o.SharesPlans(other) && (other.CSV == nil || !slices.Contains(install.SupportedModes(&other.CSV.Spec), option.mode))
		}
		if slices.Contains(install.SupportedModes(s.next.Spec), option.mode) && !slices.ContainsFunc(p.Cluster.Operators, lacksIt) {
			return &result.Remedy{
				Action:   "Let the OperatorGroup serve " + option.words + ". That goes for every operator in " + o.Namespace + ", and changes which objects they manage",
				Commands: []string{patch(o.Namespace, "operatorgroup", o.Group, spec{Targets: option.targets}, "spec")},
			}
		}
	}
	return nil
}

func (p *planner) recreate(s *step) result.Remedy {
	r := result.Remedy{Action: "Delete what cannot be updated, once OLM has begun the upgrade. Until it is made anew, the operator lacks it"}
	for _, o := range install.RefusedUpdates(s.old, s.next) {
		r.Commands = append(r.Commands, kubectl(p.Operator.Namespace, "delete", strings.ToLower(o.Kind)+"/"+o.Name))
	}
	return r
}

func (p *planner) withoutPreflight(s *step) result.Remedy {
	enforcement := func(value string) string {
		return patch("", "clusterextension", p.Operator.Name, value, "spec", "install", "preflight", "crdUpgradeSafety", "enforcement")
	}
	return result.Remedy{
		Action: "Only the preflight objects to the changed CRDs, and no object on this cluster is harmed. Pin " + s.to.Version +
			", switch the preflight off, and switch it on again once that version runs",
		Commands: []string{
			p.pin(s.to.Version), enforcement("None"), p.await(s.to.Version), enforcement("Strict"), p.pin(p.Operator.Range),
		},
	}
}

// retry is for classic OLM, which never takes a failed InstallPlan up again.
func (p *planner) retry() {
	o := p.Operator
	if !o.Astray && (!o.PlanFailed || o.Plan == "") || o.Pending == "" {
		return
	}
	running := struct {
		Installed string    `json:"installedCSV"`
		Current   string    `json:"currentCSV"`
		PlanRef   *struct{} `json:"installPlanRef"`
		Plan      *struct{} `json:"installplan"`
	}{Installed: o.Bundle, Current: o.Bundle}
	pointBack := "the Subscription back at " + o.Bundle + ", which keeps running"
	r := result.Remedy{Before: o.Pending, Action: "Point " + pointBack, Commands: []string{patch(o.Namespace, "subscriptions.operators.coreos.com", o.Name, running, "status")}}
	if !o.Astray {
		r.Action = "OLM never tries a failed InstallPlan again. Delete the CSV that it left, point " + pointBack + ", and delete the plan"
		// Deleting the plan sets OLM to work, and it would then write over a patch that came after.
		r.Commands = []string{
			kubectl(o.Namespace, "delete", "csv/"+o.Pending, "--ignore-not-found"), r.Commands[0], kubectl(o.Namespace, "delete", "installplan/"+o.Plan, "--ignore-not-found"),
		}
	}
	p.Installed.Remedies = append(p.Installed.Remedies, r)
}
