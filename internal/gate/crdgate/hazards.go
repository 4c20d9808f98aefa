package crdgate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/validation"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/crd/schemadiff"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

func (p *pair) hazard(id rule.OfCRD, version, message string) {
	p.report(rule.Finding(id, result.Finding{Version: version, Message: message}))
}

func (p *pair) removedCRD() {
	if p.old.Kept() {
		p.note(rule.Finding(rule.CRDRemoved, result.Finding{
			Old:     rule.Fact(crd.KeepAnnotation + ": keep"),
			Message: "the new bundle no longer ships the CRD, but it is annotated to be kept: it and its objects stay, with no operator",
		}))
		return
	}
	p.hazard(rule.CRDRemoved, "", "the new bundle no longer ships the CRD: OLM v1 deletes it with all its objects, and classic OLM leaves it")
}

// targetHazards are those of the new CRD alone.
func (p *pair) targetHazards() {
	if p.next.Origin().Size > validation.TotalAnnotationSizeLimitB {
		p.report(rule.Finding(rule.NeedsServerSideApply, result.Finding{Message: "the CRD is over 256 KiB, too large for client-side apply: it needs server-side apply"}))
	}
	if cause := p.laxSchema(); cause != "" {
		p.report(rule.Finding(rule.SchemaNotEnforced, result.Finding{
			New:     rule.Fact(cause),
			Message: cause.Message() + ": unknown fields are not pruned, and kubectl explain shows nothing",
		}))
	}
}

func (p *pair) laxSchema() rule.Cause {
	mayBeLax := p.next.Origin().V1beta1 || !p.server.SchemasPass(p.next)
	for _, version := range p.next.Versions() {
		if version.Schema == nil {
			return rule.LaxNoSchema
		}
		if mayBeLax && !p.server.Structural(version.Schema) {
			return rule.LaxNotStructural
		}
	}
	if p.next.Head().Spec.PreserveUnknownFields {
		return rule.LaxPreservesUnknown
	}
	return ""
}

func (p *pair) upgradeHazards() {
	for _, was := range p.old.Versions() {
		switch is := p.next.Version(was.Name); {
		case !was.Served:
		case is == nil && !slices.Contains(p.old.Stored, was.Name): // the loss of a stored version is a finding already
			p.hazard(rule.ServedVersionRemoved, was.Name, "this version was served, and is removed from the CRD")
		case is != nil && !is.Served:
			p.hazard(rule.VersionUnserved, was.Name, "the version is no longer served")
		}
	}
	if p.old.Converts() && !p.next.Converts() && servedSchemasDiffer(p.next) {
		p.hazard(rule.WebhookRemoved, "", "the conversion webhook is gone, but the served versions still differ")
	}
	if p.old.Head().Spec.PreserveUnknownFields && !p.next.Head().Spec.PreserveUnknownFields {
		p.hazard(rule.PruningBegins, "", "preserveUnknownFields is now false, so objects lose the fields that the schema does not list")
	}
	if p.frozen {
		p.frozenSchemas()
	}
}

// servedSchemasDiffer counts the storage version too, as every object passes through it.
func servedSchemasDiffer(c *crd.CRD) bool {
	shapes := map[schema.Digest]bool{}
	for _, version := range c.Versions() {
		if version.Served || version.Storage {
			shapes[schema.ShapeOf(version.Schema)] = true
		}
	}
	return len(shapes) > 1
}

func (p *pair) frozenSchemas() {
	if slices.ContainsFunc(p.next.Versions(), func(v crd.Version) bool { return p.old.Version(v.Name) == nil }) {
		return
	}
	for _, is := range p.next.Versions() {
		for _, change := range schemadiff.Diff(p.old.Version(is.Name).Schema, is.Schema) {
			if change.Kind != schemadiff.DescriptionEdited && change.Kind != schemadiff.DocumentationEdited {
				p.report(rule.Finding(rule.FrozenSchemaChanged, result.Finding{
					Version: is.Name, Path: change.Path.String(), Old: change.Old, New: change.New,
					Message: describe(&change) + ", with no new API version",
				}))
			}
		}
	}
}

// mergeStrategies names how server-side apply merges the field before and
// after, with defaults filled in. Both are empty for other changes.
func mergeStrategies(c *schemadiff.Change) (was, is string) {
	switch c.Kind {
	case schemadiff.ListTypeChanged:
		return cmp.Or(plain(c.Old), "atomic"), cmp.Or(plain(c.New), "atomic")
	case schemadiff.MapTypeChanged:
		return cmp.Or(plain(c.Old), "granular"), cmp.Or(plain(c.New), "granular")
	default:
		return "", ""
	}
}

// keepsMerging reports a list or map type that is respelled, and merges as before.
func keepsMerging(c *schemadiff.Change) bool {
	was, is := mergeStrategies(c)
	return was != "" && was == is
}

func mergingDetail(c *schemadiff.Change) string {
	was, is := mergeStrategies(c)
	effect := func(strategy string) string {
		if keys, keyed := strings.CutPrefix(strategy, "map by "); keyed {
			return "merges items by " + keys + ", each with owners of its own"
		}
		switch strategy {
		case "set":
			return "merges items by value, each with owners of its own"
		case "granular":
			return "merges fields one by one, each with owners of its own"
		}
		return "replaces the whole value, which has one owner"
	}
	return fmt.Sprintf("Before, server-side apply %s. After, it %s.", effect(was), effect(is))
}
