package crdgate

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// reading is a pair's manifests as one OLM decodes them. See [crd.CRD.Classic].
type reading struct {
	old  *gate.InstalledCRD
	next *crd.CRD
	// classic and exact say whose reading it is: classic OLM's, OLM v1's, or both.
	classic, exact bool
	// chosen means that the target's OLM reads them so.
	chosen bool
}

// readings lists the distinct readings of a pair, the chosen one first.
func readings(target gate.Target, shared reading) []reading {
	old, next := shared.old, shared.next
	exact, classic := reading{old: old, next: next, exact: true}, reading{classic: true}
	if old != nil {
		classic.old = old.Classic()
	}
	if next != nil {
		classic.next = next.Classic()
	}
	all := []reading{exact, classic}
	switch {
	case classic.old == old && classic.next == next:
		return []reading{shared}
	case target.IsClassic():
		slices.Reverse(all)
	}
	all[0].chosen = true
	return all
}

// restrict clears from a finding the gates of the OLM that does not read the CRDs in the way
// that showed it. It reports whether the finding is still worth recording.
func (p *pair) restrict(f *result.Finding) bool {
	stopped := f.Gates != result.Gates{}
	if !p.exact {
		f.Gates.Preflight = ""
	}
	if !p.classic {
		f.Gates.OLMv0 = ""
	}
	if p.chosen {
		return f.Gates != result.Gates{} || f.Hazard || !stopped
	}
	// The API server's gate goes by the chosen reading. If the server refuses a CRD only as
	// the other OLM reads it, that is recorded at that OLM's own gate.
	refusal := f.Gates.APIServer
	f.Gates.APIServer, f.Hazard = "", false
	switch {
	case refusal == "" || p.refusedAlready(f):
	case p.classic:
		f.Gates.OLMv0 = refusal
	default:
		f.Gates.InstallV1 = refusal
	}
	return f.Gates != result.Gates{}
}

func (p *pair) refusedAlready(f *result.Finding) bool {
	hash := rule.HashOf(f)
	return slices.ContainsFunc(p.found, func(earlier found) bool { return earlier.hash == hash && earlier.gates.APIServer != "" })
}
