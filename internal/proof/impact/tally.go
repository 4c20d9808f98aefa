package impact

import (
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
)

// tally translates the usual way to say "at most one of these":
// (a ? 1 : 0) + (b ? 1 : 0) <= 1. It returns nil for anything else.
func (t translator) tally(operator string, sum, limit ast.Expr) formula {
	bound, isInteger := integer(limit)
	conditions, isSum := counted(sum)
	if !isInteger || !isSum {
		return nil
	}
	return counting(t.conditions(conditions), func(count int) bool {
		switch operator {
		case operators.LessEquals:
			return int64(count) <= bound
		case operators.Less:
			return int64(count) < bound
		case operators.GreaterEquals:
			return int64(count) >= bound
		case operators.Greater:
			return int64(count) > bound
		}
		return int64(count) == bound
	})
}

// counted lists the conditions of which e counts the true ones.
func counted(e ast.Expr) ([]ast.Expr, bool) {
	if e.Kind() != ast.CallKind {
		return nil, false
	}
	switch call := e.AsCall(); call.FunctionName() {
	case operators.Add:
		left, leftOK := counted(call.Args()[0])
		right, rightOK := counted(call.Args()[1])
		return append(left, right...), leftOK && rightOK
	case operators.Conditional:
		then, thenOK := integer(call.Args()[1])
		otherwise, otherwiseOK := integer(call.Args()[2])
		return []ast.Expr{call.Args()[0]}, thenOK && otherwiseOK && then == 1 && otherwise == 0
	}
	return nil, false
}

func integer(e ast.Expr) (int64, bool) {
	if e.Kind() != ast.LiteralKind {
		return 0, false
	}
	value, ok := e.AsLiteral().Value().(int64)
	return value, ok
}
