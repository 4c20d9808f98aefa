package release

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// number is a release of OpenShift, without its z-stream.
type number struct{ major, minor int }

var numberPattern = regexp.MustCompile(`^v?([1-9])\.(0|[1-9]\d{0,2})$`)

func parseNumber(text string) (number, bool) {
	parts := numberPattern.FindStringSubmatch(strings.TrimSpace(text))
	if parts == nil {
		return number{}, false
	}
	major, _ := strconv.Atoi(parts[1]) // the pattern allows only digits
	minor, _ := strconv.Atoi(parts[2])
	return number{major, minor}, true
}

func (n number) String() string { return fmt.Sprintf("%d.%d", n.major, n.minor) }

func (n number) compare(other number) int {
	return cmp.Or(cmp.Compare(n.major, other.major), cmp.Compare(n.minor, other.minor))
}

// endsMajor reports whether no later release of n's major version is known.
func (n number) endsMajor() bool {
	return !slices.ContainsFunc(openShift, func(row openShiftRow) bool {
		other, _ := parseNumber(row.name)
		return other.major == n.major && other.minor > n.minor
	})
}

// Compare orders two releases of OpenShift. Any other text comes first.
func Compare(a, b string) int {
	x, _ := parseNumber(a)
	y, _ := parseNumber(b)
	return x.compare(y)
}

// TooOld reports whether a release comes before the first that is known.
func TooOld(release string) bool { return Compare(release, openShift[0].name) < 0 }

// ParseOpenShift lists, in order and once each, the releases that texts such as
// "4.18", "4.18-4.22" and "4.16,4.18" name.
func ParseOpenShift(texts ...string) ([]string, error) {
	var all []string
	for _, text := range texts {
		for item := range strings.SplitSeq(text, ",") {
			releases, err := parseRange(item)
			if err != nil {
				return nil, err
			}
			all = append(all, releases...)
		}
	}
	slices.SortFunc(all, Compare)
	return slices.Compact(all), nil
}

func parseRange(text string) ([]string, error) {
	from, to, isRange := strings.Cut(text, "-")
	if !isRange {
		to = from
	}
	first, firstOK := parseNumber(from)
	last, lastOK := parseNumber(to)
	oldest, newest := openShift[0].name, openShift[len(openShift)-1].name
	switch {
	case !firstOK || !lastOK:
		return nil, fmt.Errorf("%q is not an OpenShift release such as %s, or a range such as %s-%[2]s", text, newest, oldest)
	case first.compare(last) > 0:
		return nil, fmt.Errorf("the OpenShift range %s runs backwards; write %s-%s", text, last, first)
	case TooOld(from):
		return nil, fmt.Errorf("OpenShift %s is older than %s, the first release that is known; use --olm v0 with --kube-version", first, oldest)
	}
	var releases []string
	for n := first; n.compare(last) <= 0; n.minor++ {
		releases = append(releases, n.String())
		// Nothing says how many more releases a major version will have.
		if n.major < last.major && n.endsMajor() {
			n = number{n.major + 1, -1}
		}
	}
	return releases, nil
}

// Between lists the releases through which a cluster passes on its way from one to another, each under one name.
func Between(from, to string) []string {
	all, _ := ParseOpenShift(from + "-" + to) // None lie between two that make no range.
	all = slices.DeleteFunc(all, func(name string) bool { return mainName(name) == mainName(from) || mainName(name) == mainName(to) })
	return slices.CompactFunc(all, func(a, b string) bool { return mainName(a) == mainName(b) })
}

func mainName(release string) string { return cmp.Or(secondNames[release], release) }

// Words names releases that are in order, with neighbours as a range: "4.16, 4.18-4.20".
func Words(releases []string) string {
	var parts []string
	for start, end := 0, 0; start < len(releases); start = end {
		for end = start + 1; end < len(releases) && follows(releases[end-1], releases[end]); {
			end++
		}
		part := releases[start]
		if end-start > 1 {
			part += "-" + releases[end-1]
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ", ")
}

func follows(a, b string) bool {
	n, ok := parseNumber(a)
	return ok && b == number{n.major, n.minor + 1}.String() || secondNames[a] == b
}

// Nearest picks from releases, which are in order, the latest that is not after
// the wanted one, or else the first. With none wanted, it picks the last.
func Nearest(releases []string, wanted string) string {
	for _, name := range slices.Backward(releases) {
		if wanted == "" || Compare(name, wanted) <= 0 {
			return name
		}
	}
	if len(releases) == 0 {
		return ""
	}
	return releases[0]
}

// Bars reports whether a bundle's olm.maxOpenShiftVersion keeps a cluster from reaching a release.
func Bars(maximum, release string) bool {
	order, readable := compareMaximum(maximum, release)
	return !readable || order < 0
}

// HoldsBack reports whether a bundle's olm.maxOpenShiftVersion keeps a cluster on a
// release from being upgraded. One that OLM cannot read does so everywhere.
func HoldsBack(maximum, release string) (holds, readable bool) {
	order, readable := compareMaximum(maximum, release)
	return !readable || order <= 0, readable
}

// compareMaximum takes no maximum to be above every release.
func compareMaximum(maximum, release string) (order int, readable bool) {
	if maximum == "" {
		return 1, true
	}
	if strings.Count(maximum, ".") == 2 {
		maximum = strings.TrimSuffix(maximum, ".0")
	}
	if !strings.Contains(maximum, ".") {
		maximum += ".0"
	}
	n, readable := parseNumber(maximum)
	return Compare(mainName(n.String()), mainName(release)), readable
}
