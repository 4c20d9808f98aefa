// Package witness searches for a custom resource that shows what a schema
// change breaks. It returns only what the API server's own code has confirmed.
package witness

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/memo"
	"github.com/catalog-audit/catalog-audit/internal/proof/admit"
	"github.com/catalog-audit/catalog-audit/internal/proof/impact"
	"github.com/catalog-audit/catalog-audit/internal/proof/sample"
)

// Witness is an object that the old CRD accepts and the new one treats differently.
type Witness struct {
	// Outcome is what becomes of the object, and Effect is the change's own part
	// in that. They differ when another change has the object refused.
	Outcome, Effect impact.Effect
	// Update is set when the outcome is that of changing Object into it.
	Object, Update json.RawMessage
	// StatusSubresource means that either has a status, which takes a request of its own.
	StatusSubresource bool
	// ReadAs is set when the outcome is that of the same content under this version.
	ReadAs string
	// Error quotes the refusal, or says what is pruned or defaulted.
	Error string
}

// Prover remembers compiled schemas, values and examples, so use one for CRDs
// that resemble each other. It is safe for concurrent use, and what it was
// asked before never changes an answer.
type Prover struct {
	cache  *admit.Cache
	values *sample.Maker

	examples     memo.Table[exampleKey, []example]
	refusals     memo.Table[refusalKey, []admit.Fault]
	refusedNames memo.Table[nameKey, bool]
	firstProbes  memo.Recent[changeKey, []probe]
	omissions    memo.Table[omissionKey, map[string]*Witness]
	objects      memo.Table[[sha256.Size]byte, json.RawMessage]
}

// NewProver returns a Prover that remembers nothing yet.
func NewProver() *Prover {
	cache := &admit.Cache{}
	return &Prover{cache: cache, values: sample.NewMaker(cache)}
}

// Find returns a witness of the change, or nil if a bounded search finds none.
// It may build on examples, the alm-examples of the old bundle, which can be
// nil or malformed.
func (p *Prover) Find(c impact.Case, examples []byte) *Witness {
	s := search{Prover: p, Case: c, old: p.cache.Endpoint(c.Old, c.OldVersion), next: p.cache.Endpoint(c.New, c.NewVersion)}
	if s.old == nil || s.next == nil {
		return nil
	}
	s.name = s.chooseName()
	found := s.run(examples)
	if found != nil && c.OldVersion != c.NewVersion {
		found.ReadAs = c.NewVersion
	}
	return found
}

// search is the work on one change.
type search struct {
	*Prover
	impact.Case
	old, next *admit.Endpoint
	name      any
}

// maxProbes bounds the values that are built into whole objects.
const maxProbes = 4

func (s *search) run(examples []byte) *Witness {
	if found := s.amongManyRequired(); found != nil {
		return found
	}
	var fallback *Witness
	tried := 0
	for probe := range s.probes() {
		found := s.try(probe, examples, tried == 0)
		if found != nil && found.Outcome == found.Effect {
			return found
		}
		if fallback == nil {
			fallback = found
		}
		tried++
		if tried == maxProbes || fallback != nil {
			break
		}
	}
	return fallback
}

// try builds objects around a probe, each with more care than the last.
func (s *search) try(p probe, examples []byte, withExamples bool) (found *Witness) {
	for _, care := range []care{unchecked, repairForOld, repairForBoth} {
		object, ok := s.build(p, nil, care)
		if !ok {
			break
		}
		v := s.judge(p, object)
		if v.clean() {
			return s.witness(v)
		}
		if found == nil {
			found = s.witness(v)
		}
		if v.acceptedByOld && !v.hidden {
			return found
		}
	}
	if !withExamples || found != nil {
		return found
	}
	return s.tryExamples(p, examples)
}

const maxExamples = 2

// tryExamples plants the probe in an example, which gets past rules that the
// search cannot satisfy, and then cuts away what is not needed.
func (s *search) tryExamples(p probe, examples []byte) *Witness {
	tried := 0
	for _, example := range s.examplesOf(examples, s.old.Kind) {
		if example.object["apiVersion"] != s.old.APIVersion || tried == maxExamples {
			continue
		}
		tried++
		object, ok := s.build(p, s.old.Write(example.object, nil).Object, repairForOld)
		if !ok {
			continue
		}
		if v := s.judge(p, object); v.outcome != "" {
			sample.Shrink(object, func(smaller any) bool {
				next := s.judge(p, smaller.(admit.Object))
				good := next.outcome != "" && (next.clean() || !v.clean())
				if good {
					v = next
				}
				return good
			})
			return s.witness(v)
		}
	}
	return nil
}

// shared encodes an object. Many findings have the same, which is then held once.
func (p *Prover) shared(object admit.Object) json.RawMessage {
	text := encode(object)
	return p.objects.Get(sha256.Sum256(text), func() json.RawMessage { return slices.Clip(bytes.Clone(text)) })
}

func encode(value any) json.RawMessage {
	var buf bytes.Buffer
	encoder := json.NewEncoder(&buf)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // every value is made of JSON's own types
	return bytes.TrimSuffix(buf.Bytes(), []byte("\n"))
}
