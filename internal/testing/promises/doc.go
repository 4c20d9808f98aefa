// Package promises holds the seeded tests that run whole commands on generated
// catalogs and clusters: that the commands agree, that a pass means checked, and that nothing leaks.
package promises
