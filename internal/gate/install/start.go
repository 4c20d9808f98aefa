package install

import (
	"cmp"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/catalog-audit/catalog-audit/internal/base/memo"
	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// operator is one side of an upgrade, for the rules on whether it starts.
type operator struct {
	*v1alpha1.ClusterServiceVersionSpec
	objects []gate.Object
	grants  []Grant
	// addresses is equal for two sides only if their grants have the same rules.
	addresses string
	pods      []pod
	access    memo.Table[*crd.CRD, access]
	sccs      memo.Table[[2]string, []scc] // by service account and required SCC
}

// operatorOf reads each bundle once. Each copy of a bundle has a spec of its own.
func (m *Memory) operatorOf(spec *v1alpha1.ClusterServiceVersionSpec, objects []gate.Object) *operator {
	return m.operators.Get(spec, func() *operator {
		grants := Grants(spec, objects)
		return &operator{ClusterServiceVersionSpec: spec, objects: objects, grants: grants, addresses: addressesOf(grants), pods: podsOf(spec)}
	})
}

// willItStart finds what an upgrade newly does to keep the operator from
// starting or working. Neither OLM refuses such an upgrade.
func (c *Checker) willItStart(found *findings, old gate.Installation, next *Bundle) {
	if old.Spec == nil {
		return
	}
	was, is := c.operatorOf(old.Spec, old.Objects), c.operatorOf(next.Spec, next.Objects)
	c.unwatchedKinds(found, old, next, was, is)
	c.refusedPods(found, was, is)
	c.droppedSettings(found, was, is)
	c.resetSecrets(found, was, is)
	sharedSelectors(found, was, is)
	c.gainedPermissions(found, was, is)
	if c.target.OLM != result.V0 && len(c.modesOfV1(old.Modes)) > 0 && c.Obstacle(next) == "" {
		c.unsetAnnotations(found, was, is)
	}
}

// pod is the pod template of one of the CSV's Deployments.
type pod struct {
	deployment string
	*corev1.PodTemplateSpec
}

func podsOf(spec *v1alpha1.ClusterServiceVersionSpec) []pod {
	deployments := spec.InstallStrategy.StrategySpec.DeploymentSpecs
	pods := make([]pod, len(deployments))
	for i := range deployments {
		pods[i] = pod{deployments[i].Name, &deployments[i].Spec.Template}
	}
	return pods
}

func (p pod) account() string {
	return cmp.Or(p.Spec.ServiceAccountName, p.Spec.DeprecatedServiceAccount, "default")
}

func (p pod) containers() []*corev1.Container {
	var all []*corev1.Container
	for _, list := range [][]corev1.Container{p.Spec.InitContainers, p.Spec.Containers} {
		for i := range list {
			all = append(all, &list[i])
		}
	}
	return all
}

func (o *operator) ships(object gate.Object) bool {
	return slices.ContainsFunc(o.objects, func(other gate.Object) bool { return other.Key() == object.Key() })
}

// orZero reads an optional field.
func orZero[T any](field *T) (value T) { return ptr.Deref(field, value) }
