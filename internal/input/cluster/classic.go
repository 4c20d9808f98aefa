package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/operator-framework/operator-registry/alpha/property"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/base/sorting"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

type csv = v1alpha1.ClusterServiceVersion

// classic holds the objects of classic OLM, less the copies of CSVs.
type classic struct {
	csvs   []csv
	groups []operatorsv1.OperatorGroup
	// claimed holds the CSVs that belong to a Subscription.
	claimed sets.Set[*csv]
}

// readClassic returns the error of listing Subscriptions.
func (s *State) readClassic(ctx context.Context) error {
	subs, subsErr := listAll[v1alpha1.Subscription](ctx, s, subscriptions)
	all, csvsErr := listAll[csv](ctx, s, csvs)
	groups, groupsErr := listAll[operatorsv1.OperatorGroup](ctx, s, operatorGroups)
	sources, sourcesErr := listAll[v1alpha1.CatalogSource](ctx, s, catalogSources)
	s.noteRoots(csvs, csvsErr, result.V0, len(subs) > 0) // only a CSV shows what really runs
	if len(subs) > 0 {
		s.noteNeeded(Gap{operatorGroups, groupsErr, result.V0, Status}, OnlyFindings)
		s.noteNeeded(Gap{catalogSources, sourcesErr, result.V0, Status}, OnlyFindings)
	}
	c := &classic{slices.DeleteFunc(all, func(c csv) bool { return c.IsCopied() || c.Labels[v1alpha1.CopiedLabelKey] != "" }), groups, sets.New[*csv]()}
	// A Subscription that names no CSV must not take the one that another names.
	slices.SortStableFunc(subs, func(a, b v1alpha1.Subscription) int {
		return sorting.TrueFirst(c.namedBy(&a) != nil, c.namedBy(&b) != nil)
	})
	for i := range subs {
		if subs[i].Spec != nil {
			s.Operators = append(s.Operators, c.subscribed(&subs[i]))
		} else {
			subsErr = cmp.Or(subsErr, errors.New("the Subscription "+subs[i].Namespace+"/"+subs[i].Name+" has no spec"))
		}
	}
	if len(subs) > 0 {
		s.readConditions(ctx)
	}
	c.claimStrays(s.Operators)
	unsubscribed := c.unsubscribed()
	s.noteRoots(subscriptions, subsErr, result.V0, len(unsubscribed) > 0)
	s.Operators = append(s.Operators, unsubscribed...)
	for _, source := range sources {
		s.Catalogs = append(s.Catalogs, Catalog{CatalogName: CatalogName{source.Namespace, source.Name}, Image: source.Spec.Image, Tagged: source.Spec.Image, Priority: source.Spec.Priority})
	}
	s.findGlobalCatalogs(groups)
	return subsErr
}

func (c *classic) find(namespace, name string) *csv {
	if i := slices.IndexFunc(c.csvs, func(x csv) bool { return x.Namespace == namespace && x.Name == name }); i >= 0 {
		return &c.csvs[i]
	}
	return nil
}

func (c *classic) subscribed(sub *v1alpha1.Subscription) *Operator {
	o := &Operator{
		Package: sub.Spec.Package, OLM: result.V0, Name: sub.Name, Namespace: sub.Namespace, Bundle: sub.Status.InstalledCSV,
		Catalog: CatalogName{cmp.Or(sub.Spec.CatalogSourceNamespace, sub.Namespace), sub.Spec.CatalogSource},
		Manual:  sub.GetInstallPlanApproval() == v1alpha1.ApprovalManual, Config: sub.Spec.Config,
	}
	if sub.Spec.Channel != "" {
		o.Channels = []string{sub.Spec.Channel}
	}
	if sub.Status.InstallPlanRef != nil {
		o.Plan = sub.Status.InstallPlanRef.Name
	}
	latest := c.namedBy(sub)
	if latest == nil {
		latest = c.lastOf(sub.Namespace, sub.Spec.Package)
		o.Astray = latest != nil
	}
	c.describe(o, c.running(latest))
	switch target := cmp.Or(sub.Status.CurrentCSV, sub.Status.InstalledCSV); {
	case o.Astray && sub.Status.InstalledCSV == "":
		o.Stuck = "its Subscription does not name it, as happens when a Subscription is deleted and made again"
	case o.Astray:
		o.Named, o.Stuck = sub.Status.InstalledCSV, "its Subscription names "+sub.Status.InstalledCSV+", which is gone"
	case target != o.Bundle:
		o.Pending = target
	}
	o.PlanFailed = sub.Status.GetCondition(v1alpha1.SubscriptionInstallPlanFailed).Status == corev1.ConditionTrue
	unresolved := c.resolutionFailure(sub, latest)
	o.Unresolved = unresolved != "" || o.Astray
	o.Stuck = cmp.Or(conditionOf(sub, v1alpha1.SubscriptionInstallPlanFailed), conditionOf(sub, v1alpha1.SubscriptionBundleUnpackFailed),
		csvFailure(latest), unresolved, o.Stuck)
	return o
}

// namedBy finds the latest CSV that a Subscription names, if one exists.
func (c *classic) namedBy(sub *v1alpha1.Subscription) *csv {
	return cmp.Or(c.find(sub.Namespace, sub.Status.CurrentCSV), c.find(sub.Namespace, sub.Status.InstalledCSV))
}

// claimStrays counts a further CSV of a subscribed package as part of that operator. OLM resolves nothing in a namespace that has one.
func (c *classic) claimStrays(subscribed []*Operator) {
	for _, o := range subscribed {
		for i := range c.csvs {
			x := &c.csvs[i]
			if x.Namespace != o.Namespace || c.claimed.Has(x) || packageOf(x) != o.Package {
				continue
			}
			c.claimed.Insert(x)
			// OLM itself removes a CSV that is being replaced, and is about to name one that replaces the installed one.
			if x.Status.Phase != v1alpha1.CSVPhaseReplacing && x.Status.Phase != v1alpha1.CSVPhaseDeleting && x.Spec.Replaces != o.Bundle {
				o.Strays, o.Unresolved = append(o.Strays, x.Name), true
				o.Stuck = cmp.Or(o.Stuck, "its namespace also has the CSV "+x.Name+" of the same package, which no Subscription names")
			}
		}
	}
}

// lastOf finds the CSV of a package that no other replaces.
func (c *classic) lastOf(namespace, pkg string) *csv {
	for i := range c.csvs {
		x := &c.csvs[i]
		replaces := func(other csv) bool { return other.Namespace == namespace && other.Spec.Replaces == x.Name }
		if x.Namespace == namespace && packageOf(x) == pkg && !c.claimed.Has(x) && !slices.ContainsFunc(c.csvs, replaces) {
			return x
		}
	}
	return nil
}

// running goes back from a CSV that has not succeeded to the one that it is replacing, which
// runs until it does.
func (c *classic) running(latest *csv) *csv {
	for latest != nil && !c.claimed.Has(latest) {
		c.claimed.Insert(latest)
		before := c.find(latest.Namespace, latest.Spec.Replaces)
		if before == nil || latest.Status.Phase == v1alpha1.CSVPhaseSucceeded {
			c.claimed.Insert(before)
			break
		}
		latest = before
	}
	return latest
}

// packageServer is a CSV that is part of OLM.
const packageServer = "packageserver"

// unsubscribed finds the operators that nothing upgrades.
func (c *classic) unsubscribed() []*Operator {
	var all []*Operator
	for i := range c.csvs {
		if x := &c.csvs[i]; !c.claimed.Has(x) && x.Name != packageServer {
			o := &Operator{Package: packageOf(x), OLM: result.V0, Namespace: x.Namespace}
			c.describe(o, x)
			all = append(all, o)
		}
	}
	return all
}

// describe adds what the namespace's OperatorGroup and the running CSV say. That may be nil.
func (c *classic) describe(o *Operator, running *csv) {
	for _, group := range c.groups {
		if group.Namespace == o.Namespace {
			if o.Group != "" && o.Name != "" {
				o.Stuck = "its namespace has more than one OperatorGroup, so OLM installs nothing there"
			}
			o.Group, o.Watched = group.Name, group.Status.Namespaces
		}
	}
	if running == nil {
		return
	}
	o.CSV, o.Bundle, o.Version, o.Properties = running, running.Name, running.Spec.Version.String(), propertiesOf(running)
	if targets, told := running.Annotations[operatorsv1.OperatorGroupTargetsAnnotationKey]; told && len(o.Watched) == 0 {
		o.Watched = strings.Split(targets, ",")
	}
	for _, owned := range running.Spec.CustomResourceDefinitions.Owned {
		o.CRDs = append(o.CRDs, owned.Name)
	}
	o.CRDs = sets.List(sets.New(o.CRDs...))
}

// packageOf goes by the CSV's name if it has no such property.
func packageOf(c *csv) string {
	for _, p := range propertiesOf(c) {
		var named property.Package
		if p.Type == property.TypePackage && json.Unmarshal(p.Value, &named) == nil && named.PackageName != "" {
			return named.PackageName
		}
	}
	name, _, _ := strings.Cut(c.Name, ".")
	return name
}

// propertiesOf reads those that OLM copied from the catalog, or else the CSV's own.
func propertiesOf(c *csv) []property.Property {
	var copied struct{ Properties []property.Property }
	if json.Unmarshal([]byte(c.Annotations[propertiesAnnotation]), &copied) != nil {
		_ = json.Unmarshal([]byte(c.Annotations["olm.properties"]), &copied.Properties) // OLM too ignores a malformed one
	}
	return copied.Properties
}

func conditionOf(sub *v1alpha1.Subscription, kind v1alpha1.SubscriptionConditionType) string {
	if condition := sub.Status.GetCondition(kind); condition.Status == corev1.ConditionTrue {
		return trouble(string(kind), condition.Message, "its Subscription")
	}
	return ""
}

var unreferenced = regexp.MustCompile(unreferencedPhrase)

// resolutionFailure gives OLM's failure to resolve a Subscription, if it has one. It ignores the failure that every
// upgrade causes while both its CSVs exist, which OLM shows until it next resolves the namespace.
func (c *classic) resolutionFailure(sub *v1alpha1.Subscription, latest *csv) string {
	failure := conditionOf(sub, v1alpha1.SubscriptionResolutionFailed)
	if named := unreferenced.FindStringSubmatch(failure); named != nil && latest != nil && (named[1] == latest.Spec.Replaces || c.find(sub.Namespace, named[1]) == nil) {
		return ""
	}
	return failure
}

func failureOf(condition v1alpha1.ClusterServiceVersionCondition) string {
	known := []v1alpha1.ConditionReason{
		v1alpha1.CSVReasonRequirementsNotMet, v1alpha1.CSVReasonOwnerConflict, v1alpha1.CSVReasonComponentFailed, v1alpha1.CSVReasonComponentFailedNoRetry,
		v1alpha1.CSVReasonInvalidStrategy, v1alpha1.CSVReasonInstallCheckFailed, v1alpha1.CSVReasonComponentUnhealthy, v1alpha1.CSVReasonInvalidInstallModes,
		v1alpha1.CSVReasonUnsupportedOperatorGroup, v1alpha1.CSVReasonNoOperatorGroup, v1alpha1.CSVReasonTooManyOperatorGroups, v1alpha1.CSVReasonNoTargetNamespaces,
		v1alpha1.CSVReasonInterOperatorGroupOwnerConflict, v1alpha1.CSVReasonInvalidWebhookDescription, v1alpha1.CSVReasonAPIServiceInstallFailed,
	}
	phase := "is Pending"
	if condition.Phase == v1alpha1.CSVPhaseFailed {
		phase = "is Failed"
	}
	if slices.Contains(known, condition.Reason) {
		return phase + ", " + string(condition.Reason)
	}
	return phase
}

// csvFailure says why a CSV is failing. OLM retries a failed CSV, so this also
// recognizes one that is in another phase on its way back to Failed.
func csvFailure(c *csv) string {
	if c == nil || c.Status.Phase == v1alpha1.CSVPhaseSucceeded {
		return ""
	}
	now := v1alpha1.ClusterServiceVersionCondition{Phase: c.Status.Phase, Reason: c.Status.Reason, Message: c.Status.Message}
	for _, condition := range slices.Backward(append(slices.Clip(c.Status.Conditions), now)) {
		switch {
		case condition.Phase == v1alpha1.CSVPhaseFailed, condition == now && now.Reason == v1alpha1.CSVReasonRequirementsNotMet:
			return trouble(c.Name+" "+failureOf(condition), condition.Message, "that CSV")
		case condition.Phase == v1alpha1.CSVPhaseInstalling && condition.Reason != v1alpha1.CSVReasonInstallCheckFailed, condition.Phase == v1alpha1.CSVPhaseSucceeded:
			return ""
		}
	}
	return ""
}
