package admit

import (
	"maps"
	"math"
	"slices"
	"strings"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	metavalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
)

// Object is a custom resource, with whole numbers as int64.
type Object = map[string]any

// Endpoint is one served version of a CRD.
type Endpoint struct {
	APIVersion, Kind string
	Schema           *schema.Node
	// StatusSubresource reports that status is written by a request of its own.
	StatusSubresource bool

	cache       *Cache
	head        schema.Digest
	storage     *schema.Node // set when storing prunes and defaults by another schema
	keepUnknown bool
	scale       *v1.CustomResourceSubresourceScale
}

// Endpoint returns nil unless the version is served and has a schema.
func (c *Cache) Endpoint(def *crd.CRD, version string) *Endpoint {
	i := slices.IndexFunc(def.Versions(), func(v crd.Version) bool { return v.Name == version })
	if i < 0 || !def.Versions()[i].Served || def.Versions()[i].Schema == nil {
		return nil
	}
	spec := &def.Head().Spec
	e := &Endpoint{
		APIVersion: spec.Group + "/" + version, Kind: spec.Names.Kind, Schema: def.Versions()[i].Schema,
		cache: c, head: def.HeadDigest(), keepUnknown: spec.PreserveUnknownFields,
	}
	if subresources := spec.Versions[i].Subresources; subresources != nil {
		e.StatusSubresource, e.scale = subresources.Status != nil, subresources.Scale
	}
	if stored := def.Version(def.Storage()); stored != nil && !def.Converts() && schema.ShapeOf(stored.Schema) != e.Schema.Shape {
		e.storage = stored.Schema
	}
	return e
}

// EndpointKey is equal for endpoints that answer every write alike.
type EndpointKey struct {
	head, shape schema.Digest
	apiVersion  string
}

// Key identifies the endpoint by content.
func (e *Endpoint) Key() EndpointKey { return EndpointKey{e.head, e.Schema.Shape, e.APIVersion} }

// Result is the server's answer to a write.
type Result struct {
	// Object is the request once pruned and defaulted, even if it is refused.
	Object Object
	Faults []Fault
}

// Write creates an object or, when old is not nil, updates old to it. With the
// status subresource, a second request then writes the object's status.
func (e *Endpoint) Write(object, old Object) Result {
	s, err := e.cache.slice(e.Schema, object, old)
	if err != nil {
		return Result{Faults: unjudged(err)}
	}
	decoded, invalid := e.decode(s, object)
	if invalid != nil {
		return Result{decoded, []Fault{{Err: invalid}}}
	}
	if !e.StatusSubresource {
		return Result{decoded, e.validate(s, decoded, old)}
	}
	main := maps.Clone(decoded)
	delete(main, "status")
	if status, ok := old["status"]; ok {
		main["status"] = status
	}
	faults := e.validate(s, main, old)
	if _, written := object["status"]; written && len(faults) == 0 {
		faults = e.validateStatus(s, decoded, s.defaulted(main))
	}
	return Result{decoded, faults}
}

func (e *Endpoint) decode(s *slice, object Object) (Object, *field.Error) {
	decoded := runtime.DeepCopyJSON(object)
	e.prune(s, decoded)
	var invalid *field.Error
	if s.embeds {
		invalid = objectmeta.Coerce(nil, decoded, &s.structural, false, false)
	}
	s.fillDefaults(decoded)
	return decoded, invalid
}

func (e *Endpoint) prune(s *slice, object Object) {
	if !e.keepUnknown {
		pruning.Prune(object, &s.structural, true)
		defaulting.PruneNonNullableNullsWithoutDefaults(object, &s.structural)
	}
}

// ReadBack is what a client gets for a written object: without a webhook, the
// storage version prunes and defaults it too. A webhook is taken to lose nothing.
func (e *Endpoint) ReadBack(written Object) Object {
	if e.storage == nil {
		return written
	}
	s, err := e.cache.slice(e.storage, written)
	if err != nil {
		return nil
	}
	stored, _ := e.decode(s, written)
	s, err = e.cache.slice(e.Schema, stored)
	if err != nil {
		return nil
	}
	e.prune(s, stored)
	return stored
}

// List is what a client of this version gets for an object that was written through any version.
func (e *Endpoint) List(written Object) Object {
	if e.storage != nil {
		return e.ReadBack(written)
	}
	s, err := e.cache.slice(e.Schema, written)
	if err != nil {
		return nil
	}
	listed, _ := e.decode(s, written)
	return listed
}

func (e *Endpoint) validate(s *slice, object, old Object) []Fault {
	p := place{node: e.Schema, schema: &s.structural, value: object, root: true}
	if old != nil {
		p.old = old
	}
	return e.cache.withRules(slices.Concat(
		checkMetadata(object),
		e.cache.checkOpenAPI(nil, e.Schema, object),
		e.checkScale(object),
		s.checkEmbedded(object),
		s.checkLists(object),
	), p)
}

func (e *Endpoint) validateStatus(s *slice, object Object, old any) []Fault {
	errs := append(e.checkScale(object), s.checkLists(object)...)
	if status, ok := object["status"]; ok {
		errs = append(errs, e.cache.checkOpenAPI(field.NewPath("status"), e.Schema.Property("status"), status)...)
	}
	return e.cache.withRules(errs, place{node: e.Schema, schema: &s.structural, value: object, old: old, root: true})
}

// PlainName is a valid metadata.name.
const PlainName = "example"

func checkMetadata(object Object) field.ErrorList {
	if metadata, _ := object["metadata"].(Object); len(metadata) == 1 && metadata["name"] == PlainName {
		return nil
	}
	path := field.NewPath("metadata")
	meta, found, err := objectmeta.GetObjectMeta(object, false)
	if err != nil || !found {
		return field.ErrorList{field.Invalid(path, field.OmitValueType{}, "must be object metadata")}
	}
	return metavalidation.ValidateObjectMeta(meta, meta.Namespace != "", metavalidation.NameIsDNSSubdomain, path)
}

// checkScale stands in for a check that the server does not export.
func (e *Endpoint) checkScale(object Object) field.ErrorList {
	if e.scale == nil {
		return nil
	}
	fields := func(path string) []string { return strings.Split(strings.TrimPrefix(path, "."), ".") }
	var errs field.ErrorList
	for _, path := range []string{e.scale.SpecReplicasPath, e.scale.StatusReplicasPath} {
		if count, _, err := unstructured.NestedInt64(object, fields(path)...); err != nil || count < 0 || count > math.MaxInt32 {
			errs = append(errs, field.Invalid(field.NewPath(path), field.OmitValueType{}, "is not a replica count"))
		}
	}
	if path := e.scale.LabelSelectorPath; path != nil {
		if _, _, err := unstructured.NestedString(object, fields(*path)...); err != nil {
			errs = append(errs, field.Invalid(field.NewPath(*path), field.OmitValueType{}, "is not a label selector"))
		}
	}
	return errs.WithOrigin(standIn)
}
