package dependencies

import (
	"fmt"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// suspect may hold an upgrade back. It is a requirement of the new bundle, or one of another operator that only the old bundle meets.
type suspect struct {
	requirement
	holder *bundle
}

// explain says why the resolver refuses the upgrade of seat i, which has been
// left that one option. scope lists the seats to ask about.
func (q question) explain(i int, scope func(question, int) []int) (findings []result.Finding) {
	from, to := q.seats[i].bundle, q.seats[i].options[0]
	suspects := lists.Map(to.requirements, func(need requirement) suspect { return suspect{need, to} })
	for _, other := range slices.Delete(slices.Clone(q.seats), i, i+1) {
		if !slices.ContainsFunc(other.options, func(option *bundle) bool { return !option.sharesAPI(to) }) {
			findings = append(findings, other.inTheWay(from, to))
		}
		if s, found := other.dependsOn(from, to); found {
			suspects = append(suspects, s)
		}
	}
	if len(findings) > 0 {
		return findings
	}
	blamed, together := culprits(suspects, func(kept []suspect) bool {
		q.ignores = func(holder *bundle, need requirement) bool {
			if holder == to {
				return !slices.ContainsFunc(kept, func(s suspect) bool { return s.holder == to && s.text == need.text })
			}
			return need.lost(from, to) && q.holds(holder.pkg) && !slices.ContainsFunc(kept, func(s suspect) bool { return s.holder.pkg == holder.pkg })
		}
		return q.fails(scope(q, i))
	})
	for _, s := range blamed {
		if s.holder == to {
			findings = append(findings, q.lacking(i, s.requirement, together))
		} else {
			findings = append(findings, q.heldBy(s))
		}
	}
	if len(findings) > 0 {
		return findings
	}
	gates := rejectedUnderV0
	if !q.visible().ReadInFull() || slices.ContainsFunc(q.seats, func(s seat) bool { return s.unseen }) {
		gates = conditionalUnderV0 // a catalog that was not read may hold a way out
	}
	return []result.Finding{rule.Finding(rule.UpgradeOrder, result.Finding{
		Gates: gates, Detail: []string{noCondition},
		Message: "OLM finds no bundles for the other operators of the namespace that fit the new bundle and each other; " + silently,
	})}
}

// dependsOn finds a requirement that an upgrade stops meeting, if it can in the bundle that the seat runs.
func (s seat) dependsOn(from, to *bundle) (suspect, bool) {
	for _, option := range slices.Backward(s.options) {
		if i := slices.IndexFunc(option.requirements, func(need requirement) bool { return need.lost(from, to) }); i >= 0 {
			return suspect{option.requirements[i], option}, true
		}
	}
	return suspect{}, false
}

func (q question) lacking(i int, need requirement, together bool) result.Finding {
	f := unmet(need, notProvided)
	provider := slices.IndexFunc(q.seats, func(s seat) bool {
		return s.pkg != q.seats[i].pkg && (s.pkg == need.pkg || slices.ContainsFunc(q.visible().Sources, func(source Source) bool { return source.provides(s.pkg, need) }))
	})
	why := "which no installed operator provides, and OLM cannot install one that does"
	switch {
	case provider >= 0 && q.seats[provider].unseen:
		why = "and the catalog of the installed " + q.seats[provider].name + " was not seen; unless that has an upgrade that fits"
		f.Message = "the new bundle requires " + need.text + ", " + why + ", " + silently
		return f
	case !q.holds(need.pkg) && !q.visible().ReadInFull():
		return f
	case together:
		why = "and no bundle that provides it fits its other dependencies too"
	case provider >= 0 && !need.matches(q.seats[provider].bundle):
		why = "and " + q.seats[provider].pkg + " is at " + q.seats[provider].version + " by then, from where OLM cannot take it to a version that fits"
	case provider >= 0:
		why = "and " + q.seats[provider].name + ", which provides that, cannot run in one namespace with the new bundle"
	}
	f.Gates, f.Message = rejectedUnderV0, "the new bundle requires "+need.text+", "+why+"; "+silently
	return f
}

func (q question) heldBy(s suspect) result.Finding {
	dependent := q.seats[slices.IndexFunc(q.seats, func(other seat) bool { return other.pkg == s.holder.pkg })]
	f, upgrades := dropped(dependent.pkg, nil, s.requirement), "that operator's catalog was not seen; unless it has an upgrade that accepts the new bundle,"
	if !dependent.unseen {
		f.Gates, upgrades = rejectedUnderV0, "that operator has no upgrade that accepts the new bundle;"
	}
	f.Message = fmt.Sprintf("%s, which runs in the namespace by then, requires %s, which the new bundle does not meet, and %s %s", s.holder.name, s.text, upgrades, silently)
	return f
}

// inTheWay is the finding for an upgrade that adds an API which the seat goes on providing.
func (s seat) inTheWay(from, to *bundle) result.Finding {
	if !s.unseen {
		return clash(from, to, s.bundle, "is in the same namespace, so "+silently)
	}
	f := clash(from, to, s.bundle, "must first upgrade to a version that no longer provides it, and its catalog was not seen")
	f.Gates = conditionalUnderV0
	return f
}
