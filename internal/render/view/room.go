package view

import (
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/render"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// The report on a change is read in a CI log or a comment, and fits this many lines.
// A pass that loses data gets as many as a failure.
const (
	failingLines = 50
	passingLines = 20
)

// Room says how much of each part is shown.
type Room struct {
	// packages are told in full, each with so many causes, places of a cause, and rows of edges.
	packages, Causes, Places, Rows int
	// Items is for any other list.
	Items int
	// Asides are what was fixed, withdrawn or pruned. Without room, they are counted.
	Asides bool
	// Patches are those of the edits. Without room, a command stands for each.
	Patches bool
	// Longest cuts a text from the catalog, and if set, drops what only explains.
	Longest int
}

var FullRoom = Room{packages: DetailedPackages, Causes: ShownFindings, Places: 3, Rows: shownEdgeRows, Items: ShownItems, Asides: true, Patches: true}

// tighterRooms give up the least first. The causes are the last to go.
var TighterRooms = []Room{
	{packages: 4, Causes: 8, Places: 3, Rows: 8, Items: 5, Asides: true},
	{packages: 3, Causes: 6, Places: 3, Rows: 5, Items: 3, Asides: true},
	{packages: 3, Causes: 5, Places: 3, Rows: 4, Items: 3},
	{packages: 2, Causes: 4, Places: 3, Rows: 4, Items: 3},
	{packages: 3, Causes: 4, Places: 2, Items: 3},
	{packages: 2, Causes: 3, Places: 2, Items: 3},
	{packages: 1, Causes: 3, Places: 2, Items: 2},
	{packages: 1, Causes: 2, Places: 2, Items: 2, Longest: 200},
	{packages: 1, Causes: 1, Places: 1, Items: 1, Longest: 140},
	{Items: 3, Longest: 140},
	{Items: 1, Longest: 100},
}

// RoomsWithPatches come before the tighterRooms. They end early, as a patch is not worth hiding a second package for.
func RoomsWithPatches(r *result.Report) []Room {
	wide := lists.Filter(TighterRooms, func(one Room) bool { return len(r.Edits) > 0 && one.packages > 1 })
	return lists.Map(wide, func(one Room) Room { one.Patches = true; return one })
}

// Fitted lays the report on a change out in less and less room, until it fits its budget.
func Fitted(r *result.Report, style render.Style, rooms []Room, layOut func(Room) (string, error)) (text string, err error) {
	if style.All {
		return layOut(FullRoom)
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

func (r Room) Terse() bool { return r.Longest > 0 }

func (r Room) Cut(text string) string {
	if runes := []rune(text); r.Terse() && len(runes) > r.Longest {
		kept := string(runes[:r.Longest])
		if space := strings.LastIndexByte(kept, ' '); space > len(kept)/2 {
			kept = kept[:space+1]
		}
		return kept + "..."
	}
	return text
}

// Split parts the changed packages into those that are told in full, and the others.
func (r Room) Split(changed []*Package, style render.Style) (detailed, others []*Package) {
	changed = lists.Filter(changed, (*Package).hasNews)
	if style.All || len(changed) <= r.packages {
		return changed, nil
	}
	return changed[:r.packages], changed[r.packages:]
}
