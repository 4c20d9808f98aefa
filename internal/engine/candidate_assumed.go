package engine

import (
	"context"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/repository"
	"github.com/catalog-audit/catalog-audit/pkg/graph"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// assumeHead names the bundle that a candidate with no edge is taken to replace, if any.
func (j *job) assumeHead(channel, name string) string {
	head := j.subject.Head(channel)
	if head != "" {
		j.assume(channel, result.Hop{From: head, To: name})
	}
	return head
}

func (j *job) assume(channel string, hop result.Hop) {
	j.subject.Assumed[hop] = true
	j.notices = append(j.notices, result.Problem{Kind: rule.AssumedEdge, Channel: channel, Bundle: hop.To, Message: hop.Assumption()})
}

// followGeneratedChain lets a candidate whose CSV only skips replace the head too, if
// the head got its own replaces when it was published. Otherwise every release in
// semver mode would seem to add a second head.
func (j *job) followGeneratedChain(ctx context.Context, c candidate, entries map[string]catalog.Entry) {
	name := c.content.Name
	if c.config != nil || repository.ModeIsSet(j.listed) || len(channelsHolding(j.listed, name)) > 0 {
		return
	}
	for _, channel := range sortedKeys(entries) {
		entry, head := entries[channel], j.listed.Head(channel)
		if entry.Replaces != "" || head == "" || slices.Contains(entry.Skips, head) || j.subject.Head(channel) == head ||
			!j.replacesWasGenerated(ctx, channel, head) {
			continue
		}
		hop := result.Hop{From: j.headWithout(channel, c), To: name}
		if slices.ContainsFunc(j.subject.Graph().Edges(), func(e graph.Edge) bool { return e.From == hop.From && e.To == hop.To }) && !j.subject.Assumed[hop] {
			j.notices = append(j.notices, result.Problem{
				Kind: rule.AssumedReplaces, Channel: channel, Bundle: name,
				Message: name + " declares no replaces, so it is assumed to replace " + hop.From + ", as in semver mode; in replaces mode it would be a second head",
			})
		} else {
			j.assume(channel, hop)
		}
		entry.Replaces = hop.From
		j.subject.Put(channel, entry)
	}
}

// headWithout names the highest entry of a channel below a candidate, which may be another candidate.
func (j *job) headWithout(channel string, c candidate) string {
	head := j.listed.Head(channel)
	for _, other := range j.run.candidates[j.listed.Name] {
		if other.version.LT(c.version) && slices.Contains(channelsHolding(j.subject.Package, other.content.Name), channel) {
			head = other.content.Name
		}
	}
	return head
}

// replacesWasGenerated reports a published entry that has a replaces, though its CSV only skips.
func (j *job) replacesWasGenerated(ctx context.Context, channel, name string) bool {
	replaces := slices.ContainsFunc(j.listed.Channels, func(c catalog.Channel) bool {
		return c.Name == channel && slices.ContainsFunc(c.Entries, func(e catalog.Entry) bool { return e.Name == name && e.Replaces != "" })
	})
	i := slices.IndexFunc(j.listed.Bundles, func(b catalog.Bundle) bool { return b.Name == name })
	if !replaces || i < 0 {
		return false
	}
	found := j.fetcher.Bundle(ctx, j.listed.Bundles[i])
	return found.Err == nil && found.Replaces == "" && (found.SkipRange != "" || len(found.Skips) > 0)
}
