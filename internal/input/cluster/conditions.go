package cluster

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// operatorCondition holds the fields that are read of an OperatorCondition, which is named for its CSV.
type operatorCondition struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Overrides  []metav1.Condition `json:"overrides"`
		Conditions []metav1.Condition `json:"conditions"`
	} `json:"spec"`
	Status struct {
		Conditions []metav1.Condition `json:"conditions"`
	} `json:"status"`
}

// readConditions reads the OperatorConditions. A dump may leave them out, as few operators ever set one.
func (s *State) readConditions(ctx context.Context) {
	conditions, err := listAll[operatorCondition](ctx, s, operatorConditions)
	s.noteFailure(Gap{operatorConditions, err, result.V0, NextStep})
	for _, c := range conditions {
		for _, o := range s.Operators {
			if o.Namespace == c.Namespace && o.Bundle == c.Name {
				o.NotUpgradeable = c.objection()
			}
		}
	}
}

// objection says why classic OLM keeps the next CSV pending, if it does. Upgradeable=Unknown is no reason, unless an override says so.
func (c operatorCondition) objection() string {
	const kind = "Upgradeable"
	holder := "its OperatorCondition " + c.Namespace + "/" + c.Name
	override, told := meta.FindStatusCondition(c.Spec.Overrides, kind), meta.FindStatusCondition(c.Status.Conditions, kind)
	switch {
	case override != nil && override.Status == metav1.ConditionTrue:
	case override != nil:
		return "an admin has barred upgrades, in spec.overrides of " + holder
	// OLM goes by the status, to which it copies what the operator writes into the spec.
	case meta.IsStatusConditionFalse(c.Spec.Conditions, kind), meta.IsStatusConditionFalse(c.Status.Conditions, kind):
		return "the operator asks not to be upgraded now: " + holder + " says why"
	case told != nil && told.ObservedGeneration != c.Generation:
		return fmt.Sprintf("the Upgradeable condition of %s is outdated, as it is of generation %d and not %d, so OLM waits for the operator to write it again",
			holder, told.ObservedGeneration, c.Generation)
	}
	return ""
}
