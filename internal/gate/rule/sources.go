package rule

// The kinds of problem in a template, a folder of bundles or a repository.
const (
	Unreadable         = "unreadable"
	UnknownKey         = "unknown-key"
	BaselineUnreadable = "baseline-unreadable"
	UnresolvedImage    = "unresolved-image"
	Unjudged           = "change-not-judged"
	LeftOut            = "left-out"
	NotRendered        = "not-rendered"
	BadReleaseRange    = "invalid-openshift-versions"
	ConfigNotRead      = "config-not-read"
	FolderRemoved      = "folder-removed"
)

// The kinds of problem that say what a change removes or adds, beside ChannelRemoved.
const (
	PackageRemoved = "package-removed"
	ReleaseRemoved = "release-removed"
	ReleaseAdded   = "release-added"
	NotCompared    = "not-compared"
)

var repositoryProblems = map[string]ProblemKind{
	Unreadable: {
		Meaning: "A ci.yaml, template, catalog, release-config.yaml, bundle folder or package's waiver file cannot be read, or is misnamed.",
		Why:     "The upgrades that the file may declare were not checked.",
		Fix:     "Correct the file that the message names.",
		Effect:  hidesUpgrades,
	},
	UnknownKey: {
		Meaning: "A template, a catalog's channel or a ci.yaml has a stray key, such as replace for replaces. This is also reported outside a repository.",
		Why:     "opm and the pipeline ignore a key that they do not know, so the upgrade that it was meant to declare is neither published nor checked.",
		Fix:     "Correct the line that the message names. To keep the key, waive the rule unknown-key.",
		Effect:  hidesUpgrades,
	},
	UnresolvedImage: {
		Meaning: "A template names an image, and nothing tells which bundle that image is.",
		Why:     "The upgrades to and from that bundle were not checked.",
		Fix:     "Let the audit pull the image, by running without --offline and logging in to its registry, or render the catalog.",
		Effect:  hidesUpgrades,
	},
	Unjudged: {
		Meaning: "A part of a change has no place in the graph that was judged: a new bundle's replaces, skips and skipRange match no bundle, its folder has the name of a published CSV, or no target covers it. This is also reported outside a repository.",
		Why:     "A pass would say nothing about that part of the change.",
		Fix:     "Correct what the message names. If the change is meant, as with a first bundle, waive the rule change-not-judged.",
		Effect:  hidesUpgrades,
	},
	LeftOut: {
		Meaning: "A bundle folder names a channel, but following replaces and skips from that channel's head does not reach the bundle.",
		Why:     "The index builder drops the bundle from that channel, so nobody can install it from there. It refuses to add a new bundle of that sort.",
		Fix:     "Let a later bundle replace or skip it. Nothing needs doing for an old bundle that is meant to be gone.",
		Effect:  incompleteIfNew,
	},
	ConfigNotRead: {
		Meaning: "A file has the name of a config file, or nearly so, and the run does not use it.",
		Why:     "The waivers and settings in it have no effect.",
		Fix:     "Rename or move the file as the message says, or name it with --config.",
		Effect:  onlyShown,
	},
	BaselineUnreadable: {
		Meaning: "The change mends the syntax of a file that could not be read before.",
		Why:     "What the file declared before is not known, so the upgrades that it declares now count as old, and do not fail the run.",
		Fix:     "To see the verdicts of those upgrades, check the package without --since or --baseline.",
		Effect:  onlyShown,
	},
	NotRendered: {
		Meaning: "A template or a bundle folder is ahead of the rendered catalog.",
		Why:     "Clusters get the rendered catalog, which lacks that change.",
		Fix:     "Render the catalog again.",
		Effect:  onlyShown,
	},
	FolderRemoved: {
		Meaning: "A catalog still offers a bundle whose folder is gone.",
		Why:     "Removing the folder does not withdraw the bundle.",
		Fix:     "Restore the folder, or take the bundle out of the templates and catalogs too.",
		Effect:  onlyShown,
	},
	BadReleaseRange: {
		Meaning: "A bundle's com.redhat.openshift.versions annotation cannot be read.",
		Why:     "The audit counts the bundle for every OpenShift release.",
		Fix:     "Write it as v4.16 for that release and later ones, as v4.16-v4.18 for a range, or as =v4.16 for one release.",
		Effect:  onlyShown,
	},
}
