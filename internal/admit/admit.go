// Package admit treats a custom resource as the API server does, by calling
// the server's own pruning, defaulting and validation code in its order. It
// does not ratchet: an update is validated in full.
package admit

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/kube-openapi/pkg/validation/spec"

	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"

	"github.com/catalog-audit/catalog-audit/internal/celrule"
	"github.com/catalog-audit/catalog-audit/internal/memo"
	"github.com/catalog-audit/catalog-audit/internal/schema"
)

// Cache remembers converted schemas and compiled rules by content. The zero
// value is ready, and safe for concurrent use.
type Cache struct {
	parts    memo.Table[schema.Digest, *part]
	scans    memo.Table[string, *celrule.Rule]
	programs memo.Table[programKey, *cel.Validator]
}

// Fault is one reason for a refusal.
type Fault struct {
	Err *field.Error
	// Rule is the text of the CEL rule that failed, if one did, and At is the
	// path of the value that it was given.
	Rule string
	At   *field.Path
}

// Unjudged reports a schema that the server could not have loaded, so that the
// fault says nothing about the object.
func (f Fault) Unjudged() bool { return f.Err.Type == field.ErrorTypeInternal }

func unjudged(err error) []Fault { return []Fault{{Err: field.InternalError(nil, err)}} }

func faultsOf(errs field.ErrorList) []Fault {
	var faults []Fault
	for _, err := range errs {
		faults = append(faults, Fault{Err: err})
	}
	// The validators range over maps.
	slices.SortFunc(faults, func(a, b Fault) int {
		return cmp.Or(cmp.Compare(a.Err.Field, b.Err.Field), cmp.Compare(a.Err.Type, b.Err.Type), cmp.Compare(a.Err.Detail, b.Err.Detail))
	})
	return faults
}

// Check defaults and validates a value against a schema below the root. Its
// predecessor, old, is nil unless the value is being updated.
func (c *Cache) Check(n *schema.Node, value, old any) []Fault {
	s, err := c.slice(n, value, old)
	if err != nil {
		return unjudged(err)
	}
	value, old = s.defaulted(value), s.defaulted(old)
	errs := checkOpenAPI(nil, &s.openAPI, value)
	switch value.(type) {
	case map[string]any, []any:
		errs = append(errs, objectmeta.Validate(context.Background(), nil, value, &s.structural, false)...)
		// The list check starts from an object.
		holder := structural.Structural{Properties: map[string]structural.Structural{"value": s.structural}}
		for _, err := range listtype.ValidateListSetsAndMaps(nil, &holder, map[string]any{"value": value}) {
			err.Field = strings.TrimPrefix(strings.TrimPrefix(err.Field, "value"), ".")
			errs = append(errs, err)
		}
	}
	return c.withRules(errs, place{node: n, schema: &s.structural, value: value, old: old})
}

func (s *slice) defaulted(value any) any {
	value = runtime.DeepCopyJSONValue(value)
	defaulting.PruneNonNullableNullsWithoutDefaults(value, &s.structural)
	defaulting.Default(value, &s.structural)
	return value
}

func checkOpenAPI(path *field.Path, s *spec.Schema, value any) field.ErrorList {
	return validation.ValidateCustomResource(path, value, validation.NewSchemaValidatorFromOpenAPI(s))
}
