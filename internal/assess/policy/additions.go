package policy

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/suggest"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Misplaced lists, as problems, the new channels of a published package that look
// mistyped, and its new bundles to which no edge leads.
func (p Policy) Misplaced(pkg *result.Package) []result.Problem {
	if p.Baseline == nil || len(p.Baseline.Bundles) == 0 {
		return nil
	}
	published := sets.New(lists.Map(p.Baseline.Bundles, func(b result.Bundle) string { return b.Name })...)
	problems := p.mistypedChannels(pkg, published)
	// These bundles are published, have an edge into them, or are told of already.
	settled := published.Clone()
	for i := range pkg.Edges {
		settled.Insert(pkg.Edges[i].To)
	}
	for _, told := range slices.Concat(pkg.Problems, problems) {
		if told.Kind == rule.NoUpgrade || told.Kind == rule.Unjudged && told.Channel != "" {
			settled.Insert(told.Bundle)
		}
	}
	return append(problems, p.unconnected(pkg, settled)...)
}

func (p Policy) mistypedChannels(pkg *result.Package, published sets.Set[string]) (problems []result.Problem) {
	// One that takes the place of a channel is a rename.
	kept := lists.Filter(channelNames(p.Baseline.Channels), sets.New(channelNames(pkg.Channels)...).Has)
	for _, channel := range pkg.Channels {
		doubt := DoubtChannel(channel.Name, kept)
		told := slices.ContainsFunc(pkg.Problems, func(told result.Problem) bool { return told.Kind == rule.NewChannel && told.Channel == channel.Name })
		if doubt == "" || told {
			continue
		}
		problem := result.Problem{Kind: rule.NewChannel, Channel: channel.Name, Bundle: channel.Head, Message: doubt}
		reached := slices.ContainsFunc(channel.Entries, func(entry result.Entry) bool {
			return published.Has(entry.Bundle) || slices.ContainsFunc(pkg.Edges, func(e result.Edge) bool { return e.To == entry.Bundle && published.Has(e.From) })
		})
		if !reached {
			problem.Kind = rule.Unjudged
			problem.Message = fmt.Sprintf("no upgrade from a published bundle to %s was checked, as %s If not, name a bundle that it replaces, or add a waiver with rule %s and to %[1]s",
				channel.Head, doubt, rule.Unjudged)
		}
		problems = append(problems, problem)
	}
	return problems
}

func channelNames(channels []result.Channel) []string {
	return lists.Map(channels, func(c result.Channel) string { return c.Name })
}

// channelVersion matches the version in a channel's name, as in stable-v1.x or beta2.
var channelVersion = regexp.MustCompile(`[-_.]?v?\d+(\.\d+)*(\.[xyz])?`)

// DoubtChannel asks whether a new channel is a misspelling of a known one, or is
// empty. One that differs only in its version is the next of a series.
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

func (p Policy) unconnected(pkg *result.Package, settled sets.Set[string]) (problems []result.Problem) {
	for _, channel := range pkg.Channels {
		for _, entry := range channel.Entries {
			if settled.Has(entry.Bundle) {
				continue
			}
			settled.Insert(entry.Bundle)
			kind, message := rule.NoUpgrade, "no upgrade leads to the new bundle "+entry.Bundle+" in channel "+channel.Name+", so none was checked"
			if i := slices.IndexFunc(pkg.Dangling, func(d result.Dangling) bool { return d.Bundle == entry.Bundle }); i >= 0 {
				message += ": it " + pkg.Dangling[i].Via + " " + pkg.Dangling[i].Name + ", which the catalog lacks"
				// The tail of a pruned channel does so too, and between two saved reports a release may have come and gone.
				if entry.Bundle == channel.Head && p.Baseline.Scope != nil && !slices.ContainsFunc(pkg.Problems, func(p result.Problem) bool { return p.Kind == rule.Unjudged }) {
					kind = rule.Unjudged
				}
			}
			problems = append(problems, result.Problem{Kind: kind, Channel: channel.Name, Bundle: entry.Bundle, Message: message})
		}
	}
	return problems
}
