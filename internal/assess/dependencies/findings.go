package dependencies

import (
	"encoding/json"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

const (
	silently     = "the upgrade stalls with no error"
	noCondition  = "The Subscription gets no InstallPlan and no condition, and its state stays AtLatestKnown."
	freshInstall = `A fresh install gets ResolutionFailed: "requires an operator".`
)

var conditionalUnderV0, rejectedUnderV0 = result.Gates{InstallV0: result.Conditional}, result.Gates{InstallV0: result.Rejected}

// Why a requirement may go unmet.
const (
	notProvided    = "which nothing in the catalog provides; unless another catalog does, "
	notInstallable = "and no bundle of the catalog that provides it can be installed beside this one; unless another catalog has one, "
	notTogether    = "and no bundle of the catalog that provides it fits its other dependencies too; unless another catalog has one, "
	noCatalog      = "and no catalog was given to look for it in; unless the cluster has one that provides it, "
)

func unmet(need requirement, why string) result.Finding {
	return rule.Finding(rule.DependencyUnmet, result.Finding{
		New: rule.Fact(need.text), Gates: conditionalUnderV0, Detail: []string{noCondition, freshInstall},
		Message: "the new bundle requires " + need.text + ", " + why + silently,
	})
}

// Needed gives the requirement of a finding of rule.DependencyUnmet, in words, and the package that it names, if it names one.
func Needed(f result.Finding) (need, pkg string) {
	_ = json.Unmarshal(f.New, &need) // unmet has written a string
	if rest, isPackage := strings.CutPrefix(need, "the package "); isPackage {
		pkg, _, _ = strings.Cut(rest, " ")
	}
	return need, pkg
}

// Dependent names the package whose requirement is behind a finding of rule.DependencyDropped.
func Dependent(f result.Finding) (pkg string) {
	_ = json.Unmarshal(f.Old, &pkg) // dropped has written a string
	return pkg
}

func invalid(property string) result.Finding {
	return rule.Finding(rule.DependencyInvalid, result.Finding{
		New: rule.Fact(property), Gates: rejectedUnderV0,
		Message: "classic OLM cannot read the property " + property + `, so every Subscription in the namespace gets "ResolutionFailed"`,
	})
}

func dropped(dependent string, versions []string, need requirement) result.Finding {
	return rule.Finding(rule.DependencyDropped, result.Finding{
		Old: rule.Fact(dependent), New: rule.Fact(need.text), Gates: conditionalUnderV0, Detail: []string{noCondition},
		Message: fmt.Sprintf("%s (%s) requires %s, which the old bundle meets and the new one does not; where both packages are in one namespace, %s",
			dependent, few(versions), need.text, silently),
	})
}

func takenOver(owner string, kinds []string) result.Finding {
	return rule.Finding(rule.CRDTakenOver, result.Finding{
		Old: rule.Fact(owner), New: rule.Fact(strings.Join(kinds, " ")),
		Gates:   result.Gates{InstallV0: result.Conditional, InstallV1: result.Conditional},
		Message: fmt.Sprintf("the new bundle adds %s, which the package %s provides too; the upgrade fails or stalls where that is installed", few(kinds), owner),
		Detail: []string{
			`Under classic OLM it stalls with no error in one namespace. Across OperatorGroups the CSV fails with InterOperatorGroupOwnerConflict: "provide the same apis".`,
			`OLM v1 says that the CRD "cannot be managed by operator-controller".`,
		},
	})
}

// clash is the finding of takenOver for a real cluster, where the other owner of
// the kind is known to be installed. effect ends the message.
func clash(from, to, owner *bundle, effect string) result.Finding {
	kinds := sets.New[string]()
	for kind := range to.kinds.Intersection(owner.kinds) {
		if !from.kinds.Has(kind) || to.kinds.Difference(from.kinds).Len() == 0 {
			kinds.Insert(kind.String())
		}
	}
	f := takenOver(owner.pkg, sets.List(kinds))
	f.Gates = rejectedUnderV0
	f.Message = fmt.Sprintf("the new bundle adds %s, which the installed %s provides; that %s", few(sets.List(kinds)), owner.name, effect)
	return f
}

func few(names []string) string {
	if len(names) > 4 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:3], ", "), len(names)-3)
	}
	return strings.Join(names, ", ")
}
