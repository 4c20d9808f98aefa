package impact

// truth is a set of the results that a condition may have.
type truth uint8

const (
	yes truth = 1 << iota
	no
	fails // CEL's error, which && and || can absorb

	boolean = yes | no
	unknown = yes | no | fails
)

// formula gives a condition's possible results under its logic's assumptions.
type formula func() truth

// logic decides implications between formulas over opaque atoms. It takes atoms
// to be independent, which can miss an implication but cannot invent one.
type logic struct {
	index  map[string]int
	atoms  []truth
	budget int
}

const maxCases = 4000

func constant(t truth) formula { return func() truth { return t } }

// atom is the same formula for the same key.
func (l *logic) atom(key string, possible truth) formula {
	i, ok := l.index[key]
	if !ok {
		if l.index == nil {
			l.index = map[string]int{}
		}
		i, l.index[key], l.atoms = len(l.atoms), len(l.atoms), append(l.atoms, possible)
	}
	return func() truth { return l.atoms[i] }
}

// implies reports whether the conclusion is true whenever the premise is.
// Build the conclusion first: atoms are tried in the order of their making.
func (l *logic) implies(premise, conclusion formula) bool {
	l.budget = maxCases
	return l.holdsFrom(0, premise, conclusion)
}

func (l *logic) holdsFrom(i int, premise, conclusion formula) bool {
	if premise()&yes == 0 || conclusion() == yes {
		return true
	}
	l.budget--
	if i == len(l.atoms) || l.budget < 0 {
		return false
	}
	possible := l.atoms[i]
	defer func() { l.atoms[i] = possible }()
	for _, t := range []truth{no, yes, fails} {
		l.atoms[i] = t
		if possible&t != 0 && !l.holdsFrom(i+1, premise, conclusion) {
			return false
		}
	}
	return true
}

func (t truth) not() truth { return t&fails | t&yes<<1 | t&no>>1 }

func not(f formula) formula { return func() truth { return f().not() } }

func allOf(parts ...formula) formula {
	return func() truth {
		all := yes
		for _, part := range parts {
			t := part()
			next := all&t&yes | (all|t)&no
			if (all|t)&fails != 0 && all != no && t != no {
				next |= fails
			}
			all = next
		}
		return all
	}
}

func anyOf(parts ...formula) formula {
	negated := make([]formula, len(parts))
	for i, part := range parts {
		negated[i] = not(part)
	}
	return not(allOf(negated...))
}

// counting tests how many parts are true, and fails if any part does.
func counting(parts []formula, test func(count int) bool) formula {
	return func() (result truth) {
		least, most := 0, 0
		for _, part := range parts {
			t := part()
			if t == fails {
				return fails
			}
			result |= t & fails
			if t&yes != 0 {
				most++
			}
			if t&no == 0 {
				least++
			}
		}
		for count := least; count <= most; count++ {
			result |= truthOf(test(count))
		}
		return result
	}
}

func exactlyOne(count int) bool { return count == 1 }

func truthOf(b bool) truth {
	if b {
		return yes
	}
	return no
}

func choice(condition, then, otherwise formula) formula {
	return func() truth {
		t := condition()
		result := t & fails
		if t&yes != 0 {
			result |= then()
		}
		if t&no != 0 {
			result |= otherwise()
		}
		return result
	}
}
