package memo

import "testing"

func TestRecentForgetsOnlyWhenFull(t *testing.T) {
	var recent Recent[int, int]
	computed := 0
	get := func(key int) int { return recent.Get(key, func() int { computed++; return -key }) }
	for key := range mostRecent {
		get(key)
	}
	if get(1) != -1 || computed != mostRecent {
		t.Fatalf("%d keys took %d computations", mostRecent, computed)
	}
	if get(mostRecent); get(1) != -1 || len(recent.table.entries) != 2 {
		t.Errorf("it holds %d entries", len(recent.table.entries))
	}
}
