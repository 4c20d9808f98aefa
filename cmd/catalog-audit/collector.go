package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// memoryBudget is what the program may use before garbage is collected in earnest.
const memoryBudget = 330 << 20

// leastRoom is what a large heap gets for its garbage, beside a quarter of its size.
const leastRoom = 140 << 20

// paceCollector spaces out garbage collections while the heap is small, which is
// most of an audit.
func paceCollector() {
	debug.SetGCPercent(800)
	limitMemory(memoryBudget)
}

// limitMemory raises the limit when the live heap needs more than the budget,
// where a fixed one would have the collector run without pause. A large heap gets a smaller share of room.
// The limit never falls again: that would cost collections, and the peak has been reached already.
func limitMemory(limit int64) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	used := int64(live[0].Value.Uint64())
	limit = max(limit, min(used*5/2, used*5/4+leastRoom))
	debug.SetMemoryLimit(limit)
	// The next collection frees this, and so calls again.
	runtime.AddCleanup(new([32]byte), limitMemory, limit)
}
