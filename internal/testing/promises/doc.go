// Package promises holds the seeded tests that run whole commands on generated
// catalogs: that the commands agree, and that a pass means checked.
package promises
