package dependencies

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/memo"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Relations is how one package stands to the others.
type Relations struct {
	index   *Index
	pkg     *catalog.Package
	bundles map[string]*bundle
	// claims are other packages' requirements that this one meets, at some version.
	claims []claim
	// alone means that there is no catalog around the package.
	alone bool
}

type claim struct {
	dependent *bundle
	need      requirement
}

// Of takes a package as it is audited, with any candidates and pruned bundles.
func (index *Index) Of(p *catalog.Package) *Relations {
	r := &Relations{index: index, pkg: p, bundles: map[string]*bundle{}}
	for _, b := range p.Bundles {
		r.bundles[b.Name] = index.memory.bundleOf(p.Name, b)
	}
	var claimed memo.Table[string, bool]
	for _, dependent := range index.dependents {
		for _, need := range dependent.requirements {
			if dependent.pkg != p.Name && !need.matches(dependent) && claimed.Get(need.text, func() bool { return r.meetsAlone(need) }) {
				r.claims = append(r.claims, claim{dependent, need})
			}
		}
	}
	return r
}

// Alone is for bundles that come with no catalog, so that nothing is known to meet a new requirement.
func Alone(p *catalog.Package) *Relations {
	r := NewIndex(nil).Of(p)
	r.alone = true
	return r
}

// meetsAlone reports whether some bundle of this package meets a requirement, and none of another.
func (r *Relations) meetsAlone(need requirement) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(r.bundles)), need.matches) &&
		!slices.ContainsFunc(r.index.providersOf(need), func(provider *bundle) bool { return provider.pkg != r.pkg.Name })
}

// Findings says what other packages do to an edge.
func (r *Relations) Findings(hop result.Hop) []result.Finding {
	from, to := r.bundles[hop.From], r.bundles[hop.To]
	if from == nil || to == nil {
		return nil
	}
	var findings []result.Finding
	for _, fault := range to.faults {
		findings = append(findings, invalid(fault))
	}
	short := r.unmet(from, to)
	for _, need := range short.needs {
		why := notProvided
		switch {
		case r.alone:
			why = noCatalog
		case short.together:
			why = notTogether
		case len(r.index.providersOf(need)) > 0:
			why = notInstallable
		}
		findings = append(findings, unmet(need, why))
	}
	return slices.Concat(findings, r.brokenClaims(from, to), r.takeovers(from, to))
}

// Stalls reports whether classic OLM, given only this catalog, passes over an edge
// and tries the next successor.
func (r *Relations) Stalls(hop result.Hop) bool {
	from, to := r.bundles[hop.From], r.bundles[hop.To]
	return from != nil && to != nil && r.stalls(from, to)
}

func (r *Relations) stalls(from, to *bundle) bool { return len(r.unmet(from, to).needs) > 0 }

// Digest changes whenever the findings on the package's edges do.
func (r *Relations) Digest() string {
	sum := sha256.New()
	for _, e := range r.pkg.Graph().Edges() {
		for _, f := range r.Findings(result.Hop{From: e.From, To: e.To}) {
			fmt.Fprintf(sum, "%q %q %q %q %q\n", e.From, e.To, f.Message, f.Old, f.New)
		}
	}
	return string(sum.Sum(nil))
}

// unmet finds the new bundle's requirements that the catalog cannot meet. It leaves out those that
// the old bundle had too, as a cluster that runs it has a provider already.
func (r *Relations) unmet(from, to *bundle) shortfall {
	return r.index.shortOf(to, lists.Filter(to.requirements, func(need requirement) bool { return !from.requires(need) && !need.matches(to) }))
}

// brokenClaims finds the dependents that the upgrade would leave without what they
// require. One that has a successor for either end of the edge moves on by itself.
func (r *Relations) brokenClaims(from, to *bundle) []result.Finding {
	var findings []result.Finding
	told := sets.New[[2]string]()
	for _, c := range r.claims {
		key := [2]string{c.dependent.pkg, c.need.text}
		if told.Has(key) || !c.need.matches(from) || c.need.matches(to) || c.dependent.sharesAPI(from) {
			continue
		}
		movesOn := func(next *bundle) bool {
			return !r.stalls(c.dependent, next) && (r.suits(from, next) || r.suits(to, next))
		}
		if !slices.ContainsFunc(r.index.successorsOf(c.dependent), movesOn) {
			told.Insert(key)
			findings = append(findings, dropped(c.dependent.pkg, r.versionsClaiming(key), c.need))
		}
	}
	return findings
}

// suits reports whether a bundle of this package meets all of a dependent's claims on it.
func (r *Relations) suits(provider, dependent *bundle) bool {
	return !slices.ContainsFunc(r.claims, func(c claim) bool { return c.dependent == dependent && !c.need.matches(provider) })
}

func (r *Relations) versionsClaiming(key [2]string) []string {
	var versions []string
	for _, c := range r.claims {
		if key == [2]string{c.dependent.pkg, c.need.text} {
			versions = append(versions, c.dependent.version)
		}
	}
	return slices.Compact(versions)
}

// takeovers finds the packages whose latest bundles provide a kind that the upgrade adds.
// One that shares a kind with the source cannot be installed beside it to begin with.
func (r *Relations) takeovers(from, to *bundle) []result.Finding {
	taken := map[string]sets.Set[string]{}
	for kind := range to.kinds.Difference(from.kinds) {
		for _, owner := range r.index.byKind[kind] {
			if owner.pkg == to.pkg || len(r.index.successorsOf(owner)) > 0 || owner.kinds.Intersection(from.kinds).Len() > 0 {
				continue
			}
			taken[owner.pkg] = taken[owner.pkg].Union(sets.New(kind.String()))
		}
	}
	var findings []result.Finding
	for _, owner := range slices.Sorted(maps.Keys(taken)) {
		findings = append(findings, takenOver(owner, sets.List(taken[owner])))
	}
	return findings
}
