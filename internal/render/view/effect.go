package view

import (
	"cmp"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/render"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Effect is what a finding does to the upgrades that have it, and to whom.
type Effect struct {
	// rejecters names who rejects those upgrades, and doubters under whom they fail only on some clusters.
	rejecters, doubters string
	// several means that more than one rejects them.
	several bool
	// condition says on which clusters they fail, and harm what becomes of existing objects.
	condition, harm string
	// on names the OpenShift releases that have a finding which stops no gate, unless that is all.
	on string
}

// EffectWords says what a cause does to some upgrades. It may reject only a part of them, as OLM v1's preflight
// does not count where OLM v1 cannot install the old bundle.
func (v *Package) EffectWords(c *Cause, edges []*Edge, style render.Style) string {
	e, upgrades, n := c.Effect, v.EdgeWords(edges, style), len(edges)
	fails := say.Agree(n, " fails ", " fail ") + e.condition
	under := say.If(e.doubters != "", "under "+e.doubters+", ")
	var what string
	switch rejected := lists.Filter(edges, c.rejects); {
	case e.rejecters != "" && len(rejected) > 0:
		what = say.Capitalized(e.rejecters) + " reject" + say.If(!e.several, "s") + " " + v.EdgeWords(rejected, style) + "."
		others := v.EdgeWords(lists.Filter(edges, func(e *Edge) bool { return !c.rejects(e) }), style)
		if them := say.Agree(len(rejected), "it", "they"); e.condition != "" {
			what += " " + say.Capitalized(cmp.Or(under, "elsewhere, ")) + say.Join(" and ", them, others) + fails + "."
		} else if others != "" {
			what += " " + say.Capitalized(others) + say.Agree(n-len(rejected), " has", " have") + " the same change."
		}
	case e.condition != "":
		what = say.Capitalized(under + upgrades + fails + ".")
	default:
		what = say.Capitalized(say.Join(", ", e.on, upgrades)) + say.Agree(n, " has", " have") + " a hazard, which does not stop OLM."
	}
	return say.Join(" ", what, e.harm)
}

// rejects reports whether a finding of the cause's rule rejects the edge, on some OpenShift release.
func (c *Cause) rejects(e *Edge) bool {
	return slices.ContainsFunc(e.Parts(), func(part *Edge) bool {
		return slices.ContainsFunc(part.Meaning.Reasons, func(f *result.Finding) bool {
			return f.Rule == c.Rule && part.Meaning.Counting.Verdict(f.Gates) == result.Rejected
		})
	})
}

func (v *Package) effect(u *FindingUse) Effect {
	rejecters, doubters := v.enforcers(u, result.Rejected), v.enforcers(u, result.Conditional)
	e := Effect{rejecters: say.List(rejecters, 0), several: len(rejecters) > 1, harm: harmWords(u.Finding)}
	if len(doubters) > 0 {
		e.condition = conditionWords(u.Finding)
		e.doubters = say.If(doubters[0] != apiServer, say.List(doubters, 0))
	} else if len(rejecters) == 0 {
		e.on = v.OnOf(u)
	}
	return e
}

const apiServer = "the API server"

// enforcers names who gives a finding that verdict, each with its OpenShift releases unless those are all that have it.
func (v *Package) enforcers(u *FindingUse, verdict result.Verdict) (names []string) {
	for _, one := range []struct {
		name  string
		gates result.GateSet
	}{
		{apiServer, result.GateSet{result.APIServer}},
		{"classic OLM", result.GateSet{result.OLMv0, result.InstallV0}},
		{"OLM v1", result.GateSet{result.Preflight, result.InstallV1}},
	} {
		present := lists.Filter(v.Parts(), func(entry *Package) bool { return slices.ContainsFunc(one.gates, entry.Counting.Has) })
		giving := lists.Filter(present, func(entry *Package) bool {
			return slices.Contains(lists.Map(one.gates, u.stops[entry].At), verdict) && !u.rejects(entry, one.gates, verdict)
		})
		if len(giving) == 0 {
			continue
		}
		releases := ReleasesOfEntries(giving)
		name := one.name + say.If(one.name == "OLM v1" && u.stops[giving[0]].InstallV1 != verdict, "'s preflight") +
			say.If(len(releases) < len(ReleasesOfEntries(present)), " on OpenShift "+release.Words(releases))
		if name == apiServer {
			return []string{name} // it has the last word under either OLM
		}
		names = append(names, name)
	}
	return names
}

// rejects reports whether a lesser verdict is beside the point in an entry, as one of the gates, or the API server, rejects the finding there.
func (u *FindingUse) rejects(entry *Package, gates result.GateSet, verdict result.Verdict) bool {
	stops := u.stops[entry]
	return verdict != result.Rejected && (stops.APIServer == result.Rejected || slices.Contains(lists.Map(gates, stops.At), result.Rejected))
}

// conditionWords says on which clusters a conditional finding stops the upgrade.
func conditionWords(f *result.Finding) string {
	switch {
	case f.Likely != "":
		return WhereUsed + ", as " + f.Likely
	case rule.LosesVersion(f.Rule) && f.Gates.APIServer.Stops():
		return "on a cluster that has ever stored objects in that API version"
	case f.Gates.OLMv0 == result.Conditional:
		return "on a cluster that has an object which the new CRD refuses"
	case rule.IsRoutine(f.Rule):
		return "unless the account that installs the operator has the new rights"
	case f.Rule == string(rule.PassesByChance):
		return "at random, until one of OLM's retries passes"
	}
	return "on some clusters"
}

// harmWords says what a change does to the objects of a cluster, or else why its rule is a hazard.
func harmWords(f *result.Finding) string {
	outcomes := map[result.WitnessOutcome]string{
		result.Refused:   "Some objects that are valid today become invalid.",
		result.Pruned:    "Existing objects can lose values.",
		result.Defaulted: "Objects get other default values than today.",
	}
	switch {
	case f.Hazard && (f.Keyword == "" || f.Impact != result.Breaking):
		return rule.Of(rule.OfCRD(f.Rule)).Why
	case f.Impact == result.Harmless:
		return "The change is harmless to existing objects."
	case f.Witness != nil && f.Witness.ReadAs != "":
		return "The CRD's API versions treat the same object differently."
	case f.Witness != nil:
		return outcomes[f.Witness.Outcome]
	}
	return say.If(f.Impact == result.Breaking, "The change breaks existing objects.")
}
