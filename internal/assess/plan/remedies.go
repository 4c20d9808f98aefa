package plan

import (
	"context"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/catalog-audit/catalog-audit/internal/assess/dependencies"
	"github.com/catalog-audit/catalog-audit/internal/assess/kubectl"
	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/gate/install"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/cluster"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// advise says, for each rejected step, what clears it, or else how to stay short of it.
func (p *planner) advise(ctx context.Context, route []*step) error {
	blocked := slices.IndexFunc(route, func(s *step) bool {
		if s.verdict() != result.Rejected {
			return false
		}
		_, cleared := p.remediesFor(s, "")
		return !cleared
	})
	for i, s := range route {
		if i == blocked {
			return p.goAround(ctx, s, i == 0)
		}
		p.adviseGrant(s)
		var remedies []result.Remedy
		if s.verdict() == result.Rejected {
			// Lifting a pin must not open the way to a step that nothing clears, that is not safe, or that comes after a move.
			afterwards, pinned := p.Operator.Range, []string(nil)
			if j := slices.IndexFunc(route[i+1:], func(later *step) bool {
				return blocked >= 0 && later == route[blocked] || !isSafe([]*step{later}) || later.stage > s.stage
			}); j >= 0 {
				pinned = p.versionsBetween(s.to.Version, p.versionFrom(route[i+1+j]))
				afterwards = anyOf(pinned)
			}
			remedies, _ = p.remediesFor(s, afterwards)
			lift := p.Kubectl.PreflightOn(p.extension(), s.to.Version, afterwards)
			if slices.ContainsFunc(remedies, func(r result.Remedy) bool { return slices.Contains(r.Commands, lift) }) {
				p.pinnedAfter[s.To] = pinned
			}
			p.mended[s.To] = !slices.ContainsFunc(remedies, func(r result.Remedy) bool { return len(r.Commands) == 0 }) &&
				!slices.ContainsFunc(s.Findings, func(f result.Finding) bool { return f.Rule == string(rule.DependencyInstalled) && s.stops(f) })
		}
		for _, r := range remedies {
			r.Before = s.To
			p.Installed.Remedies = append(p.Installed.Remedies, r)
		}
		if i == 0 {
			p.retry(s)
		}
		p.restoreObjects(s)
	}
	return nil
}

func (p *planner) remedy(action string, commands ...string) {
	p.Installed.Remedies = append(p.Installed.Remedies, result.Remedy{Action: action, Commands: commands})
}

// remediesFor lists the remedies for a rejected step, and reports whether they clear all that rejects it. A
// remedy that pins a version ends by setting the extension's version range to afterwards.
func (p *planner) remediesFor(s *step, afterwards string) (remedies []result.Remedy, cleared bool) {
	cleared, byPreflight, byUpdate := true, false, false
	for _, f := range s.Findings {
		if s.target.Counting().Verdict(f.Gates) != result.Rejected {
			continue
		}
		var remedy *result.Remedy
		switch f.Rule {
		case string(rule.ObjectInvalid), string(rule.InstallerLacksRights):
			continue
		case string(rule.SelectorChanged), string(rule.ImmutableChanged):
			byUpdate = true
			continue
		case string(rule.StoredVersionRemoved):
			remedy = p.migration(crd.Named(s.old.CRDs, f.CRD), crd.Named(s.next.CRDs, f.CRD))
		case string(rule.InstallModeDropped):
			remedy = p.otherMode(s)
		case string(rule.MinKubeUnmet):
			remedy = &result.Remedy{Action: "Upgrade the cluster to Kubernetes " + s.next.MinKubeVersion + " or later"}
		case string(rule.APIOptional):
			remedy = &result.Remedy{Action: "Install the missing API first: " + f.Message}
		case string(rule.DependencyDropped):
			remedy = &result.Remedy{Action: holderWords(dependencies.Dependent(f), s.To)}
		case string(rule.UpgradeOrder):
			remedy = &result.Remedy{Action: holderWords("the operator that holds it back", s.To)}
		case string(rule.DependencyUnmet):
			remedy = &result.Remedy{Action: p.unmetWords(f)}
		case string(rule.DependencyInstalled):
			remedy = &result.Remedy{
				Action: "The upgrade to " + s.To + " installs a dependency that fails. Resolve the cause that the findings give, or first subscribe to a version of the dependency that works. " +
					"Until then, approve no InstallPlan that leads to " + s.To,
				Commands: p.hold(""),
			}
		case string(rule.NotUpgradeable):
			remedy = &result.Remedy{Action: "Read the OperatorCondition " + s.From + ", and do what it asks, or wait until it says that the operator is upgradeable"}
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
	remedies = append(p.mendObjects(s, s.invalidObjects()), remedies...)
	switch {
	case byPreflight:
		cleared = cleared && s.harmSeen && s.within.canPin(s.to) && !slices.ContainsFunc(s.Findings, rule.KeepsPreflight)
		remedies = append(remedies, p.withoutPreflight(s, byUpdate, afterwards)...)
	case byUpdate:
		remedies = append(remedies, p.recreate(s))
	}
	return remedies, cleared
}

// otherMode advises another install mode for the OperatorGroup: all namespaces, or only its own. It is nil
// unless the new bundle and every operator in the namespace support one of those two.
func (p *planner) otherMode(s *step) *result.Remedy {
	o := p.Operator
	if o.Group == "" || o.CSV == nil {
		return nil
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
				Commands: []string{p.Kubectl.ServeNamespaces(o.Namespace, o.Group, option.targets)},
			}
		}
	}
	return nil
}

func (p *planner) recreate(s *step) result.Remedy {
	r := result.Remedy{During: true, Action: "Once the upgrade fails on an object that cannot be updated, save and delete that object, so that OLM creates it again. " +
		"The operator lacks it until then. If an earlier run saved a different copy, the command deletes nothing"}
	for _, o := range install.RefusedUpdates(s.old, s.next) {
		frozen := kubectl.Frozen{APIVersion: o.APIVersion, Kind: o.Kind, Name: o.Name, Namespace: p.Operator.Namespace}
		switch {
		case p.Operator.OLM == result.V1:
			r.Commands = append(r.Commands, p.Kubectl.RecreateInExtension(frozen, p.extension()))
		case o.FromCSV:
			r.Commands = append(r.Commands, p.Kubectl.RecreateDeployment(frozen, p.csv(s.From), p.csv(s.To)))
		default:
			r.Commands = append(r.Commands, p.Kubectl.RecreateInPlan(frozen, p.subscription()))
		}
	}
	return r
}

// withoutPreflight advises to switch the preflight off for one upgrade. If objects must be recreated too, that
// comes before the preflight is switched on again, as OLM v1 gets to them only while it is off.
func (p *planner) withoutPreflight(s *step, recreates bool, afterwards string) []result.Remedy {
	e, version := p.extension(), s.to.Version
	off := result.Remedy{
		Action:   "Only the preflight objects to the CRDs of " + version + ", and that one step changes nothing for the cluster's objects. Pin " + version + ", switch the preflight off",
		Commands: []string{p.Kubectl.PreflightOff(e, p.versionFrom(s), version)},
	}
	on := []string{p.Kubectl.Await(e, version), p.Kubectl.PreflightOn(e, version, afterwards)}
	if recreates {
		return []result.Remedy{off, p.recreate(s), {Action: "Switch the preflight on again once " + version + " runs", Commands: on}}
	}
	return []result.Remedy{{Action: off.Action + ", and switch it on again once that version runs", Commands: append(off.Commands, on...)}}
}
