package policy

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/suggest"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Addition is what a change adds to a package's graph, before any edge is judged.
type Addition struct {
	// After also holds the bundles that only Before has, since clusters still run them.
	Before, After *catalog.Package
	// WaiverFile is where the package keeps its own waivers, if it can.
	WaiverFile string
	// IsNew reports whether the package is new in every release of OpenShift. If so, it also lists the packages that there were.
	IsNew func() (isNew bool, others []string)
}

// Misplaced lists, as problems, the new bundles to which no edge leads and the new channels that look mistyped.
// unpublishable means that the pipeline would refuse such a bundle, so that there is no changed graph to judge.
func (a Addition) Misplaced() (problems []result.Problem, unpublishable bool) {
	problems = a.mistypedChannels()
	for _, b := range a.After.Bundles {
		if was := a.Before.Bundle(b.Name); was != nil && !was.Candidate {
			continue
		}
		entries := a.After.Entries(b.Name)
		channels := slices.Sorted(maps.Keys(entries))
		if len(channels) == 0 || slices.ContainsFunc(channels, func(c string) bool { return a.After.Reached(entries[c]) }) {
			continue
		}
		channel := channels[max(0, slices.IndexFunc(channels, func(c string) bool { return !entries[c].Silent() }))]
		entry := entries[channel]
		problem := result.Problem{Kind: rule.NoUpgrade, Channel: channel, Bundle: b.Name, File: entry.File, Line: entry.Line}
		switch why := a.whyUnconnected(b, channel, entry); {
		case why != "":
			problem.Kind, problem.Message = rule.Unjudged, "no upgrade to "+b.Name+" was checked, as "+why
			unpublishable = unpublishable || b.Placed && cmp.Or(a.After.Published, a.After).Holds(b.Name) &&
				slices.ContainsFunc(channels, sets.New(a.Before.ChannelNames()...).Has)
		case len(a.Before.Bundles) == 0 && !b.Candidate, a.toldOf(b.Name, problems):
			continue
		default:
			problem.Message = "no upgrade leads to the new bundle " + b.Name + " in channel " + channel + ", so none was checked"
		}
		problems = append(problems, problem)
	}
	return problems, unpublishable
}

func (a Addition) toldOf(bundle string, problems []result.Problem) bool {
	return slices.ContainsFunc(problems, func(p result.Problem) bool { return p.Kind == rule.Unjudged && p.Bundle == bundle }) ||
		slices.ContainsFunc(a.After.Notices, func(n catalog.Notice) bool { return n.Kind == rule.NoUpgrade && n.Bundle == bundle })
}

// whyUnconnected says why a new bundle's replaces, skips and skipRange match no bundle. No other code
// decides that. It is empty for a bundle that rightly has no upgrade into it: one that declares none,
// the oldest of a pruned channel, or the first on a release of OpenShift.
func (a Addition) whyUnconnected(b catalog.Bundle, channel string, entry catalog.Entry) string {
	switch {
	case entry.Silent() || a.After.Followed(b.Name):
		return ""
	case len(a.Before.Bundles) > 0 || a.Before.Opaque():
		return a.describe(channel, entry)
	case !b.Placed || entry.Replaces == "":
		return ""
	}
	isNew, others := a.IsNew()
	if !isNew {
		return ""
	}
	hint := "."
	if near := suggest.Near(a.After.Name, slices.DeleteFunc(others, func(name string) bool { return name == a.After.Name })); len(near) > 0 {
		hint = "; did you mean " + strings.Join(near, " or ") + "?"
	}
	return fmt.Sprintf("it replaces %s, but the catalog has no package %s%s If this is its first bundle, take the replaces out", entry.Replaces, a.After.Name, hint)
}

// describe says why each edge of an entry matches no bundle.
func (a Addition) describe(channel string, entry catalog.Entry) string {
	var clauses []string
	switch {
	case entry.Replaces == entry.Name:
		clauses = append(clauses, "it replaces itself")
	case entry.Replaces != "":
		clauses = append(clauses, "it replaces "+entry.Replaces+", which the catalog lacks")
	}
	if len(entry.Skips) > 0 {
		clauses = append(clauses, "it skips "+lists.Some(entry.Skips)+", which the catalog lacks")
	}
	switch {
	case entry.SkipRange == "":
	case catalog.IsRange(entry.SkipRange):
		clauses = append(clauses, fmt.Sprintf("its skipRange %q takes in no other bundle of the catalog", entry.SkipRange))
	default:
		clauses = append(clauses, fmt.Sprintf("its skipRange %q is not a range that OLM reads", entry.SkipRange))
	}
	text := strings.Join(clauses, ", and ")
	digits := func(name string) string {
		return strings.Join(strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsDigit(r) }), "")
	}
	sameNumber := lists.Filter(a.Before.BundleNames(), func(name string) bool { return digits(name) == digits(entry.Replaces) })
	if near := suggest.Near(entry.Replaces, sameNumber); entry.Replaces != "" && len(near) > 0 {
		return text + "; did you mean " + near[0] + "?"
	}
	if head := a.Before.Head(channel); head != "" {
		text += "; the head of " + channel + " is " + head
	}
	return text
}

func (a Addition) mistypedChannels() (problems []result.Problem) {
	// A new channel that takes the place of a removed one is a rename, so compare only with the channels that remain.
	kept := lists.Filter(a.Before.ChannelNames(), sets.New(a.After.ChannelNames()...).Has)
	for _, channel := range a.After.Channels {
		doubt := DoubtChannel(channel.Name, kept)
		if doubt == "" {
			continue
		}
		problem := result.Problem{Kind: rule.NewChannel, Channel: channel.Name, Bundle: a.After.Head(channel.Name), Message: doubt}
		reached := slices.ContainsFunc(channel.Entries, func(entry catalog.Entry) bool {
			return a.Before.Holds(entry.Name) || a.Before.Reached(entry)
		})
		if !reached {
			problem.Kind = rule.Unjudged
			problem.Message = fmt.Sprintf("no upgrade from a published bundle to %s was checked, as %s If not, name a bundle that it replaces, or add a waiver with rule %s and to %[1]s",
				problem.Bundle, doubt, rule.Unjudged)
			if a.WaiverFile != "" {
				problem.Message += ", in " + a.WaiverFile
			}
		}
		problems = append(problems, problem)
	}
	return problems
}

// Removed lists, as problems, a package that is gone, and the channels that a package has lost.
func Removed(before, after *catalog.Package) (problems []result.Problem) {
	if len(after.Bundles) == 0 && len(before.Bundles) > 0 {
		problems = append(problems, result.Problem{Kind: rule.PackageRemoved, Message: "the package " + before.Name + " is gone, so its users get no further upgrade"})
	}
	for _, name := range before.ChannelNames() {
		if !slices.Contains(after.ChannelNames(), name) {
			problems = append(problems, result.Problem{
				Kind: rule.ChannelRemoved, Channel: name, Message: "channel " + name + " is gone, so its subscribers get no upgrade until they switch to another",
			})
		}
	}
	return problems
}

// channelVersion matches the version in a channel's name, as in stable-v1.x or beta2.
var channelVersion = regexp.MustCompile(`[-_.]?v?\d+(\.\d+)*(\.[xyz])?`)

// DoubtChannel returns a question for the user if a new channel's name looks like a misspelling of a known one, and otherwise
// "". A name that differs only in its version, as stable-v2 does from stable-v1, is taken to be meant.
func DoubtChannel(channel string, known []string) string {
	stem := func(name string) string { return channelVersion.ReplaceAllString(name, "") }
	digits := func(name string) string {
		return strings.Join(strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsDigit(r) }), ".")
	}
	if slices.ContainsFunc(known, func(other string) bool {
		return other == channel || stem(other) == stem(channel) && digits(other) != digits(channel)
	}) {
		return ""
	}
	meant := lists.Filter(suggest.Near(channel, known), func(other string) bool {
		return len(other) <= len(channel)+2 && channel != "un"+other && other != "un"+channel
	})
	if len(meant) == 0 {
		return ""
	}
	return fmt.Sprintf("channel %s is new; did you mean %s?", channel, strings.Join(meant, " or "))
}
