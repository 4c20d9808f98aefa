// Package bench measures the built program against its targets for speed and
// memory. Run it with make bench.
package bench
