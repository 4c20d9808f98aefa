package crdcheck

import (
	"fmt"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/crd/schemadiff"
	"github.com/catalog-audit/catalog-audit/internal/gate/olmv0"
	"github.com/catalog-audit/catalog-audit/internal/gate/preflight"
	"github.com/catalog-audit/catalog-audit/internal/gate/ruleid"
	"github.com/catalog-audit/catalog-audit/internal/proof/impact"
)

// olmGates judges both OLMs together, as one change often stops both.
func (j judgement) olmGates() {
	result := j.preflight.Check(j.old, j.next)
	for _, failed := range result.CRDWide {
		finding := j.explainCRDWide(failed.Name, failed.Errors)
		finding.Gates.Preflight = Rejected
		j.report(finding)
	}
	if result.Schemaless != "" {
		j.report(Finding{
			Rule: ruleid.PreflightCrashes, Version: result.Schemaless, Gates: Gates{Preflight: Rejected},
			Message: "the version has no schema on one side, which crashes the preflight",
		})
	}
	if j.dropsStorage() {
		finding := j.storedVersionRemoved()
		finding.Gates.OLMv0 = Rejected
		j.report(finding)
	}
	for _, was := range j.old.Versions() {
		if is := j.next.Version(was.Name); is != nil {
			j.sameVersion(was, *is, result.Same[was.Name])
			j.objectsOfOtherVersions(was, *is)
		}
	}
	for _, served := range result.Served {
		j.servedPair(served)
	}
}

func (j judgement) explainCRDWide(check string, errors []string) Finding {
	switch check {
	case "scope":
		return j.scopeChanged()
	case "storedVersionRemoval":
		return j.storedVersionRemoved()
	}
	return Finding{Rule: ruleid.PreflightOther, New: jsonText(check), Message: "the preflight fails with " + check + ": " + strings.Join(errors, "; ")}
}

// v0Validates reports whether classic OLM would fail on an invalid object of a version.
func (j judgement) v0Validates(was, is crd.Version) bool {
	waived := j.next.ManifestWebhook() && !j.next.Origin().V1beta1
	return was.Served && is.Served && is.Schema != nil && !waived
}

// objectCouldFail reports whether a change could fail classic OLM's validation.
func (j judgement) objectCouldFail(c impact.Case) bool {
	objects := olmv0.Objects{Schema: j.old.Version(c.OldVersion).Schema, Unpruned: j.old.Head().Spec.PreserveUnknownFields}
	if !objects.CouldFail(&c.Change) {
		return false
	}
	// Other changes may be harmless only thanks to defaulting or pruning, which OLM leaves out.
	onScalars := []string{"pattern", "format", "enum", "minLength", "maxLength", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"}
	return !slices.Contains(onScalars, c.Change.Keyword) || harmless(c) == ""
}

func (j judgement) sameVersion(was, is crd.Version, failures *preflight.Failures) {
	validated := j.v0Validates(was, is)
	if was.Schema == nil && validated {
		j.report(Finding{Rule: ruleid.SchemaAdded, Version: is.Name, Gates: Gates{OLMv0: Conditional}, Message: "the version had no schema and now has one"})
	}
	explained := false
	changes := schemadiff.Diff(was.Schema, is.Schema)
	for i := range changes {
		change := &changes[i]
		finding := Finding{Rule: string(change.Kind), Hazard: changesMerging(change)}
		if failures.CausedBy(change) {
			finding.Gates.Preflight, explained = Rejected, true
		}
		c := impact.Case{Old: j.old, New: j.next, OldVersion: was.Name, NewVersion: is.Name, Change: *change}
		if validated && j.objectCouldFail(c) {
			finding.Gates.OLMv0 = Conditional
		}
		if finding.Gates != (Gates{}) || finding.Hazard {
			j.reportChange(finding, c)
		}
	}
	if failures != nil && !explained {
		j.reportUnexplained("", is.Name, failures)
	}
}

func (j judgement) servedPair(served preflight.ServedPair) {
	explained := false
	var byChance []string
	changes := schemadiff.Diff(j.next.Version(served.Lower).Schema, j.next.Version(served.Higher).Schema)
	for i := range changes {
		switch change := &changes[i]; {
		case served.Failures.CausedBy(change):
			explained = true
			j.reportChange(
				Finding{Rule: ruleid.ServedMismatch, FromVersion: served.Lower, Gates: Gates{Preflight: Rejected}},
				impact.Case{Old: j.next, New: j.next, OldVersion: served.Lower, NewVersion: served.Higher, Change: *change})
		case change.Kind == schemadiff.RequiredAdded && served.ByChance.CausedBy(change):
			byChance = append(byChance, change.Path.String())
		}
	}
	if served.Failures != nil && !explained {
		j.reportUnexplained(served.Lower, served.Higher, served.Failures)
	}
	if served.ByChance != nil {
		fields := "several fields"
		if len(byChance) > 0 {
			fields = listSome(byChance)
		}
		j.report(Finding{
			Rule: ruleid.PassesByChance, FromVersion: served.Lower, Version: served.Higher, Gates: Gates{Preflight: Conditional},
			Message: fmt.Sprintf("the preflight passes only by chance: %s requires %s, and %s does not", served.Higher, fields, served.Lower),
		})
	}
}

// reportUnexplained keeps the verdict crdify's, even where no change accounts for it.
func (j judgement) reportUnexplained(fromVersion, version string, failures *preflight.Failures) {
	path, check := failures.First()
	j.report(Finding{
		Rule: ruleid.PreflightOther, FromVersion: fromVersion, Version: version, New: jsonText(path + ": " + check),
		Gates: Gates{Preflight: Rejected}, Message: fmt.Sprintf("the preflight's %s check fails at %s", check, path),
	})
}

// objectsOfOtherVersions covers objects that were written or stored as another
// version: with no webhook, classic OLM sees them relabelled as this one.
func (j judgement) objectsOfOtherVersions(was, is crd.Version) {
	if j.old.Converts() || !j.v0Validates(was, is) {
		return
	}
	for _, other := range j.old.Versions() {
		if !other.Served && !other.Storage || schema.ShapeOf(other.Schema) == schema.ShapeOf(was.Schema) {
			continue
		}
		if reason := j.disagreement(other, was, is); reason != "" {
			j.report(Finding{
				Rule: ruleid.ServedDisagree, FromVersion: other.Name, Version: is.Name, Gates: Gates{OLMv0: Conditional},
				Message: fmt.Sprintf("an object written as %s can be invalid as %s, and no webhook converts it (%s)", other.Name, is.Name, reason),
			})
		}
	}
}

// disagreement says why an object of the other version could fail as this one, if it could.
func (j judgement) disagreement(other, was, is crd.Version) string {
	if other.Schema == nil {
		return other.Name + " has no schema"
	}
	for _, change := range schemadiff.Diff(other.Schema, is.Schema) {
		c := impact.Case{Old: j.old, New: j.next, OldVersion: other.Name, NewVersion: is.Name, Change: change}
		if olmv0.Upsets(&change, is.Schema) || j.objectCouldFail(c) {
			return change.Path.String() + ": " + describe(&change)
		}
	}
	if other.Storage {
		for _, change := range schemadiff.Diff(was.Schema, other.Schema) {
			if olmv0.Upsets(&change, is.Schema) {
				return change.Path.String() + ": pruned or defaulted when stored"
			}
		}
	}
	return ""
}

func (j judgement) reportChange(finding Finding, c impact.Case) {
	finding.Version, finding.Path = c.NewVersion, c.Change.Path.String()
	finding.Keyword, finding.Old, finding.New = c.Change.Keyword, c.Change.Old, c.Change.New
	s := sighting{Finding: finding, change: &c}
	if j.prover != nil {
		s.harmless = harmless(c)
	}
	j.record(&s)
}
