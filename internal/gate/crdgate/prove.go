package crdgate

import (
	"fmt"
	"slices"
	"unique"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/proof/impact"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// complete words a schema finding, and works out its impact.
func (c *checker) complete(e *entry) {
	if e.finding.Rule == string(rule.CRDInvalid) {
		e.finding.New = nil // it was only there to be hashed into the ID, and is not a value of the CRD
	}
	if e.first.change == nil {
		return
	}
	finding, change := e.finding, &e.first.change.Change
	finding.Message = describe(change)
	if c.target.Engine.ItemsAttached && rule.Of(change.Kind).OnlyInMaps && !change.InsideMap() && slices.Contains(change.Path, schema.Step{Kind: schema.IntoItems}) {
		finding.Message += " inside a list's items"
	}
	finding.Message += between(finding)
	if finding.Hazard {
		finding.Detail = append(finding.Detail, mergingDetail(change))
	}
	switch {
	case !c.prove:
	case e.firstHarmful.pair == nil:
		finding.Impact, finding.Detail = result.Harmless, append(finding.Detail, e.first.harmless)
	default:
		c.findWitness(e)
	}
}

// between ends the message of a finding that compares two served versions of one CRD. For any other it is empty.
func between(f *result.Finding) string {
	if f.FromVersion == "" {
		return ""
	}
	return fmt.Sprintf(", in %s compared with %s; both are served, with no conversion webhook", f.Version, f.FromVersion)
}

func (c *checker) findWitness(e *entry) {
	defer e.firstHarmful.pair.failOnPanic(&e.err)
	finding := e.finding
	finding.Impact = result.Unproven
	at := e.firstHarmful
	w := c.witnessOf(*at.change, at.pair.examples)
	if w == nil && e.lastHarmful.pair != at.pair {
		at = e.lastHarmful
		w = c.witnessOf(*at.change, at.pair.examples)
	}
	var effect impact.Effect
	if w != nil {
		finding.Impact, effect = result.Breaking, w.Effect
		finding.Witness = &result.Witness{
			Outcome: result.WitnessOutcome(w.Outcome), Object: w.Object, Update: w.Update,
			StatusSubresource: w.StatusSubresource, ReadAs: w.ReadAs, Error: w.Error,
		}
	}
	finding.Detail = append(finding.Detail, impact.Consequences(*at.change, effect, c.failsClassic(finding.Gates))...)
}

type examplesKey struct {
	pair     *pair
	examples unique.Handle[string]
}

// exampleResult is what an installation's examples add to an upgrade's judgement.
type exampleResult struct {
	// refused holds the findings on examples that the new CRDs refuse.
	refused []*entry
	// likely says, by finding, why it is likely to stop classic OLM.
	likely map[*entry]string
	err    error
}

func (c *checker) tryExamples(pairs []*pair, examples []byte) (r exampleResult) {
	handle := unique.Make(string(examples))
	for _, p := range pairs {
		if c.prove && len(examples) > 0 && p.old != nil && p.next != nil && len(p.found) > 0 {
			p.tryExamples(examples, handle, &r)
		}
		if len(p.suspects) > 0 {
			p.weighSuspects(examples, handle, &r)
		}
	}
	return r
}

func (p *pair) tryExamples(examples []byte, handle unique.Handle[string], r *exampleResult) {
	defer p.failOnPanic(&r.err)
	r.refused = append(r.refused, p.refusedExamples.Get(examplesKey{p, handle}, func() (refused []*entry) {
		for _, failure := range p.prover.FailingExamples(p.old.CRD, p.next, examples) {
			refused = append(refused, p.ledger.record(p, &occurrence{Finding: rule.Finding(rule.ExampleRefused, result.Finding{
				CRD: p.name(), Version: failure.Version, Old: rule.Fact(failure.Name), New: rule.Fact(failure.Error),
				Message: fmt.Sprintf("the old bundle's own example %q is refused: %s", failure.Name, failure.Error),
			})}))
		}
		return refused
	})...)
}
