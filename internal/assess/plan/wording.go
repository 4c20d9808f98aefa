package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/assess/dependencies"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/cluster"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// This file words the steps of a cluster's plan, for every format.

func (p *Plan) name() string { return p.Installed.Package + " in " + p.Installed.Namespace }

func (u upgrade) target() string { return cmp.Or(u.told.Version, u.To) }

func (u upgrade) words() string { return u.of.Installed.Package + " to " + u.target() }

// and joins a few items as "a, b and c".
func and(items []string) string {
	if len(items) < 2 || len(items) > 5 {
		return lists.Some(items)
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}

func remedyWords(p *Plan, waitsFor string, r result.Remedy) string {
	if waitsFor != "" && r.Before != "" {
		return p.name() + ", once " + waitsFor + " runs: " + r.Action
	}
	return p.name() + ": " + r.Action
}

func stuckWords(p *Plan) string {
	return p.name() + " is stuck: " + p.Installed.Why + ". Resolve that, and audit again"
}

func freedWords(p *Plan) string {
	return p.name() + ": Audit again once it is no longer stuck. The upgrades that wait for it are planned only then"
}

func holdWords(p *Plan) string {
	return "Switch " + p.Installed.Namespace + " to manual approval, as an upgrade of " + p.Installed.Package + " must wait. Switch it back only after the last step, and once an audit passes"
}

func pinWords(p *Plan, versions []string) string {
	words := p.name() + ": Pin it, so that OLM goes no further than " + versions[len(versions)-1] + ", as the upgrade from there must wait. "
	if own := p.Outlook.operator.Range; own != "" {
		return words + "Note its version range, " + own + ", which the pin replaces"
	}
	return words + "It gets no later upgrade until the pin is lifted"
}

func movePinWords(p *Plan, from string, versions []string) string {
	if len(versions) > 0 {
		return p.name() + ": Once " + from + " runs, move the pin on to " + versions[len(versions)-1]
	}
	return p.name() + ": Once " + from + " runs, lift the pin"
}

// needs reports whether a stalled upgrade requires a version of the other's package that it cannot get.
func (u upgrade) needs(other upgrade) bool {
	_, pkg := dependencies.Needed(u.Findings[0])
	return u.Findings[0].Rule == string(rule.DependencyUnmet) && pkg == other.of.Installed.Package
}

func stallWords(u upgrade, stalled []upgrade, advice []result.Remedy) string {
	verb := " cannot"
	if u.told.Verdict != result.Rejected {
		verb = " may fail to"
	}
	words := u.of.name() + verb + " upgrade to " + u.target() + ": " + u.Findings[0].Message
	if i := slices.IndexFunc(stalled, func(other upgrade) bool { return other.of != u.of && u.needs(other) && other.needs(u) }); i >= 0 {
		words += ". The upgrade of " + stalled[i].of.Installed.Package + " to " + stalled[i].target() + " needs another version of " + u.of.Installed.Package + " in turn, so the two block each other"
	}
	for _, r := range advice {
		words += ". " + r.Action
	}
	return words
}

// holderWords is the remedy for an upgrade to a bundle that another installed operator does not accept.
func holderWords(holder, bundle string) string {
	return "Switch " + holder + " to a channel with a version that accepts " + bundle + ", or ask its publisher for one"
}

// unmetWords is the remedy for a finding of rule.DependencyUnmet.
func (p *planner) unmetWords(f result.Finding) string {
	need, pkg := dependencies.Needed(f)
	otherwise := ". Failing that, tell the publisher of " + p.Operator.Package
	switch {
	case pkg == "":
		return "Add a catalog with an operator that provides " + need + ", or, if that operator is installed, switch it to a channel that does" + otherwise
	case slices.ContainsFunc(p.Cluster.Operators, func(o *cluster.Operator) bool { return o.Package == pkg && o.SharesPlans(p.Operator) }):
		return "Switch " + pkg + " to a channel or catalog in which OLM can upgrade it to " + strings.TrimPrefix(need, "the package "+pkg+" at ") + otherwise
	}
	return "Add a catalog that has " + need + otherwise
}

func stopWords(u upgrade, shared, held bool) string {
	why := map[obstacle]string{losesData: "loses data", unchecked: "could not be checked", fails: "is " + string(u.told.Verdict)}[u.obstacle()]
	if u.obstacle() == fails && u.told.Verdict == result.Accepted {
		why = "has a hazard that fails the run"
	}
	words := u.of.name() + ": The plan stops before " + u.target() + ", as that upgrade " + why + ". The findings on that upgrade say why"
	if shared {
		words += ". The other upgrades of its InstallPlan must wait too"
	}
	if !held && u.mustWait() {
		words += ". OLM takes it by itself unless you hold it back"
	}
	if u.obstacle() == losesData {
		return words + ". Audit again once you have saved the objects and waived the loss"
	}
	return words + ". Audit again once the cause is gone"
}

func runWords(run []upgrade) string {
	versions := lists.Map(run, upgrade.target)
	if len(versions) > 4 {
		versions = []string{versions[0], "and step by step to " + versions[len(versions)-1]}
		return run[0].of.name() + ": Let OLM upgrade it to " + strings.Join(versions, ", ")
	}
	return run[0].of.name() + ": Let OLM upgrade it to " + strings.Join(versions, ", then ")
}

// batchWords is for one InstallPlan. mended means that steps before it clear its way, and failsFirst that the next ones do.
func batchWords(batch []upgrade, approve, mended, failsFirst bool) string {
	who, what := batch[0].of.name(), "it to "+batch[0].target()
	if len(batch) > 1 {
		who, what = "In "+batch[0].of.Installed.Namespace, and(lists.Map(batch, upgrade.words))+" together"
	}
	var brought, doubtful []string
	for _, u := range batch {
		for _, b := range u.told.Dependencies {
			brought = appendNew(brought, b.Name)
		}
		if u.told.Verdict == result.Conditional {
			doubtful = append(doubtful, u.of.Installed.Package)
		}
	}
	words := who + ": Let OLM upgrade " + what
	if approve {
		words = who + ": Approve the InstallPlan that upgrades " + what
	}
	if len(brought) > 0 {
		words += ". OLM also installs " + and(brought)
	}
	rejected := slices.ContainsFunc(batch, func(u upgrade) bool { return u.told.Verdict == result.Rejected })
	switch {
	case failsFirst:
		words += ". Expect that upgrade to fail until you have done the next step. Then audit again"
	case mended && approve && rejected:
		words += ". First audit again, and go on only if nothing rejects it any more"
	case len(doubtful) > 0 && !rejected:
		words += ". That may fail, as the findings on " + and(doubtful) + " say"
	}
	return words
}

func moveWords(release string, unready, unknown []string) string {
	words := "Upgrade the cluster to OpenShift " + release
	if len(unready) > 0 {
		words += ", but not before you have cleared what stops " + and(unready) + ", and audited again"
	}
	if len(unknown) > 0 {
		words += ". First check the olm.maxOpenShiftVersion of " + and(unknown) + ", as the audit could not tell whether it allows the move"
	}
	return words
}
