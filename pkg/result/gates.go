package result

import (
	"cmp"
	"slices"
)

// Gate names one thing that can stop an upgrade, by its key in [Gates].
type Gate string

// The gates.
const (
	Preflight Gate = "preflight"
	APIServer Gate = "apiserver"
	OLMv0     Gate = "olmv0"
	InstallV0 Gate = "installv0"
	InstallV1 Gate = "installv1"
)

// AllGates lists the gates, in the order of [Gates].
func AllGates() []Gate { return []Gate{Preflight, APIServer, OLMv0, InstallV0, InstallV1} }

// Gates holds one verdict for each thing that can stop an upgrade.
type Gates struct {
	// Preflight is OLM v1's CRD upgrade safety check.
	Preflight Verdict `json:"preflight,omitempty"`
	// APIServer is Kubernetes' own validation, under either OLM.
	APIServer Verdict `json:"apiserver,omitempty"`
	// OLMv0 is classic OLM's check of stored versions and existing objects.
	OLMv0 Verdict `json:"olmv0,omitempty"`
	// InstallV0 and InstallV1 are everything but CRD validation, under each OLM.
	// They are empty where only CRDs were compared.
	InstallV0 Verdict `json:"installv0,omitempty"`
	InstallV1 Verdict `json:"installv1,omitempty"`
}

// At returns the verdict of one gate.
func (g Gates) At(gate Gate) Verdict {
	switch gate {
	case Preflight:
		return g.Preflight
	case APIServer:
		return g.APIServer
	case OLMv0:
		return g.OLMv0
	case InstallV0:
		return g.InstallV0
	case InstallV1:
		return g.InstallV1
	}
	return ""
}

// Combine returns, at each gate, what pick makes of the two verdicts.
func (g Gates) Combine(other Gates, pick func(a, b Verdict) Verdict) Gates {
	return Gates{
		pick(g.Preflight, other.Preflight), pick(g.APIServer, other.APIServer), pick(g.OLMv0, other.OLMv0),
		pick(g.InstallV0, other.InstallV0), pick(g.InstallV1, other.InstallV1),
	}
}

// Merge returns the worse verdict at each gate.
func (g Gates) Merge(other Gates) Gates {
	return g.Combine(other, func(a, b Verdict) Verdict { return Worst(a, b) })
}

// Known applies [Verdict.Known] at each gate, but for an install gate that did not judge.
func (g Gates) Known() Gates {
	known := g.Combine(Gates{}, func(v, _ Verdict) Verdict { return v.Known() })
	if g.InstallV0 == "" {
		known.InstallV0 = ""
	}
	if g.InstallV1 == "" {
		known.InstallV1 = ""
	}
	return known
}

// cappedAt returns the better verdict at each gate.
func (g Gates) cappedAt(limit Gates) Gates {
	return g.Combine(limit, func(a, b Verdict) Verdict {
		if a.WorseThan(b) {
			return b
		}
		return a
	})
}

// GateSet lists the gates that count toward a verdict.
type GateSet []Gate

// Has reports whether a gate counts.
func (s GateSet) Has(gate Gate) bool { return slices.Contains(s, gate) }

// Verdict is the worst among the gates that count.
func (s GateSet) Verdict(g Gates) Verdict {
	var worst Verdict
	for _, gate := range s {
		worst = Worst(worst, g.At(gate))
	}
	return worst
}

// Unavoidable is the worst among the gates that no user can switch off, and that
// do not hang on existing objects: the API server, and the install gate that counts.
func (s GateSet) Unavoidable(g Gates) Verdict {
	return s.Verdict(Gates{APIServer: g.APIServer, InstallV0: g.InstallV0, InstallV1: g.InstallV1})
}

// The values of [Settings].OLM, beside a release of OLM v1 such as "v1.3".
const (
	V0 = "v0"
	V1 = "v1"
	// Both counts classic OLM, and OLM v1 wherever it can install an edge's source.
	Both = "both"
)

// Platform is the part of a cluster that decides which gates count.
type Platform struct {
	// OLM is as in [Settings].
	OLM string
	// PreflightOff means that the ClusterExtension turns the preflight off.
	PreflightOff bool
}

// Platform is the one for which a package of the report was judged.
func (r *Report) Platform(p *Package) Platform {
	return Platform{OLM: cmp.Or(p.OLM, r.Settings.OLM), PreflightOff: p.PreflightOff}
}

// Line names the OLM without its release: V0 or V1. Under Both it is V0, which can install any source.
func (p Platform) Line() string {
	if p.OLM == V0 || p.OLM == Both {
		return V0
	}
	return V1
}

// Lines gives a platform for each OLM that counts, classic first. A cluster takes
// all the upgrades of a package under one of them.
func (p Platform) Lines() []Platform {
	if p.OLM == Both {
		return []Platform{{OLM: V0}, {OLM: V1, PreflightOff: p.PreflightOff}}
	}
	return []Platform{p}
}

// Counting is the one place that says which gates count. To get the verdict of
// an edge, a baseline's included, use [Platform.CountingOn].
func (p Platform) Counting() GateSet {
	switch {
	case p.OLM == V0:
		return GateSet{APIServer, OLMv0, InstallV0}
	case p.OLM == Both && p.PreflightOff:
		return GateSet{APIServer, OLMv0, InstallV0, InstallV1}
	case p.OLM == Both:
		return AllGates()
	case p.PreflightOff:
		return GateSet{APIServer, InstallV1}
	}
	return GateSet{Preflight, APIServer, InstallV1}
}

// CountingOn leaves out an install gate that did not judge the edge, and
// InstallV1 where no cluster with OLM v1 can be on it. Under Both, that goes for
// the preflight too.
func (p Platform) CountingOn(e *Edge) GateSet {
	return slices.DeleteFunc(p.Counting(), func(gate Gate) bool {
		return gate == InstallV0 && e.Gates.InstallV0 == "" || gate == InstallV1 && (e.Gates.InstallV1 == "" || e.Hypothetical) ||
			gate == Preflight && e.Hypothetical && p.OLM == Both
	})
}

// Hypothetical reports whether no cluster of this platform can be on the edge.
func (p Platform) Hypothetical(e *Edge) bool { return e.Hypothetical && p.Line() == V1 }
