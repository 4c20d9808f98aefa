package install

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/kubeversion"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// faults lists what is so malformed in a bundle that no cluster can ever have run it.
func (b *Bundle) faults() findings {
	b.faultsOnce.Do(func() { b.knownFaults = faultsOf(b) })
	return b.knownFaults
}

func faultsOf(b *Bundle) findings {
	if b.Content == nil {
		return nil
	}
	var found findings
	for _, refusal := range b.Refusals {
		f := refusal.finding()
		if refusal.Kind == Undecodable {
			f.Message, f.Detail = "classic OLM cannot decode the CSV: "+refusal.Message, reports(gate.V0, refusal.Message, "")
		}
		if !refusal.ofAnnotations() {
			found.add(rule.CSVInvalid, f)
		}
	}
	if strategy := b.Spec.InstallStrategy.StrategyName; strategy != "" && strategy != v1alpha1.InstallStrategyNameDeployment {
		message := fmt.Sprintf("the install strategy is %q, and classic OLM knows only %q", strategy, v1alpha1.InstallStrategyNameDeployment)
		found.add(rule.CSVInvalid, stopsV0("spec.install.strategy", message, "nothing, and makes no InstallPlan; its log has: unrecognized install strategy"))
	}
	deployments(&found, b)
	objectNames(&found, b)
	requiredFields(&found, b)
	return found
}

// newFaults reports a fault that the old bundle has too as a note, which stops no gate. No cluster can run
// such an old bundle, so the two are most likely sketches, made to try a change of CRDs.
func newFaults(found *findings, old gate.Installation, next *Bundle) {
	for _, f := range next.faults() {
		if slices.Contains(old.Faults, f.ID) {
			f.Old, f.Gates, f.Message = f.New, result.Gates{}, "neither the old nor the new bundle can be installed: "+f.Message
		}
		found.add(rule.OfBundle(f.Rule), f)
	}
}

func (r Refusal) ofAnnotations() bool {
	return r.Field == "metadata.annotations" && r.Kind != Undecodable
}

func (r Refusal) finding() result.Finding {
	return stopsV0(r.Field+": "+r.Kind, "the API server refuses the CSV: "+r.Message, "error creating csv ... is invalid")
}

func annotations(found *findings, b *Bundle) {
	for _, refusal := range b.Refusals {
		if !refusal.ofAnnotations() {
			continue
		}
		f := refusal.finding()
		if len(b.Spec.InstallStrategy.StrategySpec.DeploymentSpecs) > 0 {
			f.Gates = under(gate.Both, result.Rejected)
			f.Detail = append(f.Detail, reports(gate.V1, "", "Deployment.apps ... is invalid: spec.template.annotations")...)
		}
		found.add(rule.AnnotationsInvalid, f)
	}
}

// csvUnusable covers a CSV that the API server would take, and classic OLM does not.
func csvUnusable(found *findings, b *Bundle) {
	if b.LateCSV {
		found.add(rule.CSVInvalid, stopsV0("late", "classic OLM finds no CSV, as it reads only the first document of each file", "unexpected end of JSON input"))
	}
	if _, err := v1alpha1.NewInstallModeSet(b.Spec.InstallModes); err != nil {
		found.add(rule.CSVInvalid, stopsV0("spec.installModes: repeated", "the CSV lists an install mode twice", "InvalidInstallModes: InstallMode list contains duplicates"))
	}
	for _, service := range b.Spec.APIServiceDefinitions.Owned {
		if !b.hasDeployment(service.DeploymentName) {
			message := fmt.Sprintf("an owned API service names the Deployment %q, which the CSV does not have", service.DeploymentName)
			found.add(rule.CSVInvalid, stopsV0("apiservicedefinitions: "+service.DeploymentName, message, "RequirementsNotMet ... DeploymentNotFound"))
		}
	}
}

func unchangedName(found *findings, old gate.Installation, next *Bundle) {
	if old.Name == next.Name && old.Version != next.Version {
		message := fmt.Sprintf("the CSV is still named %s, though its version went from %s to %s", next.Name, old.Version, next.Version)
		found.add(rule.NameUnchanged, stopsV0(next.Name, message, "UpgradePending"))
	}
}

// describedVersions checks that the CRD versions which the CSV names are served. It looks only at
// the bundle's own CRDs: one that another package provides is a dependency.
func describedVersions(found *findings, b *Bundle) {
	for _, described := range (v1alpha1.ClusterServiceVersion{Spec: *b.Spec}).GetAllCRDDescriptions() {
		i := slices.IndexFunc(b.CRDs, func(def *crd.CRD) bool { return def.Name() == described.Name })
		if i < 0 {
			continue
		}
		message := "the CSV names this version, which the CRD does not serve"
		switch version := b.CRDs[i].Version(described.Version); {
		case described.Version == "":
			message = "the CSV names no version of the CRD"
		case version == nil:
			message = "the CSV names this version, which the CRD does not have"
		case version.Served:
			continue
		}
		f := stopsV0("", message, "RequirementsNotMet ... CRD version not served")
		f.CRD, f.Version, f.New = described.Name, described.Version, nil
		found.add(rule.VersionNotServed, f)
	}
}

// fullVersion is what classic OLM's version parser takes.
var fullVersion = regexp.MustCompile(`^v?\d+\.\d+\.\d+(-[\dA-Za-z.-]*)?(\+[\dA-Za-z.-]*)?$`)

const reportedMinKube = "RequirementsNotMet ... CSV version requirement not met"

func (c *Checker) minKube(found *findings, b *Bundle) {
	minimum := b.MinKubeVersion
	if minimum != "" && !fullVersion.MatchString(minimum) {
		message := fmt.Sprintf("minKubeVersion %q is not of the form 1.30.0", minimum)
		found.add(rule.MinKubeInvalid, stopsV0(minimum, message, "RequirementsNotMet ... CSV version parsing error"))
	}
	if c.target.Kube.Below(minimum) {
		message := fmt.Sprintf("the CSV's minKubeVersion is %s, and the cluster has Kubernetes %s", minimum, c.target.Kube)
		found.add(rule.MinKubeUnmet, stopsV0(minimum, message, reportedMinKube))
	}
}

func (c *Checker) minKubeRaised(found *findings, old gate.Installation, next *Bundle) {
	was, is := old.MinKubeVersion, next.MinKubeVersion
	if was == is || !kubeversion.Raised(was, is) {
		return
	}
	f := result.Finding{New: rule.Fact(is), Message: fmt.Sprintf("minKubeVersion raised from %s to %s", cmp.Or(was, "none"), is)}
	if was != "" {
		f.Old = rule.Fact(was)
	}
	// If the cluster's version is given, the minimum is either met or unmet, so a raise is not
	// reported. If the old side is only CRDs, its minimum is not known.
	if !c.target.Kube.Given() && !old.OnlyCRDs && kubeversion.Raised(kubeversion.OldestCurrent, is) {
		f.Gates, f.Detail = under(gate.V0, result.Conditional), reports(gate.V0, reportedMinKube, "")
	}
	found.add(rule.MinKubeRaised, f)
}
