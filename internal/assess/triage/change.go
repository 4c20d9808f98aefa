package triage

import "github.com/catalog-audit/catalog-audit/pkg/result"

// IsChange reports whether a run judged a change, and not a catalog as it stands.
func IsChange(r *result.Report) bool { return r.Baseline != nil || len(r.Settings.Candidates) > 0 }
