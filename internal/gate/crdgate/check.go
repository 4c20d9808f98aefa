// Package crdgate judges an upgrade's CRDs at three gates: OLM v1's preflight,
// the API server, and classic OLM. It names each cause, and proves what it can.
package crdgate

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/memo"
	"github.com/catalog-audit/catalog-audit/internal/base/parallel"
	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/preflight"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Upgrade is a move from an installation to another bundle's CRDs. Each side
// holds a CRD name at most once.
type Upgrade struct {
	Old *gate.Installation
	New []*crd.CRD
}

// Options are those of crdcheck.Options, which documents them.
type Options struct {
	SkipProofs bool
	Enable     []string
	Jobs       int
	// Memory is optional.
	Memory *Memory
}

// Result is the judgement of one Upgrade.
type Result struct {
	Gates result.Gates
	// Findings is ordered by rule.CompareFindings. Upgrades with a cause in common
	// share one Finding, which has the worst gates and impact of any of them.
	Findings []*result.Finding
	// Overrides lists the findings that stop fewer gates in this upgrade than the
	// shared Finding says, and those that are likely here.
	Overrides []result.Override
	// Err says why gates are Unknown.
	Err error
}

// Check judges each upgrade, at a cost that follows the number of distinct
// changes. It fails only on bad options, or when ctx ends. With a Memory, the results may be shared: do not edit them.
func Check(ctx context.Context, upgrades []Upgrade, target gate.Target, options Options) ([]Result, error) {
	c, err := newChecker(target, options)
	if err != nil {
		return nil, err
	}
	asked := c.questionOn(upgrades)
	if results, found := c.answerTo(asked); found {
		return results, nil
	}
	jobs := cmp.Or(options.Jobs, runtime.GOMAXPROCS(0))
	pairs, pairsOf := c.distinctPairs(upgrades)
	if err := parallel.For(ctx, jobs, len(pairs), func(i int) { pairs[i].compare() }); err != nil {
		return nil, err
	}
	examples := make([]exampleResult, len(upgrades))
	if err := parallel.For(ctx, jobs, len(upgrades), func(i int) { examples[i] = c.tryExamples(pairsOf[i], upgrades[i].Old.Examples) }); err != nil {
		return nil, err
	}
	entries := c.ledger.sorted()
	if err := parallel.For(ctx, jobs, len(entries), func(i int) { c.complete(entries[i]) }); err != nil {
		return nil, err
	}
	for _, p := range pairs {
		p.settle()
	}
	results := make([]Result, len(upgrades))
	for i := range results {
		results[i] = assemble(pairsOf[i], examples[i], entries)
	}
	c.answers.keep(asked, results)
	return results, nil
}

// checker holds what one call of Check remembers.
type checker struct {
	// target holds only what bears on CRDs. The rest is left out, since a question would not show that it differs.
	target gate.Target
	frozen bool
	prove  bool

	*Memory
	preflight *preflight.Checker
	ledger    ledger

	refusedExamples memo.Table[examplesKey, []*entry]
	likely          memo.Table[examplesKey, map[*entry]string]
}

func newChecker(target gate.Target, options Options) (*checker, error) {
	c := &checker{
		target: gate.Target{Platform: target.Platform, Engine: target.Engine, Kube: target.Kube, V0: gate.V0Release{OneSchema: target.V0.OneSchema}},
		frozen: slices.Contains(options.Enable, string(rule.FrozenSchemaChanged)), prove: !options.SkipProofs, Memory: options.Memory,
	}
	if c.Memory == nil {
		c.Memory = NewMemory(nil)
	}
	for _, id := range options.Enable {
		if !slices.Contains(rule.OptIn(), id) {
			return nil, fmt.Errorf("%q is not an opt-in rule", id)
		}
	}
	var err error
	c.preflight, err = c.preflightOf(target.Engine)
	return c, err
}

// pairKey is equal for two pairs of an old and a new CRD that are sure to get the same findings.
type pairKey struct {
	old, next schema.Digest
	stored    string
}

// distinctPairs matches CRDs by name, and lists each pair of contents once, in
// the order of first use.
func (c *checker) distinctPairs(upgrades []Upgrade) (all []*pair, byUpgrade [][]*pair) {
	seen := map[pairKey]*pair{}
	byUpgrade = make([][]*pair, len(upgrades))
	for i, upgrade := range upgrades {
		use := func(old *gate.InstalledCRD, next *crd.CRD) {
			var key pairKey
			if old != nil {
				key.old, key.stored = old.Digest(), strings.Join(old.Stored, " ")
			}
			if next != nil {
				key.next = next.Digest()
			}
			if seen[key] == nil {
				seen[key] = &pair{checker: c, order: len(all), reading: reading{old: old, next: next, classic: true, exact: true, chosen: true}, examples: upgrade.Old.Examples}
				all = append(all, seen[key])
			}
			byUpgrade[i] = append(byUpgrade[i], seen[key])
		}
		for _, next := range upgrade.New {
			use(crd.Named(upgrade.Old.CRDs, next.Name()), next)
		}
		for _, old := range upgrade.Old.CRDs {
			if crd.Named(upgrade.New, old.Name()) == nil {
				use(old, nil)
			}
		}
	}
	return all, byUpgrade
}

func assemble(pairs []*pair, examples exampleResult, sorted []*entry) Result {
	r := Result{Gates: everywhere(result.Accepted), Err: examples.err}
	var ranks []int
	for _, e := range examples.refused {
		ranks = append(ranks, e.rank)
	}
	for _, p := range pairs {
		r.Gates, r.Err = r.Gates.Merge(p.gates), cmp.Or(r.Err, p.err)
		r.Overrides = append(r.Overrides, p.overridesWith(examples.likely)...)
		for _, found := range p.found {
			ranks = append(ranks, found.rank)
		}
	}
	if r.Err != nil {
		r.Gates = r.Gates.Merge(everywhere(result.Unknown))
	}
	slices.Sort(ranks)
	for _, rank := range slices.Compact(ranks) {
		r.Findings = append(r.Findings, sorted[rank].finding)
	}
	r.Findings, r.Overrides = slices.Clip(r.Findings), slices.Clip(r.Overrides) // so that callers who share r can append
	return r
}

// Unchecked is the result of an upgrade that could not be judged.
func Unchecked(err error) Result { return Result{Gates: everywhere(result.Unknown), Err: err} }

func everywhere(v result.Verdict) result.Gates {
	return result.Gates{Preflight: v, APIServer: v, OLMv0: v}
}
