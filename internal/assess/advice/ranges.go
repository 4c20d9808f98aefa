package advice

import (
	"fmt"
	"slices"
	"strings"

	"github.com/blang/semver/v4"

	"github.com/catalog-audit/catalog-audit/internal/assess/triage"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/pkg/graph"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Ranges narrows each skipRange of a candidate that takes in a failing source.
func Ranges(listed *catalog.Package, decided *result.Package, name string, platform result.Platform, level result.FailOn) []result.RangeAdvice {
	var advice []result.RangeAdvice
	interpreter, origins := platform.Interpreter(decided.Findings), triage.OriginsOf(decided)
	inheritsFailure := func(e *result.Edge) bool {
		m := interpreter.Meaning(e)
		return slices.ContainsFunc(slices.Concat(m.Failing(result.FailOnRejected), m.Failing(level)), func(f *result.Finding) bool {
			origin := origins.Of(e, f)
			return !origin.Standing && origin.Release != name
		})
	}
	for _, channel := range listed.Channels {
		i := slices.IndexFunc(channel.Entries, func(e catalog.Entry) bool { return e.Name == name })
		if i < 0 || channel.Entries[i].SkipRange == "" {
			continue
		}
		passes, mendable, needed := map[string]bool{}, map[string]bool{}, false
		for _, e := range decided.Edges {
			if e.To == name && slices.Contains(e.Channels, channel.Name) && slices.Contains(e.Via, string(graph.SkipRange)) {
				fails := e.Fails || e.Verdict == result.Rejected
				passes[e.From], needed = !fails && e.Verdict != result.Unknown, needed || fails
				mendable[e.From] = !e.Unchecked() && !inheritsFailure(&e)
			}
		}
		narrower := result.RangeAdvice{Bundle: name, SkipRange: channel.Entries[i].SkipRange, Widest: rangeOver(decided, name, passes)}
		if narrower.Widest == "" {
			narrower.OnceMended = rangeOver(decided, name, mendable)
		}
		if needed && !slices.Contains(advice, narrower) {
			advice = append(advice, narrower)
		}
	}
	return advice
}

func rangeOver(p *result.Package, candidate string, sources map[string]bool) string {
	var versions []rangeVersion
	for _, b := range p.Bundles {
		if version, err := semver.Parse(b.Version); err == nil {
			versions = append(versions, rangeVersion{version, sources[b.Name], b.Name == candidate})
		}
	}
	return widestRange(versions)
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
