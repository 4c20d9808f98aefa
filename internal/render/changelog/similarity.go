package changelog

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
)

// profile is an unmatched field, with the words by which it may be recognised.
type profile struct {
	unmatched
	container                         *profile // nil for the outermost
	nameWords, textWords, memberWords wordSet
	// hasExactMatch reports that the other schema has an unmatched field of the same name and description.
	hasExactMatch bool
}

func newProfile(s unmatched, container *profile) *profile {
	return &profile{s, container, newWordSet(words(s.name())), descriptionWords(s.field), memberNames(s.field), false}
}

func markExactMatches(these, those []*profile) {
	seen := map[[2]string]bool{}
	for _, c := range those {
		seen[[2]string{c.name(), c.description()}] = c.description() != ""
	}
	for _, c := range these {
		c.hasExactMatch = seen[[2]string{c.name(), c.description()}]
	}
}

// keys are the words of which a likely counterpart shares at least one.
func (c *profile) keys() []string {
	place := []string{parent(c.pathInNew).String(), strings.Join(words(c.name()), "")}
	return newWordSet(slices.Concat(place, c.nameWords, c.textWords, c.memberWords))
}

// fieldIndex lists the fields of a whole schema, to tell what is rare in it.
type fieldIndex struct {
	root                      *schema.Node
	byName, byText, byMembers map[string][]field
}

func indexFields(root *schema.Node) fieldIndex {
	c := fieldIndex{root, map[string][]field{}, map[string][]field{}, map[string][]field{}}
	for level := (field{node: root}).members(); len(level) > 0; {
		var next []field
		for _, f := range level {
			c.byName[f.name()] = append(c.byName[f.name()], f)
			c.byText[f.description()] = append(c.byText[f.description()], f)
			c.byMembers[memberKey(f)] = append(c.byMembers[memberKey(f)], f)
			next = append(next, f.members()...)
		}
		level = next
	}
	return c
}

func memberKey(f field) string { return strings.Join(memberNames(f), " ") }

// rarity says which of a field's traits single it out.
type rarity struct{ rareName, rareText, rareMembers bool }

func (c fieldIndex) rarity(f field, scope schema.Path) rarity {
	otherInScope := func(other field) bool { return within(other.path, scope) && !slices.Equal(other.path, f.path) }
	// Fields of several names share a description, or members, when those are their type's.
	sameType := func(other field) bool { return otherInScope(other) || other.name() != f.name() }
	return rarity{
		rareName:    f.name() != "name" && !slices.ContainsFunc(c.byName[f.name()], otherInScope),
		rareText:    f.description() != "" && !slices.ContainsFunc(c.byText[f.description()], sameType),
		rareMembers: memberKey(f) != "" && !slices.ContainsFunc(c.byMembers[memberKey(f)], sameType),
	}
}

// matcher scores how likely it is that one field took the place of another.
type matcher struct {
	old, next fieldIndex
	// movedBetween holds the pairs of objects between which some field has moved.
	movedBetween map[[2]string]bool
}

func (m move) parents() [2]string {
	return [2]string{parent(m.from.path).String(), parent(m.to.path).String()}
}

// similarity holds shares from 0 to 1. A description or members that either
// field lacks are unknown.
type similarity struct {
	// steps compares the steps from the common ancestor to each field.
	name, steps, text, members float64
	// sameWords reports paths that differ only in punctuation, as networkId and network.id do.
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
func (mt matcher) score(from, to *profile) float64 {
	if inStatus(from.path) != inStatus(to.path) || !typesFit(from.field, to.field) || slices.Equal(from.pathInNew, to.pathInNew) {
		return 0
	}
	shared := sharedPrefix(parent(from.pathInNew), parent(to.pathInNew))
	up, down := from.pathInNew[shared:], to.pathInNew[shared:]
	upWords, downWords := pathWords(up), pathWords(down)
	l := similarity{
		name:      nameSimilarity(from, to),
		steps:     overlap(newWordSet(upWords), newWordSet(downWords)),
		text:      known(from.textWords, to.textWords),
		members:   known(from.memberWords, to.memberWords),
		sameWords: strings.Join(upWords, "") == strings.Join(downWords, ""),
	}
	if min(len(from.textWords), len(to.textWords)) < 3 && l.name < 1 {
		l.text = min(l.text, 0.5) // too few words to stand alone
	}
	switch {
	case mt.betweenAlternatives(from, to), reverses(from, upWords, downWords):
		return 0
	case l.members != unknown && l.members < 0.2 && !strings.EqualFold(from.name(), to.name()):
		return 0
	case l.sameWords:
		l.name = 1
	case (from.hasExactMatch || to.hasExactMatch) && from.name() != to.name() && !isShort(up, down) && len(from.nameWords) < 3:
		return 0
	case spreadsOver(from, to, down) && len(up) <= 2 && !entersPodTemplate(down) && collections(up) == 0 && (!to.direct || len(down) == 2) && (l.members == unknown || l.members >= 0.5):
		l.name = max(l.name, 0.8)
	case to.name() == "name" && len(down) > 1 && (l.text < 0.5 || len(down) > 3):
		return 0 // every reference has a name, so the word is no evidence
	case l.name < 0.5 && l.text < 0.6 && l.members < 0.6:
		return 0
	case !l.likely(mt.situation(from, to, up, down)):
		return 0
	}
	score := l.name + l.steps/2 + max(l.text, 0) + max(l.members, 0)
	if from.name() == to.name() && mt.movedBetween[move{from, to}.parents()] {
		score += 0.2
	}
	return score
}

// betweenAlternatives reports members of two objects of one family, as platforms and
// providers are. One of those that goes is not renamed to another that comes.
func (mt matcher) betweenAlternatives(from, to *profile) bool {
	a, b := from.outermost(), to.outermost()
	if a == from || b == to || !slices.Equal(parent(a.pathInNew), parent(b.pathInNew)) || overlap(a.memberWords, b.memberWords) >= 0.5 {
		return false
	}
	return slices.ContainsFunc((field{node: mt.next.root}).at(parent(b.path)).members(), func(kin field) bool {
		text := descriptionWords(kin)
		return mt.old.root.At(parent(a.path)).Property(kin.name()) != nil && overlap(text, a.textWords) >= 0.5 && overlap(text, b.textWords) >= 0.5
	})
}

func (c *profile) outermost() *profile {
	for c.container != nil {
		c = c.container
	}
	return c
}

// reverses reports a move to a place that lists what to leave out. The same content would mean the opposite there.
func reverses(from *profile, upWords, downWords []string) bool {
	leavesOut := func(word string) bool {
		return slices.Contains([]string{"drop", "exclude", "excluded", "ignore", "ignored", "deny", "denied"}, word)
	}
	return from.node.Type() != "boolean" && slices.ContainsFunc(downWords, leavesOut) && !slices.ContainsFunc(upWords, leavesOut)
}

// entersPodTemplate reports a path on which any few words can be found by chance, as a pod has hundreds of fields.
func entersPodTemplate(steps schema.Path) bool {
	return strings.Contains(steps.String(), ".template.spec.")
}

// spreadsOver reports a name whose words became a path, as proxyPort did in server.proxy.port.
func spreadsOver(from, to *profile, steps schema.Path) bool {
	left := from.nameWords
	for _, step := range steps {
		// One word of a long name may be there by chance.
		if own := words(step.Name); 2*len(without(own, from.nameWords)) <= len(own) {
			left = without(left, own)
		}
	}
	return len(left) == 0 && len(to.nameWords) < len(from.nameWords) && len(without(to.nameWords, from.nameWords)) == 0
}

// situation says where the two fields lie and how rare their traits are, which
// decides how similar they must be to count as a move.
type situation struct {
	// siblings have one parent. A neighbour went into a new object, or came out of a removed one.
	siblings, neighbours bool
	// compact paths are short enough for their shared words to mean something.
	compact bool
	// regrouped fields went into a list or a map, or came out of one.
	regrouped bool
	rarity
	memberCount int
}

func (mt matcher) situation(from, to *profile, up, down schema.Path) situation {
	// A short move may repeat wherever a type is embedded. A long one is believed
	// only of a field that is like no other in the whole schema.
	var oldScope, newScope schema.Path
	if isShort(up, down) {
		oldScope, newScope = from.path[:max(len(from.path)-len(up), 0)], to.path[:len(to.path)-len(down)]
	}
	a, b := mt.old.rarity(from.field, oldScope), mt.next.rarity(to.field, newScope)
	return situation{
		siblings:    len(up) == 1 && len(down) == 1,
		neighbours:  from.direct && len(up) == 1 && len(down) == 2 || to.direct && len(down) == 1 && len(up) == 2,
		compact:     len(up) <= 3 && len(down) <= 3,
		regrouped:   collections(up) != collections(down),
		rarity:      rarity{a.rareName && b.rareName, a.rareText && b.rareText, a.rareMembers && b.rareMembers},
		memberCount: min(len(from.memberWords), len(to.memberWords)),
	}
}

func (l similarity) likely(s situation) bool {
	agrees := l.text >= 0.5 || l.members >= 0.6
	rearranged := s.compact && agrees && l.steps >= 0.8
	nameOnly := l.text == unknown && l.members == unknown
	switch {
	case s.rareText && l.text >= 0.8, s.rareMembers && l.members >= 0.8 && s.memberCount >= 4:
		return true
	case s.regrouped:
		return l.name == 1 && s.rareName && s.rareText && agrees
	case s.siblings:
		return l.name >= 0.5 && (l.text >= 0.6 && s.rareText || l.members >= 0.6 && s.memberCount >= 3) ||
			l.name >= 0.65 && (agrees || nameOnly) ||
			s.rareText && (l.members >= 0.7 && s.memberCount >= 4 || l.members == 1 && s.memberCount >= 2 && l.text >= 0.5)
	case l.name == 1:
		return s.neighbours && (agrees || nameOnly || s.rareName) || s.rareName && (agrees || nameOnly && l.steps >= 0.6) || rearranged
	}
	return max(l.name, l.steps) >= 0.5 && s.rareText && l.text >= 0.6 || rearranged
}

// supersedes reports that to replaces from, though the old schema had both. It is
// stricter than score, since fields that stood side by side
// are often alike and yet distinct, as a read and a write timeout are.
func supersedes(to, from *profile) bool {
	if _, is := deprecation(to.field); is || !typesFit(from.field, to.field) {
		return false
	}
	_, was := deprecation(from.field)
	name, text := nameSimilarity(from, to), known(from.textWords, to.textWords)
	if name == 1 {
		return from.node.Items == nil || to.node.Items != nil
	}
	return name >= 0.65 && len(from.nameWords) == len(to.nameWords) && (text == 1 && len(from.textWords) >= 3 || was && text >= 0.6)
}

// isShort reports a move of at most two fields up and two down.
func isShort(up, down schema.Path) bool {
	return max(len(up)-collections(up), len(down)-collections(down)) <= 2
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

func nameSimilarity(from, to *profile) float64 {
	// disableX and enableX are the same setting.
	spell := func(c *profile) string {
		return strings.ReplaceAll(strings.Join(words(c.name()), ""), "disable", "enable")
	}
	a, b := spell(from), spell(to)
	const shortest, longest, typo = 8, 60, 0.9
	switch {
	case a == b:
		return 1
	case min(len(a), len(b)) >= shortest && len(a) <= longest && len(b) <= longest && levenshtein.ComputeDistance(a, b) == 1:
		return typo
	}
	return min(overlap(from.nameWords, to.nameWords), typo)
}
