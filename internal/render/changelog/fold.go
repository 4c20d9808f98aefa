package changelog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/sorting"
	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/crd/schemadiff"
)

func comparePaths(a, b schema.Path) int {
	return cmp.Or(sorting.TrueFirst(!inStatus(a), !inStatus(b)), slices.CompareFunc(a, b, func(a, b schema.Step) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), strings.Compare(a.Name, b.Name))
	}))
}

// folded is one note that holds for each of some fields in each of some places.
type folded struct {
	places, fields []schema.Path
	text           string
}

// fold joins the notes of one field, then the places where a field has the same
// note, and then the fields that have the same note in the same places.
func fold(notes []note) []folded {
	notes = slices.SortedStableFunc(slices.Values(notes), func(a, b note) int { return comparePaths(a.path, b.path) })
	notes = lists.Map(lists.Group(notes, func(n note) string {
		if strings.HasSuffix(n.text, closingQuote) {
			return n.path.String() + n.text // a rule's message needs a line of its own
		}
		return n.path.String()
	}), joinNotes)
	repeats := lists.Map(lists.Group(notes, func(n note) [2]string { return [2]string{n.path[lastField(n.path):].String(), n.text} }), joinPlaces)
	all := lists.Map(lists.Group(repeats, func(f folded) string { return fmt.Sprintf("%q %q", f.places, f.text) }), joinFields)
	// Notes with one or two paths are written in full, and share a line if they share a text.
	return lists.Map(lists.Group(all, func(f folded) string {
		if len(f.places)*len(f.fields) <= 2 && f.text != "" {
			return f.text
		}
		return fmt.Sprintf("%q %q", f.places, f.text)
	}), inFull)
}

// joinFields merges notes on several fields. A prefix that all the fields share
// moves to the end of each place.
func joinFields(group []folded) folded {
	fields := lists.Map(group, func(f folded) schema.Path { return f.fields[0] })
	var shared schema.Path
	if len(fields) > 1 {
		shared = commonAncestor(lists.Map(fields, func(p schema.Path) schema.Path { return p[:lastField(p)] }))
	}
	return folded{
		lists.Map(group[0].places, func(p schema.Path) schema.Path { return join(p, shared...) }),
		lists.Map(fields, func(p schema.Path) schema.Path { return p[len(shared):] }),
		group[0].text,
	}
}

func commonAncestor(paths []schema.Path) schema.Path {
	shared := paths[0]
	for _, path := range paths {
		shared = shared[:sharedPrefix(shared, path)]
	}
	return shared
}

// inFull gives whole paths and no places, unless that would be long.
func inFull(group []folded) folded {
	first := group[0]
	if len(first.places)*len(first.fields) > 2 && (len(first.places) > 1 || len(first.places[0]) > 0) {
		return first
	}
	full := folded{text: first.text}
	for _, f := range group {
		for _, place := range f.places {
			full.fields = append(full.fields, lists.Map(f.fields, func(field schema.Path) schema.Path { return join(place, field...) })...)
		}
	}
	slices.SortFunc(full.fields, comparePaths)
	return full
}

func joinNotes(notes []note) note {
	texts := lists.Map(lists.Group(notes, func(n note) string { return n.text }), func(same []note) string { return same[0].text })
	if slices.Contains(texts, nowChecked) {
		// That says already that unknown fields are no longer kept.
		texts = without(texts, []string{describe(&schemadiff.Change{Kind: schemadiff.UnknownFieldsPruned, NewNode: &schema.Node{}})})
	}
	return note{notes[0].path, strings.Join(texts, "; ")}
}

// lastField is the index of the last step that has a name, or 0.
func lastField(path schema.Path) int {
	for i, step := range slices.Backward(path) {
		if step.Kind == schema.IntoField {
			return i
		}
	}
	return 0
}

// joinPlaces splits paths into the longest ending that they share, and what leads to it.
func joinPlaces(notes []note) folded {
	first := notes[0].path
	ending := first[lastField(first):]
	for len(notes) > 1 && len(ending) < len(first) {
		longer := first[lastField(first[:len(first)-len(ending)]):]
		if slices.ContainsFunc(notes, func(n note) bool {
			return len(n.path) <= len(longer) || !slices.Equal(n.path[len(n.path)-len(longer):], longer)
		}) {
			break
		}
		ending = longer
	}
	places := lists.Map(notes, func(n note) schema.Path { return n.path[:len(n.path)-len(ending)] })
	return folded{places, []schema.Path{ending}, notes[0].text}
}

func (f folded) lines(all bool) []string {
	names := lists.Map(f.fields, func(p schema.Path) string {
		switch {
		case len(p) == 0:
			return "The whole object"
		case f.places == nil:
			return code(p.String())
		}
		return code(strings.TrimPrefix(p.String(), "."))
	})
	subject := series(names, "and")
	switch {
	case f.text == "" && f.places == nil:
		return names
	case f.text == "" && len(names) == 1:
		return []string{subject + " in " + placeList(f.places, all)}
	case f.text == "":
		return []string{"In " + placeList(f.places, all) + ": " + subject}
	case f.places != nil:
		subject += " in " + placeList(f.places, all)
	}
	return []string{subject + ": " + sentence(f.text)}
}

func placeList(places []schema.Path, all bool) string {
	const most = 5
	names := codes(lists.Map(places, schema.Path.String))
	if all || len(places) <= most {
		return series(names, "and")
	}
	shared := commonAncestor(places)
	text := fmt.Sprintf("%d places", len(places))
	if len(shared) > 0 {
		text += " under " + code(shared.String())
	}
	shortest := slices.MinFunc(places, func(a, b schema.Path) int {
		return cmp.Or(sorting.TrueFirst(len(a) > len(shared), len(b) > len(shared)), cmp.Compare(len(a), len(b)))
	})
	return text + ", such as " + code(shortest.String())
}

// foldMoves groups the moves that differ only in where they happen.
func foldMoves(moves []move) [][]move {
	moves = slices.SortedStableFunc(slices.Values(moves), func(a, b move) int { return comparePaths(a.from.path, b.from.path) })
	return lists.Group(moves, func(m move) [2]string {
		shared := len(m.place())
		return [2]string{m.from.pathInNew[shared:].String(), m.to.path[shared:].String()}
	})
}

// place is the innermost field of the new schema that holds both ends.
func (m move) place() schema.Path {
	return m.to.path[:sharedPrefix(parent(m.from.pathInNew), parent(m.to.path))]
}
