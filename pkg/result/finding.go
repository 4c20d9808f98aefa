package result

import "encoding/json"

// Finding is one cause of trouble.
type Finding struct {
	// ID is a hash of the finding's facts, and outlasts any change of wording.
	ID string `json:"id"`
	// Rule is the ID of a [Rule].
	Rule string `json:"rule"`
	// CRD is empty for a finding about a bundle as a whole.
	CRD string `json:"crd,omitempty"`
	// Version is the API version, if the finding concerns one.
	Version string `json:"version,omitempty"`
	// FromVersion is set when two API versions were compared: Old is then its
	// value, and New is that of Version.
	FromVersion string `json:"fromVersion,omitempty"`
	// Path is the field, as in .spec.ports[].labels{}, where [] is any list
	// item and {} any map value.
	Path string `json:"path,omitempty"`
	// Keyword is the schema keyword that changed. Only schema findings have one.
	Keyword string `json:"keyword,omitempty"`
	// File and Line are where the new bundle has it, if that is a folder or a file of the user's own.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	// Old and New are JSON values, absent on the side that has none.
	Old json.RawMessage `json:"old,omitempty"`
	New json.RawMessage `json:"new,omitempty"`
	// Message says what happened, without repeating CRD, Version and Path.
	Message string `json:"message"`
	// Gates holds the gates that this finding stops, at the worst over the
	// edges that have it. It is empty when the finding leaves verdicts alone.
	Gates Gates `json:"gates,omitzero"`
	// Hazard marks harm that follows even if every gate passes. A finding with
	// neither Gates nor Hazard is a note.
	Hazard bool `json:"hazard,omitempty"`
	// Likely says why a conditional finding is to be expected on every cluster that uses
	// the operator. That depends on the edge, so only a [Meaning] and a [Step] have it set.
	Likely string `json:"likely,omitempty"`
	// Bundles names the bundles that stored a version, for stored-version history.
	Bundles []string `json:"bundles,omitempty"`
	// IntroducedBy names the bundles that introduced it, in version order. For one edge, take the last of them that is
	// not above the edge's target. If that is not the target itself, the edge inherits the finding.
	IntroducedBy []string `json:"introducedBy,omitempty"`

	// Objects names the custom resources of a cluster that it is about. MoreObjects counts those left out.
	Objects     []Object `json:"objects,omitempty"`
	MoreObjects int      `json:"moreObjects,omitempty"`
	// Destroys means that the upgrade deletes those objects, or a value of each.
	Destroys bool `json:"destroys,omitempty"`

	// Impact is set on schema findings, when proofs are on.
	Impact Impact `json:"impact,omitempty"`
	// Detail holds further sentences: why a change is harmless, whether stored
	// objects are spared, how merging changes.
	Detail []string `json:"detail,omitempty"`
	// Manifest is YAML that clears the finding when it is applied to the cluster.
	Manifest string `json:"manifest,omitempty"`
	// Witness proves a Breaking impact.
	Witness *Witness `json:"witness,omitempty"`
}

// LosesData reports whether an object of a real cluster would be deleted, or lose a value.
func (f *Finding) LosesData() bool { return f.Destroys && len(f.Objects) > 0 }

// Impact is what a schema change does to custom resources.
type Impact string

// The impacts.
const (
	// Breaking is shown by a [Witness].
	Breaking Impact = "breaking"
	// Harmless means that every object valid before is valid and unchanged after.
	Harmless Impact = "harmless"
	// Unproven means that neither could be shown.
	Unproven Impact = "unproven"
)

// Witness is a custom resource that the old CRD accepts and the new one treats
// differently, as checked with the API server's own code.
type Witness struct {
	Outcome WitnessOutcome `json:"outcome"`
	// Object is complete: kubectl apply takes it.
	Object json.RawMessage `json:"object"`
	// StatusSubresource means that kubectl apply drops the status of Object or
	// Update, which takes kubectl patch --subresource=status.
	StatusSubresource bool `json:"statusSubresource,omitempty"`
	// Update is set when the break is in an edit: Object may be changed into
	// Update under the old CRD, and not under the new one.
	Update json.RawMessage `json:"update,omitempty"`
	// ReadAs is set when the break lies between two API versions: the outcome
	// is that of the same content under this version of the new CRD.
	ReadAs string `json:"readAs,omitempty"`
	// Error quotes the server's refusal, or says what is pruned or defaulted.
	Error string `json:"error,omitempty"`
}

// WitnessOutcome is what the new CRD does with a witness.
type WitnessOutcome string

// The outcomes.
const (
	Refused   WitnessOutcome = "refused"
	Pruned    WitnessOutcome = "pruned"
	Defaulted WitnessOutcome = "defaulted"
)

// Rule is a kind of finding.
type Rule struct {
	ID string `json:"id"`
	// Meaning is one sentence on what was found.
	Meaning string `json:"meaning"`
	// Why says what goes wrong, and at which gate.
	Why string `json:"why"`
	// Fix says what to do.
	Fix string `json:"fix"`
	// OptIn rules report nothing unless they are enabled.
	OptIn bool `json:"optIn,omitempty"`
}
