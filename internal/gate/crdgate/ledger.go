package crdgate

import (
	"maps"
	"slices"
	"sync"

	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/proof/impact"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// ledger keeps each finding once, however many pairs of an old and a new CRD report it. What
// it keeps does not depend on the order in which goroutines arrive.
type ledger struct {
	mu      sync.Mutex
	entries map[rule.Hash]*entry
}

// occurrence is a finding as one pair reports it.
type occurrence struct {
	result.Finding
	// change is set for a schema finding, whose wording and proof wait until
	// the ledger is complete.
	change *impact.Case
	// harmless is the reason why the change is harmless to this pair, if it is.
	harmless string
}

type entry struct {
	finding *result.Finding
	hash    rule.Hash
	rank    int // in the order of CompareFindings

	// The finding gets its message from first. A witness (an object that shows the break) is sought on firstHarmful,
	// and then on lastHarmful. Those two are unset if the change is harmless to every pair.
	first, firstHarmful, lastHarmful origin
	// err says why the search for a witness broke off.
	err error
}

// origin is what an entry keeps of one occurrence.
type origin struct {
	pair     *pair
	change   *impact.Case
	harmless string
}

func (l *ledger) record(p *pair, o *occurrence) *entry {
	sum := rule.HashOf(&o.Finding)

	l.mu.Lock()
	defer l.mu.Unlock()
	e := l.entries[sum]
	if e == nil {
		if l.entries == nil {
			l.entries = map[rule.Hash]*entry{}
		}
		e = &entry{finding: &result.Finding{ID: sum.ID()}, hash: sum}
		l.entries[sum] = e
	}
	id, gates, hazard := e.finding.ID, e.finding.Gates.Merge(o.Gates), e.finding.Hazard || o.Hazard
	here := origin{p, o.change, o.harmless}
	if e.first.pair == nil || p.order < e.first.pair.order {
		*e.finding, e.first = o.Finding, here
	}
	if o.harmless == "" && (e.firstHarmful.pair == nil || p.order < e.firstHarmful.pair.order) {
		e.firstHarmful = here
	}
	if o.harmless == "" && (e.lastHarmful.pair == nil || p.order > e.lastHarmful.pair.order) {
		e.lastHarmful = here
	}
	e.finding.ID, e.finding.Gates, e.finding.Hazard = id, gates, hazard
	return e
}

// sorted ranks the entries, once all are recorded.
func (l *ledger) sorted() []*entry {
	entries := slices.SortedFunc(maps.Values(l.entries), func(a, b *entry) int { return rule.CompareFindings(a.finding, b.finding) })
	for i, e := range entries {
		e.rank = i
	}
	return entries
}
