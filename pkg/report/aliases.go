package report

import "github.com/catalog-audit/catalog-audit/pkg/result"

// These types are those of package result, which documents them.
//
//nolint:revive // one comment serves the group
type (
	Report       = result.Report
	Tool         = result.Tool
	SourceKind   = result.SourceKind
	Catalog      = result.Catalog
	FailOn       = result.FailOn
	Settings     = result.Settings
	Outcome      = result.Outcome
	Summary      = result.Summary
	Counts       = result.Counts
	Waiver       = result.Waiver
	WaiverStatus = result.WaiverStatus
	Package      = result.Package
	Bundle       = result.Bundle
	Channel      = result.Channel
	Entry        = result.Entry
	Edge         = result.Edge
	Change       = result.Change
	Hop          = result.Hop
	Stranded     = result.Stranded
	Detour       = result.Detour
	Problem      = result.Problem
	Dangling     = result.Dangling
	RangeAdvice  = result.RangeAdvice
	Route        = result.Route
	RouteStatus  = result.RouteStatus
	Step         = result.Step
	Suggestion   = result.Suggestion
)

// These values are those of package result.
const (
	SchemaVersion     = result.SchemaVersion
	FromImage         = result.FromImage
	FromFolder        = result.FromFolder
	FromFile          = result.FromFile
	FromStdin         = result.FromStdin
	FromReport        = result.FromReport
	FromPair          = result.FromPair
	FailOnRejected    = result.FailOnRejected
	FailOnLikely      = result.FailOnLikely
	FailOnConditional = result.FailOnConditional
	FailOnHazard      = result.FailOnHazard
	FailOnBreaking    = result.FailOnBreaking
	FailOnNever       = result.FailOnNever
	Pass              = result.Pass
	Fail              = result.Fail
	Incomplete        = result.Incomplete
	WaiverUsed        = result.WaiverUsed
	WaiverUnused      = result.WaiverUnused
	WaiverExpired     = result.WaiverExpired
	WaiverOutOfScope  = result.WaiverOutOfScope
	New               = result.New
	Fixed             = result.Fixed
	Unchanged         = result.Unchanged
	AtHead            = result.AtHead
	Direct            = result.Direct
	Pinned            = result.Pinned
	NoRoute           = result.NoRoute
)
