package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
)

// Installer names the service account, in an extension's namespace, as which OLM v1 installs it.
const Installer = "installer"

// AllRights lets an installing account do anything.
var AllRights = []rbacv1.PolicyRule{
	{APIGroups: []string{"*"}, Resources: []string{"*"}, Verbs: []string{"*"}},
	{NonResourceURLs: []string{"*"}, Verbs: []string{"*"}},
}

// Extension is a ClusterExtension, which is named for its package.
type Extension struct {
	*V1
	Package, Namespace string
	// Overcome holds the failures that OLM v1 got past when it tried again.
	Overcome []string
}

// NewExtension makes a namespace and an installing account, which has the given rights in the whole
// cluster by a ClusterRole that is named for the namespace. The first Ask makes the ClusterExtension.
func (v *V1) NewExtension(ctx context.Context, pkg string, rights []rbacv1.PolicyRule) (*Extension, error) {
	namespace, err := v.cluster.emptyNamespace(ctx)
	if err != nil {
		return nil, err
	}
	kube, name, create := v.cluster.Kube, metav1.ObjectMeta{Name: namespace}, metav1.CreateOptions{}
	_, account := kube.CoreV1().ServiceAccounts(namespace).Create(ctx, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: Installer}}, create)
	_, role := kube.RbacV1().ClusterRoles().Create(ctx, &rbacv1.ClusterRole{ObjectMeta: name, Rules: rights}, create)
	_, binding := kube.RbacV1().ClusterRoleBindings().Create(ctx, &rbacv1.ClusterRoleBinding{
		ObjectMeta: name, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: namespace},
		Subjects: []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: namespace, Name: Installer}},
	}, create)
	return &Extension{V1: v, Package: pkg, Namespace: namespace}, errors.Join(account, role, binding)
}

// Wish is what an admin asks of an extension. The zero value is the newest bundle in any channel.
type Wish struct {
	Version      string   `json:"version,omitempty"`
	Channels     []string `json:"channels,omitempty"`
	Policy       string   `json:"upgradeConstraintPolicy,omitempty"`
	PreflightOff bool     `json:"-"`
}

// Ask sets the extension's spec, starts the controller, and returns its Answer.
func (e *Extension) Ask(ctx context.Context, wish Wish) (bundle string, err error) {
	if err := e.Set(ctx, wish); err != nil {
		return "", err
	}
	if err := e.Start(); err != nil {
		return "", err
	}
	return e.Answer(ctx)
}

// Set creates the ClusterExtension, or replaces its spec.
func (e *Extension) Set(ctx context.Context, wish Wish) error {
	catalog, err := json.Marshal(struct {
		Package string `json:"packageName"`
		Wish
	}{e.Package, wish})
	if err != nil {
		return err
	}
	install := ""
	if wish.PreflightOff {
		install = `, "install": {"preflight": {"crdUpgradeSafety": {"enforcement": "None"}}}`
	}
	spec := fmt.Sprintf(`{"namespace": %q, "serviceAccount": {"name": %q}, "source": {"sourceType": "Catalog", "catalog": %s}%s}`, e.Namespace, Installer, catalog, install)
	client := e.cluster.Dynamic.Resource(Extensions)
	_, err = client.Patch(ctx, e.Package, types.JSONPatchType, fmt.Appendf(nil, `[{"op": "replace", "path": "/spec", "value": %s}]`, spec), metav1.PatchOptions{})
	if apierrors.IsNotFound(err) {
		whole := fmt.Appendf(nil, `{"apiVersion": %q, "kind": "ClusterExtension", "metadata": {"name": %q}, "spec": %s}`, Extensions.GroupVersion(), e.Package, spec)
		_, err = client.Patch(ctx, e.Package, types.ApplyPatchType, whole, metav1.PatchOptions{FieldManager: "test"})
	}
	return err
}

// Answer waits until OLM v1 has worked on the extension's spec, and returns the bundle that the status names. OLM v1
// retries for ever, and may meet a passing error. So it takes two failures in a row to make a Refusal, which holds both.
func (e *Extension) Answer(ctx context.Context) (bundle string, err error) {
	first, err := e.await(ctx)
	if err != nil || first.failure == "" {
		return first.bundle, errors.Join(err, e.awaitCRDs(ctx))
	}
	if first.unwritten {
		return first.bundle, &Refusal{first.failure}
	}
	if err := e.Retry(ctx); err != nil {
		return "", err
	}
	second, err := e.await(ctx)
	switch {
	case err != nil:
		return "", err
	case second.failure == "":
		e.Overcome = append(e.Overcome, first.failure)
		return second.bundle, e.awaitCRDs(ctx)
	case second.failure == first.failure:
		return second.bundle, &Refusal{first.failure}
	}
	return second.bundle, refusal("%s; and then: %s", first.failure, second.failure)
}

// Settle waits until OLM v1 takes the extension no further by itself, and returns its last Answer.
func (e *Extension) Settle(ctx context.Context) (bundle string, err error) {
	bundle, err = e.Answer(ctx)
	for before := ""; err == nil && bundle != before; {
		before = bundle
		if err = e.Retry(ctx); err == nil {
			bundle, err = e.Answer(ctx)
		}
	}
	return bundle, err
}

// Retry has OLM v1 work on the extension at once, and give a new answer.
func (e *Extension) Retry(ctx context.Context) error {
	_, err := e.cluster.metadata.Resource(Extensions).Patch(ctx, e.Package, types.MergePatchType, []byte(`{"status": {"conditions": null}}`), metav1.PatchOptions{}, "status")
	return err
}

// answer is the outcome of one attempt.
type answer struct {
	bundle, failure string
	// unwritten means that the failure is a loggedFailure.
	unwritten bool
}

// loggedFailure matches the failures that never reach the status: the API server refuses that, or the controller crashes on the bundle.
var loggedFailure = regexp.MustCompile(`error updating status: .* is invalid: .*|panic: runtime error: .*`)

func (e *Extension) await(ctx context.Context) (a answer, err error) {
	err = until(ctx, "OLM v1 to work on "+e.Package, func() (bool, error) {
		if e.running != nil && e.running.Err() != nil {
			return false, context.Cause(e.running)
		}
		live, err := e.cluster.Dynamic.Resource(Extensions).Get(ctx, e.Package, metav1.GetOptions{})
		if err != nil {
			return false, err
		}
		var read struct {
			Status struct {
				Conditions []metav1.Condition `json:"conditions"`
				Install    struct {
					Bundle struct {
						Name string `json:"name"`
					} `json:"bundle"`
				} `json:"install"`
			} `json:"status"`
		}
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(live.Object, &read); err != nil {
			return false, err
		}
		a = answer{bundle: read.Status.Install.Bundle.Name}
		progress := meta.FindStatusCondition(read.Status.Conditions, "Progressing")
		if progress == nil || progress.ObservedGeneration != live.GetGeneration() {
			log, err := os.ReadFile(e.cluster.logOf("operator-controller"))
			a.failure = string(loggedFailure.Find(log))
			a.unwritten = a.failure != ""
			return a.unwritten, err
		}
		if progress.Reason != "Succeeded" {
			a.failure = progress.Message
		}
		// The controller may come to an extension before it has read the catalog.
		return !strings.Contains(a.failure, "cache for catalog") || !strings.HasSuffix(a.failure, "not found"), nil
	})
	return a, err
}

// awaitCRDs waits until the extension's CRDs are established. Until then the server lets their scope and kind change.
func (e *Extension) awaitCRDs(ctx context.Context) error {
	owned, err := e.cluster.metadata.Resource(definitions).List(ctx, metav1.ListOptions{LabelSelector: "olm.operatorframework.io/owner-name=" + e.Package})
	if err != nil {
		return err
	}
	for _, crd := range owned.Items {
		if crd.DeletionTimestamp != nil {
			continue
		}
		if err := e.cluster.awaitEstablished(ctx, crd.Name); err != nil {
			return err
		}
	}
	return nil
}
