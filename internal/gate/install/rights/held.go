package rights

import (
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/component-helpers/auth/rbac/validation"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/memo"
)

// Rule is a rule of RBAC that holds in one namespace or, if Namespace is empty, in the whole cluster.
type Rule struct {
	Namespace string
	rbacv1.PolicyRule
}

func (r Rule) key() string {
	key := append(make([]byte, 0, 256), r.Namespace...)
	for _, list := range [...][]string{r.APIGroups, r.Resources, r.ResourceNames, r.NonResourceURLs, r.Verbs} {
		key = append(key, 0)
		for _, item := range list {
			key = append(append(key, 1), item...)
		}
	}
	return string(key)
}

// Held is what an account is allowed to do. It is safe for concurrent use.
type Held struct {
	rules []Rule
	// verbatim has a key for each of those rules. Most rules of a bundle are in the bundle before it too, and need no comparing.
	verbatim sets.Set[string]
	answers  memo.Table[string, []Rule]
}

// Hold is an account that has just these rules.
func Hold(rules []Rule) *Held {
	h := &Held{rules: rules, verbatim: make(sets.Set[string], len(rules))}
	for _, r := range rules {
		h.verbatim.Insert(r.key())
	}
	return h
}

// With is the account with the rules of another too.
func (h *Held) With(other *Held) *Held { return Hold(slices.Concat(h.rules, other.rules)) }

// mostParts bounds the work on one rule, which Kubernetes breaks down into the product of its lists.
const mostParts = 20_000

// Lacks gives the parts of a rule that the account does not hold. Do not modify them.
func (h *Held) Lacks(wanted Rule) []Rule {
	key := wanted.key()
	if h.verbatim.Has(key) {
		return nil
	}
	return h.answers.Get(key, func() []Rule { return slices.Clip(h.uncovered(wanted)) })
}

func (h *Held) uncovered(wanted Rule) []Rule {
	size := func(list []string) float64 { return float64(max(1, len(list))) }
	if size(wanted.APIGroups)*size(wanted.Resources)*size(wanted.ResourceNames)*size(wanted.NonResourceURLs)*size(wanted.Verbs) > mostParts {
		return []Rule{wanted}
	}
	var owned, parts []rbacv1.PolicyRule
	for _, r := range h.rules {
		related := len(wanted.NonResourceURLs) > 0 || slices.ContainsFunc(r.APIGroups, func(group string) bool { return group == "*" || slices.Contains(wanted.APIGroups, group) })
		if related && (r.Namespace == "" || r.Namespace == wanted.Namespace) {
			owned = append(owned, r.PolicyRule)
		}
	}
	// The comparison is slow with long lists, so it gets one resource at a time, and only what may bear on that.
	for _, group := range wanted.APIGroups {
		for _, resource := range wanted.Resources {
			one := rbacv1.PolicyRule{APIGroups: []string{group}, Resources: []string{resource}, ResourceNames: wanted.ResourceNames, Verbs: wanted.Verbs}
			_, lacking := validation.Covers(bearingOn(owned, group, resource), []rbacv1.PolicyRule{one})
			parts = append(parts, lacking...)
		}
	}
	_, urls := validation.Covers(owned, []rbacv1.PolicyRule{{NonResourceURLs: wanted.NonResourceURLs, Verbs: wanted.Verbs}})
	return lists.Map(append(parts, urls...), func(part rbacv1.PolicyRule) Rule { return Rule{wanted.Namespace, part} })
}

// bearingOn cuts rules down to the groups and resources that may match one resource.
func bearingOn(rules []rbacv1.PolicyRule, group, resource string) (related []rbacv1.PolicyRule) {
	mayMatch := func(names []string, wanted string) []string {
		return lists.Filter(names, func(name string) bool { return name == wanted || strings.HasPrefix(name, "*") })
	}
	for _, r := range rules {
		if r.Resources = mayMatch(r.Resources, resource); len(r.Resources) > 0 {
			r.APIGroups = mayMatch(r.APIGroups, group)
			related = append(related, r)
		}
	}
	return related
}

// LacksOf is Lacks for all the rules of a role that holds in a namespace, or with an empty one everywhere.
func (h *Held) LacksOf(rules []rbacv1.PolicyRule, namespace string) (lacking []Rule) {
	for _, r := range rules {
		lacking = append(lacking, h.Lacks(Rule{namespace, r})...)
	}
	return lacking
}

// Compact joins the rules that differ in only one list, and orders them.
func Compact(rules []Rule) []Rule {
	for _, list := range []func(*Rule) *[]string{
		func(r *Rule) *[]string { return &r.Verbs },
		func(r *Rule) *[]string { return &r.ResourceNames },
		func(r *Rule) *[]string { return &r.Resources },
		func(r *Rule) *[]string { return &r.NonResourceURLs },
	} {
		var joined []Rule
		index := map[string]int{}
		for _, r := range rules {
			// A list that is empty stays apart: with no names, a rule holds for every name.
			items := *list(&r)
			*list(&r) = make([]string, min(1, len(items)))
			at, known := index[r.key()]
			if !known {
				at, index[r.key()] = len(joined), len(joined)
				*list(&r) = nil
				joined = append(joined, r)
			}
			*list(&joined[at]) = append(*list(&joined[at]), items...)
		}
		for i := range joined {
			items := list(&joined[i])
			slices.Sort(*items)
			*items = slices.Compact(*items)
		}
		rules = joined
	}
	slices.SortFunc(rules, func(a, b Rule) int { return strings.Compare(a.key(), b.key()) })
	return rules
}
