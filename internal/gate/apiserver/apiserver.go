// Package apiserver decides as the Kubernetes API server does when a CRD is
// created or updated, by running the server's own validation.
package apiserver

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/catalog-audit/catalog-audit/internal/base/memo"
	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/gate"
)

// MaxRequestBytes is the largest request body that the server reads.
const MaxRequestBytes = 3 << 20

// Refusal is one of the server's objections.
type Refusal struct {
	Field   string // within the CRD, in the server's spelling
	Kind    string // such as FieldValueRequired, which outlasts a rewording
	Message string
}

// Checker remembers the server's answers on the CRDs of one package. It is safe for concurrent use.
type Checker struct {
	known      *Known
	heads      memo.Table[headsKey, []Refusal]
	structural memo.Table[schema.Digest, bool]

	expressions memo.Table[schema.Digest, []NewExpression]
}

// NewChecker returns a Checker that skips the schemas which known has passed, and adds those that pass. known may be nil.
func NewChecker(known *Known) *Checker { return &Checker{known: cmp.Or(known, &Known{})} }

type headsKey struct {
	old, next schema.Digest
	stored    string
}

// Check returns what Validate does, sooner. A schema that passes on create,
// where the rules are strictest, passes on every update. So each schema is
// checked on its own, once, and the rest of the CRD without it.
func (c *Checker) Check(old *gate.InstalledCRD, next *crd.CRD) []Refusal {
	if !c.known.pass(next) {
		return Validate(old, next)
	}
	return c.CheckHeads(old, next)
}

// SchemasPass reports whether the CRD's schemas are known to pass on create.
func (c *Checker) SchemasPass(next *crd.CRD) bool { return c.known.pass(next) }

// CheckHeads is Check for everything in a CRD but its schemas. It runs for each pair of CRDs, since there an update can
// be stricter than a create: for example, only an established CRD needs a caBundle that parses.
func (c *Checker) CheckHeads(old *gate.InstalledCRD, next *crd.CRD) []Refusal {
	key := headsKey{next: next.HeadDigest()}
	if old != nil {
		key.old, key.stored = old.HeadDigest(), strings.Join(old.Stored, " ")
	}
	return c.heads.Get(key, func() []Refusal { return validate(old, next, withBlankSchemas) })
}

// Validate runs the server's validation on the whole of next, as an update of
// old, or as a create if old is nil.
func Validate(old *gate.InstalledCRD, next *crd.CRD) []Refusal {
	return validate(old, next, (*crd.CRD).Manifest)
}

func validate(old *gate.InstalledCRD, next *crd.CRD, manifest func(*crd.CRD) *v1.CustomResourceDefinition) []Refusal {
	applied, err := toInternal(manifest(next), gate.Fresh(next).Stored)
	if err != nil {
		return []Refusal{{Field: "spec", Message: err.Error()}}
	}
	var live *apiextensions.CustomResourceDefinition
	if old != nil {
		live, err = toInternal(manifest(old.CRD), old.Stored)
		if err != nil {
			return []Refusal{{Field: "spec", Message: err.Error()}}
		}
	}
	if next.Origin().V1beta1 {
		live = legacyPredecessor(live, applied)
	}
	if live == nil {
		return refusals(validation.ValidateCustomResourceDefinition(context.Background(), applied))
	}
	live.ResourceVersion, applied.ResourceVersion = "1", "1"
	live.Status.Conditions = []apiextensions.CustomResourceDefinitionCondition{{Type: apiextensions.Established, Status: apiextensions.ConditionTrue}}
	added := slices.DeleteFunc(slices.Clone(applied.Status.StoredVersions), func(v string) bool { return slices.Contains(live.Status.StoredVersions, v) })
	applied.Status.StoredVersions = slices.Concat(live.Status.StoredVersions, added)
	return refusals(validation.ValidateCustomResourceDefinitionUpdate(context.Background(), applied, live))
}

// legacyPredecessor makes the old CRD with which to imitate the v1beta1 API. Today's server applies the laxer
// v1beta1 rules only where the stored CRD broke the strict ones already. So the new CRD is validated as an
// update of itself, with the old values of the fields that no update may change.
func legacyPredecessor(live, applied *apiextensions.CustomResourceDefinition) *apiextensions.CustomResourceDefinition {
	predecessor := *applied
	if live != nil {
		predecessor.Spec.Scope, predecessor.Spec.Names, predecessor.Status = live.Spec.Scope, live.Spec.Names, live.Status
	}
	return &predecessor
}

func toInternal(manifest *v1.CustomResourceDefinition, stored []string) (*apiextensions.CustomResourceDefinition, error) {
	internal := &apiextensions.CustomResourceDefinition{}
	err := v1.Convert_v1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition(manifest, internal, nil)
	internal.Status.StoredVersions = stored
	return internal, err
}

func withBlankSchemas(c *crd.CRD) *v1.CustomResourceDefinition {
	blank := *c.Head()
	blank.Spec.Versions = slices.Clone(blank.Spec.Versions)
	for i := range blank.Spec.Versions {
		version := &blank.Spec.Versions[i]
		version.Schema = &v1.CustomResourceValidation{OpenAPIV3Schema: &v1.JSONSchemaProps{Type: "object"}}
		version.SelectableFields = nil
	}
	return &blank
}

// selfType is the name, made from the clock, that the CEL compiler gives a rule's type.
var selfType = regexp.MustCompile(`selfType\d+`)

// refusals makes errors the same on every run, and drops the values that some
// of them quote, which may be a whole schema.
func refusals(errs field.ErrorList) []Refusal {
	var list []Refusal
	for _, err := range errs {
		// The server adds these errors to the one on the total cost. They name rules in map order, which differs from run to run.
		if strings.HasPrefix(err.Detail, "contributed to estimated rule cost total") {
			continue
		}
		switch err.BadValue.(type) {
		case string, bool, int, int32, int64, float64:
		default:
			err.BadValue = field.OmitValueType{}
		}
		list = append(list, Refusal{err.Field, string(err.Type), selfType.ReplaceAllString(err.ErrorBody(), "self")})
	}
	slices.SortFunc(list, func(a, b Refusal) int {
		return cmp.Or(cmp.Compare(a.Field, b.Field), cmp.Compare(a.Message, b.Message))
	})
	return slices.Compact(list)
}
