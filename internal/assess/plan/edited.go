package plan

import (
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/assess/drift"
	"github.com/catalog-audit/catalog-audit/internal/assess/survey"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// warnOfEdits finds the edits of the installed CSV that the next step undoes, and says where each setting would last.
func (p *planner) warnOfEdits(route []*step) {
	o := p.Operator
	if o.CSV == nil || len(route) == 0 {
		return
	}
	shipped, err := survey.NewSide(p.running, p.Fetch(p.running))
	if err != nil || shipped.Content == nil {
		return
	}
	s := route[0]
	var next *drift.Spec
	if s.next != nil && s.next.Content != nil {
		next = s.next.Spec
	}
	undone := drift.Undone(shipped.Spec, &o.CSV.Spec, next, o.Config)
	if len(undone) == 0 {
		return
	}
	names := lists.Map(undone, drift.Edit.String)
	s.Add(rule.Finding(rule.CSVEdited, result.Finding{
		Old: rule.Fact(strings.Join(names, ", ")), Message: "the installed CSV differs from its bundle, and the upgrade undoes that edit: " + lists.Some(names),
	}))
	for _, same := range lists.Group(undone, func(edit drift.Edit) string { return homeOf(edit, o.Name) }) {
		action := "To keep " + lists.Some(slices.Compact(lists.Map(same, drift.Edit.String))) + ", " + homeOf(same[0], o.Name)
		p.Installed.Remedies = append(p.Installed.Remedies, result.Remedy{Before: s.To, Action: action})
	}
}

// homeOf says where a setting outlasts an upgrade.
func homeOf(edit drift.Edit, subscription string) string {
	switch {
	case edit.Configurable:
		return "put the same into spec.config." + edit.Field + " of the Subscription " + subscription + ". OLM applies that to every pod and container of the operator, after every upgrade"
	case edit.Field == drift.Permissions:
		return "grant the added rules to the operator's service account by a role and a binding of your own"
	}
	return "note the values now, and edit the new CSV after the upgrade. No setting of a Subscription does that"
}
