package olm

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/catalog-audit/catalog-audit/e2e/olm/cluster"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// installerCase is an upgrade from a plain release, by an account that holds just what that release needs.
type installerCase struct {
	Name string          `json:"name"`
	New  fixture.Release `json:"new"`
	// ByName means that the account lists the generated roles and bindings by name.
	ByName bool `json:"byName"`
	// Verdict is that of check, which sees no account.
	Verdict result.Verdict `json:"verdict"`
	// Refusal is part of what OLM v1 says. It is empty if the upgrade goes through.
	Refusal string `json:"refusal"`
}

// grantKind is the kind of command that TestTheInstallersRights replays.
const grantKind = "Grant"

// guideRules follows the guide of OLM v1 for the plain release. With no names, it covers all generated roles and bindings.
func guideRules(generated ...string) (rules []rbacv1.PolicyRule) {
	manage := func(group, resource string, names ...string) {
		kind := rbacv1.PolicyRule{APIGroups: []string{group}, Resources: []string{resource}, Verbs: []string{"create", "list", "watch"}}
		named := kind
		named.Verbs, named.ResourceNames = []string{"get", "update", "patch", "delete"}, names
		rules = append(rules, kind, named)
	}
	manage(rbacv1.GroupName, "clusterroles", generated...)
	manage(rbacv1.GroupName, "clusterrolebindings", generated...)
	manage("apiextensions.k8s.io", "customresourcedefinitions", fixture.CRDName)
	manage("apps", "deployments", "operator")
	manage("", "serviceaccounts", fixture.PackageName)
	return append(rules,
		rbacv1.PolicyRule{APIGroups: []string{"example.com"}, Resources: []string{"*"}, Verbs: []string{"get"}},
		rbacv1.PolicyRule{APIGroups: []string{cluster.Extensions.Group}, Resources: []string{"clusterextensions/finalizers"}, Verbs: []string{"update"}})
}

func TestTheInstallersRights(t *testing.T) {
	t.Parallel()
	for _, c := range readCases[installerCase](t, "testdata/installer.yaml") {
		t.Run(c.Name+"/command", func(t *testing.T) {
			t.Parallel()
			x := failForRights(t, c)
			if c.Refusal == "" {
				return
			}
			lines := linesOf(x.audit())
			x.twice(lines, func() {})
			x.awaitNewRelease()
			x.shell(strings.Join(lines, "\n"))
			x.requireReplayed(grantKind)
			x.requireOnlyReads()
		})
		if c.Verdict == result.Accepted {
			continue
		}
		t.Run(c.Name+"/YAML", func(t *testing.T) {
			t.Parallel()
			x := failForRights(t, c)
			manifest := strings.NewReplacer("INSTALLER_NAMESPACE", x.olm.Namespace, "INSTALLER_NAME", cluster.Installer).Replace(x.manifest)
			x.shell(`printf %s "$MANIFEST" | kubectl apply -f -`, "MANIFEST="+manifest)
			must(t, x.olm.Retry(t.Context()))
			x.awaitNewRelease()
		})
	}
}

// installation is an extension whose account has few rights.
type installation struct {
	*admin
	olm *cluster.Extension
	// manifest is the one that check gives.
	manifest string
}

// The running controller, with its support for webhooks, is as that of this release of OpenShift.
const installerOpenShift = "4.21"

// failForRights has OLM v1 try the upgrade, and requires that check and cluster have foretold the outcome.
func failForRights(t *testing.T, c installerCase) *installation {
	t.Helper()
	x := &installation{admin: newAdmin(t, writeCatalog(t, fixture.Catalog{fixture.PackageName: {{}, c.New}}))}
	checked := ask[*result.Report](t, "check", x.dir, "--bundles", x.bundles, "--olm", "v1", "--openshift", installerOpenShift).Packages[0]
	if i := slices.IndexFunc(checked.Findings, func(f result.Finding) bool { return f.Rule == string(rule.InstallerLacksRights) }); i >= 0 {
		x.manifest = checked.Findings[i].Manifest
	}
	if got := checked.Edges[0].Verdict; got != c.Verdict {
		t.Fatalf("check says %s, want %s", got, c.Verdict)
	}

	x.olm = newExtension(t, installV1(t, x.on, withWebhooks, x.catalog), fixture.PackageName, guideRules())
	_, err := x.olm.Ask(t.Context(), cluster.Wish{Version: "1.0.0"})
	must(t, err)
	if c.ByName {
		generated := strings.Fields(x.shell(`kubectl get clusterroles -l olm.operatorframework.io/owner-name=widgets -o 'jsonpath={.items[*].metadata.name}'`))
		role := &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: x.olm.Namespace}, Rules: guideRules(generated...)}
		_, err = x.on.Kube.RbacV1().ClusterRoles().Update(t.Context(), role, metav1.UpdateOptions{})
		must(t, err)
	}
	if held := x.audit(); held.Preview == nil || (held.Preview.Verdict == result.Rejected) != (c.Refusal != "") || held.Preview.Verdict == result.Conditional {
		t.Fatalf("cluster foretells %+v", held.Preview)
	}
	switch _, err := x.olm.Ask(t.Context(), cluster.Wish{}); {
	case c.Refusal == "":
		must(t, err)
		x.awaitNewRelease()
	case !isRefusal(err) || !strings.Contains(err.Error(), c.Refusal):
		t.Fatalf("OLM v1 says %v, want %q", err, c.Refusal)
	}
	return x
}

// audit reads the cluster with the example's role, and requires the same verdict from a dump that it saves.
func (x *installation) audit() result.Installed {
	x.Helper()
	saved := filepath.Join(x.TempDir(), "cluster.yaml")
	args := []string{"cluster", x.dir, "--bundles", x.bundles, "--openshift", installerOpenShift}
	live := askWith[*result.Report](x.T, []string{"KUBECONFIG=" + x.readOnly}, append(args, "--save", saved)...).Installed[0]
	dumped := ask[*result.Report](x.T, append(args, "--from", saved)...).Installed[0]
	if dumped.Verdict != live.Verdict || !slices.Equal(linesOf(dumped), linesOf(live)) || len(live.Unseen) > 0 {
		x.Errorf("the cluster gives %+v, and its dump %+v", live, dumped)
	}
	return live
}

// awaitNewRelease also requires that OLM v1 reports no trouble, as it would if it could not watch a new kind.
func (x *installation) awaitNewRelease() {
	x.Helper()
	x.eventually("OLM v1 to upgrade", func() bool {
		state := x.shell(`kubectl get clusterextension/widgets -o 'jsonpath={.status.install.bundle.version} {.status.conditions[?(@.type=="Progressing")]}'`)
		x.Logf("%.400s", state)
		return strings.HasPrefix(state, "2.0.0 ") && strings.Contains(state, `"reason":"Succeeded"`)
	})
}
