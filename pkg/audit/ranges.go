package audit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/blang/semver/v4"

	"github.com/catalog-audit/catalog-audit/pkg/crdcheck"
	"github.com/catalog-audit/catalog-audit/pkg/report"
)

// adviseRanges narrows each skipRange of a candidate that takes in a failing source.
func (j *job) adviseRanges(result *report.Package, name string) []report.RangeAdvice {
	fails, passes := map[string]bool{}, map[string]bool{}
	for _, e := range result.Edges {
		if e.To == name {
			fails[e.From] = e.Fails || e.Verdict == crdcheck.Rejected
			passes[e.From] = !fails[e.From] && e.Verdict != crdcheck.Unknown
		}
	}
	var ranges []string
	for _, channel := range j.Channels {
		for _, entry := range channel.Entries {
			if entry.Name == name {
				ranges = append(ranges, entry.SkipRange)
			}
		}
	}
	var advice []report.RangeAdvice
	for _, text := range sortedSet(ranges) {
		within, err := semver.ParseRange(text)
		if err != nil {
			continue
		}
		var versions []rangeVersion
		needed := false
		for _, b := range result.Bundles {
			if version, err := semver.Parse(b.Version); err == nil {
				needed = needed || within(version) && fails[b.Name]
				versions = append(versions, rangeVersion{version, within(version) && passes[b.Name], b.Name == name})
			}
		}
		if needed {
			advice = append(advice, report.RangeAdvice{Bundle: name, SkipRange: text, Widest: widestRange(versions)})
		}
	}
	return advice
}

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
