package impact

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
)

// alternativesImplied judges a change to allOf, anyOf, oneOf or not.
func (an analysis) alternativesImplied() string {
	if an.New == nil {
		return onlyLoosens
	}
	var l logic
	var changed schema.Children
	switch n := an.NewNode; an.Keyword {
	case "allOf":
		changed.AllOf = n.AllOf
	case "anyOf":
		changed.AnyOf = n.AnyOf
	case "oneOf":
		changed.OneOf = n.OneOf
	default:
		changed.Not = n.Not
	}
	if seesNewDefault(&changed, an.OldNode, an.NewNode) {
		return ""
	}
	conclusion := l.alternatives(an.old, &changed)
	return when(l.implies(l.alternatives(an.old, &an.OldNode.Children), conclusion),
		"Every value that the old schema allowed satisfies the new alternatives.")
}

// seesNewDefault reports that the branches look at an object to which the new
// schema adds a field. What the old schema says of it then no longer holds.
func seesNewDefault(branches *schema.Children, old, next *schema.Node) bool {
	if next == nil || !next.HasDefaults {
		return false
	}
	sees := func(branch *schema.Node) bool { return branch != nil && seesNewDefault(&branch.Children, old, next) }
	seesBelow := func(step schema.Step, branch *schema.Node) bool {
		return branch != nil && seesNewDefault(&branch.Children, old.Child(step), next.Child(step))
	}
	return gainsDefault(old, next) ||
		slices.ContainsFunc(slices.Concat(branches.AllOf, branches.AnyOf, branches.OneOf, []*schema.Node{branches.Not}), sees) ||
		slices.ContainsFunc(branches.Properties, func(p schema.Property) bool { return seesBelow(schema.Field(p.Name), p.Node) }) ||
		seesBelow(schema.Step{Kind: schema.IntoItems}, branches.Items)
}

func (an analysis) alternativesRequire(name string) bool {
	var l logic
	parent := an.old.parent()
	conclusion := l.present(parent, name)
	return l.implies(l.alternatives(parent, &parent.node().Children), conclusion)
}

// alternatives states the junctors of c for a value of the old schema at s.
func (l *logic) alternatives(s side, c *schema.Children) formula {
	branches := func(nodes []*schema.Node) (formulas []formula) {
		for _, n := range nodes {
			formulas = append(formulas, l.branch(s, n))
		}
		return formulas
	}
	parts := branches(c.AllOf)
	if len(c.AnyOf) > 0 {
		parts = append(parts, anyOf(branches(c.AnyOf)...))
	}
	if len(c.OneOf) > 0 {
		parts = append(parts, counting(branches(c.OneOf), exactlyOne))
	}
	if c.Not != nil {
		parts = append(parts, not(l.branch(s, c.Not)))
	}
	return allOf(parts...)
}

func (l *logic) branch(s side, branch *schema.Node) formula {
	opaque := func(n *schema.Node) formula { return l.atom(s.path.String()+" fits "+string(n.Shape[:]), boolean) }
	n := s.node()
	// The server tries no alternative on null, so only a nested value can be one.
	if n == nil || n.Type() != "object" || n.Keywords.Nullable {
		if branch.Shape == emptySchema().Shape {
			return constant(yes)
		}
		return opaque(branch)
	}
	parts := []formula{l.alternatives(s, &branch.Children)}
	for _, name := range branch.Keywords.Required {
		parts = append(parts, l.present(s, name))
	}
	for _, p := range branch.Properties {
		parts = append(parts, anyOf(not(l.present(s, p.Name)), l.fieldFits(s.child(schema.Field(p.Name)), p.Node)))
	}
	rest := branch.Keywords
	rest.Required = nil
	if rest.Type == "object" {
		rest.Type = ""
	}
	if branch.Values != nil || rest.AdditionalProperties != nil {
		return opaque(branch) // its meaning depends on the properties beside it
	}
	if others := schema.New(rest, schema.Children{}); others.Shape != emptySchema().Shape {
		parts = append(parts, opaque(others))
	}
	return allOf(parts...)
}

// fieldFits is branch, but relates the enums that tell the members of a union apart.
func (l *logic) fieldFits(s side, branch *schema.Node) formula {
	onlyEnum := emptySchema().Keywords
	onlyEnum.Enum = branch.Keywords.Enum
	if n := s.node(); n != nil && n.Type() == "string" && !n.Keywords.Nullable && schema.New(onlyEnum, schema.Children{}).Shape == branch.Shape {
		if members, ok := enumValues(branch.Keywords.Enum, "string"); ok && len(members) > 0 {
			var parts []formula
			for _, member := range members {
				parts = append(parts, l.equals("self", s, member.(string)))
			}
			return anyOf(parts...)
		}
	}
	return l.branch(s, branch)
}

func emptySchema() *schema.Node { return schema.New(schema.Node{}.Keywords, schema.Children{}) }

// present states that the object at s has a field.
func (l *logic) present(s side, name string) formula { return l.presentIn("self", s, name) }

func (l *logic) presentIn(variable string, s side, name string) formula {
	depth := len(s.path)
	switch {
	case s.lacks(depth, name):
		return constant(no)
	case s.always(depth, name):
		return constant(yes)
	}
	return l.atom(variable+s.path.String()+" has "+strconv.Quote(name), boolean)
}

// equals states that the string at s, where there is one, is the given one.
func (l *logic) equals(variable string, s side, text string) formula {
	is := func(text string) formula { return l.atom(variable+s.path.String()+" is "+strconv.Quote(text), boolean) }
	members, finite := finiteValues(s.node())
	if !finite {
		return is(text)
	}
	slices.SortFunc(members, func(a, b any) int { return cmp.Compare(a.(string), b.(string)) })
	members = slices.Compact(members)
	i := slices.Index(members, any(text))
	if i < 0 {
		return constant(no)
	}
	// The value is the first member whose atom is true, or else the last, so
	// that it is always exactly one of them.
	var parts []formula
	for _, earlier := range members[:i] {
		parts = append(parts, not(is(earlier.(string))))
	}
	if i < len(members)-1 {
		parts = append(parts, is(text))
	}
	return allOf(parts...)
}
