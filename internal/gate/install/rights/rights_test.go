package rights_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/component-helpers/auth/rbac/validation"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/install/rights"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
	"github.com/catalog-audit/catalog-audit/internal/testing/seeded"
	"github.com/catalog-audit/catalog-audit/pkg/audit"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

func releases(t *testing.T, texts ...string) []fixture.Release {
	t.Helper()
	return lists.Map(texts, func(text string) (r fixture.Release) {
		if err := yaml.UnmarshalStrict([]byte(text), &r); err != nil {
			t.Fatal(err)
		}
		return r
	})
}

func withRules(field, rules string) string {
	return `{csv: {spec: {install: {spec: {` + field + `: [{serviceAccountName: widgets, rules: [` + rules + `]}]}}}}}`
}

const listNodes = `{apiGroups: [''], resources: [nodes], verbs: [list]}`

func TestWhatAnUpgradeAsksOfTheInstaller(t *testing.T) {
	const (
		service = `{apiVersion: v1, kind: Service, metadata: {name: metrics}, spec: {ports: [{port: 80}]}}`
		role    = `{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: reader}, rules: [` + listNodes + `]}`
		binding = `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: auth}, roleRef: {kind: ClusterRole, name: 'system:auth-delegator'}}`
	)
	for name, c := range map[string]struct {
		old, next string
		// yaml holds phrases of the finding's manifest. With none, the upgrade is accepted.
		yaml []string
	}{
		"nothing changes":            {`{}`, `{}`, nil},
		"a rule is dropped":          {withRules("permissions", listNodes), `{}`, nil},
		"a wildcard covered a rule":  {withRules("clusterPermissions", `{apiGroups: ['*'], resources: [nodes], verbs: ['*']}`), withRules("clusterPermissions", listNodes), nil},
		"an object stays":            {`{objects: [` + service + `]}`, `{objects: [` + service + `]}`, nil},
		"OLM v1 refuses it anyway":   {`{}`, `{modes: [OwnNamespace], objects: [` + service + `]}`, nil},
		"a rule is added":            {`{}`, withRules("clusterPermissions", listNodes), []string{`- apiGroups: [""] resources: [nodes] verbs: [list]`, `resourceNames: [widgets.v2.0.0-wid`}},
		"permissions are promoted":   {`{}`, withRules("permissions", listNodes), []string{`kind: ClusterRole `, `resources: [namespaces] verbs: [get, list, watch]`}},
		"a CRD is added":             {`{}`, `{alsoOwns: [gadgets]}`, []string{`resources: [customresourcedefinitions] resourceNames: [gadgets.example.com] verbs: [delete, get, patch, update]`}},
		"a kind is added":            {`{}`, `{objects: [` + service + `]}`, []string{`resources: [services] verbs: [list, watch]`, `kind: RoleBinding `, `resources: [services] verbs: [create]`}},
		"a Deployment is renamed":    {`{}`, `{deployment: manager}`, []string{`resources: [deployments] resourceNames: [manager]`}},
		"a Role is added":            {`{}`, `{objects: [` + role + `]}`, []string{`kind: Role metadata: {namespace: INSTALLER_NAMESPACE,`, `resources: [nodes] verbs: [list]`}},
		"a role of others is bound":  {`{}`, `{objects: [` + binding + `]}`, []string{`resourceNames: ['system:auth-delegator'] verbs: [bind]`}},
		"a role of others was bound": {`{objects: [` + binding + `]}`, `{objects: [` + binding + `]}`, nil},
	} {
		t.Run(name, func(t *testing.T) {
			p := fixture.Audit(t, releases(t, c.old, c.next), audit.Options{OLM: result.V1, OpenShift: []string{"4.20"}})
			i := slices.IndexFunc(p.Findings, func(f result.Finding) bool { return f.Rule == string(rule.InstallerLacksRights) })
			if i < 0 != (c.yaml == nil) {
				t.Fatalf("got %+v", p.Findings)
			}
			for _, phrase := range c.yaml {
				if e := p.Edges[0]; e.Gates.InstallV1 != result.Conditional || e.Fails || !strings.Contains(strings.Join(strings.Fields(p.Findings[i].Manifest), " "), phrase) {
					t.Errorf("want a conditional edge that fails nothing, and %q; got %+v with\n%s", phrase, e, p.Findings[i].Manifest)
				}
			}
		})
	}
}

func TestOnlyReleasesThatUseTheAccountAsk(t *testing.T) {
	growing := releases(t, `{}`, withRules("clusterPermissions", listNodes))
	for _, c := range []struct {
		options audit.Options
		want    result.Verdict
	}{
		{audit.Options{}, result.Accepted},
		{audit.Options{OLM: "v1.11"}, result.Accepted},
		{audit.Options{OLM: "v1.10"}, result.Conditional},
		{audit.Options{OpenShift: []string{"4.17"}}, result.Accepted},
		{audit.Options{OpenShift: []string{"4.22"}}, result.Conditional},
		{audit.Options{OLM: result.V0, OpenShift: []string{"4.22"}}, result.Accepted},
	} {
		if e := fixture.Audit(t, growing, c.options).Edges[0]; e.Verdict != c.want || e.Fails {
			t.Errorf("%s %s: got %+v, want %s", c.options.OLM, c.options.OpenShift, e, c.want)
		}
	}
}

func TestAHarmlessRejectionStaysHarmless(t *testing.T) {
	p := fixture.Audit(t, releases(t, `{fields: {name: {type: string, pattern: a}}}`, `{fields: {name: {type: string}}, alsoOwns: [gadgets]}`), audit.Options{OpenShift: []string{"4.20"}})
	if e := p.Edges[0]; e.Verdict != result.Rejected || !e.Harmless || e.Gates.InstallV1 != result.Conditional {
		t.Errorf("got %+v", e)
	}
}

// The grant is held to Kubernetes' own comparison, with none of this package's shortcuts.
func TestAGrantHoldsWhatIsLackingAndNoMore(t *testing.T) {
	some := func(least int, words ...string) *rapid.Generator[[]string] {
		return rapid.SliceOfN(rapid.SampledFrom(words), least, 2)
	}
	rules := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) rbacv1.PolicyRule {
		verbs := some(1, "get", "list", "*").Draw(t, "verbs")
		if urls := some(0, "/metrics", "/*").Draw(t, "urls"); len(urls) == 2 {
			return rbacv1.PolicyRule{Verbs: verbs, NonResourceURLs: urls}
		}
		return rbacv1.PolicyRule{
			Verbs: verbs, APIGroups: some(1, "", "apps", "*").Draw(t, "groups"), Resources: some(1, "pods", "pods/log", "*/log", "nodes").Draw(t, "resources"),
			ResourceNames: some(0, "a", "b", "").Draw(t, "names"),
		}
	}), 0, 4)
	render := func(rules []rbacv1.PolicyRule) *rights.Release {
		spec := &v1alpha1.ClusterServiceVersionSpec{}
		spec.InstallStrategy.StrategySpec.ClusterPermissions = []v1alpha1.StrategyDeploymentPermissions{{Rules: rules}}
		return rights.Render(rights.Bundle{Name: "widgets", Spec: spec}, rights.Setting{Namespace: "operators"})
	}
	seeded.Check(t, func(t *rapid.T) {
		old, next := rules.Draw(t, "old"), rules.Draw(t, "new")
		u := rights.Upgrade{Old: render(old), New: render(next), AnyName: true}
		lacking := u.Lacks(u.Old.Least())
		granted := lists.Filter(lists.Map(lacking, func(r rights.Rule) rbacv1.PolicyRule { return r.PolicyRule }), func(r rbacv1.PolicyRule) bool {
			return !slices.Contains(r.APIGroups, rbacv1.GroupName)
		})
		covered, _ := validation.Covers(old, next)
		enough, _ := validation.Covers(slices.Concat(old, granted), next)
		noMore, _ := validation.Covers(next, granted)
		if covered != (len(lacking) == 0) || !enough || !noMore {
			t.Errorf("covered: %t, enough: %t, no more: %t, with %v", covered, enough, noMore, lacking)
		}
		if u.AnyName = false; !covered && len(u.Lacks(u.Old.Least().With(rights.Hold(lacking)))) > 0 {
			t.Errorf("an account that lists the generated roles by name needs more than %v", lacking)
		}
	})
}
