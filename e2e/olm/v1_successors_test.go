package olm

import (
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/catalog-audit/catalog-audit/e2e/olm/cluster"
	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

func TestSuccessorsOfV1(t *testing.T) {
	t.Parallel()
	for _, g := range readCases[graph](t, "testdata/v1_successors.yaml") {
		t.Run(g.Name, func(t *testing.T) {
			t.Parallel()
			on, c := lease(t), g.catalog(t)
			taken := c.followV1(t, on, g.Route[0])
			if !slices.Equal(taken, g.Route) {
				t.Errorf("OLM v1 takes %v, and the case says %v", taken, g.Route)
			}
			a := c.audit(t, on, runningV1)
			told := choices(t, a, g.Route[0])
			for i := 1; i < len(told); i++ {
				if a.edge(t, told[i-1], told[i]).Verdict == result.Rejected {
					told = told[:i]
				}
			}
			if !slices.Equal(taken, told) {
				t.Errorf("OLM v1 takes %v, and the audit says %v", taken, told)
			}
		})
	}
}

// followV1 installs a fixture's bundle, and lists it with each that OLM v1 then installs by itself.
// It goes by the image of the Deployment, as the extension's status may leave a step out.
func (c catalog) followV1(t *testing.T, on *cluster.Cluster, first string) (taken []string) {
	t.Helper()
	extension := newExtension(t, installV1(t, on, runningV1, c), fixture.PackageName, nil)
	_, err := extension.Ask(t.Context(), cluster.Wish{Version: propertiesOf(t, c.bundle(first)).version().String()})
	must(t, err)
	changes, err := on.Kube.AppsV1().Deployments(extension.Namespace).Watch(t.Context(), metav1.ListOptions{ResourceVersion: "0"})
	must(t, err)
	defer changes.Stop()
	must(t, extension.Set(t.Context(), cluster.Wish{Channels: []string{fixture.Channel}}))
	last, err := extension.Settle(t.Context())
	if !isRefusal(err) {
		must(t, err)
	}
	for event := range changes.ResultChan() {
		deployment, is := event.Object.(*appsv1.Deployment)
		if !is {
			t.Fatalf("the watch has ended: %v", event.Object)
		}
		_, version, _ := strings.Cut(deployment.Spec.Template.Spec.Containers[0].Image, ":")
		taken = slices.Compact(append(taken, fixture.PackageName+".v"+version))
		if taken[len(taken)-1] == last {
			break
		}
	}
	return taken
}
