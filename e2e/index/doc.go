// Package index holds the graphs that are built from bundle folders to those of
// operator-registry's own index builder. That keeps its index in SQLite, and so needs cgo.
package index
