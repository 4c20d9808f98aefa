package crdcheck

import "github.com/catalog-audit/catalog-audit/pkg/result"

// These types are those of package result, which documents them.
//
//nolint:revive // one comment serves the group
type (
	Finding = result.Finding
	Impact  = result.Impact
	Witness = result.Witness
	Outcome = result.WitnessOutcome
	Rule    = result.Rule
	Verdict = result.Verdict
	Gates   = result.Gates
)

// These values are those of package result.
const (
	Breaking    = result.Breaking
	Harmless    = result.Harmless
	Unproven    = result.Unproven
	Refused     = result.Refused
	Pruned      = result.Pruned
	Defaulted   = result.Defaulted
	Accepted    = result.Accepted
	Conditional = result.Conditional
	Unknown     = result.Unknown
	Rejected    = result.Rejected
)

// Worst returns the worst of the verdicts.
func Worst(verdicts ...Verdict) Verdict { return result.Worst(verdicts...) }
