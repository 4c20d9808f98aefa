package rule

// Cause tells apart the findings of a rule that has several. Its text is hashed
// into finding IDs, so it is frozen. To reword a finding, edit causeMessages.
type Cause string

// The causes of ReadDifferently.
const (
	QuirkLate       Cause = "a CRD or CSV comes after the file's first YAML document; OLM v0 and opm read only the first, even if it is empty"
	QuirkListed     Cause = "a CRD or CSV is inside a List, which OLM v0 and opm do not open"
	QuirkSubfolder  Cause = "the manifests folder holds a subfolder; OLM v0 and v1 fail on it, and opm skips it"
	QuirkCRDTwice   Cause = "a CRD is defined more than once; OLM v1 refuses the bundle, and the audit uses the last definition"
	QuirkCSVTwice   Cause = "the bundle holds more than one CSV; OLM and the audit use the last, and opm the first"
	QuirkEncoding   Cause = "OLM cannot decode this file as it is encoded; save it as all YAML or all JSON, in UTF-8 with no byte order mark"
	QuirkNoKind     Cause = "a document states no kind; OLM v1 fails on it, and OLM v0 and opm skip it"
	QuirkInMetadata Cause = "a CRD lies in the metadata folder; OLM v0 applies it, and OLM v1 and the audit do not"
)

// The causes of CannotInstall.
const (
	ObstacleDependencies      Cause = "it declares dependencies"
	ObstacleAPIServices       Cause = "it owns API services"
	ObstacleInstallModes      Cause = "it does not support the AllNamespaces install mode"
	ObstacleConversionModes   Cause = "it has a conversion webhook and supports an install mode besides AllNamespaces"
	ObstacleConversionUnowned Cause = "a conversion webhook names a CRD that it does not own"
	ObstacleConversionTwice   Cause = "conversion webhooks name one CRD twice"
	ObstacleWebhookRule       Cause = "an admission webhook covers a forbidden API group or resource"
	ObstacleWebhookName       Cause = "a webhook name is invalid or used twice"
	ObstacleWebhookDeployment Cause = "a webhook names a deployment that it does not have"
	ObstacleDeploymentName    Cause = "a deployment name is invalid or used twice"
	ObstacleMalformedCSV      Cause = "a field of its CSV has the wrong type"
	ObstacleCRDTwice          Cause = "it defines a CRD twice"
	ObstacleKind              Cause = "it holds an object of an unsupported kind"
	ObstacleUndecodable       Cause = "it holds a file that OLM cannot decode"
	ObstacleSubfolder         Cause = "its manifests folder holds a subfolder"
	ObstacleNoPackage         Cause = "metadata/annotations.yaml is missing or names no package"
	ObstacleWebhooks          Cause = "it defines webhooks"
	ObstacleLaterKind         Cause = "it holds an object of a kind that came later"
	ObstacleTemplate          Cause = "a manifest fails as a template"
)

// The causes of SchemaNotEnforced.
const (
	LaxNoSchema         Cause = "a schema is missing"
	LaxNotStructural    Cause = "a schema is not structural"
	LaxPreservesUnknown Cause = "preserveUnknownFields is true"
)

// Message words the cause for people.
func (c Cause) Message() string { return causeMessages[c] }

//exhaustive:enforce
var causeMessages = map[Cause]string{
	QuirkLate:                 "a CRD or CSV comes after the file's first YAML document; classic OLM and opm read only the first, even if it is empty",
	QuirkListed:               "a CRD or CSV is inside a List, which classic OLM and opm do not open",
	QuirkSubfolder:            "the manifests folder holds a subfolder; both OLMs fail on it, and opm skips it",
	QuirkCRDTwice:             "a CRD is defined more than once; OLM v1 refuses the bundle, and the audit uses the last definition",
	QuirkCSVTwice:             "the bundle holds more than one CSV; OLM and the audit use the last, and opm the first",
	QuirkEncoding:             "OLM cannot decode this file as it is encoded; save it as all YAML or all JSON, in UTF-8 with no byte order mark",
	QuirkNoKind:               "a document states no kind; OLM v1 fails on it, and classic OLM and opm skip it",
	QuirkInMetadata:           "a CRD lies in the metadata folder; classic OLM applies it, and OLM v1 and the audit do not",
	ObstacleDependencies:      "it declares dependencies",
	ObstacleAPIServices:       "it owns API services",
	ObstacleInstallModes:      "it does not support the AllNamespaces install mode",
	ObstacleConversionModes:   "it has a conversion webhook and supports an install mode besides AllNamespaces",
	ObstacleConversionUnowned: "a conversion webhook names a CRD that it does not own",
	ObstacleConversionTwice:   "conversion webhooks name one CRD twice",
	ObstacleWebhookRule:       "an admission webhook covers a forbidden API group or resource",
	ObstacleWebhookName:       "a webhook name is invalid or used twice",
	ObstacleWebhookDeployment: "a webhook names a deployment that it does not have",
	ObstacleDeploymentName:    "a deployment name is invalid or used twice",
	ObstacleMalformedCSV:      "a field of its CSV has the wrong type",
	ObstacleCRDTwice:          "it defines a CRD twice",
	ObstacleKind:              "it holds an object of an unsupported kind",
	ObstacleUndecodable:       "it holds a file that OLM cannot decode",
	ObstacleSubfolder:         "its manifests folder holds a subfolder",
	ObstacleNoPackage:         "metadata/annotations.yaml is missing or names no package",
	ObstacleWebhooks:          "it defines webhooks, which this release of OLM v1 does not support",
	ObstacleLaterKind:         "it holds an object of a kind that this release of OLM v1 does not support",
	ObstacleTemplate:          "a manifest has text after {{ that is not a valid Helm template, and this release of OLM v1 reads every manifest as one",
	LaxNoSchema:               "a schema is missing",
	LaxNotStructural:          "a schema is not structural",
	LaxPreservesUnknown:       "preserveUnknownFields is true",
}
