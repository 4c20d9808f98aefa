package crdcheck

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/validation"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/crd/schemadiff"
	"github.com/catalog-audit/catalog-audit/internal/gate/ruleid"
)

func (j judgement) hazard(rule, version, message string) {
	j.report(Finding{Rule: rule, Version: version, Hazard: true, Message: message})
}

func (j judgement) removedCRD() {
	if j.old.Kept() {
		j.report(Finding{
			Rule: ruleid.CRDRemoved, Old: jsonText(crd.KeepAnnotation + ": keep"),
			Message: "the CRD left the bundle, but is annotated to be kept: it and its objects stay, with no operator",
		})
		return
	}
	j.hazard(ruleid.CRDRemoved, "", "the CRD left the bundle: OLM v1 deletes it with all its objects, and OLM v0 leaves it")
}

// targetHazards are those of the new CRD alone.
func (j judgement) targetHazards() {
	if j.next.Origin().Size > validation.TotalAnnotationSizeLimitB {
		j.hazard(ruleid.NeedsServerSideApply, "", "the CRD is over 256 KiB, too large for client-side apply: it needs server-side apply")
	}
	if reason := j.laxSchema(); reason != "" {
		j.report(Finding{
			Rule: ruleid.SchemaNotEnforced, New: jsonText(reason), Hazard: true,
			Message: reason + ": unknown fields are not pruned, and kubectl explain shows nothing",
		})
	}
}

func (j judgement) laxSchema() string {
	mayBeLax := j.next.Origin().V1beta1 || !j.server.SchemasPass(j.next)
	for _, version := range j.next.Versions() {
		if version.Schema == nil {
			return "a schema is missing"
		}
		if mayBeLax && !j.server.Structural(version.Schema) {
			return "a schema is not structural"
		}
	}
	if j.next.Head().Spec.PreserveUnknownFields {
		return "preserveUnknownFields is true"
	}
	return ""
}

func (j judgement) upgradeHazards() {
	for _, was := range j.old.Versions() {
		switch is := j.next.Version(was.Name); {
		case !was.Served:
		case is == nil && !was.Storage: // the loss of the storage version is a finding already
			j.hazard(ruleid.ServedVersionRemoved, was.Name, "the version was served, and is removed")
		case is != nil && !is.Served:
			j.hazard(ruleid.VersionUnserved, was.Name, "the version is no longer served")
		}
	}
	if j.old.Converts() && !j.next.Converts() && servedSchemasDiffer(j.next) {
		j.hazard(ruleid.WebhookRemoved, "", "the conversion webhook is gone, but the served versions still differ")
	}
	if j.old.Head().Spec.PreserveUnknownFields && !j.next.Head().Spec.PreserveUnknownFields {
		j.hazard(ruleid.PruningBegins, "", "preserveUnknownFields is now false, so objects lose the fields that the schema does not list")
	}
	if j.frozen {
		j.frozenSchemas()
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

func (j judgement) frozenSchemas() {
	if slices.ContainsFunc(j.next.Versions(), func(v crd.Version) bool { return j.old.Version(v.Name) == nil }) {
		return
	}
	for _, is := range j.next.Versions() {
		for _, change := range schemadiff.Diff(j.old.Version(is.Name).Schema, is.Schema) {
			if change.Kind != schemadiff.DescriptionEdited && change.Kind != schemadiff.DocumentationEdited {
				j.report(Finding{
					Rule: ruleid.FrozenSchemaChanged, Version: is.Name, Path: change.Path.String(), Old: change.Old, New: change.New,
					Hazard: true, Message: describe(&change) + ", with no new API version",
				})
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
	}
	return "", ""
}

func changesMerging(c *schemadiff.Change) bool {
	was, is := mergeStrategies(c)
	return was != is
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
