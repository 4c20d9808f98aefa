// Package plainserver admits custom resources with the API server's code and a
// whole schema, with no shortcut. Tests compare the proofs against it.
package plainserver

import (
	"context"
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	crdvalidation "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/catalog-audit/catalog-audit/internal/crd"
)

// Server is one version of a CRD. It knows no subresources.
type Server struct {
	structural  *structural.Structural
	openAPI     validation.SchemaValidator
	rules       *cel.Validator
	keepUnknown bool
}

// Accepts reports whether the API server would create the CRD.
func Accepts(def *crd.CRD) bool {
	// Its validation panics on a CEL rule below a schema with no type.
	defer func() { _ = recover() }()
	var internal apiextensions.CustomResourceDefinition
	if v1.Convert_v1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition(def.Manifest(), &internal, nil) != nil {
		return false
	}
	internal.Status.StoredVersions = []string{def.Storage()}
	return len(crdvalidation.ValidateCustomResourceDefinition(context.Background(), &internal)) == 0
}

// New compiles a version's whole schema.
func New(def *crd.CRD, version string) (*Server, error) {
	var props apiextensions.JSONSchemaProps
	err := v1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(def.Version(version).Schema.Props(), &props, nil)
	if err != nil {
		return nil, err
	}
	s := &Server{keepUnknown: def.Head().Spec.PreserveUnknownFields}
	s.structural, err = structural.NewStructural(&props)
	if err != nil {
		return nil, err
	}
	s.rules = cel.NewValidator(s.structural, true, celconfig.PerCallLimit)
	s.openAPI, _, err = validation.NewSchemaValidator(&props)
	return s, err
}

// Prune returns the object without what the server drops.
func (s *Server) Prune(object map[string]any) map[string]any {
	object = runtime.DeepCopyJSON(object)
	if !s.keepUnknown {
		pruning.Prune(object, s.structural, true)
		defaulting.PruneNonNullableNullsWithoutDefaults(object, s.structural)
	}
	return object
}

// Write returns the object as stored, and why it is refused, in sorted order.
// For a create, old is nil.
func (s *Server) Write(object, old map[string]any) (stored map[string]any, refusals []string) {
	ctx := context.Background()
	stored = s.Prune(object)
	invalid := objectmeta.Coerce(nil, stored, s.structural, false, false)
	defaulting.Default(stored, s.structural)
	if invalid != nil {
		return stored, []string{invalid.Error()}
	}
	errs := slices.Concat(
		validation.ValidateCustomResource(nil, stored, s.openAPI),
		objectmeta.Validate(ctx, nil, stored, s.structural, false),
		listtype.ValidateListSetsAndMaps(nil, s.structural, stored),
	)
	if !slices.ContainsFunc(errs, blocksRules) {
		ruleErrs, _ := s.rules.Validate(ctx, nil, s.structural, stored, old, celconfig.RuntimeCELCostBudget)
		errs = append(errs, ruleErrs...)
	}
	for _, err := range errs {
		refusals = append(refusals, err.Error())
	}
	slices.Sort(refusals)
	return stored, refusals
}

func blocksRules(err *field.Error) bool {
	return slices.Contains([]field.ErrorType{
		field.ErrorTypeNotSupported, field.ErrorTypeRequired, field.ErrorTypeTooLong, field.ErrorTypeTooMany, field.ErrorTypeTypeInvalid,
	}, err.Type)
}
