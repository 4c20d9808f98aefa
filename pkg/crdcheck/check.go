package crdcheck

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/memo"
	"github.com/catalog-audit/catalog-audit/internal/base/parallel"
	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/gate/apiserver"
	"github.com/catalog-audit/catalog-audit/internal/gate/kubeversion"
	"github.com/catalog-audit/catalog-audit/internal/gate/preflight"
	"github.com/catalog-audit/catalog-audit/internal/gate/ruleid"
	"github.com/catalog-audit/catalog-audit/internal/proof/witness"
)

// Upgrade is a move from a fresh install of one bundle's CRDs to another's.
type Upgrade struct {
	// Old and New each hold a CRD name at most once.
	Old, New []*CRD
	// Examples is a JSON list of custom resources for Old, as in a CSV's
	// alm-examples. It is optional, and only proofs read it.
	Examples []byte
}

// Options adjust [Check]. The zero value is ready to use.
type Options struct {
	// KubeVersion, such as "1.21", is the cluster's. Empty means a current one.
	KubeVersion string
	// SkipProofs leaves out impacts and witnesses. Verdicts stay the same.
	SkipProofs bool
	// Enable lists the IDs of opt-in rules to apply.
	Enable []string
	// Jobs bounds the goroutines at work. Zero means one for each CPU.
	Jobs int
}

// Result is the judgement of one [Upgrade].
type Result struct {
	Gates Gates
	// Findings is ordered by [CompareFindings]. Upgrades with a cause in common
	// share one Finding, whose witness is made for the first of them.
	Findings []*Finding
	// Err says why gates are Unknown: an enforcer's code failed on some CRD.
	Err error
}

// Check judges each upgrade. Give it all of a package's upgrades at once: the
// cost follows the number of distinct changes, not the number of upgrades.
// It fails only on bad options, or when ctx ends.
func Check(ctx context.Context, upgrades []Upgrade, options Options) ([]Result, error) {
	c, err := newChecker(options)
	if err != nil {
		return nil, err
	}
	pairs, pairsOf := distinctPairs(upgrades)
	if err := parallel.For(ctx, c.jobs, len(pairs), func(i int) { c.judge(pairs[i]) }); err != nil {
		return nil, err
	}
	examples := make([][]*entry, len(upgrades))
	if c.prover != nil {
		if err := parallel.For(ctx, c.jobs, len(upgrades), func(i int) {
			examples[i] = c.failingExamples(pairsOf[i], upgrades[i].Examples)
		}); err != nil {
			return nil, err
		}
	}
	entries := c.ledger.sorted()
	if err := parallel.For(ctx, c.jobs, len(entries), func(i int) { c.complete(entries[i]) }); err != nil {
		return nil, err
	}
	results := make([]Result, len(upgrades))
	for i := range results {
		results[i] = assemble(pairsOf[i], examples[i], entries)
	}
	return results, nil
}

// CompareFindings orders findings by CRD, version, path, rule and ID.
func CompareFindings(a, b *Finding) int {
	for _, by := range [...][2]string{
		{a.CRD, b.CRD}, {a.FromVersion, b.FromVersion}, {a.Version, b.Version}, {a.Path, b.Path}, {a.Rule, b.Rule},
	} {
		if by[0] != by[1] {
			return cmp.Compare(by[0], by[1])
		}
	}
	return cmp.Compare(a.ID, b.ID)
}

// checker holds what one call of Check remembers.
type checker struct {
	jobs   int
	kube   kubeversion.Version
	frozen bool

	preflight *preflight.Checker
	server    apiserver.Checker
	prover    *witness.Prover // nil when proofs are off
	ledger    ledger

	examples memo.Table[examplesKey, []*entry]
}

func newChecker(options Options) (*checker, error) {
	c := &checker{jobs: cmp.Or(options.Jobs, runtime.GOMAXPROCS(0)), frozen: slices.Contains(options.Enable, ruleid.FrozenSchemaChanged)}
	for _, id := range options.Enable {
		if !slices.ContainsFunc(Rules(), func(r Rule) bool { return r.ID == id && r.OptIn }) {
			return nil, fmt.Errorf("%q is not an opt-in rule", id)
		}
	}
	if !options.SkipProofs {
		c.prover = witness.NewProver()
	}
	var err error
	if c.kube, err = kubeversion.Parse(options.KubeVersion); err != nil {
		return nil, err
	}
	c.preflight, err = preflight.NewChecker()
	return c, err
}

// distinctPairs matches CRDs by name, and lists each pair of contents once, in
// the order of first use.
func distinctPairs(upgrades []Upgrade) (all []*pair, byUpgrade [][]*pair) {
	seen := map[[2]schema.Digest]*pair{}
	byUpgrade = make([][]*pair, len(upgrades))
	for i, upgrade := range upgrades {
		use := func(old, next *crd.CRD) {
			var key [2]schema.Digest
			for side, c := range []*crd.CRD{old, next} {
				if c != nil {
					key[side] = c.Digest()
				}
			}
			if seen[key] == nil {
				seen[key] = &pair{order: len(all), old: old, next: next, examples: upgrade.Examples}
				all = append(all, seen[key])
			}
			byUpgrade[i] = append(byUpgrade[i], seen[key])
		}
		for _, next := range upgrade.New {
			use(named(upgrade.Old, next.Name()), next.unwrap())
		}
		for _, old := range upgrade.Old {
			if named(upgrade.New, old.Name()) == nil {
				use(old.unwrap(), nil)
			}
		}
	}
	return all, byUpgrade
}

func named(crds []*CRD, name string) *crd.CRD {
	for _, c := range crds {
		if c.Name() == name {
			return c.unwrap()
		}
	}
	return nil
}

func assemble(pairs []*pair, examples, sorted []*entry) Result {
	result := Result{Gates: Gates{Accepted, Accepted, Accepted}}
	var ranks []int
	for _, e := range examples {
		ranks = append(ranks, e.rank)
	}
	for _, p := range pairs {
		result.Gates, result.Err = result.Gates.Merge(p.gates), cmp.Or(result.Err, p.err)
		for _, e := range p.entries {
			ranks = append(ranks, e.rank)
		}
	}
	slices.Sort(ranks)
	for _, rank := range slices.Compact(ranks) {
		result.Findings = append(result.Findings, sorted[rank].finding)
	}
	return result
}
