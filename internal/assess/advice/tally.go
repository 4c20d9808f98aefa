package advice

import (
	"cmp"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/gate/release"
)

// subject is something that an edit mends or breaks, in the parts of a phrase: "the" noun link bundle rest, as in
// "the upgrade from widgets.v1 to widgets.v2". A report lists such phrases under "It mends:" or "It would break:".
type subject struct{ noun, link, bundle, rest string }

func upgradeFrom(bundle, rest string) subject { return subject{"upgrade", " from ", bundle, rest} }

func routeFrom(bundle, channel string) subject {
	return subject{"route", " from ", bundle, " to the head of channel " + channel}
}

// tally has, for each subject, the releases of OpenShift on which an edit mends it, or breaks it.
type tally map[subject][]string

func (t tally) add(s subject, releases ...string) { t[s] = append(t[s], releases...) }

// phrases gives one phrase for all subjects that differ only in their bundle, and names every one of those bundles.
// It names the releases too, unless a subject has as many as there are targets.
func (t tally) phrases(targets int) []string {
	bundles := map[subject][]string{}
	for s, releases := range t {
		if releases = slices.Compact(slices.SortedFunc(slices.Values(releases), release.Compare)); len(releases) < targets {
			s.rest += ", on OpenShift " + release.Words(releases)
		}
		shared := subject{s.noun, s.link, "", s.rest}
		bundles[shared] = append(bundles[shared], s.bundle)
	}
	var phrases []string
	for s, names := range bundles {
		if len(names) > 1 {
			s.noun += "s"
		}
		phrases = append(phrases, "the "+s.noun+s.link+allOf(names)+s.rest)
	}
	slices.Sort(phrases)
	return phrases
}

// allOf writes "a, b and c". Names that end in a version, as widgets.v1.10.0 does, come in the order of those versions.
func allOf(names []string) string {
	version := func(name string) string { return strings.TrimPrefix(name[strings.LastIndex(name, ".v")+1:], "v") }
	names = slices.SortedFunc(slices.Values(names), func(a, b string) int {
		return cmp.Or(compareVersions(version(a), version(b)), cmp.Compare(a, b))
	})
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return strings.Join(names, "")
}
