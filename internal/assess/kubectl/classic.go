package kubectl

import (
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
)

// CSV names a ClusterServiceVersion.
type CSV struct{ Namespace, Name string }

func (c CSV) object(k Client) object { return object{k, "csv", c.Name, c.Namespace} }

func (c CSV) exists(k Client) string { return c.object(k).is(".metadata.name", c.Name) }

// Subscription names one of classic OLM.
type Subscription struct{ Namespace, Name string }

func (s Subscription) object(k Client) object {
	return object{k, "subscriptions.operators.coreos.com", s.Name, s.Namespace}
}

// ApproveManually stops automatic upgrades. It also switches to a channel, unless that is empty.
func (k Client) ApproveManually(s Subscription, channel string) string {
	return patch(s.object(k), struct {
		Channel  string `json:"channel,omitempty"`
		Approval string `json:"installPlanApproval"`
	}{channel, "Manual"}, "spec")
}

// Approve approves the InstallPlan that upgrades a Subscription from one CSV to another, if that plan holds just the bundles, which are sorted.
// It then waits until the replaced CSVs are gone, which they are once their successors run.
func (k Client) Approve(s Subscription, from, to string, bundles, replaced []string) string {
	const plan, timeout = ` "installplan/$plan"`, "--timeout=10m"
	due := all(CSV{s.Namespace, from}.exists(k), s.object(k).do("wait", "--for=jsonpath={.status.currentCSV}="+to, timeout),
		`plan=$(`+s.object(k).read(".status.installPlanRef.name")+`)`,
		k.call("get", "-o", "jsonpath={.spec.clusterServiceVersionNames[*]}", "-n", s.Namespace)+plan+` | tr ' ' '\n' | LC_ALL=C sort -u | paste -s -d ' ' - | grep -qxF -e `+words(strings.Join(bundles, " ")))
	approve := k.call("patch", "--type=merge", "-p", `{"spec":{"approved":true}}`, "-n", s.Namespace) + plan
	if len(replaced) > 0 {
		csvs := lists.Map(replaced, func(name string) string { return "csv/" + name })
		approve = all(approve, k.call(slices.Concat([]string{"wait", "--for=delete", timeout, "-n", s.Namespace}, csvs)...))
	}
	return when(due, approve, "no InstallPlan with just these bundles is due; audit again")
}

// ServeNamespaces sets the targets of an OperatorGroup. With none, it serves all namespaces.
func (k Client) ServeNamespaces(namespace, group string, targets []string) string {
	return patch(object{k, "operatorgroup", group, namespace}, struct {
		Selector null     `json:"selector"`
		Targets  []string `json:"targetNamespaces"`
	}{Targets: targets}, "spec")
}

// ResumePlan has OLM go on with a failed InstallPlan, from the step that failed and only if the plan is approved.
//
// Deleting the plan's CSV, so that OLM starts over, is not safe. OLM then switches
// the conversion of that CSV's CRDs off, and the objects that the plan has updated go with the CSV.
func (k Client) ResumePlan(namespace, name string) string {
	plan := object{k, "installplan", name, namespace}
	return when(plan.is(".status.phase", "Failed"), patch(plan, struct {
		Phase      string `json:"phase"`
		StartTime  null   `json:"startTime"`
		Message    null   `json:"message"`
		Conditions null   `json:"conditions"`
	}{Phase: "RequiresApproval"}, "status"), "the InstallPlan has not failed")
}

// PointBack makes a Subscription name the CSV that runs, while it names one that is gone. With gone empty, it does so while it names none.
func (k Client) PointBack(s Subscription, gone, running string) string {
	const installed = ".status.installedCSV"
	astray := printsNothing(s.object(k).read(installed))
	if gone != "" {
		astray = all(s.object(k).is(installed, gone), CSV{s.Namespace, gone}.object(k).absent())
	}
	return when(all(astray, CSV{s.Namespace, running}.exists(k)), patch(s.object(k), struct {
		Installed string `json:"installedCSV"`
		Current   string `json:"currentCSV"`
		PlanRef   null   `json:"installPlanRef"`
		Plan      null   `json:"installplan"`
	}{Installed: running, Current: running}, "status"), "OLM has moved on")
}

// RecreateDeployment saves and deletes a Deployment on which a new CSV fails. OLM then makes it anew.
func (k Client) RecreateDeployment(f Frozen, from, to CSV) string {
	// A CSV keeps its old failure messages after it has succeeded. So also require
	// the CSV that it replaces, which OLM has removed by then.
	return f.deleteIfRefused(k, all(from.exists(k), to.object(k).read(".status.conditions[*].message")))
}

// RecreateInPlan saves and deletes an object on which a Subscription's InstallPlan fails. The plan makes it anew when it goes on.
func (k Client) RecreateInPlan(f Frozen, s Subscription) string {
	plan := `plan=$(` + s.object(k).read(".status.installPlanRef.name") + `)`
	return f.deleteIfRefused(k, all(plan, k.call("get", "-o", "jsonpath={.status.message}", "-n", s.Namespace)+` "installplan/$plan"`))
}
