package impact

import (
	"fmt"
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/parser"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/proof/celrule"
)

// translator turns a CEL expression into a formula.
type translator struct {
	*logic
	source    *ast.SourceInfo
	variables map[string]binding
}

// binding is a value that an expression selects, when exists is true.
type binding struct {
	variable  string
	old, next side
	exists    formula
}

func (t translator) condition(e ast.Expr) formula {
	if e.Kind() == ast.LiteralKind {
		if value, ok := e.AsLiteral().Value().(bool); ok {
			return constant(truthOf(value))
		}
	}
	if e.Kind() == ast.CallKind {
		if f := t.call(e.AsCall()); f != nil {
			return f
		}
	}
	return t.atom(t.text(e), unknown)
}

func (t translator) text(e ast.Expr) string {
	text, err := parser.Unparse(e, t.source)
	if err != nil {
		return fmt.Sprint("unprintable ", len(t.atoms))
	}
	return text
}

func (t translator) conditions(list []ast.Expr) (formulas []formula) {
	for _, e := range list {
		formulas = append(formulas, t.condition(e))
	}
	return formulas
}

// call returns nil for a call that it knows nothing of.
func (t translator) call(call ast.CallExpr) formula {
	switch args := call.Args(); call.FunctionName() {
	case operators.LogicalAnd:
		return allOf(t.conditions(args)...)
	case operators.LogicalOr:
		return anyOf(t.conditions(args)...)
	case operators.LogicalNot:
		return not(t.condition(args[0]))
	case operators.Conditional:
		return choice(t.condition(args[0]), t.condition(args[1]), t.condition(args[2]))
	case operators.Has:
		if len(args) == 1 && !call.IsMemberFunction() {
			return t.has(args[0])
		}
	case operators.In:
		return t.member(args[0], args[1])
	case operators.Less, operators.LessEquals, operators.Greater, operators.GreaterEquals:
		return t.tally(call.FunctionName(), args[0], args[1])
	case operators.Equals:
		return t.equal(args[0], args[1])
	case operators.NotEquals:
		if f := t.equal(args[0], args[1]); f != nil {
			return not(f)
		}
	}
	return nil
}

func (t translator) has(e ast.Expr) formula {
	if e.Kind() != ast.SelectKind {
		return nil
	}
	owner, ok := t.resolve(e.AsSelect().Operand())
	if !ok {
		return nil
	}
	present, ok := t.field(owner, celrule.FieldName(e.AsSelect().FieldName()))
	if !ok {
		return nil
	}
	return choice(owner.exists, present, constant(fails))
}

// field states that an object has a field, unless null or a new default blurs that.
func (t translator) field(owner binding, name string) (formula, bool) {
	n := owner.old.node()
	if n == nil {
		return constant(no), !hasDefault(owner.next.node())
	}
	old, next := n.Property(name), owner.next.node().Property(name)
	plain := n.Type() == "object" && n.Values == nil && owner.old.metaDepth(len(owner.old.path)) == 0 &&
		(old != nil && !old.Keywords.Nullable || owner.old.lacks(len(owner.old.path), name)) && hasDefault(old) == hasDefault(next)
	if !plain {
		return nil, false
	}
	return t.presentIn(owner.variable, owner.old, name), true
}

// resolve follows a chain of fields from a variable.
func (t translator) resolve(e ast.Expr) (binding, bool) {
	switch e.Kind() {
	case ast.IdentKind:
		b, ok := t.variables[e.AsIdent()]
		return b, ok
	case ast.SelectKind:
		owner, ok := t.resolve(e.AsSelect().Operand())
		if !ok {
			return binding{}, false
		}
		step := schema.Field(celrule.FieldName(e.AsSelect().FieldName()))
		present, ok := t.field(owner, step.Name)
		return binding{owner.variable, owner.old.child(step), owner.next.child(step), allOf(owner.exists, present)}, ok
	}
	return binding{}, false
}

func (t translator) equal(a, b ast.Expr) formula {
	if isCondition(a) && isCondition(b) {
		return counting(t.conditions([]ast.Expr{a, b}), func(count int) bool { return count != 1 })
	}
	if a.Kind() == ast.LiteralKind {
		a, b = b, a
	}
	if f := t.tally(operators.Equals, a, b); f != nil {
		return f
	}
	if b.Kind() != ast.LiteralKind {
		return nil
	}
	text, isText := b.AsLiteral().Value().(string)
	value, ok := t.resolve(a)
	if !isText || !ok {
		return nil
	}
	if n := value.old.node(); n == nil || n.Type() != "string" || celType(n) != "" || n.Keywords.Nullable {
		return nil
	}
	return choice(value.exists, t.equals(value.variable, value.old, text), constant(fails))
}

// member translates a test against a list of constants, one constant at a time.
func (t translator) member(value, list ast.Expr) formula {
	if list.Kind() != ast.ListKind || list.AsList().Size() == 0 || !isConstant(list) {
		return nil
	}
	var tests []formula
	for _, item := range list.AsList().Elements() {
		test := t.equal(value, item)
		if test == nil {
			test = t.atom(t.text(item)+" is listed for "+t.text(value), unknown)
		}
		tests = append(tests, test)
	}
	return anyOf(tests...)
}

func isConstant(e ast.Expr) bool {
	if e.Kind() == ast.ListKind {
		return !slices.ContainsFunc(e.AsList().Elements(), func(item ast.Expr) bool { return !isConstant(item) })
	}
	return e.Kind() == ast.LiteralKind
}

// isCondition reports an expression that can only be a boolean or an error.
func isCondition(e ast.Expr) bool {
	return e.Kind() == ast.CallKind && slices.Contains([]string{
		operators.Has, operators.LogicalAnd, operators.LogicalOr, operators.LogicalNot, operators.Equals, operators.NotEquals, operators.In,
	}, e.AsCall().FunctionName())
}
