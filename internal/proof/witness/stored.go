package witness

import (
	"maps"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/crd/schemadiff"
	"github.com/catalog-audit/catalog-audit/internal/proof/admit"
)

// StoredExample is an example that was applied under the old CRD, as classic OLM lists it.
type StoredExample struct {
	Name                string
	WrittenAs, ListedAs string
	// FailedBefore means that, so listed, it did not fit the old schema either.
	FailedBefore bool

	object admit.Object
}

// HasExamples reports whether the list holds any object, valid or not.
func (p *Prover) HasExamples(examples []byte) bool { return len(p.parsed(examples)) > 0 }

// FailingAsStored applies each example that the old CRD accepts, lists it in each
// version that both CRDs serve, and returns those that do not fit the new schema
// as they stand. What a conversion webhook would make of one is not known.
func (p *Prover) FailingAsStored(old, next *crd.CRD, examples []byte) []StoredExample {
	var failing []StoredExample
	for _, ex := range p.examplesOf(examples, old.Head().Spec.Names.Kind) {
		writtenAs, written := p.apply(old, ex)
		if written == nil {
			continue
		}
		name, _ := lookup(ex.object, namePath).(string)
		for _, was := range old.Versions() {
			after := p.cache.Endpoint(next, was.Name)
			if !was.Served || after == nil || old.Converts() && was.Name != writtenAs {
				continue
			}
			listed := written
			if before := p.cache.Endpoint(old, was.Name); before != nil {
				listed = before.List(written)
			}
			if listed != nil && p.cache.Misfits(after.Schema, listed) {
				failing = append(failing, StoredExample{name, writtenAs, was.Name, was.Schema != nil && p.cache.Misfits(was.Schema, listed), listed})
			}
		}
	}
	return failing
}

// apply creates an example with one request. The object is nil if that is refused.
func (p *Prover) apply(def *crd.CRD, ex example) (version string, written admit.Object) {
	for _, v := range def.Versions() {
		if !v.Served || ex.object["apiVersion"] != def.Head().Spec.Group+"/"+v.Name {
			continue
		}
		e := p.cache.Endpoint(def, v.Name)
		if e == nil { // it has no schema
			return v.Name, ex.object
		}
		if len(p.refusalsOf(e, ex)) == 0 {
			written = e.Write(applied(e, ex), nil).Object
		}
		return v.Name, written
	}
	return "", nil
}

// FailsFor reports whether an example fails at the place of a change.
func (p *Prover) FailsFor(ex StoredExample, c *schemadiff.Change) bool {
	if c.Kind != schemadiff.RequiredAdded {
		return c.NewNode != nil && slices.ContainsFunc(valuesAt(ex.object, c.Path), func(value any) bool { return p.cache.Misfits(c.NewNode, value) })
	}
	last := len(c.Path) - 1
	return slices.ContainsFunc(valuesAt(ex.object, c.Path[:last]), func(value any) bool {
		object, isObject := value.(admit.Object)
		field, present := object[c.Path[last].Name]
		// A field that arrives with its requirement is one change, so its value counts too.
		return isObject && !present || present && c.OldNode == nil && c.NewNode != nil && p.cache.Misfits(c.NewNode, field)
	})
}

func valuesAt(value any, path schema.Path) (found []any) {
	if len(path) == 0 {
		return []any{value}
	}
	var children []any
	object, _ := value.(admit.Object)
	switch field, present := object[path[0].Name]; {
	case path[0].Kind == schema.IntoItems:
		children, _ = value.([]any)
	case path[0].Kind == schema.IntoValues:
		children = slices.Collect(maps.Values(object))
	case present:
		children = []any{field}
	}
	for _, child := range children {
		found = append(found, valuesAt(child, path[1:])...)
	}
	return found
}
