package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// childrenOf asks Linux, since libraries start credential helpers and give no way to stop them.
// On other systems it finds none.
func childrenOf(pid int) (children []int) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid)) // It fails only for a malformed pattern.
	for _, list := range lists {
		text, _ := os.ReadFile(list) // The thread may have ended.
		for word := range strings.FieldsSeq(string(text)) {
			if child, err := strconv.Atoi(word); err == nil {
				children = append(children, child)
			}
		}
	}
	return children
}

// descendantsOf leaves out the spared children, and theirs. A Process, unlike an ID, never comes to mean a later process.
func descendantsOf(pid int, spared []int) (all []*os.Process) {
	for _, child := range childrenOf(pid) {
		if process, err := os.FindProcess(child); err == nil && !slices.Contains(spared, child) {
			all = append(append(all, process), descendantsOf(child, nil)...)
		}
	}
	return all
}

func signalAll(processes []*os.Process, signal os.Signal) {
	for _, process := range processes {
		_ = process.Signal(signal) // It may have ended.
	}
}
