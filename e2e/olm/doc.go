// Package olm holds the program's verdicts to a running classic OLM, and to a running
// OLM v1. It is a module of its own, so that nothing else inherits them.
package olm
