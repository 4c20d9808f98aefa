package install

import (
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/memo"
	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/install/rights"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// installers remembers what each bundle asks of the account that installs it.
type installers struct {
	helmReleases memo.Table[rendered, *rights.Release]
	accounts     memo.Table[*rights.Release, *rights.Held]
	grants       memo.Table[string, result.Finding] // by digest
	// needs holds the finding on each upgrade, or nil if the account lacks nothing.
	needs memo.Recent[[2]*rights.Release, *result.Finding]
}

// rendered tells one bundle from another by its name and its spec.
type rendered struct {
	name string
	spec *v1alpha1.ClusterServiceVersionSpec
	rights.Setting
}

// Releases gives the old and the new bundle in the form from which package rights works out their Helm releases.
func Releases(old gate.Installation, next *Bundle) (from, to rights.Bundle) {
	crds := lists.Map(old.CRDs, func(c *gate.InstalledCRD) *crd.CRD { return c.CRD })
	return rights.Bundle{Name: old.Name, Spec: old.Spec, CRDs: crds, Objects: old.Objects}, rights.Bundle{Name: next.Name, Spec: next.Spec, CRDs: next.CRDs, Objects: next.Objects}
}

// installerRights judges for an account that holds just what the old bundle needs. It passes over a bundle that OLM v1 refuses anyway.
func (c *Checker) installerRights(found *findings, old gate.Installation, next *Bundle) {
	if !c.target.V1.UsesAccount || old.Spec == nil || c.Obstacle(next) != "" {
		return
	}
	in := rights.Setting{Namespace: rights.AnyNamespace, CertManager: c.target.OpenShift == ""}
	if !slices.Contains(old.Modes, v1alpha1.InstallModeTypeAllNamespaces) {
		in.Watched = in.Namespace
	}
	render := func(b rights.Bundle) *rights.Release {
		return c.installers.helmReleases.Get(rendered{b.Name, b.Spec, in}, func() *rights.Release { return rights.Render(b, in) })
	}
	from, to := Releases(old, next)
	upgrade := rights.Upgrade{Old: render(from), New: render(to), AnyName: true}
	need := c.installers.needs.Get([2]*rights.Release{upgrade.Old, upgrade.New}, func() *result.Finding {
		grant := rights.Grant{Namespace: rights.AnyNamespace, Account: rights.AnyAccount, Rules: upgrade.Lacks(c.installers.accounts.Get(upgrade.Old, upgrade.Old.Least))}
		if len(grant.Rules) == 0 {
			return nil
		}
		return new(c.installers.grants.Get(grant.Digest(), func() result.Finding {
			return grant.Finding(result.Conditional, "the service account that installs the bundle needs further")
		}))
	})
	if need != nil {
		found.add(rule.InstallerLacksRights, *need)
	}
}
