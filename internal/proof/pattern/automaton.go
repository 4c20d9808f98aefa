package pattern

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
)

// automaton is a program made deterministic, one state at a time. State 0 is the start.
type automaton struct {
	program  *syntax.Prog
	alphabet []rune
	anchored bool
	states   []*state
	index    map[string]int32

	marks []int // for each instruction, the last closure that reached it
	round int
}

type state struct {
	threads  []uint32
	previous rune // stands for the last character, as far as ^, $ and \b care
	next     []int32

	matched   bool // a match has ended, so whatever follows matches too
	accepting bool
	dead      bool
}

const edgeOfText = -1

func newAutomaton(program *syntax.Prog, alphabet []rune) *automaton {
	a := &automaton{
		program: program, alphabet: alphabet, anchored: program.StartCond()&syntax.EmptyBeginText != 0,
		index: map[string]int32{}, marks: make([]int, len(program.Inst)),
	}
	a.intern(state{threads: []uint32{uint32(program.Start)}, previous: edgeOfText})
	return a
}

func context(char rune) rune {
	switch {
	case char == '\n':
		return char
	case syntax.IsWordChar(char):
		return 'a'
	}
	return ' '
}

func (a *automaton) intern(s state) int32 {
	slices.Sort(s.threads)
	s.threads = slices.Compact(s.threads)
	key := []byte{byte(s.previous)}
	for _, pc := range s.threads {
		key = binary.AppendUvarint(key, uint64(pc))
	}
	if i, ok := a.index[string(key)]; ok {
		return i
	}
	added := s
	_, ends := a.closure(&added, edgeOfText)
	added.accepting, added.dead = s.matched || ends, !s.matched && len(s.threads) == 0
	added.next = slices.Repeat([]int32{-1}, len(a.alphabet))
	a.index[string(key)] = int32(len(a.states))
	a.states = append(a.states, &added)
	return int32(len(a.states) - 1)
}

func (a *automaton) step(from int32, letter int) int32 {
	s := a.states[from]
	if s.matched || s.dead {
		return from
	}
	if s.next[letter] < 0 {
		s.next[letter] = a.intern(a.advance(s, a.alphabet[letter]))
	}
	return s.next[letter]
}

func (a *automaton) advance(s *state, char rune) state {
	waiting, matched := a.closure(s, char)
	if matched {
		return state{matched: true}
	}
	next := state{previous: context(char)}
	for _, inst := range waiting {
		if inst.MatchRune(char) {
			next.threads = append(next.threads, inst.Out)
		}
	}
	if !a.anchored {
		next.threads = append(next.threads, uint32(a.program.Start))
	}
	return next
}

// closure follows every move that reads nothing, given the character to come.
func (a *automaton) closure(s *state, coming rune) (waiting []*syntax.Inst, matched bool) {
	a.round++
	holds := syntax.EmptyOpContext(s.previous, coming)
	for stack := slices.Clone(s.threads); len(stack) > 0; {
		pc := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if a.marks[pc] == a.round {
			continue
		}
		a.marks[pc] = a.round
		switch inst := &a.program.Inst[pc]; inst.Op {
		case syntax.InstMatch:
			return nil, true
		case syntax.InstFail:
		case syntax.InstAlt, syntax.InstAltMatch:
			stack = append(stack, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			stack = append(stack, inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^holds == 0 {
				stack = append(stack, inst.Out)
			}
		default:
			waiting = append(waiting, inst)
		}
	}
	return waiting, false
}
