package install_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
	"github.com/catalog-audit/catalog-audit/pkg/audit"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// nearMisses are upgrades close to a hazard. Each wants a part of its one hazard's message, or else none.
const nearMisses = `
- name: a new kind that the operator only creates
  old: {clusterRules: &widgets [&watch {apiGroups: [example.com], resources: [widgets], verbs: [list, watch]}]}
  new: {alsoOwns: [gadgets], clusterRules: [*watch, {apiGroups: [example.com], resources: [gadgets], verbs: [create]}]}
- name: a new kind that the operator can grant to its pods
  old: {clusterRules: *widgets}
  new: {alsoOwns: [gadgets], clusterRules: [*watch, {apiGroups: [rbac.authorization.k8s.io], resources: [clusterroles], verbs: ['*']}]}
- name: a new kind that another controller watches
  old: {clusterRules: *widgets}
  new:
    alsoOwns: [gadgets]
    clusterRules: *widgets
    objects:
      - {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: lent, labels: {example.org/aggregate-to-keeper: 'true'}},
         rules: [{apiGroups: [example.com], resources: [gadgets], verbs: [get, list, watch]}]}
- name: a new kind among others that are not watched
  new: {alsoOwns: [gadgets]}
- name: a rule for some names only
  old: {clusterRules: *widgets}
  new: {clusterRules: [{apiGroups: [example.com], resources: [widgets], resourceNames: [one], verbs: [list, watch]}]}
  want: any more
- name: the pods run as an account with no grant
  old: {clusterRules: *widgets}
  new: {clusterRules: *widgets, pod: {serviceAccountName: renamed}}
  want: any more
- name: a cluster-scoped kind in a Role, where all namespaces are always served
  old: {crd: &wide {spec: {scope: Cluster}}, clusterRules: *widgets}
  new: {crd: *wide, rules: *widgets, modes: [AllNamespaces, OwnNamespace]}

- name: a fixed user on plain Kubernetes
  new: {pod: &user {securityContext: {runAsUser: 1234}}}
- name: a fixed user, as before
  openShift: &ocp ['4.20']
  old: {pod: *user}
  new: {pod: {securityContext: {runAsUser: 65532, seccompProfile: {type: RuntimeDefault}}}}
- name: root, after a fixed user
  openShift: *ocp
  old: {pod: *user}
  new: {pod: {securityContext: {runAsUser: 0}}}
  want: as anyuid would
- name: anyuid refuses a seccomp profile
  openShift: *ocp
  new:
    pod: {securityContext: {runAsUser: 1234, seccompProfile: {type: RuntimeDefault}}}
    rules: [{apiGroups: [security.openshift.io], resources: [securitycontextconstraints], verbs: [use], resourceNames: [anyuid]}]
  want: as nonroot-v2 would
- name: an SCC of the operator's own
  openShift: *ocp
  new:
    pod: {hostNetwork: true, hostPID: true}
    rules: [{apiGroups: [security.openshift.io], resources: [securitycontextconstraints], verbs: [use], resourceNames: [widgets]}]
- name: an SCC by OpenShift's role for it
  openShift: *ocp
  new:
    pod: *user
    objects:
      - {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: scc},
         roleRef: {kind: ClusterRole, name: 'system:openshift:scc:nonroot-v2'}, subjects: [{kind: ServiceAccount, name: default}]}

- name: scaffolding
  old:
    objects:
      - &config {apiVersion: v1, kind: ConfigMap, metadata: {name: manager-config}, data: {controller_manager_config.yaml: text}}
      - {apiVersion: v1, kind: Secret, metadata: {name: token-sample}, stringData: {token: text}}
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: frozen}, immutable: true, data: {a: b}}
- name: scaffolding that is mounted
  old: {objects: [*config], pod: {volumes: [{name: config, configMap: {name: manager-config}}]}}
  want: ConfigMap manager-config is no longer
- name: kept by OLM v1
  olm: v1
  old: {objects: &kept [{apiVersion: v1, kind: Secret, metadata: {name: keys, annotations: {helm.sh/resource-policy: keep}}}]}
- name: not kept by classic OLM
  old: {objects: *kept}
  want: Secret keys is no longer

- name: a webhook as before
  old: &hooked {csvWebhook: true, selector: {control-plane: controller-manager}}
  new: *hooked
- name: the newest OLM v1 sets the namespace
  new: &reads {pod: {volumes: [{name: v, downwardAPI: {items: [{path: p, fieldRef: {fieldPath: "metadata.annotations['olm.operatorNamespace']"}}]}}]}}
- name: classic OLM sets the namespace
  olm: v0
  openShift: *ocp
  new: *reads
- name: the OLM v1 of OpenShift does not
  openShift: *ocp
  new: *reads
  want: olm.operatorNamespace
- name: the namespace is read as before
  openShift: *ocp
  old: *reads
  new: *reads
`

func TestNearMisses(t *testing.T) {
	var cases []struct {
		fixture.Case
		Want string `json:"want"`
	}
	if err := yaml.UnmarshalStrict([]byte(nearMisses), &cases); err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			p := c.Catalog().Audit(t, audit.Options{OLM: c.OLM, OpenShift: c.OpenShift})
			got := lists.Map(lists.Filter(p.Findings, func(f result.Finding) bool { return f.Hazard }), func(f result.Finding) string { return f.Message })
			if len(got) != min(1, len(c.Want)) || !strings.Contains(strings.Join(got, ""), c.Want) {
				t.Errorf("got %q, want %q", got, c.Want)
			}
		})
	}
}

func TestAReportWithoutARuleIsAQuietBaseline(t *testing.T) {
	cases := fixture.InstallCases(t)
	dir := t.TempDir()
	catalog, bundles := cases[slices.IndexFunc(cases, func(c fixture.Case) bool { return c.File == "settings-object-dropped" })].Catalog().Write(t, dir)
	options := audit.Options{FailOn: result.FailOnHazard, Access: audit.Access{BundleDirs: []string{bundles}, Offline: true, NoCache: true}}
	saved, err := audit.Check(t.Context(), catalog, options)
	must(t, err)
	saved.Packages[0].Findings, saved.Packages[0].Edges[0].Findings = []result.Finding{}, []string{}
	options.Baseline = filepath.Join(dir, "saved.json")
	for _, step := range []struct {
		rules []string
		want  result.Outcome
	}{{saved.Tool.AddedRules, result.Fail}, {[]string{"secret-reset"}, result.Pass}, {nil, result.Pass}} {
		saved.Tool.AddedRules = step.rules
		text, err := json.Marshal(saved)
		must(t, err)
		must(t, os.WriteFile(options.Baseline, text, 0o600))
		r, err := audit.Check(t.Context(), catalog, options)
		must(t, err)
		if r.Summary.Outcome != step.want {
			t.Errorf("against a report with the rules %q: got %s, want %s", step.rules, r.Summary.Outcome, step.want)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
