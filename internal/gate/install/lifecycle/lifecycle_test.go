package lifecycle

import (
	"flag"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/install"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/catalog-audit/catalog-audit/internal/gate/kubeversion"
)

var update = flag.Bool("update", false, "write table.txt anew")

func TestTableIsThatOfKubernetes(t *testing.T) {
	all := runtime.NewScheme()
	install.Install(all)
	if err := scheme.AddToScheme(all); err != nil {
		t.Fatal(err)
	}
	var lines []string
	for api, goType := range all.AllKnownTypes() {
		object := reflect.New(goType).Interface()
		if _, isResource := object.(metav1.Object); !isResource || api.Version == runtime.APIVersionInternal {
			continue
		}
		var introduced, removed int
		if o, ok := object.(interface{ APILifecycleIntroduced() (int, int) }); ok {
			_, introduced = o.APILifecycleIntroduced()
		}
		if o, ok := object.(interface{ APILifecycleRemoved() (int, int) }); ok {
			_, removed = o.APILifecycleRemoved()
		}
		lines = append(lines, fmt.Sprintln(api.GroupVersion(), api.Kind, introduced, removed))
	}
	slices.Sort(lines)
	want := strings.Join(lines, "")
	if *update {
		if err := os.WriteFile("table.txt", []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if table != want {
		t.Error("table.txt is out of date: run this test with -update, and set kubeversion.Current")
	}
}

func TestOf(t *testing.T) {
	for _, test := range []struct {
		apiVersion, kind, kube string
		want                   State
	}{
		{"v1", "Service", "", Served},
		{"policy/v1beta1", "PodDisruptionBudget", "1.24", Served},
		{"policy/v1beta1", "PodDisruptionBudget", "1.25", Removed},
		{"policy/v1beta1", "PodSecurityPolicy", "", Removed},
		{"policy/v1", "PodDisruptionBudget", "1.20", Absent},
		{"policy/v1", "PodDisruptionBudget", "1.21", Served},
		{"scheduling.k8s.io/v1beta1", "PriorityClass", "", Removed},
		{"rbac.authorization.k8s.io/v1alpha1", "Role", "", Optional},
		{"apps/v1", "Deploymnet", "", Absent},
		{"apps/v2", "Deployment", "1.99", Optional},
		{"", "Service", "", Absent},
		{"monitoring.coreos.com/v1", "ServiceMonitor", "", Optional},
	} {
		kube, err := kubeversion.Parse(test.kube)
		if err != nil {
			t.Fatal(err)
		}
		if got, why := Of(schema.FromAPIVersionAndKind(test.apiVersion, test.kind), kube); got != test.want {
			t.Errorf("%+v: got %v (%s)", test, got, why)
		}
	}
}
