package changelog

import (
	"cmp"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
)

// unmatched is a field that only one of the schemas has.
type unmatched struct {
	field
	// pathInNew is where the field would be in the new schema. It differs from
	// path if an ancestor has moved.
	pathInNew schema.Path
	// direct reports that the field's parent is in both schemas.
	direct bool
	// covered reports that a note on a changed type makes one on the field needless.
	covered bool
}

func (s unmatched) members() (members []unmatched) {
	for _, f := range s.field.members() {
		members = append(members, unmatched{field: f, pathInNew: join(s.pathInNew, f.path[len(s.path):]...), covered: s.covered})
	}
	return members
}

// contents lists what a field held before, or holds after, a change of its type.
func contents(f field, pathInNew schema.Path) []unmatched {
	whole := unmatched{field: f, pathInNew: pathInNew, direct: true, covered: true}
	if members := whole.members(); len(members) > 0 {
		return members
	}
	return []unmatched{whole}
}

// findMoves pairs unmatched fields in rounds, since comparing a pair turns up more of them.
func (c *comparison) findMoves() {
	if len(c.oldOnly) == 0 || len(c.newOnly) == 0 {
		return
	}
	mt := matcher{old: indexFields(c.old.schema()), next: indexFields(c.next.schema()), movedBetween: map[[2]string]bool{}}
	for {
		moves := mt.bestMoves(profiles(c.oldOnly), profiles(c.newOnly))
		if len(moves) == 0 {
			return
		}
		var sources, targets pathSet
		for _, m := range moves {
			sources.add(m.from.path)
			targets.add(m.to.path)
		}
		c.oldOnly, c.newOnly = sources.removeFrom(c.oldOnly), targets.removeFrom(c.newOnly)
		for _, m := range moves {
			c.moves = append(c.moves, m)
			mt.movedBetween[m.parents()] = true
			if m.to.mustBeSet() && !m.from.required && m.to.direct {
				c.note(validated, m.to.path, "now required")
			}
			c.compare(m.from.field, m.to.field)
		}
	}
}

// findTwoStepRenames finds the renames that took two releases: one added the new name,
// and this one removes the old. Both schemas have the new name.
func (c *comparison) findTwoStepRenames() {
	c.oldOnly = slices.DeleteFunc(c.oldOnly, func(s unmatched) bool {
		if n, _ := deprecation(s.field); !s.direct || s.covered || n.successor != "" {
			return false
		}
		from := newProfile(s, nil)
		var best ranking
		for _, f := range (field{node: c.next.schema()}).at(parent(s.pathInNew)).members() {
			if c.old.schema().At(parent(s.path)).Property(f.name()) == nil {
				continue
			}
			if to := newProfile(unmatched{field: f, pathInNew: f.path}, nil); supersedes(to, from) {
				best = best.with(to, nameSimilarity(from, to))
			}
		}
		if best.winner() != nil {
			c.moves = append(c.moves, move{from, best.winner()})
		}
		return best.winner() != nil
	})
}

// maxDepth is how many levels into an unmatched field the search goes.
const maxDepth = 4

// profiles describes the unmatched fields and their members, level by level.
func profiles(fields []unmatched) (all []*profile) {
	level := lists.Map(fields, func(s unmatched) *profile { return newProfile(s, nil) })
	for range maxDepth {
		var next []*profile
		for _, container := range level {
			for _, s := range container.members() {
				next = append(next, newProfile(s, container))
			}
		}
		all, level = append(all, level...), next
	}
	return append(all, level...)
}

// bestMoves returns the pairs in which each field is clearly the other's best
// match. An object that moved whole wins over its members.
func (mt matcher) bestMoves(oldOnly, newOnly []*profile) (moves []move) {
	markExactMatches(oldOnly, newOnly)
	markExactMatches(newOnly, oldOnly)
	best := map[*profile]ranking{}
	index := indexByWord(newOnly)
	for _, from := range oldOnly {
		for _, to := range index.sharingWords(from) {
			if score := mt.score(from, to); score > 0 {
				best[from], best[to] = best[from].with(to, score), best[to].with(from, score)
			}
		}
	}
	var mutual []move
	for _, from := range oldOnly {
		if to := best[from].winner(); to != nil && best[to].winner() == from {
			mutual = append(mutual, move{from, to})
		}
	}
	slices.SortStableFunc(mutual, func(a, b move) int {
		return cmp.Compare(len(a.from.path)+len(a.to.path), len(b.from.path)+len(b.to.path))
	})
	var sources, targets pathSet
	for _, m := range mutual {
		if !sources.touches(m.from.path) && !targets.touches(m.to.path) {
			sources.add(m.from.path)
			targets.add(m.to.path)
			moves = append(moves, m)
		}
	}
	return mergeIntoParents(moves)
}

// mergeIntoParents replaces the moves of members with one of their object, where the object
// is much the same and most of those members went with it. The next round finds
// again the ones that were renamed or went elsewhere.
func mergeIntoParents(moves []move) []move {
	for i := 0; i < len(moves); i++ {
		whole := move{moves[i].from.container, moves[i].to.container}
		if whole.from == nil || whole.to == nil || moves[i].from.name() != moves[i].to.name() ||
			overlap(whole.from.memberWords, whole.to.memberWords) < 0.5 {
			continue
		}
		votes := 0
		for _, m := range moves {
			if whole.holds(m) {
				votes++
			} else if whole.meets(m) {
				votes--
			}
		}
		if votes > 0 {
			moves, i = append(slices.DeleteFunc(moves, whole.meets), whole), -1
		}
	}
	return moves
}

// meets reports that either end of inner lies within that end of m.
func (m move) meets(inner move) bool {
	return within(inner.from.path, m.from.path) || within(inner.to.path, m.to.path)
}

// holds reports that both ends of inner lie within those of m.
func (m move) holds(inner move) bool {
	return within(inner.from.path, m.from.path) && within(inner.to.path, m.to.path)
}

// ranking keeps the best match so far, its score, and the next best score.
type ranking struct {
	best          *profile
	first, second float64
}

func (r ranking) with(c *profile, score float64) ranking {
	if score > r.first {
		return ranking{c, score, r.first}
	}
	return ranking{r.best, r.first, max(r.second, score)}
}

// winner is nil after a near tie: a wrong guess misleads more than none.
func (r ranking) winner() *profile {
	const margin = 0.05
	if r.first-r.second < margin {
		return nil
	}
	return r.best
}

// wordIndex spares the scoring of pairs that have no word in common.
type wordIndex map[string][]*profile

func indexByWord(all []*profile) wordIndex {
	index := wordIndex{}
	for _, c := range all {
		for _, word := range c.keys() {
			index[word] = append(index[word], c)
		}
	}
	return index
}

func (index wordIndex) sharingWords(c *profile) (found []*profile) {
	// A word that more fields than this have tells none of them apart.
	const common = 200
	seen := map[*profile]bool{}
	for _, word := range c.keys() {
		if len(index[word]) > common {
			continue
		}
		for _, other := range index[word] {
			if !seen[other] {
				seen[other], found = true, append(found, other)
			}
		}
	}
	return found
}
