package result

// Released is the version of an operator that users run, as a commit of the operator's own repository.
type Released struct {
	Ref    string `json:"ref"`
	Commit string `json:"commit"`
	// How says why it was taken, as in "the highest version tag".
	How string `json:"how"`
}

// FoundKind says what a search found.
type FoundKind string

// The kinds of thing that are found.
const (
	FoundCatalog  FoundKind = "catalog"
	FoundTemplate FoundKind = "template"
	FoundBundle   FoundKind = "bundle"
	FoundCRDs     FoundKind = "crds"
)

// Found is a file or a folder that a search of the source found.
type Found struct {
	Kind FoundKind `json:"kind"`
	Path string    `json:"path"`
	// OpenShift lists the releases that it is for, if any.
	OpenShift []string `json:"openshift,omitempty"`
	// NotJudged says why it is no part of the audit, if so.
	NotJudged string `json:"notJudged,omitempty"`
}
