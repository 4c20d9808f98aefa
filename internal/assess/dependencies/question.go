package dependencies

import (
	"cmp"
	"slices"
)

// Source is a catalog that classic OLM looks in for dependencies.
type Source struct {
	*Index
	Name     string
	Priority int
	// Local means that the catalog is in the namespace that is resolved, and not in the global one.
	Local bool
}

// Visible is what classic OLM can install in a namespace.
type Visible struct {
	// Sources is in the order in which OLM takes catalogs of one priority and namespace.
	Sources []Source
	// All means that it holds every catalog that OLM would look in.
	All bool
}

// ReadInFull reports whether nothing that OLM could install was left unread, be it a catalog or a package of one.
func (v Visible) ReadInFull() bool {
	return v.All && !slices.ContainsFunc(v.Sources, func(s Source) bool { return s.partial })
}

// member is an operator of a namespace, with the bundle that it runs.
type member struct {
	*bundle
	// catalog names the Source of its upgrades. channel is set only for a dependency that OLM has installed by itself.
	catalog, channel string
	// unseen means that its catalog was not read, so that it may have upgrades that are not known.
	unseen bool
}

func byPackage(a, b member) int { return cmp.Compare(a.pkg, b.pkg) }

// seat is a member with the bundles that it may run next, in OLM's order of preference.
type seat struct {
	member
	options []*bundle
}

// question asks classic OLM's resolver which bundles can share a namespace. It has a seat for each installed operator.
type question struct {
	seats []seat
	// visible gives the catalogs. It is called only if a requirement needs a search in them, as they may have to be pulled.
	visible func() Visible
	// ignores picks requirements to leave out. It may be nil.
	ignores func(holder *bundle, need requirement) bool
}

func (q question) holds(pkg string) bool {
	return slices.ContainsFunc(q.seats, func(s seat) bool { return s.pkg == pkg })
}

// settles reports whether a requirement needs no search: the bundle meets it itself, every option of some seat does,
// or a seat that is not among those listed might.
func (q question) settles(holder *bundle, need requirement, listed []int) bool {
	if need.matches(holder) || q.ignores != nil && q.ignores(holder, need) {
		return true
	}
	for i, s := range q.seats {
		if slices.ContainsFunc(s.options, need.matches) &&
			(!slices.ContainsFunc(s.options, func(option *bundle) bool { return !need.matches(option) }) || !slices.Contains(listed, i)) {
			return true
		}
	}
	return false
}

// forcing leaves a seat only its first option.
func (q question) forcing(i int) question {
	q.seats = slices.Clone(q.seats)
	q.seats[i].options = q.seats[i].options[:1]
	return q
}

// everySeat lists the seats in order.
func (q question) everySeat() []int {
	order := make([]int, len(q.seats))
	for i := range order {
		order[i] = i
	}
	return order
}

// near lists a seat, and the seats that bear directly on its first option. If these
// alone rule that option out, so does the whole namespace.
func (q question) near(i int) []int {
	own, to := q.seats[i], q.seats[i].options[0]
	counts := func(holder *bundle, need requirement) bool { return q.ignores == nil || !q.ignores(holder, need) }
	return slices.DeleteFunc(q.everySeat(), func(j int) bool {
		return j != i && !slices.ContainsFunc(q.seats[j].options, func(other *bundle) bool {
			return other.sharesAPI(to) ||
				slices.ContainsFunc(to.requirements, func(need requirement) bool { return need.matches(other) && counts(to, need) }) ||
				slices.ContainsFunc(other.requirements, func(need requirement) bool { return need.lost(own.bundle, to) && counts(other, need) })
		})
	})
}

// fails reports whether the resolver finds no bundles for the listed seats.
func (q question) fails(order []int) bool {
	_, err := q.ask(order)
	return err != nil
}

// misfits lists the seats whose first options clash with each other, or leave a requirement
// unmet. If there are none, the resolver would pick just those options.
func (q question) misfits() []int {
	unfit, owners := make([]bool, len(q.seats)), map[any]int{}
	claim := func(what any, i int) {
		if j, taken := owners[what]; taken {
			unfit[i], unfit[j] = true, true
		}
		owners[what] = i
	}
	for i, s := range q.seats {
		claim(s.pkg, i)
		for api := range s.options[0].apis {
			claim(api, i)
		}
		for _, need := range s.options[0].requirements {
			if slices.ContainsFunc(q.seats, func(other seat) bool { return need.matches(other.options[0]) }) {
				continue
			}
			for j, other := range q.seats {
				unfit[j] = unfit[j] || j == i || need.matches(other.bundle)
			}
		}
	}
	return slices.DeleteFunc(q.everySeat(), func(i int) bool { return !unfit[i] })
}

// culprits picks from suspects those on which a question fails: each that is enough by itself, or else
// a smallest set that is enough together. failsWith puts the question with only some of the suspects.
// The solver names a conflict too, but not the same one on each run, and finding IDs must not change.
func culprits[T any](suspects []T, failsWith func([]T) bool) (found []T, together bool) {
	if failsWith(nil) {
		return nil, false
	}
	for _, suspect := range suspects {
		if failsWith([]T{suspect}) {
			found = append(found, suspect)
		}
	}
	if len(found) > 0 {
		return found, false
	}
	found = suspects
	for i := range slices.Backward(suspects) {
		if fewer := slices.Delete(slices.Clone(found), i, i+1); failsWith(fewer) {
			found = fewer
		}
	}
	return found, true
}
