package source

import (
	"regexp"
	"slices"

	"github.com/blang/semver/v4"

	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
)

// signOfPruning says what shows that a package once had a bundle, given by name or by version.
func signOfPruning(p *catalog.Package, name string) string {
	version, isVersion := versionIn(name)
	same := func(other string) bool {
		theirs, ok := versionIn(other)
		return other == name || isVersion && ok && stem(name) == "" && theirs.String() == version.String()
	}
	var covered string
	for _, c := range p.Channels {
		for _, e := range c.Entries {
			if e.Replaces != "" && same(e.Replaces) || slices.ContainsFunc(e.Skips, same) {
				return "it was pruned, or never published here, as " + e.Name + " still names it in channel " + c.Name
			}
			if isVersion && covered == "" && (stem(name) == "" || stem(name) == stem(e.Name)) && e.TakesIn(version) {
				covered = "it may have been pruned, as the skipRange of " + e.Name + " takes it in"
			}
		}
	}
	return covered
}

// bundleName splits widgets.v1.2.0, v1.2.0 and 1.2.0 into a stem and a version.
var bundleName = regexp.MustCompile(`^(?:(.*?)[.-])??v?(\d+\.\d+\.\d+.*)$`)

func versionIn(name string) (semver.Version, bool) {
	match := bundleName.FindStringSubmatch(name)
	if match == nil {
		return semver.Version{}, false
	}
	version, err := semver.Parse(match[2])
	return version, err == nil
}

func stem(name string) string {
	if match := bundleName.FindStringSubmatch(name); match != nil {
		return match[1]
	}
	return ""
}
