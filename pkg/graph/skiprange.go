package graph

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/blang/semver/v4"
)

// rangeMatcher finds the nodes in a skipRange, once for each distinct range.
type rangeMatcher struct {
	nodes []node
	known map[string]rangeMatch
}

type rangeMatch struct {
	nodes   []int
	invalid bool
}

func (m rangeMatcher) match(text string) rangeMatch {
	match, ok := m.known[text]
	if !ok && text != "" {
		match = matchRange(text, m.nodes)
		m.known[text] = match
	}
	return match
}

func matchRange(text string, nodes []node) (match rangeMatch) {
	// The library accepts an empty alternative, as in "a || || b", and panics on reaching it.
	defer func() {
		if recover() != nil {
			match = rangeMatch{invalid: true}
		}
	}()
	contains, err := semver.ParseRange(text)
	if err != nil {
		return rangeMatch{invalid: true}
	}
	for i, n := range nodes {
		if n.version != nil && contains(*n.version) {
			match.nodes = append(match.nodes, i)
		}
	}
	return match
}

// looseBound matches one bound as other range syntaxes write it. The groups are
// the operator, the version's numbers, and any prerelease or build suffix.
var looseBound = regexp.MustCompile(`([<>!]=?|==?|[~^])?\s*[vV]?(\d+(?:\.\d+){0,2})([-+][0-9A-Za-z.+-]+)?`)

// rangeAdvice says what to write in place of an invalid range.
func rangeAdvice(text string) string {
	if repaired, ok := repairRange(text); ok {
		return fmt.Sprintf("write %q", repaired)
	}
	return `write full versions with spaces between the bounds, as in ">=1.2.0 <1.3.0"`
}

// repairRange rewrites commas, quotes, "v" prefixes, short versions, "~" and "^".
func repairRange(text string) (string, bool) {
	var alternatives []string
	for alternative := range strings.SplitSeq(text, "||") {
		if strings.Trim(looseBound.ReplaceAllString(alternative, ""), " \t\r\n,'\"") != "" {
			return "", false
		}
		var bounds []string
		for _, m := range looseBound.FindAllStringSubmatch(alternative, -1) {
			bound, ok := repairBound(m[1], m[2], m[3])
			if !ok {
				return "", false
			}
			bounds = append(bounds, bound)
		}
		if len(bounds) > 0 {
			alternatives = append(alternatives, strings.Join(bounds, " "))
		}
	}
	return strings.Join(alternatives, " || "), len(alternatives) > 0
}

func repairBound(operator, numbers, suffix string) (string, bool) {
	given := strings.Count(numbers, ".") + 1
	low, err := semver.Parse(numbers + strings.Repeat(".0", 3-given) + suffix)
	if err != nil {
		return "", false
	}
	var high semver.Version
	switch {
	case operator != "~" && operator != "^":
		return operator + low.String(), true
	case given == 1 || operator == "^" && low.Major > 0:
		high = semver.Version{Major: low.Major + 1}
	case given == 2 || operator == "~" || low.Minor > 0:
		high = semver.Version{Major: low.Major, Minor: low.Minor + 1}
	default:
		high = semver.Version{Patch: low.Patch + 1}
	}
	return fmt.Sprintf(">=%s <%s", low, high), true
}
