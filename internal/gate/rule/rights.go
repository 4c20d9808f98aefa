package rule

// InstallerLacksRights is routine: about one upgrade in ten has it, and an admin clears it with one command. So reports list it after every other cause.
const InstallerLacksRights OfBundle = "installer-lacks-rights"

// IsRoutine reports a rule whose findings a report tells last, and once for a package.
func IsRoutine(id string) bool { return id == string(InstallerLacksRights) }

var rightsRules = map[OfBundle]Rule{
	InstallerLacksRights: {
		Meaning: "The service account that installs the bundle needs more rights than before, as the bundle has a further permission, CRD or object.",
		Why: "Before v1.11, OLM v1 installs as the service account that the ClusterExtension names, and Kubernetes lets an account grant only the rights that it has itself. " +
			"If the account has only what the old bundle needs, the upgrade fails, sometimes after the CRDs are updated.",
		Fix: "Before the upgrade, read and apply the YAML that explain and diff print, with the account's namespace and name filled in. catalog-audit cluster checks the real account, " +
			"and prints the command. As the operator's author, put those rules into the release notes.",
		OfChange: true,
	},
}
