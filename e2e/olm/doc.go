// Package olm holds the program's verdicts to a running classic OLM, and to Helm
// as OLM v1 uses it. It is a module of its own, so that nothing else inherits them.
package olm
