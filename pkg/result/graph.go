package result

// Stranded is a bundle that cannot reach a channel's head without a rejected edge.
// It is an entry of the channel, or the source of one of its edges.
type Stranded struct {
	Channel string `json:"channel"`
	Bundle  string `json:"bundle"`
	// OLM is V0 or V1 if the run is for Both, and this holds under that one alone.
	OLM string `json:"olm,omitempty"`
	// BlockedBy is the rejected edge in the way. It is absent when the channel
	// offers no way forward at all.
	BlockedBy Hop    `json:"blockedBy,omitzero"`
	Change    Change `json:"change,omitempty"`
	// NewlyDetected marks one that the version of catalog-audit which saved the baseline did not look for.
	NewlyDetected bool `json:"newlyDetected,omitempty"`
	// Fails marks a newly stranded bundle that fails the run.
	Fails bool `json:"fails,omitempty"`
	// Warned is the class that keeps a newly stranded bundle from failing the run.
	Warned WarnClass `json:"warned,omitempty"`
}

// Detour is a bundle that reaches a channel's head only with pinned versions.
type Detour struct {
	Channel string `json:"channel"`
	Bundle  string `json:"bundle"`
	// OLM is as in [Stranded].
	OLM string `json:"olm,omitempty"`
	// BlockedBy is the rejected edge that OLM would choose.
	BlockedBy Hop `json:"blockedBy"`
}

// Problem is a fault that belongs to no single upgrade: of a package's graph, of a repository, or of an installed operator.
type Problem struct {
	Kind    string `json:"kind"`
	Channel string `json:"channel,omitempty"`
	Bundle  string `json:"bundle,omitempty"`
	Message string `json:"message"`
	// File and Line locate a problem that no channel entry does.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	// Unchecked marks one that kept upgrades from being checked. Unless it is waived, the run is incomplete.
	Unchecked bool `json:"unchecked,omitempty"`
	// New marks one that the baseline did not have, and all those of a candidate's package.
	New bool `json:"new,omitempty"`
	// Fails marks a new defect that stops classic OLM from serving or resolving.
	Fails bool `json:"fails,omitempty"`
	// Waived marks one that would fail the run but for a waiver.
	Waived bool `json:"waived,omitempty"`
}

// Dangling is a channel entry's reference to a bundle that the catalog lacks.
type Dangling struct {
	Channel string `json:"channel"`
	Bundle  string `json:"bundle"`
	Via     string `json:"via"`
	Name    string `json:"name"`
}

// RangeAdvice proposes a skipRange that leaves out the sources that fail.
type RangeAdvice struct {
	Bundle    string `json:"bundle"`
	SkipRange string `json:"skipRange"`
	// Widest is the part of SkipRange to keep.
	Widest string `json:"widest,omitempty"`
	// Tried means that the whole check was run again with Widest, as for an [Edit]. It is false only in
	// reports from earlier versions of catalog-audit, and no format shows such advice.
	Tried bool `json:"tried,omitempty"`
	// OnceMended is set only in reports from earlier versions of catalog-audit.
	OnceMended string `json:"onceMended,omitempty"`
}
