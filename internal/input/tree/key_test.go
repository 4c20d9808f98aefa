package tree_test

import (
	"bytes"
	"testing"

	"github.com/catalog-audit/catalog-audit/internal/input/tree"
)

func TestKeyFollowsEveryByteAndNothingElse(t *testing.T) {
	hasher, seen := tree.NewHasher(), map[tree.Key]bool{}
	add := func(data []byte) {
		key := hasher.Key(data)
		if seen[key] || key != hasher.Key(bytes.Clone(data)) {
			t.Fatalf("the key of %x is taken, or is not that of its copy", data)
		}
		seen[key] = true
	}
	for size := range 300 {
		data := make([]byte, size)
		add(data)
		for i := range data {
			data[i] = 1
			add(data)
			data[i] = 0
		}
	}
}

func TestTableKeepsTheFirstValue(t *testing.T) {
	var table tree.Table[string, int]
	_, early := table.Load("a")
	first, second := table.Keep("a", 1), table.Keep("a", 2)
	if kept, found := table.Load("a"); early || !found || first != 1 || second != 1 || kept != 1 {
		t.Errorf("got %t, %d, %d, then %d and %t", early, first, second, kept, found)
	}
}
