package crdcheck

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/catalog-audit/catalog-audit/internal/crd"
)

// pair is the upgrade of one CRD. Either side is nil if its bundle lacks the CRD.
type pair struct {
	order     int
	old, next *crd.CRD
	examples  []byte // of the first upgrade that has this pair

	gates   Gates
	entries []*entry
	err     error
}

func (p *pair) name() string { return cmp.Or(p.next, p.old).Name() }

// judgement is the work on one pair.
type judgement struct {
	*checker
	*pair
}

func (c *checker) judge(p *pair) {
	// The enforcers' code was written for CRDs that a server has validated.
	defer func() {
		if cause := recover(); cause != nil {
			p.gates = p.gates.Merge(Gates{Unknown, Unknown, Unknown})
			p.err = fmt.Errorf("CRD %s could not be compared: %v", p.name(), cause)
		}
	}()
	j := judgement{c, p}
	if p.next == nil {
		j.removedCRD()
		return
	}
	j.apiServerGate()
	j.targetHazards()
	if p.old != nil {
		j.olmGates()
		j.upgradeHazards()
	}
}

// report records a finding, and lets it count at the gates that it names.
func (j judgement) report(f Finding) { j.record(&sighting{Finding: f}) }

func (j judgement) record(s *sighting) {
	s.CRD = j.name()
	j.gates = j.gates.Merge(s.Gates)
	j.entries = append(j.entries, j.ledger.record(j.pair, s))
}

func jsonText(s string) json.RawMessage {
	data, _ := json.Marshal(s) // a string always encodes
	return data
}
