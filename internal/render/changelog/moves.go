package changelog

import (
	"cmp"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
)

// stray is a field that only one of the schemas has.
type stray struct {
	field
	// home is the path in the new schema's terms. It differs beneath a move.
	home schema.Path
	// direct reports that the field's parent is in both schemas.
	direct bool
	// covered reports that a note on a changed type stands for the field.
	covered bool
}

func (s stray) members() (members []stray) {
	for _, f := range s.field.members() {
		members = append(members, stray{field: f, home: join(s.home, f.path[len(s.path):]...), covered: s.covered})
	}
	return members
}

// contents lists what a field held before, or holds after, a change of its type.
func contents(f field, home schema.Path) []stray {
	whole := stray{field: f, home: home, direct: true, covered: true}
	if members := whole.members(); len(members) > 0 {
		return members
	}
	return []stray{whole}
}

// findMoves pairs strays in rounds, since comparing a pair turns up more of them.
func (c *comparison) findMoves() {
	if len(c.gone) == 0 || len(c.come) == 0 {
		return
	}
	j := judge{old: takeCensus(c.old.schema()), next: takeCensus(c.next.schema()), trodden: map[[2]string]bool{}}
	for {
		moves := j.bestMoves(candidates(c.gone), candidates(c.come))
		if len(moves) == 0 {
			return
		}
		var sources, targets taken
		for _, m := range moves {
			sources.add(m.from.path)
			targets.add(m.to.path)
		}
		c.gone, c.come = sources.leftOf(c.gone), targets.leftOf(c.come)
		for _, m := range moves {
			c.moves, j.trodden[m.parents()] = append(c.moves, m), true
			if m.to.mustBeSet() && !m.from.required && m.to.direct {
				c.note(validated, m.to.path, "now required")
			}
			c.compare(m.from.field, m.to.field)
		}
	}
}

// findSurvivors finishes the renames that took two releases: the new name came
// first, so both schemas have it.
func (c *comparison) findSurvivors() {
	c.gone = slices.DeleteFunc(c.gone, func(s stray) bool {
		if n, _ := deprecation(s.field); !s.direct || s.covered || n.successor != "" {
			return false
		}
		from := newCandidate(s, nil)
		var best ranking
		for _, f := range (field{node: c.next.schema()}).at(parent(s.home)).members() {
			if c.old.schema().At(parent(s.path)).Property(f.name()) == nil {
				continue
			}
			if to := newCandidate(stray{field: f, home: f.path}, nil); supersedes(to, from) {
				best = best.with(to, nameLikeness(from, to))
			}
		}
		if best.winner() != nil {
			c.moves = append(c.moves, move{from, best.winner()})
		}
		return best.winner() != nil
	})
}

// deepest is how many levels into a stray the search goes.
const deepest = 4

// candidates lists the strays and their members, level by level.
func candidates(strays []stray) (all []*candidate) {
	level := each(strays, func(s stray) *candidate { return newCandidate(s, nil) })
	for range deepest {
		var next []*candidate
		for _, holder := range level {
			for _, s := range holder.members() {
				next = append(next, newCandidate(s, holder))
			}
		}
		all, level = append(all, level...), next
	}
	return append(all, level...)
}

// bestMoves returns the pairs in which each field is clearly the other's best
// match. An object that moved whole wins over its members.
func (j judge) bestMoves(gone, come []*candidate) (moves []move) {
	markTwins(gone, come)
	markTwins(come, gone)
	best := map[*candidate]ranking{}
	index := indexByWord(come)
	for _, from := range gone {
		for _, to := range index.sharingWords(from) {
			if score := j.score(from, to); score > 0 {
				best[from], best[to] = best[from].with(to, score), best[to].with(from, score)
			}
		}
	}
	var mutual []move
	for _, from := range gone {
		if to := best[from].winner(); to != nil && best[to].winner() == from {
			mutual = append(mutual, move{from, to})
		}
	}
	slices.SortStableFunc(mutual, func(a, b move) int {
		return cmp.Compare(len(a.from.path)+len(a.to.path), len(b.from.path)+len(b.to.path))
	})
	var sources, targets taken
	for _, m := range mutual {
		if !sources.touches(m.from.path) && !targets.touches(m.to.path) {
			sources.add(m.from.path)
			targets.add(m.to.path)
			moves = append(moves, m)
		}
	}
	return widen(moves)
}

// widen replaces the moves of members with one of their object, where the object
// is much the same and most of those members went with it. The next round finds
// again the ones that were renamed or went elsewhere.
func widen(moves []move) []move {
	for i := 0; i < len(moves); i++ {
		whole := move{moves[i].from.holder, moves[i].to.holder}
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

func (m move) meets(inner move) bool {
	return within(inner.from.path, m.from.path) || within(inner.to.path, m.to.path)
}

func (m move) holds(inner move) bool {
	return within(inner.from.path, m.from.path) && within(inner.to.path, m.to.path)
}

type ranking struct {
	leader        *candidate
	first, second float64
}

func (r ranking) with(c *candidate, score float64) ranking {
	if score > r.first {
		return ranking{c, score, r.first}
	}
	return ranking{r.leader, r.first, max(r.second, score)}
}

// winner is nil after a near tie: a wrong guess misleads more than none.
func (r ranking) winner() *candidate {
	const margin = 0.05
	if r.first-r.second < margin {
		return nil
	}
	return r.leader
}

// wordIndex spares the scoring of pairs that have no word in common.
type wordIndex map[string][]*candidate

func indexByWord(all []*candidate) wordIndex {
	index := wordIndex{}
	for _, c := range all {
		for _, word := range c.keys() {
			index[word] = append(index[word], c)
		}
	}
	return index
}

func (index wordIndex) sharingWords(c *candidate) (found []*candidate) {
	// A word that more fields have tells none of them apart.
	const common = 200
	seen := map[*candidate]bool{}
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

// taken is a set of paths, as a tree of their steps.
type taken struct {
	whole bool
	below map[schema.Step]*taken
}

func (t *taken) add(path schema.Path) {
	for _, step := range path {
		if t.below == nil {
			t.below = map[schema.Step]*taken{}
		}
		if t.below[step] == nil {
			t.below[step] = &taken{}
		}
		t = t.below[step]
	}
	t.whole = true
}

// find returns nil when the path neither lies in a taken one nor leads to one.
func (t *taken) find(path schema.Path) *taken {
	for _, step := range path {
		if t == nil || t.whole {
			break
		}
		t = t.below[step]
	}
	return t
}

func (t *taken) touches(path schema.Path) bool { return t.find(path) != nil }

// leftOf drops the strays that are taken, and splits those that are in part.
func (t *taken) leftOf(strays []stray) (left []stray) {
	for _, s := range strays {
		if found := t.find(s.path); found == nil {
			left = append(left, s)
		} else if !found.whole {
			left = append(left, t.leftOf(s.members())...)
		}
	}
	return left
}
