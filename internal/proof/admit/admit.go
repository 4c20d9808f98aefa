// Package admit treats a custom resource as the API server does, by calling
// the server's own pruning, defaulting and validation code in its order. It
// does not ratchet: an update is validated in full.
package admit

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"

	"github.com/catalog-audit/catalog-audit/internal/base/memo"
	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/proof/celrule"
)

// Cache remembers converted schemas and compiled rules by content. The zero
// value is ready, and safe for concurrent use.
type Cache struct {
	parts       memo.Table[schema.Digest, *part]
	partsByNode sync.Map // in front of parts, as it takes no lock
	scans       memo.Table[string, *celrule.Rule]
	programs    memo.Table[programKey, *cel.Validator]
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

// standIn marks the errors of a check that the server does not export.
const standIn = "stand-in"

// Verbatim reports that the server would word the fault the same.
func (f Fault) Verbatim() bool { return f.Err.Origin != standIn }

func unjudged(err error) []Fault { return []Fault{{Err: field.InternalError(nil, err)}} }

// guarded runs the server's code, which was written for schemas that it has
// validated and may panic on others. Keep our own code out of it.
func guarded(validate func() field.ErrorList) (errs field.ErrorList) {
	defer func() {
		if cause := recover(); cause != nil {
			errs = field.ErrorList{field.InternalError(nil, fmt.Errorf("the server's code fails on this schema: %v", cause))}
		}
	}()
	return validate()
}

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
	errs := append(c.checkOpenAPI(nil, n, value), s.checkEmbedded(value)...)
	if s.listTypes {
		// The list check starts from an object.
		holder := structural.Structural{Properties: map[string]structural.Structural{"value": s.structural}}
		for _, err := range listtype.ValidateListSetsAndMaps(nil, &holder, map[string]any{"value": value}) {
			err.Field = strings.TrimPrefix(strings.TrimPrefix(err.Field, "value"), ".")
			errs = append(errs, err)
		}
	}
	return c.withRules(errs, place{node: n, schema: &s.structural, value: value, old: old})
}

// Misfits reports whether a value has OpenAPIFaults. A schema that the server could not load fails nothing.
func (c *Cache) Misfits(n *schema.Node, value any) bool {
	return slices.ContainsFunc(c.OpenAPIFaults(n, value), func(f Fault) bool { return !f.Unjudged() })
}

func (s *slice) defaulted(value any) any {
	value = runtime.DeepCopyJSONValue(value)
	defaulting.PruneNonNullableNullsWithoutDefaults(value, &s.structural)
	s.fillDefaults(value)
	return value
}

func (s *slice) fillDefaults(value any) {
	if s.defaults {
		defaulting.Default(value, &s.structural)
	}
}

func (s *slice) checkEmbedded(value any) field.ErrorList {
	if !s.embeds {
		return nil
	}
	return objectmeta.Validate(context.Background(), nil, value, &s.structural, false)
}

func (s *slice) checkLists(object Object) field.ErrorList {
	if !s.listTypes {
		return nil
	}
	return listtype.ValidateListSetsAndMaps(nil, &s.structural, object)
}
