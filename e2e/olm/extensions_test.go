package olm

import (
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/catalog-audit/catalog-audit/e2e/olm/cluster"
	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// extensionCase is a ClusterExtension at the first release, whose upgrade needs an admin.
type extensionCase struct {
	Name     string            `json:"name"`
	Releases []fixture.Release `json:"releases"`
	Wish     cluster.Wish      `json:"wish"`
	// Refuses means that the upgrade has been tried, and fails on the Deployment's selector.
	Refuses bool `json:"refuses"`
	// States are all that the extension may be in, whichever command fails.
	States []string `json:"states"`
	Kinds  []string `json:"kinds"`
}

func TestTheCommandsForAClusterExtension(t *testing.T) {
	t.Parallel()
	for _, e := range readCases[extensionCase](t, "testdata/extensions.yaml") {
		t.Run(e.Name, func(t *testing.T) {
			t.Parallel()
			x := &extension{admin: newAdmin(t, writeCatalog(t, fixture.Catalog{fixture.PackageName: e.Releases})), spec: e}
			x.install()
			first := x.audit().Installed[0]
			if first.OLM != result.V1 || first.Bundle != fixture.BundleName(0) {
				t.Fatalf("got %+v", first)
			}
			lines := linesOf(first)
			held := x.noteHoldings(x.olm.Namespace, blocker{Releases: e.Releases, Resources: x.widgets, Mended: x.widgets})
			x.withEachFault(lines, nil, x.reset, func() { x.stop(); held.check() })

			x.reset()
			x.twice(lines, held.check)
			x.settle()
			x.shell(strings.Join(lines, "\n"))
			if got, want := x.stop(), e.States[len(e.States)-1]; got != want {
				t.Errorf("it ends as %s, want %s", got, want)
			}
			held.checkMended()
			if e.Refuses && held.saved("operator", "deployment") == nil {
				t.Error("the Deployment was not saved")
			}
			if e.Wish.Channels != nil { // once is enough
				x.followTheManual()
			}
			x.requireReplayed(e.Kinds...)
			x.requireOnlyReads()
		})
	}
}

// extension is a ClusterExtension on a running OLM v1, and its admin.
type extension struct {
	*admin
	spec    extensionCase
	olm     *cluster.Extension
	widgets []*unstructured.Unstructured
	// stop waits until OLM v1 is done, checks each state since reset, and returns the last.
	stop func() string
}

// install leaves the controller stopped with the upgrade on offer, unless the case is of one that was tried.
func (x *extension) install() {
	x.Helper()
	x.olm = newExtension(x.T, installV1(x.T, x.on, runningV1, x.catalog), fixture.PackageName, nil)
	x.environment = append(x.environment, "NS="+x.olm.Namespace)
	x.rollBack()
	widget := new(unstructured.Unstructured)
	must(x, widget.UnmarshalJSON([]byte(`{"apiVersion": "example.com/v1beta1", "kind": "Widget", "metadata": {"name": "small"}, "spec": {"size": 1, "valve": "left"}}`)))
	x.apply(widget)
	x.widgets = append(x.widgets, widget)
	if !x.spec.Refuses {
		x.olm.Stop()
	}
	must(x, x.olm.Set(x.Context(), x.spec.Wish))
	if x.spec.Refuses {
		x.settle()
	}
}

// rollBack installs the first release, whatever is there.
func (x *extension) rollBack() {
	x.Helper()
	x.eventually("the first release", func() bool {
		_, err := x.olm.Ask(x.Context(), cluster.Wish{Version: "1.0.0", Policy: "SelfCertified", PreflightOff: true})
		if x.spec.Refuses && isRefusal(err) { // The selector cannot be changed back either.
			must(x, x.on.Kube.AppsV1().Deployments(x.olm.Namespace).Delete(x.Context(), "operator", metav1.DeleteOptions{}))
			must(x, x.olm.Retry(x.Context()))
			return false
		}
		must(x, err)
		return true
	})
}

func (x *extension) settle() {
	x.Helper()
	if _, err := x.olm.Settle(x.Context()); !isRefusal(err) {
		must(x, err)
	}
}

// reset puts the extension back as it was, and lets OLM v1 do what it does by itself.
func (x *extension) reset() {
	x.Helper()
	x.shell(`rm -f ./*.deployment.yaml`)
	x.rollBack()
	must(x, x.olm.Set(x.Context(), x.spec.Wish))
	x.settle()
	client := x.on.Dynamic.Resource(cluster.Extensions)
	first, err := client.Get(x.Context(), fixture.PackageName, metav1.GetOptions{})
	must(x, err)
	changes, err := client.Watch(x.Context(), metav1.ListOptions{ResourceVersion: first.GetResourceVersion()})
	must(x, err)
	x.stop = func() string {
		defer changes.Stop()
		x.settle()
		last, err := client.Get(x.Context(), fixture.PackageName, metav1.GetOptions{})
		must(x, err)
		for event := range changes.ResultChan() {
			now, is := event.Object.(*unstructured.Unstructured)
			if !is {
				break
			}
			if !slices.Contains(x.spec.States, stateOf(now)) {
				x.Errorf("the extension was in the state %s", stateOf(now))
			}
			if now.GetResourceVersion() == last.GetResourceVersion() {
				return stateOf(now)
			}
		}
		x.Fatal("the watch of the extension has ended")
		return ""
	}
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
