package catalog

import "github.com/catalog-audit/catalog-audit/pkg/graph"

// Graph is the upgrade graph of the package.
func (p *Package) Graph() *graph.Graph {
	var bundles []graph.Bundle
	for _, b := range p.Bundles {
		bundles = append(bundles, graph.Bundle{
			Name: b.Name, Version: b.Version, Release: b.Release, Deprecated: b.Deprecation != "", Prohibited: b.Prohibited,
		})
	}
	var channels []graph.Channel
	for _, c := range p.Channels {
		channel := graph.Channel{Name: c.Name}
		for _, e := range c.Entries {
			channel.Entries = append(channel.Entries, graph.Entry(e.ChannelEntry))
		}
		channels = append(channels, channel)
	}
	return graph.New(bundles, channels)
}

// Head names a channel's head, or is empty if the channel has no entries.
func (p *Package) Head(channel string) string {
	return p.Graph().Routes(channel, graph.V1, func(_, _ string) graph.State { return graph.Open }).Head()
}
