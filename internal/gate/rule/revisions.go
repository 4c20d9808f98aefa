package rule

import (
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// The revisions of what an audit detects, as in result.Tool.Checks. A new rule needs no new revision, because
// a report lists the rules of the version of catalog-audit that wrote it: see [Added].
const (
	// Installs added the install gates, and the rules for targets and clusters.
	Installs = 3
	// BothOLMs began to judge for both OLMs by default, to take dependencies from the catalog alone,
	// to know the kinds and templates that older releases of OLM v1 refuse, and to ask classic OLM's own resolver.
	BothOLMs = 4
	Revision = BothOLMs
)

// These are the rules of the versions of catalog-audit whose reports list no rules. Never add to them.
var (
	ofEveryRelease = strings.Fields(`
		alternatives-changed apiextensions-v1beta1 bound-loosened bound-tightened cel-message-changed cel-rule-added cel-rule-changed
		cel-rule-removed conversion-webhook-not-wired conversion-webhook-removed crd-invalid crd-removed crd-too-large default-added
		default-changed default-removed description-edited documentation-edited embedded-resource-changed enum-added enum-removed
		enum-value-added enum-value-removed example-refused field-added field-removed format-changed frozen-schema-changed keyword-changed
		keyword-respelled kind-changed list-type-changed manifest-read-differently map-type-changed map-values-changed multiple-of-changed
		needs-server-side-apply null-allowed null-forbidden passes-by-chance pattern-added pattern-changed pattern-removed
		preflight-crashes preflight-other pruning-switched-on required-field-added required-field-relaxed schema-added schema-not-enforced
		scope-changed served-version-mismatch served-version-removed served-version-switched-off served-versions-disagree
		stored-version-history stored-version-removed type-changed unknown-fields-kept unknown-fields-pruned`)
	// sinceInstalls came with that revision, or began to stop a gate then.
	sinceInstalls = strings.Fields(`
		api-not-served bundle-unpack-fails cel-rule-too-new conversion-service-missing crd-taken-over csv-annotations-invalid csv-invalid
		csv-name-unchanged csv-version-not-served dependency-dropped dependency-installed dependency-invalid dependency-unmet
		depends-on-other-upgrade deployment-invalid deployment-selector-changed immutable-field-changed immutable-field-history
		install-mode-dropped min-kube-version-invalid min-kube-version-raised min-kube-version-unmet not-seen object-invalid
		object-loses-field object-name-invalid object-refused-on-edit olmv1-cannot-install operator-not-upgradeable optional-api-needed
		release-too-large shared-install-plan unsupported-kind version-in-use webhook-definition-invalid`)
)

// Added lists the rules that came after the two lists above, as in result.Tool.AddedRules.
func Added() []string {
	return slices.DeleteFunc(IDs(), func(id string) bool { return slices.Contains(ofEveryRelease, id) || slices.Contains(sinceInstalls, id) })
}

// IsOfResolver reports whether, on a cluster, classic OLM's resolver decides the findings of a rule.
func IsOfResolver(id string) bool {
	return slices.Contains([]OfBundle{DependencyUnmet, DependencyDropped, DependencyInvalid, DependencyInstalled, CRDTakenOver, UpgradeOrder, SharedPlan}, OfBundle(id))
}

// Sought reports whether the version of catalog-audit that saved a report looked for findings like f.
// What it did not look for does not fail a run that has the report as its baseline.
func Sought(by result.Tool, f *result.Finding) bool {
	if slices.Equal(f.New, Fact(ObstacleLaterKind)) || slices.Equal(f.New, Fact(ObstacleTemplate)) {
		return by.Checks >= BothOLMs
	}
	// StoredVersionHistory is in every version, but only from Installs on did it look at
	// bundles outside the catalog. Such a finding has that bundle as its Old.
	if slices.Contains(sinceInstalls, f.Rule) || f.Rule == string(StoredVersionHistory) && f.Old != nil {
		return by.Checks >= Installs
	}
	return slices.Contains(ofEveryRelease, f.Rule) || slices.Contains(by.AddedRules, f.Rule)
}
