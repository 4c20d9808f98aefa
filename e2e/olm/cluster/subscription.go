package cluster

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Refusal is OLM's, or Helm's, own account of why an install or upgrade failed.
// Any other error of this package is trouble with the test.
type Refusal struct{ Message string }

func (r *Refusal) Error() string { return r.Message }

func refusal(format string, args ...any) error { return &Refusal{fmt.Sprintf(format, args...)} }

// Subscription is one with manual approval, so that a test takes each step itself.
type Subscription struct {
	*Namespace
	Package string
}

// Subscribe asks for a bundle from the named catalog. With no bundle, OLM chooses.
func (n *Namespace) Subscribe(ctx context.Context, catalog, pkg, channel, bundle string) (*Subscription, error) {
	_, err := n.cluster.OLM.OperatorsV1alpha1().Subscriptions(n.Name).Create(ctx, &v1alpha1.Subscription{
		ObjectMeta: metav1.ObjectMeta{Name: pkg},
		Spec: &v1alpha1.SubscriptionSpec{
			CatalogSource: catalog, CatalogSourceNamespace: n.Name, Package: pkg, Channel: channel,
			StartingCSV: bundle, InstallPlanApproval: v1alpha1.ApprovalManual,
		},
	}, metav1.CreateOptions{})
	return &Subscription{n, pkg}, err
}

// Next waits for the namespace's next InstallPlan. It returns nil if OLM stays
// where it is and reports nothing, and a Refusal if OLM cannot make a plan.
func (s *Subscription) Next(ctx context.Context) (*Plan, error) {
	var refused error
	// OLM may resolve on a stale view, so an answer without a plan must repeat.
	for range 3 {
		live, plan, err := s.resolve(ctx)
		if err != nil || plan != nil {
			return plan, err
		}
		refused = complaint(live)
	}
	return nil, refused
}

// probe is the reason of a condition that OLM removes or replaces when it has resolved the namespace.
const probe = "Probe"

// resync stands in for OLM's own, by which it makes up for an event that it has missed.
const resync = 5 * time.Second

// resolve returns once OLM has a plan, or has worked on the Subscription anew. OLM
// gives no sign when it decides to stay put, so the probe takes the place of a timeout.
func (s *Subscription) resolve(ctx context.Context) (live *v1alpha1.Subscription, plan *Plan, err error) {
	client := s.cluster.OLM.OperatorsV1alpha1().Subscriptions(s.Name)
	probed, nudged := false, time.Now()
	err = until(ctx, "OLM to resolve "+s.Package, func() (bool, error) {
		list, err := client.List(ctx, metav1.ListOptions{})
		if err != nil {
			return false, err
		}
		live = &list.Items[slices.IndexFunc(list.Items, func(sub v1alpha1.Subscription) bool { return sub.Name == s.Package })]
		plan = s.pendingPlan(list.Items)
		// Only a resolution that succeeds takes away what an earlier one said about unpacking.
		failed := holds(live, v1alpha1.SubscriptionResolutionFailed) && live.Status.GetCondition(v1alpha1.SubscriptionResolutionFailed).Reason != probe
		switch {
		case plan != nil, holds(live, v1alpha1.SubscriptionBundleUnpackFailed), s.waitsInVain(ctx, live):
			return true, nil
		case holds(live, v1alpha1.SubscriptionBundleUnpacking) && !failed:
			// Left alone, OLM would look at the Job again only after five seconds.
			return false, s.nudge(ctx)
		case time.Since(nudged) > resync:
			nudged = time.Now()
			return false, s.nudge(ctx)
		case slices.ContainsFunc(list.Items, isUpgrading):
			return false, nil
		case probed:
			return live.Status.GetCondition(v1alpha1.SubscriptionResolutionFailed).Reason != probe, nil
		}
		live.Status.LastUpdated = metav1.Now()
		live.Status.SetCondition(v1alpha1.SubscriptionCondition{Type: v1alpha1.SubscriptionResolutionFailed, Status: corev1.ConditionTrue, Reason: probe})
		_, err = client.UpdateStatus(ctx, live, metav1.UpdateOptions{})
		probed = err == nil
		if apierrors.IsConflict(err) {
			return false, nil
		}
		return false, err
	})
	return live, plan, err
}

func holds(sub *v1alpha1.Subscription, condition v1alpha1.SubscriptionConditionType) bool {
	return sub.Status.GetCondition(condition).Status == corev1.ConditionTrue
}

func isUpgrading(sub v1alpha1.Subscription) bool {
	return sub.Status.State == v1alpha1.SubscriptionStateUpgradePending
}

// waitsInVain reports a Subscription whose plan is complete, and has not made the CSV that it waits for.
func (s *Subscription) waitsInVain(ctx context.Context, sub *v1alpha1.Subscription) bool {
	if !isUpgrading(*sub) || sub.Status.InstallPlanRef == nil {
		return false
	}
	plan, err := s.cluster.plans.InstallPlans(s.Name).Get(sub.Status.InstallPlanRef.Name)
	if err != nil || plan.Status.Phase != v1alpha1.InstallPlanPhaseComplete {
		return false
	}
	_, err = s.cluster.OLM.OperatorsV1alpha1().ClusterServiceVersions(s.Name).Get(ctx, sub.Status.CurrentCSV, metav1.GetOptions{})
	return apierrors.IsNotFound(err)
}

// nudge makes OLM resolve the namespace, as any change to it does.
func (n *Namespace) nudge(ctx context.Context) error {
	patch := fmt.Appendf(nil, `{"metadata": {"annotations": {"nudge": %q}}}`, rand.Text())
	_, err := n.cluster.Kube.CoreV1().Namespaces().Patch(ctx, n.Name, types.MergePatchType, patch, metav1.PatchOptions{})
	return err
}

// pendingPlan goes by the Subscriptions, as OLM may make a plan twice and forget one.
func (n *Namespace) pendingPlan(subs []v1alpha1.Subscription) *Plan {
	for _, sub := range subs {
		if sub.Status.InstallPlanRef == nil {
			continue
		}
		plan, err := n.cluster.plans.InstallPlans(n.Name).Get(sub.Status.InstallPlanRef.Name)
		if err == nil && plan.Status.Phase == v1alpha1.InstallPlanPhaseRequiresApproval && !plan.Spec.Approved {
			return &Plan{n, plan.Name, plan.Spec.ClusterServiceVersionNames}
		}
	}
	return nil
}

func complaint(live *v1alpha1.Subscription) error {
	for _, kind := range []v1alpha1.SubscriptionConditionType{v1alpha1.SubscriptionBundleUnpackFailed, v1alpha1.SubscriptionResolutionFailed} {
		if holds(live, kind) {
			condition := live.Status.GetCondition(kind)
			return refusal("Subscription %s, %s: %s", kind, condition.Reason, condition.Message)
		}
	}
	if isUpgrading(*live) {
		return refusal("Subscription %s, though its InstallPlan is complete", live.Status.State)
	}
	return nil
}
