package rule

// InstallerLacksRights is routine: about one upgrade in ten has it, and an admin clears it with one command. So it comes after every other cause.
const InstallerLacksRights OfBundle = "installer-lacks-rights"

// IsRoutine reports a rule whose findings a report tells last, and once for a package.
func IsRoutine(id string) bool { return id == string(InstallerLacksRights) }

var rightsRules = map[OfBundle]Rule{
	InstallerLacksRights: {
		Meaning: "The new bundle needs rights of the installing account that the old one did not: a further permission, CRD or object.",
		Why: "Before v1.11, OLM v1 installs as the service account that the ClusterExtension names, and Kubernetes lets that grant only what it holds. " +
			"An account with just what the old bundle needs fails, at times after the CRDs are updated.",
		Fix: "Before the upgrade, read and apply the YAML that explain and diff print, with the account's namespace and name filled in. catalog-audit cluster checks the real account, " +
			"and prints the command. As the operator's author, put those rules into the release notes.",
		OfChange: true,
	},
}
