package crdcheck

import (
	"context"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/crdgate"
	"github.com/catalog-audit/catalog-audit/internal/gate/kubeversion"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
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
	Gates result.Gates
	// Findings is ordered by [CompareFindings]. Upgrades with a cause in common
	// share one Finding, whose witness is made for the first of them.
	Findings []*result.Finding
	// Err says why gates are Unknown: an enforcer's code failed on some CRD.
	Err error
}

// Check judges each upgrade. Give it all of a package's upgrades at once: the
// cost follows the number of distinct changes, not the number of upgrades.
// It fails only on bad options, or when ctx ends.
func Check(ctx context.Context, upgrades []Upgrade, options Options) ([]Result, error) {
	kube, err := kubeversion.Parse(options.KubeVersion)
	if err != nil {
		return nil, err
	}
	given := make([]crdgate.Upgrade, len(upgrades))
	for i, u := range upgrades {
		given[i] = crdgate.Upgrade{Old: new(gate.FreshInstall(unwrapAll(u.Old), u.Examples)), New: unwrapAll(u.New)}
	}
	judged, err := crdgate.Check(ctx, given, gate.Target{Kube: kube}, crdgate.Options{SkipProofs: options.SkipProofs, Enable: options.Enable, Jobs: options.Jobs})
	if err != nil {
		return nil, err
	}
	results := make([]Result, len(judged))
	for i, r := range judged {
		results[i] = Result{Gates: r.Gates, Findings: r.Findings, Err: r.Err}
	}
	return results, nil
}

func unwrapAll(crds []*CRD) []*crd.CRD {
	all := make([]*crd.CRD, len(crds))
	for i, c := range crds {
		all[i] = c.unwrap()
	}
	return all
}

// CompareFindings orders findings by CRD, version, path, rule and ID.
func CompareFindings(a, b *result.Finding) int { return rule.CompareFindings(a, b) }

// Rules returns every rule, ordered by ID.
func Rules() []result.Rule { return rule.All() }

// Accepted is [result.Accepted], for comparing with the gates of a [Result].
const Accepted = result.Accepted
