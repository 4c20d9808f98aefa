package crdgate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// pair is the upgrade of one CRD. Either side is nil if its bundle lacks the CRD.
type pair struct {
	*checker
	order    int
	reading         // the CRDs as the OLM at hand reads them; after compare, as the target's OLM does
	examples []byte // of the first upgrade that has this pair

	gates     result.Gates
	found     []found
	suspects  []suspect
	overrides []result.Override
	err       error
}

// found is a finding, and what it does to one pair.
type found struct {
	*entry
	gates    result.Gates
	harmless bool
}

func (p *pair) name() string {
	if p.next == nil {
		return p.old.Name()
	}
	return p.next.Name()
}

func (p *pair) compare() {
	defer p.failOnPanic(&p.err)
	if p.next != nil && p.next.ClassicError() != "" {
		p.report(rule.Finding(rule.CRDInvalid, result.Finding{
			New: rule.Fact("undecodable"), Gates: result.Gates{OLMv0: result.Rejected},
			Message: "classic OLM reads keys in any letter case, and so fails with crd unmarshaling failed: " + p.next.ClassicError(),
		}))
	}
	all := readings(p.target, p.reading)
	for _, p.reading = range all {
		p.compareReading()
	}
	p.reading = all[0]
}

func (p *pair) compareReading() {
	if p.next == nil {
		p.removedCRD()
		return
	}
	p.apiServerGate()
	p.targetHazards()
	if p.old != nil {
		p.olmGates()
		p.upgradeHazards()
	}
}

// failOnPanic turns a panic into an error, which makes the upgrade unknown. One
// odd CRD then neither ends the audit nor passes it.
func (p *pair) failOnPanic(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("CRD %s could not be compared: %v", p.name(), cause)
	}
}

// report records a finding, and lets it count at the gates that it names.
func (p *pair) report(f result.Finding) found { return p.record(&occurrence{Finding: f}) }

// note records a finding without its rule's hazard, for a case in which the harm does not arise.
func (p *pair) note(f result.Finding) {
	f.Hazard = false
	p.report(f)
}

// record adds a finding to the pair and to the ledger. It returns the zero value if the
// finding does not hold for the way in which the OLM at hand reads the CRDs.
func (p *pair) record(o *occurrence) found {
	o.CRD = p.name()
	if !p.restrict(&o.Finding) {
		return found{}
	}
	p.gates = p.gates.Merge(o.Gates)
	p.found = append(p.found, found{p.ledger.record(p, o), o.Gates, o.harmless != ""})
	return p.found[len(p.found)-1]
}

// settle adds an override for each finding that does less to this pair than the ledger's
// entry says. The entry has the worst of all pairs that share the finding.
func (p *pair) settle() {
	slices.SortStableFunc(p.found, func(a, b found) int { return a.rank - b.rank })
	merged := p.found[:0]
	for _, f := range p.found {
		if last := len(merged) - 1; last >= 0 && merged[last].entry == f.entry {
			merged[last].gates = merged[last].gates.Merge(f.gates)
			merged[last].harmless = merged[last].harmless && f.harmless
			continue
		}
		merged = append(merged, f)
	}
	p.found = merged
	for _, f := range p.found {
		here := result.Override{Finding: f.finding.ID, Gates: f.gates, Harmless: f.harmless && f.finding.Impact != result.Harmless}
		if here.Gates != f.finding.Gates || here.Harmless {
			p.overrides = append(p.overrides, here)
		}
		if !f.harmless {
			p.err = cmp.Or(p.err, f.err)
		}
	}
}
