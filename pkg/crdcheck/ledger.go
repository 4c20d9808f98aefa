package crdcheck

import (
	"crypto/sha256"
	"maps"
	"slices"
	"sync"

	"github.com/catalog-audit/catalog-audit/internal/findingid"
	"github.com/catalog-audit/catalog-audit/internal/impact"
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

	first    *pair
	change   *impact.Case
	harmless string // empty unless the change is harmless to every pair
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
		e = &entry{finding: &Finding{ID: facts.ID()}, harmless: s.harmless}
		l.entries[sum] = e
	}
	id, gates, hazard := e.finding.ID, e.finding.Gates.Merge(s.Gates), e.finding.Hazard || s.Hazard
	if e.first == nil || p.order < e.first.order {
		*e.finding, e.first, e.change = s.Finding, p, nil
		if s.change != nil {
			e.change = new(*s.change)
		}
		if e.harmless != "" {
			e.harmless = s.harmless
		}
	}
	if s.harmless == "" {
		e.harmless = ""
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
