package rule

// The kinds of problem that an audit adds to those of graph.Problem.
const (
	CatalogDefect    = "catalog"
	MissingBundle    = "missing-bundle"
	WrongBundle      = "wrong-bundle"
	DifferingCopies  = "differing-copies"
	ChannelRemoved   = "channel-removed"
	NewChannel       = "new-channel"
	NoUpgrade        = "no-upgrade"
	AssumedEdge      = "assumed-edge"
	AssumedReplaces  = "assumed-replaces"
	HoldsClusterBack = "holds-cluster-back"
	PickedAtRandom   = "picked-at-random"
)

// Stranded is the rule by which a waiver covers a stranded bundle, and no upgrade from it.
const Stranded = "stranded"

// The kinds of graph.Problem that other packages name.
const (
	SeveralHeads     = "several-heads"
	DuplicateVersion = "duplicate-version"
)

// The kinds of problem of an operator on a cluster.
const (
	Stuck        = "stuck"
	NoSuccessor  = "no-successor"
	PackageGone  = "package-gone"
	ChannelGone  = "channel-gone"
	BlocksMove   = "blocks-openshift"
	UpgradeFirst = "upgrade-first"
	NotChecked   = "not-checked"
)

const opmRefuses = "opm refuses to validate or serve the catalog."

var catalogProblems = map[string]ProblemKind{
	Stranded: {
		Meaning: "A bundle has no route to the head of a channel: every route has a rejected upgrade, or the channel offers none.",
		Why:     "A cluster that runs the bundle and follows that channel never reaches the head, and gets none of the later fixes.",
		Fix:     "Run catalog-audit path to see which upgrade is in the way. For a change, catalog-audit fix looks for an edit that opens a route, such as a skipRange on the new bundle.",
		Effect:  failsIfNew,
		Also:    "A waiver covers it with rule: stranded and the bundle's name as from.",
	},
	CatalogDefect: {
		Meaning: "An object of the catalog is malformed or repeated.",
		Why:     opmRefuses,
		Fix:     "Correct or remove the object that the message names.",
		Effect:  refused,
	},
	"invalid-range": {
		Meaning: "A skipRange does not parse.",
		Why:     opmRefuses,
		Fix:     `Write full versions with no leading v, and spaces between the bounds, as in ">=1.2.0 <2.0.0".`,
		Effect:  refused,
	},
	"invalid-version": {
		Meaning: "A bundle's version is not a semantic version.",
		Why:     opmRefuses,
		Fix:     "Write all three numbers with no leading v, as in 1.2.3.",
		Effect:  refused,
	},
	DuplicateVersion: {
		Meaning: "Two bundles of a package have the same version.",
		Why:     opmRefuses,
		Fix:     "Give each bundle a version of its own.",
		Effect:  refused,
	},
	"duplicate-entry": {
		Meaning: "A channel lists a bundle more than once.",
		Why:     opmRefuses,
		Fix:     "Keep one entry for the bundle.",
		Effect:  refused,
	},
	"duplicate-channel": {
		Meaning: "A package defines a channel more than once.",
		Why:     opmRefuses,
		Fix:     "Merge the definitions.",
		Effect:  refused,
	},
	MissingBundle: {
		Meaning: "A channel has an entry for a bundle that the catalog lacks.",
		Why:     opmRefuses,
		Fix:     "Add the bundle, or remove the entry.",
		Effect:  refused,
	},
	"no-channel": {
		Meaning: "A bundle is in no channel.",
		Why:     opmRefuses,
		Fix:     "Add an entry for the bundle to a channel, or remove the bundle.",
		Effect:  refused,
	},
	"empty-channel": {
		Meaning: "A channel has no entries.",
		Why:     opmRefuses,
		Fix:     "Add an entry, or remove the channel.",
		Effect:  refused,
	},
	"off-chain": {
		Meaning: "Nothing skips an entry, and following replaces from the channel's head does not reach it.",
		Why:     opmRefuses + " It stops following replaces at the first entry that another one skips.",
		Fix:     "Let a later entry replace or skip the one that is named, or stop skipping the entry at which the chain is cut.",
		Effect:  refused,
	},
	SeveralHeads: {
		Meaning: "A channel has more than one head, which is an entry that no other entry replaces or skips.",
		Why:     "Classic OLM cannot use the channel. A skipRange does not keep an entry from being a head.",
		Fix:     "Let the newest entry replace or skip the other heads.",
		Effect:  refused,
	},
	"no-head": {
		Meaning: "Every entry of a channel is replaced or skipped by another, so the channel has no head.",
		Why:     "Classic OLM cannot use the channel.",
		Fix:     "Remove the replaces or skips that names the newest entry.",
		Effect:  refused,
	},
	"cycle": {
		Meaning: "Following replaces from a channel's head leads round in a circle.",
		Why:     "Classic OLM cannot use the channel.",
		Fix:     "Remove the replaces that points from an older entry to a newer one.",
		Effect:  refused,
	},
	ChannelRemoved: {
		Meaning: "The baseline has a channel that the catalog no longer has.",
		Why:     "Its subscribers get no upgrade until they switch to another channel.",
		Fix:     "Keep the channel, or see that another channel offers an upgrade from each of its bundles, and tell users to switch.",
		Effect:  onlyShown,
		Also:    "The bundles that it strands do fail the run.",
	},
	PackageRemoved: {
		Meaning: "The baseline has a package that the catalog no longer has.",
		Why:     "Its users get no further upgrade.",
		Fix:     "Keep the package and mark it deprecated. If the removal is meant, waive the rule stranded for the package.",
		Effect:  onlyShown,
		Also:    "The bundles that it strands do fail the run.",
	},
	ReleaseRemoved: {
		Meaning: "The baseline has a catalog for an OpenShift release, and SOURCE has none.",
		Why:     "What becomes of the clusters on that release was not judged.",
		Fix:     "Restore the catalog, unless you mean to stop publishing for that release.",
		Effect:  onlyShown,
	},
	ReleaseAdded: {
		Meaning: "SOURCE has a catalog for an OpenShift release, and the baseline has none.",
		Why:     "There is nothing of that release to compare with. The baseline's nearest release stands in, or every upgrade counts as new; the message says which.",
		Fix:     "Nothing, if you mean to begin publishing for that release.",
		Effect:  onlyShown,
	},
	NotCompared: {
		Meaning: "The baseline has packages that SOURCE lacks, and SOURCE may be only a part of the catalog.",
		Why:     "Those packages were not checked, and do not count as removed.",
		Fix:     "Nothing, if SOURCE is meant to be a part. To have a removal judged, use --since, or compare two whole repositories.",
		Effect:  onlyShown,
		Also:    "With --update-baseline, a run that leaves out a part of the saved report is incomplete.",
	},
	NewChannel: {
		Meaning: "A new bundle starts a channel whose name is close to that of an existing channel.",
		Why:     "If the name is mistyped, the subscribers of the existing channel are never offered the bundle.",
		Fix:     "Correct the channel's name, unless the new channel is meant.",
		Effect:  onlyShown,
	},
	NoUpgrade: {
		Meaning: "No upgrade leads to a new bundle, or in a repository to a bundle whose channel has older ones. A new folder that only repeats a published one counts too.",
		Why:     "Clusters that run the operator are never offered the bundle, so there was no upgrade to check.",
		Fix:     "Give the bundle a replaces, skips or skipRange, unless it is the first of its package or channel.",
		Effect:  onlyShown,
	},
	AssumedEdge: {
		Meaning: "A new bundle declares no upgrade from its channel's head, so the audit assumed that it replaces the head.",
		Why:     "The verdict holds only if whoever publishes the bundle adds that upgrade. Otherwise OLM never offers it.",
		Fix:     "Declare the replaces in the CSV or the channel's entry, or pass --replaces.",
		Effect:  onlyShown,
	},
	AssumedReplaces: {
		Meaning: "A new bundle skips its channel's head but declares no replaces, so the audit assumed that it replaces the head, as in semver mode.",
		Why:     "In replaces mode the bundle would be a second head of the channel.",
		Fix:     "Declare the replaces in the CSV or the channel's entry, or pass --replaces.",
		Effect:  onlyShown,
	},
	WrongBundle: {
		Meaning: "The content found for a catalog's bundle is that of a bundle with another name.",
		Why:     "The audit judged the content as it is, which may not be what you meant to publish.",
		Fix:     "Check that the bundle's image in the catalog is the right one.",
		Effect:  onlyShown,
	},
	DifferingCopies: {
		Meaning: "Two copies of one bundle differ, such as two folders.",
		Why:     "The verdicts are for the copy that the message names as used, and clusters may get the other.",
		Fix:     "Remove the copy that is out of date.",
		Effect:  onlyShown,
	},
	PickedAtRandom: {
		Meaning: "OLM v1 cannot order two versions in a channel, such as 1.0.0+1 and 1.0.0+2 before OLM v1.8.",
		Why:     "OLM v1 picks one of them anew on each reconcile, and no pinned version tells them apart.",
		Fix:     "Give each bundle a patch or prerelease version of its own.",
		Effect:  onlyShown,
	},
	HoldsClusterBack: {
		Meaning: "A channel's head has an olm.maxOpenShiftVersion that keeps clusters from the next OpenShift, or one that OLM cannot read.",
		Why:     "No upgrade of the operator lifts the limit, so a cluster that runs it cannot move to a later OpenShift.",
		Fix:     "Publish a bundle with a higher olm.maxOpenShiftVersion, or with none.",
		Effect:  onlyShown,
	},
}

var clusterProblems = map[string]ProblemKind{
	Stuck: {
		Meaning: "An upgrade of the operator has failed already.",
		Why:     "The operator gets no further upgrade until the failure is cleared. The report gives the bundle that really runs, whatever installedCSV says.",
		Fix:     "Follow the steps that the report gives for the operator, and audit again.",
		Effect:  failsOnCluster,
	},
	NoSuccessor: {
		Meaning: "OLM offers no way from the installed bundle to the head of its channel.",
		Why:     "The operator stays where it is, or stops short of the head.",
		Fix:     "Switch to a channel or a catalog that has an upgrade from the bundle, or ask the operator's publisher for one. Under OLM v1, also check the version range of the ClusterExtension.",
		Effect:  failsOnCluster,
	},
	PackageGone: {
		Meaning: "The operator's catalog no longer has its package.",
		Why:     "The operator gets no more upgrades.",
		Fix:     "Take the operator from a catalog that has it, or uninstall it.",
		Effect:  failsOnCluster,
	},
	ChannelGone: {
		Meaning: "The operator's package no longer has the channel that it follows.",
		Why:     "The operator gets no more upgrades.",
		Fix:     "Switch to a channel that offers an upgrade from the installed bundle.",
		Effect:  failsOnCluster,
	},
	BlocksMove: {
		Meaning: "The operator's olm.maxOpenShiftVersion keeps the cluster from the OpenShift release that --to-openshift names.",
		Why:     "OpenShift does not start its own upgrade while such a bundle is installed.",
		Fix:     "Upgrade the operator first, as the plan says. If no upgrade lifts the limit, switch to another channel or catalog, or uninstall the operator.",
		Effect:  failsOnCluster,
	},
	UpgradeFirst: {
		Meaning: "The catalog of the next OpenShift release has no upgrade from the installed bundle.",
		Why:     "After the move, the operator would get no more upgrades.",
		Fix:     "Upgrade the operator before the move, as the plan says.",
		Effect:  failsOnCluster,
	},
	NotChecked: {
		Meaning: "The operator's catalog could not be read, or a list of the cluster's objects that decides whether it has an upgrade.",
		Why:     "Nothing is known of the operator's upgrades.",
		Fix:     "Pass the catalog as SOURCE, or grant the role in examples/cluster-role.yaml; the message says what is missing.",
		Effect:  makesIncomplete,
		Also:    "So do operators that could not be listed.",
	},
}
