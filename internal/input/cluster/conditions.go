package cluster

import (
	"context"
	"slices"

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

// readConditions lets a dump do without them, as few operators ever set one.
func (s *State) readConditions(ctx context.Context) {
	conditions, err := listAll[operatorCondition](ctx, s, operatorConditions)
	s.noteFailure(Gap{operatorConditions, err, result.V0, NextStep})
	for _, c := range conditions {
		upgradeable := meta.FindStatusCondition(slices.Concat(c.Spec.Overrides, c.Spec.Conditions, c.Status.Conditions), "Upgradeable")
		for _, o := range s.Operators {
			if o.Namespace == c.Namespace && o.Bundle == c.Name && upgradeable != nil && upgradeable.Status != metav1.ConditionTrue {
				o.NotUpgradeable = "its OperatorCondition " + c.Namespace + "/" + c.Name + " says why"
			}
		}
	}
}
