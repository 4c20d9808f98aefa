// Package e2e holds the audit's verdicts and witnesses to a real apiextensions
// API server with etcd, both run in process on loopback. It is a module of its
// own, so that users of the library do not inherit etcd.
package e2e
