// Package pattern finds strings that match some regular expressions and not
// another, or shows that there are none, by running their automata together.
package pattern

import (
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

// Query describes a string. As in a schema, a pattern may match anywhere in it.
type Query struct {
	Match []string
	// Avoid is a pattern that must not match, unless it is empty.
	Avoid string
	// MinLength counts characters.
	MinLength int
}

// Answer is how a search ended.
type Answer uint8

// The answers.
const (
	GaveUp Answer = iota // too many states, or a pattern that does not compile
	Found
	Impossible
)

// Bounds on one search.
const (
	maxStates = 1500
	maxVisits = 40_000
)

// visit is a state of every automaton, reached by a string.
type visit struct {
	states [maxPatterns]int32
	length int32 // counted no further than MinLength
}

const maxPatterns = 4

type trail struct {
	visit
	parent int
	char   rune
}

// Shortest finds a shortest such string, preferring letters and digits.
func Shortest(q Query) (string, Answer) {
	patterns := slices.Clone(q.Match)
	if q.Avoid != "" {
		patterns = append(patterns, q.Avoid)
	}
	if len(patterns) > maxPatterns || q.MinLength > maxVisits {
		return "", GaveUp
	}
	var programs []*syntax.Prog
	for _, pattern := range patterns {
		parsed, err := syntax.Parse(pattern, syntax.Perl)
		if err != nil {
			return "", GaveUp
		}
		program, err := syntax.Compile(parsed.Simplify())
		if err != nil {
			return "", GaveUp
		}
		programs = append(programs, program)
	}
	s := search{Query: q, alphabet: alphabet(programs)}
	for _, program := range programs {
		s.automata = append(s.automata, newAutomaton(program, s.alphabet))
	}
	return s.run()
}

type search struct {
	Query
	alphabet []rune
	automata []*automaton
}

func (s *search) run() (string, Answer) {
	queue := []trail{{parent: -1}}
	seen := map[visit]bool{{}: true}
	for i := 0; i < len(queue); i++ {
		at := queue[i].visit
		if s.accepts(at) {
			return spell(queue, i), Found
		}
		if len(queue) > maxVisits || slices.ContainsFunc(s.automata, func(a *automaton) bool { return len(a.states) > maxStates }) {
			return "", GaveUp
		}
		for letter, char := range s.alphabet {
			if next, alive := s.step(at, letter); alive && !seen[next] {
				seen[next] = true
				queue = append(queue, trail{next, i, char})
			}
		}
	}
	return "", Impossible
}

func (s *search) accepts(at visit) bool {
	for i, a := range s.automata {
		if a.states[at.states[i]].accepting != (i < len(s.Match)) {
			return false
		}
	}
	return int(at.length) >= s.MinLength
}

func (s *search) step(at visit, letter int) (next visit, alive bool) {
	for i, a := range s.automata {
		next.states[i] = a.step(at.states[i], letter)
		state := a.states[next.states[i]]
		if wanted := i < len(s.Match); wanted && state.dead || !wanted && state.matched {
			return next, false
		}
	}
	next.length = min(at.length+1, int32(max(s.MinLength, 0)))
	return next, true
}

func spell(queue []trail, i int) string {
	var chars []rune
	for ; queue[i].parent >= 0; i = queue[i].parent {
		chars = append(chars, queue[i].char)
	}
	slices.Reverse(chars)
	return string(chars)
}

// alphabet picks one character from each set that no instruction tells apart.
func alphabet(programs []*syntax.Prog) []rune {
	chars := []rune("abcxyz1023456789ABCXYZ-._/:!~ ")
	// The edges of word characters, of the newline and of the surrogates.
	edges := []rune{0, '\n', '\n' + 1, '0', '9' + 1, 'A', 'Z' + 1, '_', '_' + 1, 'a', 'z' + 1, 0xE000}
	var tests []*syntax.Inst
	for _, program := range programs {
		for i := range program.Inst {
			inst := &program.Inst[i]
			same := func(other *syntax.Inst) bool { return other.Arg == inst.Arg && slices.Equal(other.Rune, inst.Rune) }
			if len(inst.Rune) == 0 || slices.ContainsFunc(tests, same) {
				continue
			}
			tests = append(tests, inst)
			for _, char := range inst.Rune {
				edges = append(edges, char, char+1)
			}
			for char := unicode.SimpleFold(inst.Rune[0]); char != inst.Rune[0]; char = unicode.SimpleFold(char) {
				edges = append(edges, char, char+1)
			}
		}
	}
	slices.Sort(edges)
	printable, _ := slices.BinarySearch(edges, ' ')
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Concat(chars, edges[printable:], edges[:printable]), func(char rune) bool {
		class := []byte{byte(context(char))}
		for i, test := range tests {
			if test.MatchRune(char) {
				class = append(class, byte(i), byte(i>>8))
			}
		}
		if !utf8.ValidRune(char) || seen[string(class)] {
			return true
		}
		seen[string(class)] = true
		return false
	})
}
