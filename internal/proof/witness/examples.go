package witness

import (
	"bytes"
	"crypto/sha256"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/json"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/proof/admit"
)

// ExampleFailure is an example that the old CRD accepts and the new one refuses.
type ExampleFailure struct {
	Version, Name, Error string
}

// FailingExamples tries the examples of the CRD's kind, in their order.
// Malformed examples are ignored, and so is a version that is no longer served.
func (p *Prover) FailingExamples(old, next *crd.CRD, examples []byte) []ExampleFailure {
	changed := slices.DeleteFunc(slices.Clone(old.Versions()), func(v crd.Version) bool {
		successor := next.Version(v.Name)
		return successor == nil || schema.ShapeOf(successor.Schema) == schema.ShapeOf(v.Schema)
	})
	var failures []ExampleFailure
	for _, version := range changed {
		before, after := p.cache.Endpoint(old, version.Name), p.cache.Endpoint(next, version.Name)
		if before == nil || after == nil {
			continue
		}
		for _, example := range p.examplesOf(examples, before.Kind) {
			if example.object["apiVersion"] != before.APIVersion || !touches(example.object, before.Schema, after.Schema) {
				continue
			}
			if refusal := p.newlyRefused(before, after, example); refusal != "" {
				name, _ := lookup(example.object, namePath).(string)
				failures = append(failures, ExampleFailure{version.Name, name, refusal})
			}
		}
	}
	return failures
}

func (p *Prover) newlyRefused(before, after *admit.Endpoint, ex example) string {
	faults := p.refusalsOf(after, ex)
	if len(faults) == 0 || slices.ContainsFunc(faults, admit.Fault.Unjudged) || len(p.refusalsOf(before, ex)) > 0 {
		return ""
	}
	var quotes []string
	for _, fault := range faults[:min(len(faults), 3)] {
		quotes = append(quotes, quote(fault))
	}
	return strings.Join(quotes, "; ")
}

type refusalKey struct {
	endpoint admit.EndpointKey
	example  exampleKey
}

func (p *Prover) refusalsOf(e *admit.Endpoint, ex example) []admit.Fault {
	return p.refusals.Get(refusalKey{e.Key(), ex.key}, func() []admit.Fault { return e.Write(applied(e, ex), nil).Faults })
}

// applied is the example as a user sends it: in one request, which cannot set a status subresource.
func applied(e *admit.Endpoint, ex example) admit.Object {
	object := sentTo(e, ex.object)
	if e.StatusSubresource {
		delete(object, "status")
	}
	return object
}

// touches is false when the two schemas agree on all that the value has or gets
// by default, and no rule could tell them apart.
func touches(value any, old, next *schema.Node) bool {
	if old == nil || next == nil {
		return old != next
	}
	if old.Shape == next.Shape {
		return false
	}
	if old.Local != next.Local {
		return true
	}
	switch value := value.(type) {
	case []any:
		return slices.ContainsFunc(value, func(item any) bool { return touches(item, old.Items, next.Items) })
	case admit.Object:
		differs := func(p schema.Property) bool {
			a, b := old.Property(p.Name), next.Property(p.Name)
			if field, present := value[p.Name]; present && field != nil {
				return touches(field, a, b)
			} else if !present && p.Node.Keywords.Default == nil {
				return false
			}
			return schema.ShapeOf(a) != schema.ShapeOf(b)
		}
		return slices.ContainsFunc(next.Properties, differs) || slices.ContainsFunc(old.Properties, differs)
	}
	return false
}

type exampleKey [sha256.Size]byte

type example struct {
	object admit.Object
	key    exampleKey
}

// examplesOf lists the examples of one kind.
func (p *Prover) examplesOf(examples []byte, kind string) []example {
	if !bytes.Contains(examples, []byte(kind)) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(p.parsed(examples)), func(ex example) bool { return ex.object["kind"] != kind })
}

func (p *Prover) parsed(examples []byte) []example {
	return p.examples.Get(sha256.Sum256(examples), func() (objects []example) {
		var list []any
		if json.Unmarshal(examples, &list) != nil {
			return nil
		}
		for _, item := range list {
			if object, ok := item.(admit.Object); ok {
				objects = append(objects, example{object, sha256.Sum256(encode(object))})
			}
		}
		return objects
	})
}
