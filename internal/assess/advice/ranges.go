package advice

import (
	"fmt"
	"slices"
	"strings"

	"github.com/blang/semver/v4"
)

type rangeVersion struct {
	semver.Version
	passes, candidate bool
}

// widestRange covers the passing versions, which are in order, and no others.
func widestRange(versions []rangeVersion) string {
	// A range cannot tell apart versions that differ only in build metadata.
	for i, v := range versions {
		versions[i].passes = !slices.ContainsFunc(versions, func(twin rangeVersion) bool { return !twin.passes && twin.Equals(v.Version) })
	}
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
