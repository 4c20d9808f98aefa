package olm

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// extensionCase is a ClusterExtension at the first release, whose upgrade needs an admin.
type extensionCase struct {
	Name     string            `json:"name"`
	Releases []fixture.Release `json:"releases"`
	Spec     json.RawMessage   `json:"spec"`
	// Refuses means that the upgrade is failing on the Deployment's selector.
	Refuses bool `json:"refuses"`
	// States are all that the extension may be in, whichever command fails.
	States []string `json:"states"`
	Kinds  []string `json:"kinds"`
}

var extensions = schema.GroupVersionResource{Group: "olm.operatorframework.io", Version: "v1", Resource: "clusterextensions"}

// TestTheCommandsForAClusterExtension has a real API server. OLM v1 does not run here, so the test writes its objects and its answers.
func TestTheCommandsForAClusterExtension(t *testing.T) {
	t.Parallel()
	for _, e := range readCases[extensionCase](t, "testdata/extensions.yaml") {
		t.Run(e.Name, func(t *testing.T) {
			releases := fixture.Catalog{fixture.PackageName: e.Releases}
			x := &extension{admin: newAdmin(t, writeCatalog(t, releases)), spec: e}
			x.install(releases)
			first := x.audit().Installed[0]
			if first.OLM != result.V1 || first.Bundle != fixture.BundleName(0) {
				t.Fatalf("got %+v", first)
			}
			lines := linesOf(first)
			held := x.noteHoldings(x.namespace, blocker{Releases: e.Releases, Resources: x.widgets, Mended: x.widgets})
			x.withEachFault(lines, nil, x.reset, func() { x.stop(); held.check() })

			x.reset()
			x.twice(lines, held.check)
			x.shell(strings.Join(lines, "\n"))
			if got, want := x.stop(), e.States[len(e.States)-1]; got != want {
				t.Errorf("it ends as %s, want %s", got, want)
			}
			held.checkMended()
			if e.Refuses && held.saved("operator", "deployment") == nil {
				t.Error("the Deployment was not saved")
			}
			if e.Spec != nil { // once is enough
				x.followTheManual()
			}
			x.requireReplayed(e.Kinds...)
			x.requireOnlyReads()
		})
	}
}

// extension stands in for OLM v1 on one ClusterExtension.
type extension struct {
	*admin
	spec      extensionCase
	namespace string
	widgets   []*unstructured.Unstructured
	fresh     *unstructured.Unstructured
	// stop ends the stand-in's work, and returns the state that the extension was left in.
	stop func() string
}

func (x *extension) install(releases fixture.Catalog) {
	x.Helper()
	namespace, err := x.on.NewNamespace(x.Context(), allModes[0])
	must(x, err)
	x.namespace, x.environment = namespace.Name, append(x.environment, "NS="+namespace.Name)
	dump := filepath.Join(x.TempDir(), "objects.json")
	must(x, os.WriteFile(dump, releases.Dump(x, fixture.Cluster{Operators: []fixture.Operator{{OLM: result.V1, Namespace: x.namespace, Spec: x.spec.Spec}}}), 0o600))
	x.shell(`set -e; kubectl create -f "$TESTS/testdata/clusterextensions.yaml"; kubectl wait --for=condition=established crd --all
		kubectl apply -f "$DUMP"; kubectl wait --for=condition=established crd --all`, "DUMP="+dump)
	widget := new(unstructured.Unstructured)
	must(x, widget.UnmarshalJSON([]byte(`{"apiVersion": "example.com/v1beta1", "kind": "Widget", "metadata": {"name": "small"}, "spec": {"size": 1, "valve": "left"}}`)))
	x.apply(widget)
	x.widgets = append(x.widgets, widget)
	x.fresh, err = x.on.Dynamic.Resource(extensions).Get(x.Context(), fixture.PackageName, metav1.GetOptions{})
	must(x, err)
}

// reset puts the extension back as it was, and starts the stand-in.
func (x *extension) reset() {
	x.Helper()
	client, fresh := x.on.Dynamic.Resource(extensions), x.fresh.DeepCopy()
	must(x, client.Delete(x.Context(), fixture.PackageName, metav1.DeleteOptions{}))
	fresh.SetResourceVersion("")
	if x.spec.Refuses {
		condition := map[string]any{"type": "Progressing", "status": "True", "reason": "Retrying", "message": x.refusal()}
		must(x, unstructured.SetNestedSlice(fresh.Object, []any{condition}, "status", "conditions"))
	}
	created, err := client.Create(x.Context(), fresh, metav1.CreateOptions{})
	must(x, err)
	changes, err := client.Watch(x.Context(), metav1.ListOptions{ResourceVersion: created.GetResourceVersion()})
	must(x, err)
	last := make(chan string, 1)
	go func() {
		defer close(last)
		for event := range changes.ResultChan() {
			now, is := event.Object.(*unstructured.Unstructured)
			if !is {
				return
			}
			if now.GetLabels()["stop"] != "" {
				last <- stateOf(now)
				return
			}
			x.reconcile(now)
		}
	}()
	x.stop = func() string {
		defer changes.Stop()
		// The label comes through the watch after all that the commands did.
		must(x, x.patch(`{"metadata": {"labels": {"stop": "now"}}}`))
		return <-last
	}
}

// refusal creates the old Deployment, and has the server refuse a new selector for it.
func (x *extension) refusal() string {
	x.Helper()
	x.shell(`rm -f ./*.deployment.yaml; kubectl get deployment/operator -n "$NS" || kubectl create deployment operator -n "$NS" --image registry.invalid/manager`)
	_, err := x.on.Kube.AppsV1().Deployments(x.namespace).Patch(x.Context(), "operator", types.MergePatchType,
		[]byte(`{"spec": {"selector": {"matchLabels": {"tier": "control"}}, "template": {"metadata": {"labels": {"tier": "control"}}}}}`), metav1.PatchOptions{})
	if !apierrors.IsInvalid(err) {
		x.Fatalf("the new selector gives %v", err)
	}
	return `cannot patch "operator" with kind Deployment: ` + err.Error()
}

// reconcile installs a version that is pinned alone. It gets past a refusal only once it is touched while the Deployment is gone.
func (x *extension) reconcile(now *unstructured.Unstructured) {
	state := stateOf(now)
	if !slices.Contains(x.spec.States, state) {
		x.Errorf("the extension is in the state %s", state)
	}
	fields := strings.Split(state, ",")
	installed, wanted := fields[0], fields[1]
	if _, err := x.on.Kube.AppsV1().Deployments(x.namespace).Get(x.Context(), "operator", metav1.GetOptions{}); x.spec.Refuses && apierrors.IsNotFound(err) {
		wanted = "2.0.0"
	}
	if wanted == "" || wanted == installed || strings.Contains(wanted, "||") {
		return
	}
	err := x.patch(fmt.Sprintf(`{"metadata": {"resourceVersion": %q}, "status": {"conditions": null, "install": {"bundle": {"name": "widgets.v%s", "version": %[2]q}}}}`, now.GetResourceVersion(), wanted))
	if err != nil && !apierrors.IsConflict(err) {
		x.Error(err)
	}
}

func (x *extension) patch(text string) error {
	_, err := x.on.Dynamic.Resource(extensions).Patch(x.Context(), fixture.PackageName, types.MergePatchType, []byte(text), metav1.PatchOptions{})
	return err
}

func stateOf(extension *unstructured.Unstructured) string {
	field := func(path string) string {
		value, _, _ := unstructured.NestedString(extension.Object, strings.Split(path, ".")...)
		return value
	}
	channels, _, _ := unstructured.NestedStringSlice(extension.Object, "spec", "source", "catalog", "channels")
	return strings.Join([]string{
		field("status.install.bundle.version"), field("spec.source.catalog.version"), strings.Join(channels, " "), field("spec.install.preflight.crdUpgradeSafety.enforcement"),
	}, ",")
}
