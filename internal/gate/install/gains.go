package install

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/checksum"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/memo"
	"github.com/catalog-audit/catalog-audit/internal/gate/install/rights"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// gains remembers comparisons of permissions. Bundles whose rules have the same text share them
// in memory, so the addresses of the rules identify a set of permissions.
type gains struct {
	held  memo.Table[string, *rights.Held]
	pairs memo.Recent[[2]string, findings]
}

func addressesOf(grants []Grant) string {
	var key []byte
	for _, g := range grants {
		key = fmt.Appendf(key, "%p %d %t,", g.Rules, len(g.Rules), g.ClusterWide)
	}
	return string(key)
}

// permissionsOf pools the rules of all accounts, so that renaming one gains nothing.
func permissionsOf(grants []Grant) (rules []rights.Rule) {
	for _, g := range grants {
		namespace := "its namespaces"
		if g.ClusterWide {
			namespace = ""
		}
		for _, r := range g.Rules {
			rules = append(rules, rights.Rule{Namespace: namespace, PolicyRule: r})
		}
	}
	return rules
}

func (m *Memory) gainedPermissions(found *findings, was, is *operator) {
	if was.addresses != is.addresses {
		*found = append(*found, m.gains.pairs.Get([2]string{was.addresses, is.addresses}, func() findings {
			held := m.gains.held.Get(was.addresses, func() *rights.Held { return rights.Hold(permissionsOf(was.grants)) })
			return gainOf(rights.Compact(slices.Concat(lists.Map(permissionsOf(is.grants), held.Lacks)...)))
		})...)
	}
	for _, g := range is.grants {
		if g.Unknown && !slices.ContainsFunc(was.grants, func(had Grant) bool { return had.Role.Name == g.Role.Name && (had.ClusterWide || !g.ClusterWide) }) {
			found.add(rule.PermissionsGained, result.Finding{
				New: rule.Fact(g.Role.Name), Message: fmt.Sprintf("the operator gains the %s %s, whose rules the bundle does not show", g.Role.Kind, g.Role.Name),
			})
		}
	}
}

// gainOf folds rules into one finding, with a line for each.
func gainOf(gained []rights.Rule) (found findings) {
	if len(gained) == 0 {
		return nil
	}
	var subjects, lines []string
	for _, r := range gained {
		line := strings.Join(r.Verbs, ", ") + " on " + strings.Join(slices.Concat(r.Resources, r.NonResourceURLs), ", ")
		if group := strings.Join(r.APIGroups, ", "); group != "" {
			line += " of " + group
		}
		if len(r.ResourceNames) > 0 {
			line += ", named " + strings.Join(r.ResourceNames, ", ")
		}
		lines = append(lines, "In "+cmp.Or(r.Namespace, "the whole cluster")+": "+line+".")
		subjects = append(append(subjects, r.Resources...), r.NonResourceURLs...)
	}
	slices.Sort(subjects)
	found.add(rule.PermissionsGained, result.Finding{
		Old: rule.Fact(checksum.Of(strings.Join(lines, "\n"))), Message: "the operator gains permissions on " + lists.Some(slices.Compact(subjects)), Detail: lines,
	})
	return found
}
