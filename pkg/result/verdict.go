package result

// Verdict is what a gate makes of an upgrade.
type Verdict string

// The verdicts, best first.
const (
	// Accepted means that nothing that the bundles' files show stops the upgrade.
	Accepted Verdict = "accepted"
	// Conditional fails only on clusters with a certain upgrade history,
	// certain objects or a certain setup.
	Conditional Verdict = "conditional"
	// Unknown could not be checked.
	Unknown Verdict = "unknown"
	// Rejected fails even on a fresh install with no custom resources.
	Rejected Verdict = "rejected"
)

// WorseThan orders verdicts. The empty verdict is better than any other, and one that
// this version of catalog-audit does not know counts as Unknown.
func (v Verdict) WorseThan(other Verdict) bool { return v.rank() > other.rank() }

func (v Verdict) rank() int {
	switch v {
	case "":
		return 0
	case Accepted:
		return 1
	case Conditional:
		return 2
	case Rejected:
		return 4
	default:
		return 3
	}
}

// Worst returns the worst of the verdicts.
func Worst(verdicts ...Verdict) Verdict {
	var worst Verdict
	for _, v := range verdicts {
		if v.WorseThan(worst) {
			worst = v
		}
	}
	return worst
}

// Stops reports whether the verdict is worse than Accepted.
func (v Verdict) Stops() bool { return v.WorseThan(Accepted) }

// Known makes a missing or unfamiliar verdict Unknown, so that it never reads as accepted.
func (v Verdict) Known() Verdict {
	if v == Accepted || v == Conditional || v == Rejected {
		return v
	}
	return Unknown
}
