package crdcheck

import (
	"crypto/sha256"
	"maps"
	"slices"
	"sync"

	"github.com/catalog-audit/catalog-audit/internal/gate/findingid"
	"github.com/catalog-audit/catalog-audit/internal/proof/impact"
)

// ledger keeps each finding once, however many pairs meet it. What it keeps
// does not depend on the order in which goroutines arrive.
type ledger struct {
	mu      sync.Mutex
	entries map[[sha256.Size]byte]*entry
}

// sighting is a finding as one pair meets it.
type sighting struct {
	Finding
	// change is set for a schema finding, whose wording and proof wait until
	// the ledger is complete.
	change *impact.Case
	// harmless is the reason why the change is harmless to this pair, if it is.
	harmless string
}

type entry struct {
	finding *Finding
	rank    int // in the order of CompareFindings

	// first words the finding. A witness is sought on firstHarmful, then on
	// lastHarmful. Those are unset if the change is harmless to every pair.
	first, firstHarmful, lastHarmful encounter
}

// encounter is what an entry keeps of one sighting.
type encounter struct {
	pair     *pair
	change   *impact.Case
	harmless string
}

func (l *ledger) record(p *pair, s *sighting) *entry {
	facts := findingid.Facts{
		Rule: s.Rule, CRD: s.CRD, FromVersion: s.FromVersion, Version: s.Version,
		Path: s.Path, Keyword: s.Keyword, Old: s.Old, New: s.New,
	}
	sum := facts.Sum()

	l.mu.Lock()
	defer l.mu.Unlock()
	e := l.entries[sum]
	if e == nil {
		if l.entries == nil {
			l.entries = map[[sha256.Size]byte]*entry{}
		}
		e = &entry{finding: &Finding{ID: facts.ID()}}
		l.entries[sum] = e
	}
	id, gates, hazard := e.finding.ID, e.finding.Gates.Merge(s.Gates), e.finding.Hazard || s.Hazard
	met := encounter{p, s.change, s.harmless}
	if e.first.pair == nil || p.order < e.first.pair.order {
		*e.finding, e.first = s.Finding, met
	}
	if s.harmless == "" && (e.firstHarmful.pair == nil || p.order < e.firstHarmful.pair.order) {
		e.firstHarmful = met
	}
	if s.harmless == "" && (e.lastHarmful.pair == nil || p.order > e.lastHarmful.pair.order) {
		e.lastHarmful = met
	}
	e.finding.ID, e.finding.Gates, e.finding.Hazard = id, gates, hazard
	return e
}

// sorted ranks the entries, once all are recorded.
func (l *ledger) sorted() []*entry {
	entries := slices.SortedFunc(maps.Values(l.entries), func(a, b *entry) int { return CompareFindings(a.finding, b.finding) })
	for i, e := range entries {
		e.rank = i
	}
	return entries
}
