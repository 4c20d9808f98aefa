package install

import (
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

type mode = v1alpha1.InstallModeType

// SupportedModes is sorted, and leaves out names that no OLM knows.
func SupportedModes(spec *v1alpha1.ClusterServiceVersionSpec) []v1alpha1.InstallModeType {
	known := []mode{
		v1alpha1.InstallModeTypeAllNamespaces, v1alpha1.InstallModeTypeMultiNamespace,
		v1alpha1.InstallModeTypeOwnNamespace, v1alpha1.InstallModeTypeSingleNamespace,
	}
	return slices.DeleteFunc(known, func(m mode) bool {
		return !slices.Contains(spec.InstallModes, v1alpha1.InstallMode{Type: m, Supported: true})
	})
}

// modesOfV1 keeps the modes in which the target's OLM v1 can install.
func (c *Checker) modesOfV1(modes []mode) []mode {
	return slices.DeleteFunc(slices.Clone(modes), func(m mode) bool {
		return m == v1alpha1.InstallModeTypeMultiNamespace || m != v1alpha1.InstallModeTypeAllNamespaces && !c.target.V1.WatchesOneNamespace
	})
}

func (c *Checker) droppedModes(found *findings, old gate.Installation, next *Bundle) {
	supported := SupportedModes(next.Spec)
	dropped, verdict := lostModes(old.Modes, supported)
	if len(dropped) == 0 {
		return
	}
	inUse := "..."
	if len(dropped) == 1 {
		inUse = string(dropped[0])
	}
	f := result.Finding{
		Old: rule.Fact(joinModes(dropped)), New: rule.Fact(joinModes(supported)), Gates: under(gate.V0, verdict),
		Message: fmt.Sprintf("the new CSV no longer supports the install mode %s; it supports %s", joinModes(dropped), joinModes(supported)),
		Detail:  reports(gate.V0, "UnsupportedOperatorGroup: "+inUse+" InstallModeType not supported", ""),
	}
	// A bundle that supports no mode of OLM v1 at all is reported as rule.CannotInstall instead.
	if len(c.modesOfV1(supported)) > 0 {
		_, f.Gates.InstallV1 = lostModes(c.modesOfV1(old.Modes), supported)
	}
	found.add(rule.InstallModeDropped, f)
}

// lostModes lists the install modes that may be in use and that the new bundle
// does not support, and gives the verdict that follows.
func lostModes(inUse, supported []mode) ([]mode, result.Verdict) {
	lost := slices.DeleteFunc(slices.Clone(inUse), func(m mode) bool { return slices.Contains(supported, m) })
	switch len(lost) {
	case 0:
		return nil, ""
	case len(inUse):
		return lost, result.Rejected
	}
	return lost, result.Conditional
}

func joinModes(modes []mode) string {
	if len(modes) == 0 {
		return "none"
	}
	names := make([]string, len(modes))
	for i, m := range modes {
		names[i] = string(m)
	}
	return strings.Join(names, ", ")
}
