package advice

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/blang/semver/v4"
	"k8s.io/apimachinery/pkg/util/sets"
)

type rangeVersion struct {
	semver.Version
	passes, candidate bool
}

// rangeOver gives a skipRange for the bundle target that matches the bundles in
// sources, and no others. versions has every bundle's version, by name.
func rangeOver(versions map[string]string, target string, sources sets.Set[string]) string {
	return widestRange(ordered(versions, target, sources))
}

func ordered(versions map[string]string, target string, sources sets.Set[string]) (all []rangeVersion) {
	for _, name := range slices.Sorted(maps.Keys(versions)) {
		if version, err := semver.Parse(versions[name]); err == nil {
			all = append(all, rangeVersion{version, sources.Has(name), name == target})
		}
	}
	slices.SortStableFunc(all, func(a, b rangeVersion) int { return a.Compare(b.Version) })
	// A range cannot tell apart versions that differ only in build metadata.
	for i, v := range all {
		all[i].passes = !slices.ContainsFunc(all, func(twin rangeVersion) bool { return !twin.passes && twin.Equals(v.Version) })
	}
	return all
}

// widestRange covers the passing versions, which are in order, and no others.
func widestRange(versions []rangeVersion) string {
	var parts []string
	for start := 0; start < len(versions); start++ {
		if !versions[start].passes {
			continue
		}
		end := start
		for end+1 < len(versions) && versions[end+1].passes {
			end++
		}
		part := fmt.Sprintf(">=%s <=%s", versions[start], versions[end])
		if end+1 < len(versions) && versions[end+1].candidate {
			part = fmt.Sprintf(">=%s <%s", versions[start], versions[end+1])
		} else if start == end {
			part = "=" + versions[start].String()
		}
		parts, start = append(parts, part), end
	}
	return strings.Join(parts, " || ")
}

var (
	lowerBound = regexp.MustCompile(`>=?\s*(\S+)`)
	upperBound = regexp.MustCompile(`<=?\s*\S+`)
)

// narrowedRange cuts the versions that do not pass out of a valid range. It keeps the
// author's own bounds, as clusters may run versions that the catalog has pruned.
func narrowedRange(text string, versions []rangeVersion) string {
	var parts []string
	for part := range strings.SplitSeq(text, "||") {
		takesIn, err := semver.ParseRange(part)
		if err != nil {
			return text
		}
		// rest is what lies above the last cut, and wanted says that a cluster may be on it.
		rest, wanted := part, true
		for i, v := range versions {
			switch {
			case !takesIn(v.Version):
			case v.passes && !wanted:
				rest, wanted = ">="+v.String()+" "+lowerBound.ReplaceAllString(part, ""), true
			case !v.passes && wanted:
				if i == 0 && reachesBelow(part, v.Version) || slices.ContainsFunc(versions[:i], func(lower rangeVersion) bool { return takesIn(lower.Version) }) {
					parts = append(parts, upperBound.ReplaceAllString(rest, "")+" <"+v.String())
				}
				wanted = false
			}
		}
		if wanted {
			parts = append(parts, rest)
		}
	}
	return strings.Join(strings.Fields(strings.Join(parts, " || ")), " ")
}

func reachesBelow(part string, lowest semver.Version) bool {
	bound := lowerBound.FindStringSubmatch(part)
	if bound == nil {
		return upperBound.MatchString(part)
	}
	version, err := semver.Parse(bound[1])
	return err != nil || version.LT(lowest) // a wildcard does not parse
}
