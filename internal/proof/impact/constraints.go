package impact

import (
	"cmp"
	"math"
	"slices"
	"strings"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/validate"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/crd/schemadiff"
	"github.com/catalog-audit/catalog-audit/internal/proof/admit"
	"github.com/catalog-audit/catalog-audit/internal/proof/pattern"
)

const alreadyHeld = "The old schema already ruled out every value that this one does."

// constraintChanged judges a keyword that looks at one value alone.
func (an analysis) constraintChanged() string {
	var reason string
	switch an.Keyword {
	case "format":
		if celType(an.OldNode) != celType(an.NewNode) && an.next.readByRule() {
			return ""
		}
		reason = an.formatChanged()
	case "pattern":
		reason = an.patternChanged()
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf":
		reason = an.numberBoundChanged()
	case "minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties":
		reason = an.sizeBoundChanged()
	case "enum":
		reason = when(an.rulesImplyEnum(), "The old schema's rules already allowed no other value.")
	case "nullable":
		return when(len(an.OldNode.Keywords.Enum) > 0, "The enum already ruled out null.")
	}
	if reason == "" && an.everyValuePasses() {
		return "Each of the few values that the old schema allowed is still allowed."
	}
	return reason
}

// checkedFormat is the format as the newest API server enforces it, if it does.
func checkedFormat(n *schema.Node) string {
	s := spec.Schema{SchemaProps: spec.SchemaProps{Format: n.Keywords.Format}}
	if typ := n.Type(); typ != schema.AnyType && typ != schema.IntOrString {
		s.Type = spec.StringOrArray{typ}
	}
	if len(validation.GetUnrecognizedFormats(&s, version.MajorMinor(1, math.MaxInt16))) > 0 {
		return ""
	}
	if s.Format == "int64" || s.Format == "double" || s.Format == "password" && n.Type() == "string" {
		return "" // no narrower than the type
	}
	return strings.ReplaceAll(s.Format, "-", "")
}

// celType names the formats that make a string something else in CEL.
func celType(n *schema.Node) string {
	return when(n.Type() == "string" && slices.Contains([]string{"byte", "date", "date-time", "duration"}, n.Keywords.Format), n.Keywords.Format)
}

func (an analysis) formatChanged() string {
	old, next := checkedFormat(an.OldNode), checkedFormat(an.NewNode)
	switch {
	case next == "" && an.NewNode.Keywords.Format == "":
		return onlyLoosens
	case next == "":
		return "The API server checks nothing more for the new format."
	case next == old && an.OldNode.Type() == an.NewNode.Type():
		return "The API server checks both formats alike."
	}
	k := &an.OldNode.Keywords
	fits := k.Minimum != nil && k.Maximum != nil && *k.Minimum >= math.MinInt32 && *k.Maximum <= math.MaxInt32
	return when(next == "int32" && fits && representable(an.NewNode), alreadyHeld)
}

func (an analysis) patternChanged() string {
	if !mayBe(an.OldNode, "string") {
		return "A pattern applies only to strings."
	}
	k := &an.OldNode.Keywords
	query := pattern.Query{Match: []string{k.Pattern}, Avoid: an.NewNode.Keywords.Pattern}
	if k.MinLength != nil {
		query.MinLength = int(min(*k.MinLength, math.MaxInt32))
	}
	_, answer := pattern.Shortest(query)
	return when(answer == pattern.Impossible, "Every string that was allowed matches the new pattern.")
}

// representable reports whether the bounds fit the type and format. The server
// refuses every number when they do not.
func representable(n *schema.Node) bool {
	numeric := n.Type() == "integer" || n.Type() == "number"
	return !slices.ContainsFunc([]*float64{n.Keywords.Minimum, n.Keywords.Maximum, n.Keywords.MultipleOf}, func(bound *float64) bool {
		// To compare it with a whole number, the server makes the bound an int64.
		return bound != nil && (math.Abs(*bound) >= math.MaxInt64 || numeric && validate.IsValueValidAgainstRange(*bound, n.Type(), checkedFormat(n), "", "") != nil)
	})
}

func (an analysis) numberBoundChanged() string {
	old, next := &an.OldNode.Keywords, &an.NewNode.Keywords
	switch {
	case !mayBe(an.OldNode, "integer"):
		return "The bound applies only to numbers."
	case an.New == nil:
		return onlyLoosens
	case !representable(an.NewNode):
		return ""
	case an.Kind == schemadiff.BoundLoosened:
		return onlyLoosens
	case an.Keyword == "multipleOf":
		step := *next.MultipleOf
		whole := an.OldNode.Type() == "integer" && step >= 1 && step == math.Trunc(step)
		return when(whole && (step == 1 || old.MultipleOf != nil && math.Mod(*old.MultipleOf, step) == 0), alreadyHeld)
	case strings.HasSuffix(an.Keyword, "inimum"):
		return when(an.within(1, old.Minimum, next.Minimum, old.ExclusiveMinimum, next.ExclusiveMinimum), alreadyHeld)
	}
	return when(an.within(-1, old.Maximum, next.Maximum, old.ExclusiveMaximum, next.ExclusiveMaximum), alreadyHeld)
}

// within reports whether the old limit keeps numbers inside the new one. The
// sign is 1 for a minimum and -1 for a maximum.
func (an analysis) within(sign float64, old, next *float64, oldExclusive, nextExclusive bool) bool {
	if old == nil || next == nil {
		return next == nil
	}
	least, limit := sign**old, sign**next
	if least != math.Trunc(least) || limit != math.Trunc(limit) {
		// The server rounds such a bound towards zero when it meets an integer.
		return least == limit && (oldExclusive || !nextExclusive) || math.Floor(least) > math.Ceil(limit)
	}
	if oldExclusive && an.OldNode.Type() == "integer" {
		least, oldExclusive = least+1, false
	}
	return least > limit || least == limit && (oldExclusive || !nextExclusive)
}

func (an analysis) sizeBoundChanged() string {
	old, next := &an.OldNode.Keywords, &an.NewNode.Keywords
	if an.Kind == schemadiff.BoundLoosened {
		return onlyLoosens
	}
	if typ := map[string]string{"Length": "string", "Items": "array", "Properties": "object"}[an.Keyword[len("min"):]]; !mayBe(an.OldNode, typ) {
		return "The bound does not apply to a value of this type."
	}
	var holds bool
	switch an.Keyword {
	case "minLength":
		shortest, answer := pattern.Shortest(pattern.Query{Match: []string{old.Pattern}})
		holds = *next.MinLength <= 0 || answer == pattern.Found && int64(len([]rune(shortest))) >= *next.MinLength
	case "maxLength":
		if old.Pattern != "" && *next.MaxLength < maxSearchedLength {
			_, answer := pattern.Shortest(pattern.Query{Match: []string{old.Pattern}, MinLength: int(*next.MaxLength) + 1})
			holds = answer == pattern.Impossible
		}
	case "minItems":
		holds = *next.MinItems <= 0
	case "minProperties":
		holds = *next.MinProperties <= an.fieldsAlwaysSet()
	case "maxProperties":
		holds = an.old.closed(an.here()) && !an.old.resource(an.here()) && !gainsDefault(an.OldNode, an.NewNode) &&
			int64(len(an.OldNode.Properties)) <= *next.MaxProperties
	}
	return when(holds, alreadyHeld)
}

const maxSearchedLength = 300

func (an analysis) fieldsAlwaysSet() (count int64) {
	for _, p := range an.OldNode.Properties {
		if an.old.always(an.here(), p.Name) {
			count++
		}
	}
	return count
}

// everyValuePasses tries each value of a schema that has few.
func (an analysis) everyValuePasses() bool {
	values, finite := finiteValues(an.OldNode)
	if !finite {
		return false
	}
	var cache admit.Cache
	old, next := scalarChecks(an.OldNode), scalarChecks(an.NewNode)
	return !slices.ContainsFunc(values, func(value any) bool {
		if len(cache.Check(next, value, nil)) == 0 {
			return false
		}
		faults := cache.Check(old, value, nil)
		return len(faults) == 0 || faults[0].Unjudged()
	})
}

func scalarChecks(n *schema.Node) *schema.Node {
	keywords := n.Keywords
	keywords.XValidations = nil
	return schema.New(keywords, schema.Children{})
}

const maxListedIntegers = 64

// finiteValues lists at least every value of a scalar schema, when they are few.
func finiteValues(n *schema.Node) (values []any, finite bool) {
	k := &n.Keywords
	switch typ := n.Type(); {
	case len(k.Enum) > 0 && (typ == "string" || typ == "integer"):
		return enumValues(k.Enum, typ)
	case typ == "boolean":
		values = []any{false, true}
	case typ == "integer" && k.Minimum != nil && k.Maximum != nil && *k.Maximum-*k.Minimum <= maxListedIntegers && math.Abs(*k.Minimum) < math.MaxInt32:
		for i := int64(*k.Minimum); i <= int64(*k.Maximum); i++ {
			values = append(values, i)
		}
	default:
		return nil, false
	}
	if k.Nullable {
		values = append(values, nil)
	}
	return values, true
}

// enumValues fails on a member of another type, which the server compares loosely.
func enumValues(enum []v1.JSON, typ string) (values []any, ok bool) {
	for _, member := range enum {
		var value any
		if json.Unmarshal([]byte(cmp.Or(string(member.Raw), "null")), &value) != nil {
			return nil, false
		}
		_, isString := value.(string)
		_, isInteger := value.(int64)
		if isString && typ == "string" || isInteger && typ == "integer" {
			values = append(values, value)
		} else if value != nil {
			return nil, false
		}
	}
	return values, true
}
