package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Plan is an InstallPlan that waits for approval.
type Plan struct {
	namespace *Namespace
	name      string
	// Bundles holds OLM's choices, for all packages of the namespace.
	Bundles []string
}

// Approve carries out the plan, and waits until its bundles run and the ones
// that they replace are gone. OLM retries a plan's errors, some for ever, and never
// gives up on a CSV. So Approve returns a Refusal once trouble has lasted for grace.
func (p *Plan) Approve(ctx context.Context, grace time.Duration) error {
	c, namespace := p.namespace.cluster, p.namespace.Name
	_, err := c.OLM.OperatorsV1alpha1().InstallPlans(namespace).Patch(ctx, p.name, types.MergePatchType, []byte(`{"spec": {"approved": true}}`), metav1.PatchOptions{})
	if err != nil {
		return err
	}
	if err := await(ctx, fmt.Sprint("the InstallPlan of ", p.Bundles), grace, p.progress); err != nil {
		return err
	}
	for _, bundle := range p.Bundles {
		if err := await(ctx, "the CSV "+bundle, grace, func() progress { return p.namespace.csvProgress(bundle) }); err != nil {
			return err
		}
	}
	return nil
}

// progress is how far an object has come, with its status in words.
type progress struct {
	done, troubled bool
	status         string
}

func await(ctx context.Context, what string, grace time.Duration, look func() progress) error {
	var last progress
	var troubledSince time.Time
	err := until(ctx, what, func() (bool, error) {
		last = look()
		if last.troubled && troubledSince.IsZero() {
			troubledSince = time.Now()
		}
		return last.done || last.troubled && time.Since(troubledSince) >= grace, nil
	})
	switch {
	case err != nil:
		return fmt.Errorf("%w: %s", err, last.status)
	case !last.done:
		return &Refusal{last.status}
	}
	return nil
}

func (p *Plan) progress() progress {
	plan, err := p.namespace.cluster.plans.InstallPlans(p.namespace.Name).Get(p.name)
	if err != nil {
		return progress{status: err.Error()}
	}
	status := plan.Status
	retrying := status.Phase == v1alpha1.InstallPlanPhaseInstalling && status.Message != ""
	// A new CSV that gets going ends the old one and its objects, which may clear the plan's way.
	mayHeal := slices.ContainsFunc(p.Bundles, func(name string) bool {
		csv, err := p.namespace.cluster.csvs.ClusterServiceVersions(plan.Namespace).Get(name)
		return err == nil && !isStuck(csv.Status)
	})
	overdue := status.StartTime != nil && time.Since(status.StartTime.Time) > p.namespace.cluster.options.PlanRetry
	return progress{
		done:     status.Phase == v1alpha1.InstallPlanPhaseComplete,
		troubled: status.Phase == v1alpha1.InstallPlanPhaseFailed || retrying && (!mayHeal || overdue),
		status:   fmt.Sprintf("InstallPlan %s: %s", status.Phase, status.Message),
	}
}

func (n *Namespace) csvProgress(name string) progress {
	csvs := n.cluster.csvs.ClusterServiceVersions(n.Name)
	csv, err := csvs.Get(name)
	if err != nil {
		return progress{status: err.Error()}
	}
	_, err = csvs.Get(csv.Spec.Replaces)
	// OLM may have looked at the CSV before the plan granted its permissions, and looks again later.
	early := awaitsPermissions(csv.Status) && time.Since(csv.CreationTimestamp.Time) < n.cluster.options.PlanRetry
	return progress{
		done:     csv.Status.Phase == v1alpha1.CSVPhaseSucceeded && apierrors.IsNotFound(err),
		troubled: isStuck(csv.Status) && !early,
		status:   "CSV " + describe(csv.Status),
	}
}

// isStuck reports a CSV that has failed, waits for what it lacks, or keeps starting over.
func isStuck(status v1alpha1.ClusterServiceVersionStatus) bool {
	return status.Phase == v1alpha1.CSVPhaseFailed || status.Reason == v1alpha1.CSVReasonRequirementsNotMet ||
		status.Phase != v1alpha1.CSVPhaseSucceeded && len(failures(status)) > 2
}

func awaitsPermissions(status v1alpha1.ClusterServiceVersionStatus) bool {
	return status.Reason == v1alpha1.CSVReasonRequirementsNotMet && slices.ContainsFunc(status.RequirementStatus, func(r v1alpha1.RequirementStatus) bool {
		return r.Kind == "ServiceAccount" && r.Status != v1alpha1.RequirementStatusReasonPresent
	})
}

func failures(status v1alpha1.ClusterServiceVersionStatus) []v1alpha1.ClusterServiceVersionCondition {
	return slices.DeleteFunc(slices.Clone(status.Conditions), func(c v1alpha1.ClusterServiceVersionCondition) bool {
		return c.Phase != v1alpha1.CSVPhaseFailed && c.Reason != v1alpha1.CSVReasonNeedsReinstall
	})
}

func describe(status v1alpha1.ClusterServiceVersionStatus) string {
	parts := []string{fmt.Sprintf("%s, %s: %s", status.Phase, status.Reason, status.Message)}
	// A CSV that loops may be caught at any point, so each earlier failure counts.
	for _, failed := range failures(status) {
		if part := fmt.Sprintf("was %s, %s: %s", failed.Phase, failed.Reason, failed.Message); !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	}
	for _, requirement := range status.RequirementStatus {
		if requirement.Status != v1alpha1.RequirementStatusReasonPresent {
			parts = append(parts, fmt.Sprintf("%s %s is %s: %s", requirement.Kind, requirement.Name, requirement.Status, requirement.Message))
		}
	}
	return strings.Join(parts, "; ")
}
