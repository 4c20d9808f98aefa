package witness

import (
	"slices"
	"strconv"
	"strings"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/catalog-audit/catalog-audit/internal/crd/schemadiff"
	"github.com/catalog-audit/catalog-audit/internal/proof/admit"
)

// alters reports a kind of change that can have an object pruned or defaulted.
func alters(kind schemadiff.Kind) bool {
	switch kind {
	case schemadiff.FieldRemoved, schemadiff.FieldAdded, schemadiff.RequiredAdded, schemadiff.NullForbidden, schemadiff.NullAllowed,
		schemadiff.DefaultAdded, schemadiff.DefaultRemoved, schemadiff.DefaultChanged,
		schemadiff.UnknownFieldsPruned, schemadiff.ValuesChanged, schemadiff.EmbeddedChanged:
		return true
	default:
		return false
	}
}

// causes reports whether the change is behind a fault, given where the probe is.
func (s *search) causes(f admit.Fault, where string) bool {
	c := &s.Change
	at, inside := relate(f.Err.Field, where)
	if f.Rule != "" {
		at, inside = relate(f.At.String(), where)
	}
	switch c.Kind {
	case schemadiff.RuleAdded, schemadiff.RuleChanged:
		return at && s.isNewRule(f.Rule)
	case schemadiff.FieldAdded, schemadiff.FieldRemoved, schemadiff.ValuesChanged, schemadiff.UnknownFieldsPruned:
		// The whole schema of the value came or went.
		return at || inside || isForbiddenField(f, where)
	default:
		return f.Rule == "" && s.causesSchemaFault(f, where, at, inside)
	}
}

func (s *search) causesSchemaFault(f admit.Fault, where string, at, inside bool) bool {
	c := &s.Change
	switch c.Kind {
	case schemadiff.RequiredAdded, schemadiff.DefaultRemoved:
		return at && f.Err.Type == field.ErrorTypeRequired
	case schemadiff.NullForbidden:
		return at && (f.Err.Type == field.ErrorTypeRequired || f.Err.Type == field.ErrorTypeTypeInvalid)
	case schemadiff.EmbeddedChanged:
		return inside && slices.Contains([]string{".apiVersion", ".kind"}, strings.TrimPrefix(dotted(f.Err.Field), dotted(where)))
	case schemadiff.ListTypeChanged:
		item, _ := relate(f.Err.Field, where+"[1]")
		return item && f.Err.Type == field.ErrorTypeDuplicate
	case schemadiff.AlternativesChanged:
		return strings.HasPrefix(f.Err.Detail, strconv.Quote(s.asValidated(where))+" must") && strings.Contains(f.Err.Detail, "("+c.Keyword+")")
	default:
		if strings.HasSuffix(f.Err.Detail, " in "+s.asValidated(where)) {
			return isOutOfRange(c, f.Err)
		}
		return at && isKeywordError(c, f.Err)
	}
}

func (s *search) isNewRule(text string) bool {
	return slices.ContainsFunc(s.NewRules(), func(rule v1.ValidationRule) bool { return rule.Rule == text })
}

// asValidated is a path as the text of a schema error has it, which starts
// below status in a write to that subresource.
func (s *search) asValidated(where string) string {
	if s.next.StatusSubresource && (where == "status" || strings.HasPrefix(where, "status.")) {
		return strings.TrimPrefix(where[len("status"):], ".")
	}
	return where
}

// relate tells whether a path of an error is where, or lies inside it.
func relate(path, where string) (at, inside bool) {
	if path == "<nil>" {
		path = ""
	}
	path, where = dotted(path), dotted(where)
	return path == where, path != where && (where == "" || strings.HasPrefix(path, where+"."))
}

// dotted evens out the two ways in which the server writes a map's key.
func dotted(path string) string {
	return strings.TrimPrefix(strings.ReplaceAll(strings.ReplaceAll(path, "[", "."), "]", ""), ".")
}

func isForbiddenField(f admit.Fault, where string) bool {
	return strings.HasSuffix(f.Err.Detail, "is a forbidden property") && strings.HasSuffix("."+where, "."+strings.TrimPrefix(strings.Fields(f.Err.Detail)[0], "."))
}

// isOutOfRange matches a number, or a bound, that does not fit the type and format.
func isOutOfRange(c *schemadiff.Change, err *field.Error) bool {
	subject, _, found := strings.Cut(err.Detail, " value must be of type ")
	subject = strings.TrimSuffix(subject, " boundary")
	return found && (c.Keyword == "format" || c.Keyword == "type" && subject == "Checked" || strings.EqualFold(subject, c.Keyword))
}

func isKeywordError(c *schemadiff.Change, err *field.Error) bool {
	says := func(text string) bool { return strings.Contains(err.Detail, " in body "+text) }
	switch c.Keyword {
	case "type":
		return err.Type == field.ErrorTypeTypeInvalid && (says("must be of type "+strings.Replace(c.NewNode.Type(), "int-or-string", "integer,string", 1)+":") ||
			c.OldNode.Type() != "string" && says("must be of type "+c.NewNode.Keywords.Format+":"))
	case "format":
		return says("must be of type " + c.NewNode.Keywords.Format + ":")
	case "enum":
		return err.Type == field.ErrorTypeNotSupported
	case "pattern":
		return says("should match '" + c.NewNode.Keywords.Pattern + "'")
	case "minimum", "exclusiveMinimum":
		return says("should be greater than")
	case "maximum", "exclusiveMaximum":
		return says("should be less than")
	case "multipleOf":
		return says("should be a multiple of")
	case "minLength":
		return says("should be at least")
	case "minItems", "minProperties":
		return says("should have at least")
	case "maxLength":
		return err.Type == field.ErrorTypeTooLong
	case "maxItems", "maxProperties":
		return err.Type == field.ErrorTypeTooMany
	}
	return false
}
