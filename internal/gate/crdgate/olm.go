package crdgate

import (
	"fmt"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/crd/schemadiff"
	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/olmv0"
	"github.com/catalog-audit/catalog-audit/internal/gate/preflight"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/proof/impact"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// olmGates judges both OLMs together, as one change often stops both.
func (p *pair) olmGates() {
	found := p.preflight.Check(p.old, p.next)
	for _, failed := range found.CRDWide {
		p.reportCRDWide(failed.Name, failed.Errors)
	}
	if found.Schemaless != "" {
		p.report(rule.Finding(rule.PreflightCrashes, result.Finding{
			Version: found.Schemaless, Gates: result.Gates{Preflight: result.Rejected},
			Message: "the version has no schema in the old or the new CRD, which crashes the preflight",
		}))
	}
	if found.NoneServed {
		p.report(rule.Finding(rule.PreflightCrashes, result.Finding{
			Gates: result.Gates{Preflight: result.Rejected}, Message: "the CRD serves no version, which crashes the preflight of this release of OLM v1",
		}))
	}
	p.reportDropped(result.Gates{OLMv0: result.Rejected})
	for _, was := range p.old.Versions() {
		if is := p.next.Version(was.Name); is != nil {
			p.sameVersion(was, *is, found.Same[was.Name])
			p.objectsOfOtherVersions(was, *is)
		} else if p.target.V0.OneSchema {
			p.objectsOfRemovedVersion(was)
		}
	}
	for _, served := range found.Served {
		p.servedPair(served)
	}
}

func (p *pair) reportCRDWide(check string, errors []string) {
	rejected := result.Gates{Preflight: result.Rejected}
	if check == "storedVersionRemoval" && p.reportDropped(rejected) {
		return
	}
	finding := rule.Finding(rule.PreflightOther, result.Finding{New: rule.Fact(check), Message: "the preflight fails with " + check + ": " + strings.Join(errors, "; ")})
	if check == "scope" {
		finding = p.scopeChanged()
	}
	finding.Gates = rejected
	p.report(finding)
}

// v0Validates reports whether classic OLM would fail on an invalid object of a version.
func v0Validates(target gate.Target, next *crd.CRD, was, is crd.Version) bool {
	if target.V0.OneSchema {
		return was.Served && is.Schema != nil && hasOneSchema(next)
	}
	waived := next.ManifestWebhook() && !next.Origin().V1beta1
	return was.Served && is.Served && is.Schema != nil && !waived
}

// ValidatedByClassic gives the schema that objects must fit, for each version that classic OLM lists them as.
func ValidatedByClassic(target gate.Target, old, next *crd.CRD) map[string]*schema.Node {
	schemas := map[string]*schema.Node{}
	for _, was := range old.Versions() {
		is := next.Version(was.Name)
		if is == nil && target.V0.OneSchema {
			is = next.Version(next.Storage())
		}
		if is != nil && v0Validates(target, next, was, *is) {
			schemas[was.Name] = is.Schema
		}
	}
	return schemas
}

// failsClassic reports whether a finding stops classic OLM's check, and that check counts.
func (c *checker) failsClassic(gates result.Gates) bool {
	return gates.OLMv0.Stops() && c.target.Counting().Has(result.OLMv0)
}

// objectCouldFail reports whether a change could fail classic OLM's validation.
func objectCouldFail(c impact.Case) bool {
	objects := olmv0.Objects{Schema: c.Old.Version(c.OldVersion).Schema, Unpruned: c.Old.Head().Spec.PreserveUnknownFields}
	return objects.CouldFail(&c.Change) && !impact.StaysValid(c)
}

func (p *pair) sameVersion(was, is crd.Version, failures *preflight.Failures) {
	validated := v0Validates(p.target, p.next, was, is)
	if was.Schema == nil && validated {
		finding := rule.Finding(rule.SchemaAdded, result.Finding{Version: is.Name, Gates: result.Gates{OLMv0: result.Conditional}, Message: "the version had no schema and now has one"})
		p.suspect(p.report(finding), suspect{version: is.Name})
	}
	explained := p.reportSpelling(failures, impact.Case{Old: p.old.CRD, New: p.next, OldVersion: was.Name, NewVersion: is.Name})
	changes := p.diff(was.Schema, is.Schema)
	var couldFail []bool
	if validated && len(changes) > 0 {
		couldFail = p.couldFail(p.old.CRD, p.next, was, is)
	}
	for i := range changes {
		change := &changes[i]
		finding := rule.Finding(change.Kind, result.Finding{})
		finding.Hazard = finding.Hazard && !keepsMerging(change)
		if p.preflight.Blames(failures, change) {
			finding.Gates.Preflight, explained = result.Rejected, true
		}
		c := impact.Case{Old: p.old.CRD, New: p.next, OldVersion: was.Name, NewVersion: is.Name, Change: *change}
		if validated && couldFail[i] {
			finding.Gates.OLMv0 = result.Conditional
		}
		if finding.Gates != (result.Gates{}) || finding.Hazard {
			p.reportChange(finding, c)
		}
	}
	if failures != nil && !explained {
		p.reportUnexplained("", is.Name, failures)
	}
}

func (p *pair) servedPair(served preflight.ServedPair) {
	explained := p.reportSpelling(served.Failures, impact.Case{Old: p.next, New: p.next, OldVersion: served.Lower, NewVersion: served.Higher})
	var byChance []string
	changes := p.diff(p.next.Version(served.Lower).Schema, p.next.Version(served.Higher).Schema)
	for i := range changes {
		switch change := &changes[i]; {
		case p.preflight.Blames(served.Failures, change):
			explained = true
			p.reportChange(
				rule.Finding(rule.ServedMismatch, result.Finding{FromVersion: served.Lower, Gates: result.Gates{Preflight: result.Rejected}}),
				impact.Case{Old: p.next, New: p.next, OldVersion: served.Lower, NewVersion: served.Higher, Change: *change})
		case change.Kind == schemadiff.RequiredAdded && p.preflight.Blames(served.ByChance, change):
			byChance = append(byChance, change.Path.String())
		}
	}
	if served.Failures != nil && !explained {
		p.reportUnexplained(served.Lower, served.Higher, served.Failures)
	}
	if served.ByChance != nil {
		fields := "several fields"
		if len(byChance) > 0 {
			fields = listSome(byChance)
		}
		p.report(rule.Finding(rule.PassesByChance, result.Finding{
			FromVersion: served.Lower, Version: served.Higher, Gates: result.Gates{Preflight: result.Conditional},
			Message: fmt.Sprintf("the preflight passes only by chance: %s requires %s, and %s does not", served.Higher, fields, served.Lower),
		}))
	}
}

// reportUnexplained adds a finding for a failure of crdify that none of our schema
// changes explains, so that the verdict is always crdify's.
func (p *pair) reportUnexplained(fromVersion, version string, failures *preflight.Failures) {
	path, check := failures.First()
	p.report(rule.Finding(rule.PreflightOther, result.Finding{
		FromVersion: fromVersion, Version: version, New: rule.Fact(path + ": " + check),
		Gates: result.Gates{Preflight: result.Rejected}, Message: fmt.Sprintf("the preflight's %s check fails at %s", check, path),
	}))
}

// objectsOfOtherVersions covers objects that were written or stored as another
// version: with no webhook, classic OLM sees them relabelled as this one.
func (p *pair) objectsOfOtherVersions(was, is crd.Version) {
	if p.old.Converts() || !v0Validates(p.target, p.next, was, is) {
		return
	}
	for _, other := range p.old.Versions() {
		if !other.Served && !other.Storage || schema.ShapeOf(other.Schema) == schema.ShapeOf(was.Schema) {
			continue
		}
		if reason := p.disagreement(other, was, is); reason != "" {
			reported := p.report(rule.Finding(rule.ServedDisagree, result.Finding{
				FromVersion: other.Name, Version: is.Name, Gates: result.Gates{OLMv0: result.Conditional},
				Message: fmt.Sprintf("an object written as %s can be invalid as %s, and no webhook converts it (%s)", other.Name, is.Name, reason),
			}))
			p.suspect(reported, suspect{version: is.Name, writtenAs: other.Name})
		}
	}
}

// objectsOfRemovedVersion covers an OLM that lists objects under a version which the
// new CRD lacks, and validates them against the one schema that it has.
func (p *pair) objectsOfRemovedVersion(was crd.Version) {
	is := p.next.Version(p.next.Storage())
	if is == nil || !v0Validates(p.target, p.next, was, *is) {
		return
	}
	if reason := p.disagreement(was, was, *is); reason != "" {
		p.report(rule.Finding(rule.ServedDisagree, result.Finding{
			FromVersion: was.Name, Version: is.Name, New: rule.Fact("removed"), Gates: result.Gates{OLMv0: result.Conditional},
			Message: fmt.Sprintf("this release of classic OLM reads objects as %s, which is removed, and validates them as %s (%s)", was.Name, is.Name, reason),
		}))
	}
}

// disagreement says why an object of the other version could fail as this one, if it could.
func (p *pair) disagreement(other, was, is crd.Version) string {
	if other.Schema == nil {
		return other.Name + " has no schema"
	}
	for _, change := range p.diff(other.Schema, is.Schema) {
		c := impact.Case{Old: p.old.CRD, New: p.next, OldVersion: other.Name, NewVersion: is.Name, Change: change}
		if olmv0.Upsets(&change, is.Schema) || objectCouldFail(c) {
			return change.Path.String() + ": " + describe(&change)
		}
	}
	if other.Storage {
		for _, change := range p.diff(was.Schema, other.Schema) {
			if olmv0.Upsets(&change, is.Schema) {
				return change.Path.String() + ": pruned or defaulted when stored"
			}
		}
	}
	return ""
}

func (p *pair) reportChange(finding result.Finding, c impact.Case) {
	finding.Version, finding.Path = c.NewVersion, c.Change.Path.String()
	finding.Keyword, finding.Old, finding.New = c.Change.Keyword, c.Change.Old, c.Change.New
	o := occurrence{Finding: finding, change: &c}
	// A change that is harmless only thanks to a new default can still fail classic OLM, which validates without defaults.
	if p.prove && !p.failsClassic(finding.Gates) {
		o.harmless = p.harmless(c)
	}
	p.suspect(p.record(&o), suspect{version: c.NewVersion, change: &c})
}
