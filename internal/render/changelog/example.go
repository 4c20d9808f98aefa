package changelog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/sorting"
	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/proof/admit"
	"github.com/catalog-audit/catalog-audit/internal/proof/sample"
	"github.com/catalog-audit/catalog-audit/internal/render/jsonfmt"
)

// example returns part of an object as YAML, before and after the moves. A value
// is the same in both wherever the schemas allow, so that readers can follow it.
func example(moves []move) (before, after string) {
	var (
		maker     = sample.NewMaker(&admit.Cache{})
		old, next any
	)
	for _, m := range moves {
		if slices.ContainsFunc(moves, func(inner move) bool { return inner != m && m.holds(inner) }) {
			continue // the inner move shows both
		}
		from, to := leaves(m.from.field, m.to.field)
		name := "my-" + strings.ToLower(strings.Join(split(from.name()), "-"))
		old = put(old, from.path, exampleValue(maker, from.node, to.node, name))
		value := exampleValue(maker, to.node, from.node, name)
		if on, isSwitch := value.(bool); isSwitch && m.inverts() {
			value = !on
		}
		next = put(next, to.path, value)
	}
	return asYAML(old), asYAML(next)
}

// leaves follows two fields down to one value that both have.
func leaves(from, to field) (field, field) {
	from, to = from.element(), to.element()
	counterpart := func(f field) field { return from.at(f.path[len(to.path):]) }
	shared := slices.DeleteFunc(to.members(), func(f field) bool { return counterpart(f).node == nil || !typesFit(counterpart(f), f) })
	if len(shared) == 0 {
		return from, to
	}
	plainest := slices.MinFunc(shared, func(a, b field) int {
		return cmp.Or(sorting.TrueFirst(a.required, b.required), sorting.TrueFirst(a.name() == "name", b.name() == "name"), sorting.TrueFirst(isScalar(a.node), isScalar(b.node)))
	})
	return leaves(counterpart(plainest), plainest)
}

func exampleValue(maker *sample.Maker, n, counterpart *schema.Node, name string) any {
	if len(n.Properties) > 0 {
		return map[string]any{}
	}
	if isFreeText(n) && isFreeText(counterpart) {
		return name
	}
	// Either order of the pair must give the same value, if one suits both.
	pair := []*schema.Node{n, counterpart}
	slices.SortFunc(pair, func(a, b *schema.Node) int { return slices.Compare(a.Shape[:], b.Shape[:]) })
	if value, ok := maker.Least(sample.Pair{Node: pair[0], Also: pair[1]}); ok && len(new(admit.Cache).Check(n, value, nil)) == 0 {
		return value
	}
	if value, ok := maker.Least(sample.Pair{Node: n}); ok {
		return value
	}
	return name
}

func isFreeText(n *schema.Node) bool {
	k := &n.Keywords
	return n.Type() == "string" && k.Pattern == "" && k.Format == "" && k.Default == nil && k.MinLength == nil && k.MaxLength == nil &&
		!sample.Constrained(n)
}

// put sets a value at a path, in lists of one item. It keeps what is there.
func put(into any, path schema.Path, value any) any {
	if len(path) == 0 {
		if into != nil {
			return into
		}
		return value
	}
	if path[0].Kind == schema.IntoItems {
		var item any
		if list, _ := into.([]any); len(list) > 0 {
			item = list[0]
		}
		return []any{put(item, path[1:], value)}
	}
	key := path[0].Name
	if path[0].Kind == schema.IntoValues {
		key = sample.Key
	}
	old, _ := into.(map[string]any)
	object := map[string]any{key: put(old[key], path[1:], value)}
	for name, member := range old {
		if name != key {
			object[name] = member
		}
	}
	return object
}

func asYAML(value any) string {
	text, _ := jsonfmt.Marshal(value) // samples hold nothing that JSON cannot
	return string(jsonfmt.AppendYAML(nil, text, ""))
}
