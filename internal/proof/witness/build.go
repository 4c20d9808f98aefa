package witness

import (
	"maps"
	"reflect"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/proof/admit"
	"github.com/catalog-audit/catalog-audit/internal/proof/sample"
)

// care is how hard a build tries to satisfy the schemas around the probe.
type care int

const (
	unchecked care = iota
	repairForOld
	repairForBoth
)

// absent stands for a field that is left out.
type absent struct{}

// build wraps a probe's value in the least that its ancestors need, or in an example.
func (s *search) build(p probe, example admit.Object, care care) (admit.Object, bool) {
	b := builder{search: s, probe: p, care: care}
	var base any
	if example != nil {
		base = example
	}
	value, ok := b.wrap(sample.Pair{Node: s.old.Schema, Also: s.next.Schema}, p.path, base)
	object, isObject := value.(admit.Object)
	if !ok || !isObject {
		return nil, false
	}
	return b.identify(object), true
}

type builder struct {
	*search
	probe probe
	care  care
}

func (b builder) wrap(p sample.Pair, path schema.Path, base any) (any, bool) {
	if len(path) == 0 {
		return b.probe.value, true
	}
	step, root := path[0], len(path) == len(b.probe.path)
	innerBase := lookup(base, path[:1])
	inner, ok := b.wrap(childOf(p, step), path[1:], innerBase)
	if !ok {
		return nil, false
	}
	var value any
	if step.Kind == schema.IntoItems {
		value = b.values.Pad(p, []any{inner})
	} else {
		value = b.object(p, base, keyOf(step), inner)
	}
	if sample.TooLarge(value) {
		return nil, false
	}
	if b.care == unchecked || !sample.Constrained(p.Node) && (b.care == repairForOld || !sample.Constrained(p.Also)) {
		return value, true
	}
	job := b.job(p, path, root)
	if step.Kind != schema.IntoItems && base == nil && !root {
		// What mended the least value, once, usually mends this one too.
		least, _ := b.values.Least(job.Pair)
		job.Fallback = b.object(p, least, keyOf(step), inner)
	}
	return b.values.Repair(job, value)
}

// object puts one field, which may be absent, among the fields of base.
func (b builder) object(p sample.Pair, base any, name string, value any) admit.Object {
	given := admit.Object{}
	if fields, ok := base.(admit.Object); ok {
		maps.Copy(given, fields)
	}
	if value == (absent{}) {
		return b.values.Complete(p, given, name)
	}
	given[name] = value
	return b.values.Complete(p, given, "")
}

func (b builder) job(p sample.Pair, path schema.Path, root bool) sample.Job {
	job := sample.Job{Pair: p, Keep: func(value any) bool { return b.probe.standsIn(value, path) }}
	if b.care == repairForOld {
		job.Also = nil
	}
	if root {
		check := func(e *admit.Endpoint) func(any) []admit.Fault {
			return func(value any) []admit.Fault {
				object, _ := value.(admit.Object)
				return e.Write(sentTo(e, b.identify(object)), nil).Faults
			}
		}
		job.Check, job.CheckAlso = check(b.old), check(b.next)
	}
	return job
}

// identify gives an object its apiVersion, its kind and a name.
func (b builder) identify(object admit.Object) admit.Object {
	object = sentTo(b.old, object)
	metadata := admit.Object{"name": b.name}
	if path := b.probe.path; len(path) > 0 && path[0].Name == "metadata" {
		given, _ := object["metadata"].(admit.Object)
		maps.Copy(metadata, given)
	}
	object["metadata"] = metadata
	return object
}

// sentTo is the same content, addressed to an endpoint.
func sentTo(e *admit.Endpoint, object admit.Object) admit.Object {
	sent := make(admit.Object, len(object)+3)
	maps.Copy(sent, object)
	sent["apiVersion"], sent["kind"] = e.APIVersion, e.Kind
	return sent
}

// standsIn reports whether value still has the probe's value at path.
func (p probe) standsIn(value any, path schema.Path) bool {
	if _, omitted := p.value.(absent); omitted {
		parent, isObject := lookup(value, path[:len(path)-1]).(admit.Object)
		_, present := parent[keyOf(path[len(path)-1])]
		return isObject && !present
	}
	found := lookup(value, path)
	if p.anyValue {
		return found != absent{} && found != nil
	}
	return reflect.DeepEqual(found, p.value)
}

func childOf(p sample.Pair, step schema.Step) sample.Pair {
	if step.Kind == schema.IntoField {
		return p.Field(step.Name)
	}
	return p.Child(step)
}

// keyOf is the key that stands for a step into an object. The first item stands
// for a step into a list.
func keyOf(step schema.Step) string {
	if step.Kind == schema.IntoValues {
		return sample.Key
	}
	return step.Name
}

// lookup returns the value at path, or absent.
func lookup(value any, path schema.Path) any {
	for _, step := range path {
		found := false
		switch container := value.(type) {
		case []any:
			found = step.Kind == schema.IntoItems && len(container) > 0
			if found {
				value = container[0]
			}
		case admit.Object:
			value, found = container[keyOf(step)]
			found = found && step.Kind != schema.IntoItems
		}
		if !found {
			return absent{}
		}
	}
	return value
}

// put returns a copy with another value at path, all of whose ancestors exist.
func put(container any, path schema.Path, value any) any {
	if len(path) == 0 {
		return value
	}
	inner := put(lookup(container, path[:1]), path[1:], value)
	switch container := container.(type) {
	case []any:
		return slices.Concat([]any{inner}, container[min(1, len(container)):])
	case admit.Object:
		changed := maps.Clone(container)
		changed[keyOf(path[0])] = inner
		if inner == (absent{}) {
			delete(changed, keyOf(path[0]))
		}
		return changed
	}
	return container
}
