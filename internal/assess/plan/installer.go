package plan

import (
	"cmp"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/gate/install"
	"github.com/catalog-audit/catalog-audit/internal/gate/install/rights"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

func isOfRights(f result.Finding) bool { return f.Rule == string(rule.InstallerLacksRights) }

// settleRights replaces the guess about the installing account by what its roles show. A step is judged as if the earlier ones had got their rules.
func (p *planner) settleRights(route []*step) {
	o := p.Operator
	var granted []rights.Rule
	for _, s := range route {
		if o.OLM == result.V1 && o.Account == nil {
			if slices.ContainsFunc(s.Findings, isOfRights) {
				p.unseen("the roles of its installing account, as its ClusterExtension names none")
			}
			continue
		}
		s.Findings = slices.DeleteFunc(s.Findings, isOfRights)
		if o.Account != nil && (s.target.V1.UsesAccount || o.Account.Refused) && s.Err == nil && s.next.Content != nil {
			granted = append(granted, p.judgeAccount(s, rights.Hold(slices.Concat(o.Account.Rules, granted)))...)
		}
	}
}

// judgeAccount gives the rules that the account lacks for a step.
func (p *planner) judgeAccount(s *step, held *rights.Held) []rights.Rule {
	o := p.Operator
	in := rights.Setting{Namespace: o.Namespace, Watched: firstOr(o.Watched, ""), CertManager: s.target.OpenShift == ""}
	from, to := install.Releases(s.old, s.next)
	upgrade := rights.Upgrade{Old: rights.Render(from, in), New: rights.Render(to, in), Roles: p.Cluster.Role}
	lacking, unseen := upgrade.Lacks(held), o.Account.Unseen
	// A rule for the whole cluster can come only from a ClusterRoleBinding.
	if !slices.ContainsFunc(lacking, func(r rights.Rule) bool { return r.Namespace == "" }) {
		unseen = cmp.Or(unseen, o.Account.UnseenInNamespaces)
	}
	account := "the installing account " + o.Namespace + "/" + o.Account.Name
	verdict, lead := result.Rejected, account+" lacks"
	if len(lacking) > 0 && unseen != nil {
		upgrade.AnyName = true
		lacking = upgrade.Lacks(held.With(upgrade.Old.Least())) // it did install the old bundle
		verdict, lead = result.Conditional, "the roles of "+account+" were not all seen, and it must have"
	}
	if len(lacking) == 0 {
		return nil
	}
	if unseen != nil {
		p.unseen("the roles of its installing account: %v", unseen)
	}
	s.grant = &rights.Grant{Namespace: o.Namespace, Account: o.Account.Name, Rules: lacking}
	s.Add(s.grant.Finding(verdict, lead))
	return lacking
}

// grantFor has the command that gives the installing account what it lacks for a step, if it lacks anything.
func (p *planner) grantFor(s *step) []string {
	if s.grant == nil {
		return nil
	}
	return []string{p.Kubectl.Grant(s.grant.JSON(), p.extension())}
}

// adviseGrant adds the remedy that grants the installing account what it lacks. That must come first among
// a step's remedies, as some of the others wait until the upgrade has gone through.
func (p *planner) adviseGrant(s *step) {
	if commands := p.grantFor(s); commands != nil {
		p.Installed.Remedies = append(p.Installed.Remedies, result.Remedy{
			Before: s.To, Commands: commands,
			Action: "Grant the installing account " + s.grant.Account + " the rules that " + s.To + " needs. Read them first, as the new operator gets most of them too",
		})
	}
}
