// Package controller names the release of OLM v1's operator-controller that the tests of
// e2e/olm run. It is a module of its own, as that release needs older Kubernetes libraries
// than classic OLM does. The Makefile builds the program from it.
package controller
