package rule

// The rules on how a bundle stands to other packages.
const (
	DependencyUnmet   OfBundle = "dependency-unmet"
	DependencyInvalid OfBundle = "dependency-invalid"
	DependencyDropped OfBundle = "dependency-dropped"
	CRDTakenOver      OfBundle = "crd-taken-over"
)

var dependencyRules = map[OfBundle]Rule{
	DependencyUnmet: {
		Meaning: "The new bundle has a new requirement that nothing in the catalog meets.",
		Why:     "Classic OLM tries the next bundle that it could upgrade to. If there is none, it stays at the old bundle and reports no error. Another catalog on the cluster may provide what is missing.",
		Fix:     "Publish the provider in this catalog first, or take the requirement out. If it comes from another catalog, waive this finding.",
	},
	DependencyInvalid: {
		Meaning: "A property that says what the new bundle provides or requires cannot be parsed, such as an invalid versionRange.",
		Why:     "Classic OLM then fails to resolve every Subscription in the namespace.",
		Fix:     `Correct the property. A range has full versions with spaces between the bounds, as in ">=1.2.0 <2.0.0".`,
	},
	DependencyDropped: {
		Meaning: "A bundle of another package requires an API that the new bundle drops, or a range of versions that the new bundle is outside of.",
		Why:     "Where that other bundle is installed in the same namespace, and has no upgrade that accepts the new bundle, classic OLM holds this upgrade back and reports no error.",
		Fix:     "Keep the API, or first publish a version of the other package that accepts the new bundle.",
	},
	CRDTakenOver: {
		Meaning: "The new bundle adds a kind that the newest bundle of another package provides too.",
		Why:     "A CRD has one owner. Where the other package is installed, classic OLM holds the upgrade back with no error or fails the CSV, and OLM v1 refuses the upgrade.",
		Fix:     "Declare a dependency on that API instead of shipping its CRD, or put the kind in an API group of your own.",
	},
}
