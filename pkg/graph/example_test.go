package graph_test

import (
	"fmt"

	"github.com/catalog-audit/catalog-audit/pkg/graph"
)

func widgets() *graph.Graph {
	return graph.New(
		[]graph.Bundle{
			{Name: "widgets.v1", Version: "1.0.0"},
			{Name: "widgets.v2", Version: "2.0.0"},
			{Name: "widgets.v3", Version: "3.0.0"},
		},
		[]graph.Channel{{Name: "stable", Entries: []graph.Entry{
			{Name: "widgets.v1"},
			{Name: "widgets.v2", Replaces: "widgets.v1"},
			{Name: "widgets.v3", Replaces: "widgets.v2", SkipRange: "<3.0.0"},
		}}},
	)
}

func ExampleGraph_Edges() {
	for _, e := range widgets().Edges() {
		fmt.Println(e.From, e.To, e.Channels, e.Via)
	}
	// Output:
	// widgets.v1 widgets.v2 [stable] [replaces]
	// widgets.v1 widgets.v3 [stable] [skipRange]
	// widgets.v2 widgets.v3 [stable] [replaces skipRange]
}

func ExampleGraph_Routes() {
	routes := widgets().Routes("stable", graph.V1, func(from, to string) graph.State {
		if from == "widgets.v1" && to == "widgets.v3" {
			return graph.Blocked
		}
		return graph.Open
	})
	if hop, stuck := routes.Obstacle("widgets.v1"); stuck {
		fmt.Println("OLM stops at", hop.From, "to", hop.To)
	}
	if path, ok := routes.Path("widgets.v1"); ok {
		fmt.Println("pin in turn:", path[1:])
	}
	// Output:
	// OLM stops at widgets.v1 to widgets.v3
	// pin in turn: [widgets.v2 widgets.v3]
}

func ExampleGraph_Problems() {
	g := graph.New(
		[]graph.Bundle{{Name: "widgets.v2", Version: "2.0.0"}},
		[]graph.Channel{{Name: "stable", Entries: []graph.Entry{{Name: "widgets.v2", SkipRange: "^1.4"}}}},
	)
	for _, p := range g.Problems() {
		fmt.Println(p.Message)
	}
	// Output:
	// the skipRange "^1.4" of widgets.v2 in channel stable is invalid, so opm serve refuses the whole catalog; write ">=1.4.0 <2.0.0"
}
