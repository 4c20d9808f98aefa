package olm

import (
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/yaml"

	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
)

// holdings is what a namespace held before any printed command was run.
type holdings struct {
	*admin
	blocker    blocker
	namespace  string
	definition *apiextensionsv1.CustomResourceDefinition
	widgets    map[string]*unstructured.Unstructured
	configMaps []corev1.ConfigMap
	// changes has every later state of the CRD.
	changes watch.Interface
}

// noteHoldings first gives each widget a ConfigMap that it owns.
func (a *admin) noteHoldings(namespace string, b blocker) *holdings {
	a.Helper()
	h := &holdings{admin: a, blocker: b, namespace: namespace}
	h.definition, h.widgets = h.read()
	client := a.on.Kube.CoreV1().ConfigMaps(namespace)
	for name, widget := range h.widgets {
		owner := metav1.NewControllerRef(widget, widget.GroupVersionKind())
		_, err := client.Create(a.Context(), &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "of-" + name, OwnerReferences: []metav1.OwnerReference{*owner}}}, metav1.CreateOptions{})
		must(a, err)
	}
	list, err := client.List(a.Context(), metav1.ListOptions{})
	must(a, err)
	h.configMaps = list.Items
	h.changes, err = a.on.CRDs.Watch(a.Context(), metav1.SingleObject(h.definition.ObjectMeta))
	must(a, err)
	a.Cleanup(h.changes.Stop)
	if b.Releases[0].CSVWebhook && h.definition.Spec.Conversion.Strategy != apiextensionsv1.WebhookConverter {
		a.Fatal("the conversion webhook is off from the start")
	}
	return h
}

// read gets the widgets in the storage version.
func (h *holdings) read() (*apiextensionsv1.CustomResourceDefinition, map[string]*unstructured.Unstructured) {
	h.Helper()
	definition, err := h.on.CRDs.Get(h.Context(), fixture.CRDName, metav1.GetOptions{})
	must(h, err)
	storage, err := apihelpers.GetCRDStorageVersion(definition)
	must(h, err)
	resource := schema.GroupVersionResource{Group: definition.Spec.Group, Version: storage, Resource: definition.Spec.Names.Plural}
	list, err := h.on.Dynamic.Resource(resource).Namespace(h.namespace).List(h.Context(), metav1.ListOptions{})
	must(h, err)
	widgets := map[string]*unstructured.Unstructured{}
	for i := range list.Items {
		widgets[list.Items[i].GetName()] = &list.Items[i]
	}
	return definition, widgets
}

// saved reads the file to which an object was moved. It is nil if there is none.
func (h *holdings) saved(name, kind string) *unstructured.Unstructured {
	h.Helper()
	file := filepath.Join(h.home, h.namespace+"_"+name+"."+kind+".yaml")
	info, err := os.Stat(file)
	if os.IsNotExist(err) {
		return nil
	}
	must(h, err)
	if info.Mode().Perm() != 0o600 {
		h.Errorf("%s has the mode %s", file, info.Mode())
	}
	text, err := os.ReadFile(file)
	must(h, err)
	object := new(unstructured.Unstructured)
	must(h, yaml.Unmarshal(text, object))
	return object
}

func sameFields(a, b *unstructured.Unstructured) bool {
	return a != nil && reflect.DeepEqual(a.Object["spec"], b.Object["spec"]) && reflect.DeepEqual(a.Object["status"], b.Object["status"])
}

// check requires that nothing is lost.
func (h *holdings) check() {
	h.Helper()
	definition, widgets := h.read()
	trimmed := len(definition.Status.StoredVersions) < len(h.definition.Status.StoredVersions)
	for i, applied := range h.blocker.Resources {
		name := applied.GetName()
		now := widgets[name]
		if now == nil {
			now = h.saved(name, fixture.CRDName)
		}
		if !sameFields(now, applied) && !sameFields(now, h.blocker.Mended[i]) {
			h.Fatalf("%v has become %v", applied, now)
		}
		if trimmed && now.GetResourceVersion() == h.widgets[name].GetResourceVersion() {
			h.Fatalf("a version was taken off the stored ones, and %s is still stored in it", name)
		}
	}
	list, err := h.on.Kube.CoreV1().ConfigMaps(h.namespace).List(h.Context(), metav1.ListOptions{})
	must(h, err)
	for _, was := range h.configMaps {
		if slices.ContainsFunc(list.Items, func(is corev1.ConfigMap) bool { return is.UID == was.UID }) {
			continue
		}
		saved := h.saved(was.Name, "configmap")
		if saved == nil {
			h.Fatalf("the ConfigMap %s is gone", was.Name)
		}
		if data, _, _ := unstructured.NestedStringMap(saved.Object, "data"); !maps.Equal(data, was.Data) {
			h.Fatalf("the ConfigMap %s had %v, and its file has %v", was.Name, was.Data, data)
		}
	}
	h.checkConversion()
}

func (h *holdings) checkConversion() {
	h.Helper()
	for {
		select {
		case event := <-h.changes.ResultChan():
			now, is := event.Object.(*apiextensionsv1.CustomResourceDefinition)
			if !is || now.Spec.Conversion.Strategy != h.definition.Spec.Conversion.Strategy {
				h.Fatalf("the CRD's conversion has changed, or its watch has ended: %+v", event)
			}
		default:
			return
		}
	}
}

// checkMended requires that every widget is on the cluster, and that its owner can still apply a change.
func (h *holdings) checkMended() {
	h.Helper()
	h.check()
	_, widgets := h.read()
	for _, want := range h.blocker.Mended {
		if got := widgets[want.GetName()]; !sameFields(got, want) {
			h.Fatalf("got %v, want %v", got, want)
		}
		changed := want.DeepCopy()
		changed.SetLabels(map[string]string{"applied": "again"})
		h.apply(changed)
	}
	h.check()
}
