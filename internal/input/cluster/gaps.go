package cluster

import (
	"errors"
	"slices"
)

// ErrNotInDump is the error for a kind of which a dump holds nothing. The cluster may have some.
var ErrNotInDump = errors.New("the dump holds none")

var (
	errSomeInDump = errors.New("a must-gather holds only those of the namespaces that it inspected")
	// errNotServed is the error for a kind that the cluster does not have.
	errNotServed = errors.New("the cluster does not serve them")
	errForbidden = errors.New("listing them is forbidden")
)

// Omitted reports whether a list is not whole only because a dump leaves objects out, as people
// do with those that they think irrelevant. Any other error means that reading the list failed.
func Omitted(err error) bool { return errors.Is(err, ErrNotInDump) || errors.Is(err, errSomeInDump) }

// Gap is a kind of OLM's or OpenShift's own objects that was not seen whole.
type Gap struct {
	Kind Kind
	Err  error
	// OLM names the one whose operators it bears on. It is empty for both.
	OLM     string
	Decides Reach
}

func (g Gap) String() string { return g.Kind.String() + ": " + g.Err.Error() }

// Reach says how much of an operator's plan might be different if the objects of a
// Gap had been seen. Each value includes those before it.
type Reach int

// The reaches.
const (
	// OnlyFindings decides a step only if one of the step's findings depends on the kind.
	OnlyFindings Reach = iota
	// NextStep is the upgrade that OLM takes first.
	NextStep
	// EveryStep is all of a route.
	EveryStep
	// Status is whether an operator is stuck, and whether it is offered any upgrade.
	Status
	// Inventory is which operators are installed.
	Inventory
)

// Partial reports whether some operators may be missing.
func (s *State) Partial() bool {
	return slices.ContainsFunc(s.Gaps, func(g Gap) bool { return g.Decides == Inventory })
}

// GapsFor lists the gaps that decide at least so much of an operator's plan.
func (s *State) GapsFor(o *Operator, least Reach) []Gap {
	return slices.DeleteFunc(slices.Clone(s.Gaps), func(g Gap) bool { return g.Decides < least || g.OLM != "" && g.OLM != o.OLM })
}

// PlatformGiven drops the gap that a release of OpenShift, named by the user, fills.
func (s *State) PlatformGiven() {
	s.Gaps = slices.DeleteFunc(s.Gaps, func(g Gap) bool { return g.Kind == clusterVersions })
}

// noteFailure records a list that could not be read.
func (s *State) noteFailure(g Gap) {
	if g.Err != nil && !errors.Is(g.Err, errNotServed) && !Omitted(g.Err) {
		s.Gaps = append(s.Gaps, g)
	}
}

// noteNeeded is noteFailure for a kind that the cluster must have. If a dump
// leaves that kind out, the gap has the reach omitted.
func (s *State) noteNeeded(g Gap, omitted Reach) {
	if Omitted(g.Err) {
		s.Gaps = append(s.Gaps, Gap{g.Kind, g.Err, g.OLM, omitted})
	}
	s.noteFailure(g)
}

// noteRoots is noteFailure for a kind by which operators are installed, such as Subscription. A dump with no such
// objects is taken for a cluster that uses the other OLM, unless it shows that this one is in use.
func (s *State) noteRoots(kind Kind, err error, olm string, inUse bool) {
	if g := (Gap{kind, err, olm, Inventory}); inUse {
		s.noteNeeded(g, Inventory)
	} else {
		s.noteFailure(g)
	}
}
