package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/assess/policy"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/suggest"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/pkg/graph"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// checkEdges refuses a candidate that is meant to have an upgrade into it and
// has none, since the run would pass with nothing checked. The first bundle of
// a package or a channel rightly has none.
func (j *job) checkEdges(c candidate, entries map[string]catalog.Entry) error {
	name, g := c.content.Name, j.subject.Graph()
	arrives := slices.ContainsFunc(g.Edges(), func(e graph.Edge) bool { return e.To == name })
	for _, channel := range sortedKeys(entries) {
		if declared := j.describeEdges(entries[channel], g); !arrives && declared != "" {
			return errors.New("nothing would be checked, as " + declared)
		}
	}
	for _, channel := range sortedKeys(entries) {
		doubt := policy.DoubtChannel(channel, j.listed.ChannelNames())
		if doubt == "" {
			continue
		}
		if !arrives {
			return fmt.Errorf("nothing would be checked, as %s If not, name the bundle that it follows with --replaces", doubt)
		}
		j.notify(result.Problem{Kind: rule.NewChannel, Channel: channel, Bundle: name, Message: doubt})
	}
	if !arrives {
		message := "no bundle of the catalog upgrades to " + name + ", so no upgrade to it was checked; name one with --replaces"
		if known := j.listed.ChannelNames(); len(known) > 0 && !slices.ContainsFunc(known, func(channel string) bool { return entries[channel].Name != "" }) {
			message += fmt.Sprintf(". It would start a new channel (%s); to put it in %s, use --candidate-channel", nameSome(sortedKeys(entries)), nameSome(known))
		}
		j.notify(result.Problem{Kind: rule.NoUpgrade, Bundle: name, Message: message})
	}
	return nil
}

// notify adds a remark on a candidate to the report, and warns of it.
func (j *job) notify(notice result.Problem) {
	j.notices = append(j.notices, notice)
	j.run.sources.Warn(notice.Message)
}

// describeEdges says why an entry's edges match no bundle. It is empty if the
// entry declares none.
func (j *job) describeEdges(entry catalog.Entry, g *graph.Graph) string {
	named := lists.Filter(append([]string{entry.Replaces}, entry.Skips...), func(name string) bool { return name != "" })
	if len(named) == 0 && entry.SkipRange == "" {
		return ""
	}
	if len(j.listed.Bundles) == 0 {
		return j.describeNewPackage(named, entry.SkipRange)
	}
	published := lists.Filter(lists.Map(j.subject.Bundles, func(b catalog.Bundle) string { return b.Name }), func(name string) bool { return name != entry.Name })
	var clauses []string
	switch {
	case entry.Replaces == entry.Name:
		clauses = append(clauses, "it replaces itself")
	case entry.Replaces != "":
		clauses = append(clauses, fmt.Sprintf("it replaces %s, which the catalog lacks", entry.Replaces))
	}
	if len(entry.Skips) > 0 {
		clauses = append(clauses, fmt.Sprintf("it skips %s, which the catalog lacks", nameSome(entry.Skips)))
	}
	invalid := slices.IndexFunc(g.Problems(), func(p graph.Problem) bool { return p.Bundle == entry.Name && p.Kind == "invalid-range" })
	switch {
	case invalid >= 0:
		return strings.Join(append(clauses, g.Problems()[invalid].Message), ", and ")
	case entry.SkipRange != "":
		clauses = append(clauses, fmt.Sprintf("its skipRange %q takes in no other bundle of the catalog", entry.SkipRange))
	}
	hint := "; name a bundle with --replaces"
	if len(named) > 0 {
		hint = cmp.Or(suggest.Hint(named[0], published), hint)
	}
	return strings.Join(clauses, ", and ") + hint
}

func (j *job) describeNewPackage(named []string, skipRange string) string {
	pkg, all := j.listed.Name, j.run.catalog.Names()
	for _, other := range all {
		if slices.ContainsFunc(named, func(name string) bool { return slices.Contains(j.run.catalog.BundleNames(other), name) }) {
			return fmt.Sprintf("its package is %s, but it replaces a bundle of %s", pkg, other)
		}
	}
	text := fmt.Sprintf("it upgrades from %s, but the catalog has no package %s", cmp.Or(nameSome(named), fmt.Sprintf("%q", skipRange)), pkg)
	if near := suggest.Near(pkg, all); len(near) > 0 {
		return text + "; did you mean " + strings.Join(near, " or ") + "?"
	}
	return text + "; check the catalog, or take the edge out if this is the first release"
}
