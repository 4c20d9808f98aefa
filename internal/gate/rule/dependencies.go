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
		Why:     "OLM v0 tries the next successor, and with none it stalls with no error. Another catalog on the cluster may provide what is missing.",
		Fix:     "Publish the provider in this catalog first, or take the requirement out. If it comes from another catalog, waive this finding.",
	},
	DependencyInvalid: {
		Meaning: "A property by which the new bundle provides or requires something cannot be read, such as a versionRange that is no range.",
		Why:     "OLM v0 then fails to resolve every Subscription in the namespace.",
		Fix:     `Correct the property. A range has full versions with spaces between the bounds, as in ">=1.2.0 <2.0.0".`,
	},
	DependencyDropped: {
		Meaning: "The upgrade drops an API, or leaves a version range, that a bundle of another package requires.",
		Why:     "Where that bundle is installed in the same namespace, and has no successor that fits, OLM v0 holds the upgrade back with no error.",
		Fix:     "Keep the API, or first publish a release of the dependent that accepts the new bundle.",
	},
	CRDTakenOver: {
		Meaning: "The new bundle adds a kind that the latest release of another package provides too.",
		Why:     "A CRD has one owner. Where the other package is installed, OLM v0 stalls with no error or fails the CSV, and OLM v1 refuses the upgrade.",
		Fix:     "Require that API and do not ship its CRD, or put the kind in a group of your own.",
	},
}
