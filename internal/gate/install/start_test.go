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
- name: an SCC that the table lacks, for all accounts of a namespace
  openShift: *ocp
  new:
    pod: {volumes: [{name: v, nfs: {server: files, path: /}}]}
    objects:
      - {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: scc},
         roleRef: {kind: ClusterRole, name: 'system:openshift:scc:hostmount-anyuid-v2'}, subjects: [{kind: Group, name: 'system:serviceaccounts:widgets'}]}
- name: an SCC for the account as a user
  openShift: *ocp
  new:
    pod: *user
    objects:
      - {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: scc},
         roleRef: {kind: ClusterRole, name: 'system:openshift:scc:nonroot'}, subjects: [{kind: User, name: 'system:serviceaccount:widgets:default'}]}
- name: a role of the cluster that grants no SCC
  openShift: *ocp
  new:
    pod: {volumes: [{name: v, nfs: {server: files, path: /}}]}
    objects:
      - {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: view},
         roleRef: {kind: ClusterRole, name: view}, subjects: [{kind: ServiceAccount, name: default}]}
  want: set an nfs volume, and the bundle grants the service account default no SCC that admits them, as hostmount-anyuid would
- name: an admin's grant does not pass to another account
  openShift: *ocp
  old: {pod: *user}
  new: {pod: {serviceAccountName: renamed, securityContext: {runAsUser: 1234}}}
  want: the service account renamed no SCC
- name: only the seccomp profile is new
  openShift: *ocp
  old:
    pod: {securityContext: {runAsUser: 0}}
    rules: &anyuid [{apiGroups: [security.openshift.io], resources: [securitycontextconstraints], verbs: [use], resourceNames: [anyuid]}]
  new: {pod: {securityContext: {runAsUser: 0, seccompProfile: {type: RuntimeDefault}}}, rules: *anyuid}
  want: 'set runAsUser: 0, seccompProfile: RuntimeDefault, and'
- name: an init container with an SELinux type
  openShift: *ocp
  new: {pod: {initContainers: [{name: init, image: init, securityContext: {seLinuxOptions: {type: spc_t}}}]}, rules: *anyuid}
  want: the SELinux type spc_t
- name: a fixed user in a user namespace
  openShift: *ocp
  new: &mapped {pod: {hostUsers: false, securityContext: {runAsUser: 1234}}}
- name: the same before restricted-v3
  openShift: ['4.19']
  new: *mapped
  want: as nonroot-v2 would
- name: the pods require an SCC that refuses them
  openShift: *ocp
  new: &pinned
    pod: *user
    rules: *anyuid
    csv: {spec: {install: {spec: {deployments: [{name: operator, spec: {template: {metadata: {annotations: {openshift.io/required-scc: restricted-v2}}}}}]}}}}
  want: 'and set runAsUser: 1234, which that refuses'
- name: the same before OpenShift reads that annotation
  openShift: ['4.13']
  new: *pinned
- name: the pods require an SCC that is not granted
  openShift: *ocp
  new:
    csv: {spec: {install: {spec: {deployments: [{name: operator, spec: {template: {metadata: {annotations: {openshift.io/required-scc: nonroot-v2}}}}}]}}}}
  want: does not grant that to the service account default

- name: a ConfigMap that Kustomize names by its data
  old: {objects: [&hashed {apiVersion: v1, kind: ConfigMap, metadata: {name: env-5k8m9c7t2h}, data: {a: b}}], pod: &mounts {volumes: [{name: v, configMap: {name: env-5k8m9c7t2h}}]}}
  new: {objects: &rehashed [{apiVersion: v1, kind: ConfigMap, metadata: {name: env-dg4f6b2m8c}, data: {a: c}}], pod: {volumes: [{name: v, configMap: {name: env-dg4f6b2m8c}}]}}
- name: the same, and the pods still mount the old name
  old: {objects: [*hashed], pod: *mounts}
  new: {objects: *rehashed, pod: *mounts}
  want: ConfigMap env-5k8m9c7t2h is no longer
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
