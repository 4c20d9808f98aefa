package cluster

import (
	"context"
	"fmt"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Namespace is a place to install operators.
type Namespace struct {
	Name    string
	cluster *Cluster
}

// NewNamespace makes a namespace whose OperatorGroup asks for the given install mode.
func (c *Cluster) NewNamespace(ctx context.Context, mode v1alpha1.InstallModeType) (*Namespace, error) {
	name, err := c.emptyNamespace(ctx)
	if err != nil {
		return nil, err
	}
	group := &operatorsv1.OperatorGroup{ObjectMeta: metav1.ObjectMeta{Name: "operators"}}
	switch mode {
	case v1alpha1.InstallModeTypeAllNamespaces:
	case v1alpha1.InstallModeTypeOwnNamespace:
		group.Spec.TargetNamespaces = []string{name}
	case v1alpha1.InstallModeTypeSingleNamespace:
		group.Spec.TargetNamespaces = []string{metav1.NamespaceDefault}
	case v1alpha1.InstallModeTypeMultiNamespace:
		group.Spec.TargetNamespaces = []string{metav1.NamespaceDefault, metav1.NamespacePublic}
	default:
		return nil, fmt.Errorf("unknown install mode %q", mode)
	}
	groups := c.OLM.OperatorsV1().OperatorGroups(name)
	if _, err := groups.Create(ctx, group, metav1.CreateOptions{}); err != nil {
		return nil, err
	}
	return &Namespace{name, c}, until(ctx, "OLM to see the OperatorGroup", func() (bool, error) {
		live, err := groups.Get(ctx, group.Name, metav1.GetOptions{})
		return err == nil && len(live.Status.Namespaces) > 0, err
	})
}

func (c *Cluster) emptyNamespace(ctx context.Context) (string, error) {
	made, err := c.Kube.CoreV1().Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "test-"}}, metav1.CreateOptions{})
	if err != nil {
		return "", err
	}
	c.namespaces = append(c.namespaces, made.Name)
	return made.Name, nil
}

// Runs reports whether the namespace holds a bundle's CSV, in the phase Succeeded.
func (n *Namespace) Runs(bundle string) bool { return n.csvProgress(bundle).done }
