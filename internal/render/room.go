package render

import (
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// The report on a change is read in a CI log or a comment, and fits this many lines.
// A pass that loses data gets as many as a failure.
const (
	failingLines = 50
	passingLines = 20
)

// room says how much of each part is shown.
type room struct {
	// packages are told in full, each with so many causes, places of a cause, and rows of edges.
	packages, causes, places, rows int
	// items is for any other list.
	items int
	// asides are what was fixed, withdrawn or pruned. Without room, they are counted.
	asides bool
	// patches are those of the edits. Without room, a command stands for each.
	patches bool
	// longest cuts a text from the catalog, and if set, drops what only explains.
	longest int
}

var fullRoom = room{packages: detailedPackages, causes: shownFindings, places: 3, rows: shownEdgeRows, items: shownItems, asides: true, patches: true}

// tighterRooms give up the least first. The causes are the last to go.
var tighterRooms = []room{
	{packages: 4, causes: 8, places: 3, rows: 8, items: 5, asides: true},
	{packages: 3, causes: 6, places: 3, rows: 5, items: 3, asides: true},
	{packages: 3, causes: 5, places: 3, rows: 4, items: 3},
	{packages: 2, causes: 4, places: 3, rows: 4, items: 3},
	{packages: 3, causes: 4, places: 2, items: 3},
	{packages: 2, causes: 3, places: 2, items: 3},
	{packages: 1, causes: 3, places: 2, items: 2},
	{packages: 1, causes: 2, places: 2, items: 2, longest: 200},
	{packages: 1, causes: 1, places: 1, items: 1, longest: 140},
	{items: 3, longest: 140},
	{items: 1, longest: 100},
}

// roomsWithPatches come before the tighterRooms. They end early, as a patch is not worth hiding a second package for.
func roomsWithPatches(r *result.Report) []room {
	wide := lists.Filter(tighterRooms, func(one room) bool { return len(r.Edits) > 0 && one.packages > 1 })
	return lists.Map(wide, func(one room) room { one.patches = true; return one })
}

// fitted lays the report on a change out in less and less room, until it fits its budget.
func fitted(r *result.Report, style Style, rooms []room, layOut func(room) (string, error)) (text string, err error) {
	if style.All {
		return layOut(fullRoom)
	}
	budget := failingLines
	if r.Summary.Outcome == result.Pass && DataLoss(r) == "" {
		budget = passingLines
	}
	for _, room := range rooms {
		text, err = layOut(room)
		if err != nil || strings.Count(text, "\n") <= budget {
			break
		}
	}
	return text, err
}

func (r room) terse() bool { return r.longest > 0 }

func (r room) cut(text string) string {
	if runes := []rune(text); r.terse() && len(runes) > r.longest {
		kept := string(runes[:r.longest])
		if space := strings.LastIndexByte(kept, ' '); space > len(kept)/2 {
			kept = kept[:space+1]
		}
		return kept + "..."
	}
	return text
}

// split parts the changed packages into those that are told in full, and the others.
func (r room) split(changed []*packageView, style Style) (detailed, others []*packageView) {
	changed = lists.Filter(changed, (*packageView).hasNews)
	if style.All || len(changed) <= r.packages {
		return changed, nil
	}
	return changed[:r.packages], changed[r.packages:]
}
