// Package crdcheck judges an upgrade from one set of CRDs to another at the
// three gates that can stop it: OLM v1's preflight, the API server, and classic
// OLM. The first two verdicts come from the enforcers' own code.
//
// The package reads no files and uses no network.
package crdcheck
