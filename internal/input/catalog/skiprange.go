package catalog

import "github.com/blang/semver/v4"

// TakesIn reports whether the entry's skipRange is valid, and holds a version.
func (e Entry) TakesIn(version semver.Version) (holds bool) {
	defer func() { _ = recover() }() // the library panics on a range with an empty part
	inRange, err := semver.ParseRange(e.SkipRange)
	return err == nil && inRange(version)
}

// IsRange reports whether OLM can read a skipRange.
func IsRange(text string) (valid bool) {
	defer func() { _ = recover() }() // as in TakesIn
	_, err := semver.ParseRange(text)
	return err == nil
}
