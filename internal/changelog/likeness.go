package changelog

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/catalog-audit/catalog-audit/internal/schema"
)

// candidate is a stray, with the words by which it may be recognised.
type candidate struct {
	stray
	holder                            *candidate // nil for the outermost
	nameWords, textWords, memberWords wordSet
}

func newCandidate(s stray, holder *candidate) *candidate {
	return &candidate{s, holder, newWordSet(words(s.name())), descriptionWords(s.field), memberNames(s.field)}
}

// keys are the words of which a likely counterpart shares at least one.
func (c *candidate) keys() []string {
	place := []string{parent(c.home).String(), strings.Join(words(c.name()), "")}
	return newWordSet(slices.Concat(place, c.nameWords, c.textWords, c.memberWords))
}

// census lists the fields of a whole schema, to tell what is rare in it.
type census struct {
	byName, byText map[string][]field
}

func takeCensus(root *schema.Node) census {
	c := census{map[string][]field{}, map[string][]field{}}
	for level := (field{node: root}).members(); len(level) > 0; {
		var next []field
		for _, f := range level {
			c.byName[f.name()] = append(c.byName[f.name()], f)
			c.byText[f.description()] = append(c.byText[f.description()], f)
			next = append(next, f.members()...)
		}
		level = next
	}
	return c
}

// rare reports whether the field's name, and its description, single it out
// among all the fields up to some steps above it.
func (c census) rare(f field, up int) (name, text bool) {
	scope := f.path[:max(len(f.path)-up, 0)]
	rival := func(other field) bool { return within(other.path, scope) && !slices.Equal(other.path, f.path) }
	// Fields of several names share a description when it is their type's.
	namesake := func(other field) bool { return rival(other) || other.name() != f.name() }
	return !slices.ContainsFunc(c.byName[f.name()], rival),
		f.description() != "" && !slices.ContainsFunc(c.byText[f.description()], namesake)
}

// judge weighs whether one field took the place of another.
type judge struct{ old, next census }

// likeness holds shares from 0 to 1. A description or members that either
// field lacks are unknown.
type likeness struct {
	name, route, text, members float64
	// sameWords reports routes that differ only in punctuation, as networkId and network.id do.
	sameWords bool
}

const unknown = -1

func known(a, b wordSet) float64 {
	if len(a) == 0 || len(b) == 0 {
		return unknown
	}
	return overlap(a, b)
}

// score is 0 unless a move is likely, and ranks the likely ones.
func (j judge) score(from, to *candidate) float64 {
	if inStatus(from.path) != inStatus(to.path) || !typesFit(from.field, to.field) || slices.Equal(from.home, to.home) {
		return 0
	}
	shared := sharedPrefix(parent(from.home), parent(to.home))
	up, down := from.home[shared:], to.home[shared:]
	upWords, downWords := pathWords(up), pathWords(down)
	l := likeness{
		name:      nameLikeness(from, to),
		route:     overlap(newWordSet(upWords), newWordSet(downWords)),
		text:      known(from.textWords, to.textWords),
		members:   known(from.memberWords, to.memberWords),
		sameWords: strings.Join(upWords, "") == strings.Join(downWords, ""),
	}
	if min(len(from.textWords), len(to.textWords)) < 3 && l.name < 1 {
		l.text = min(l.text, 0.5) // too few words to stand alone
	}
	switch {
	case l.sameWords:
		l.name = 1
	case spreadsOver(from, to, downWords) && collections(up) == 0 && (l.members == unknown || l.members >= 0.5):
		l.name = max(l.name, 0.8)
	case l.name < 0.5 && l.text < 0.6 && l.members < 0.6:
		return 0
	case !l.likely(j.situation(from, to, up, down)):
		return 0
	}
	return l.name + l.route/2 + max(l.text, 0) + max(l.members, 0)
}

// spreadsOver reports a name whose words became a path, as proxyPort did in server.proxy.port.
func spreadsOver(from, to *candidate, route []string) bool {
	return len(to.nameWords) > 0 && len(to.nameWords) < len(from.nameWords) &&
		len(without(to.nameWords, from.nameWords)) == 0 && len(without(from.nameWords, route)) == 0
}

// situation is what makes a likeness telling, or mere chance.
type situation struct {
	// siblings have one parent. A neighbour went into a new object, or came out of a removed one.
	siblings, neighbours bool
	// regrouped fields went into a list or a map, or came out of one.
	regrouped          bool
	rareName, rareText bool
	memberCount        int
}

func (j judge) situation(from, to *candidate, up, down schema.Path) situation {
	oldName, oldText := j.old.rare(from.field, len(up))
	newName, newText := j.next.rare(to.field, len(down))
	return situation{
		siblings:   len(up) == 1 && len(down) == 1,
		neighbours: from.direct && len(up) == 1 && len(down) == 2 || to.direct && len(down) == 1 && len(up) == 2,
		regrouped:  collections(up) != collections(down),
		rareName:   oldName && newName, rareText: oldText && newText,
		memberCount: min(len(from.memberWords), len(to.memberWords)),
	}
}

func (l likeness) likely(s situation) bool {
	agrees := l.text >= 0.5 || l.members >= 0.6
	silent := l.text == unknown && l.members == unknown
	switch {
	case l.members != unknown && l.members < 0.2 && l.name < 1:
		return false
	case s.rareText && l.text >= 0.8:
		return true
	case s.regrouped:
		return l.name == 1 && s.rareName && s.rareText && agrees
	case s.siblings:
		return l.name >= 0.5 && (l.text >= 0.6 && s.rareText || l.members >= 0.6 && s.memberCount >= 3) ||
			l.name >= 0.65 && (agrees || silent) ||
			l.members >= 0.7 && s.memberCount >= 4 && s.rareText
	case l.name == 1:
		return s.neighbours && (agrees || silent || s.rareName) || s.rareName && (agrees || silent && l.route >= 0.6) || agrees && l.route >= 0.8
	}
	return max(l.name, l.route) >= 0.5 && s.rareText && l.text >= 0.6 || l.route >= 0.8 && agrees
}

func collections(path schema.Path) (count int) {
	for _, step := range path {
		if step.Kind != schema.IntoField {
			count++
		}
	}
	return count
}

// typesFit allows for a value that became a list of such, or a list that became a map.
func typesFit(from, to field) bool {
	a, b := from.element().node, to.element().node
	return !isReshaped(a, b) && (!isScalar(a) || from.node.Values == nil == (to.node.Values == nil))
}

func nameLikeness(from, to *candidate) float64 {
	a, b := strings.Join(words(from.name()), ""), strings.Join(words(to.name()), "")
	const shortest, longest, typo = 8, 60, 0.9
	switch {
	case a == b:
		return 1
	case min(len(a), len(b)) >= shortest && len(a) <= longest && len(b) <= longest && levenshtein.ComputeDistance(a, b) == 1:
		return typo
	}
	return min(overlap(from.nameWords, to.nameWords), typo)
}
