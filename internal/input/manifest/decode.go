package manifest

import (
	"encoding/json"
	"reflect"
	"strings"

	k8sjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/catalog-audit/catalog-audit/internal/base/memo"
	"github.com/catalog-audit/catalog-audit/internal/input/tree"
)

// decoder fills in a CSV's spec as Kubernetes' JSON decoder would from its withoutText.
// It decodes a list that several releases share only once, and carries on past a value
// of the wrong type. Its methods report whether all values fitted.
type decoder struct {
	lists tree.Table[typedValue, decodedList]
}

type typedValue struct {
	*tree.Value
	reflect.Type
}

type decodedList struct {
	items reflect.Value
	fits  bool
}

func (d *decoder) value(v *tree.Value, into reflect.Value) bool {
	switch kind := into.Kind(); {
	case reflect.PointerTo(into.Type()).Implements(reflect.TypeFor[json.Unmarshaler]()):
	case kind == reflect.String && v.Is(tree.String):
		into.SetString(v.Text)
		return true
	case kind == reflect.Bool && v.Is(tree.Literal) && (v.Text == "true" || v.Text == "false"):
		into.SetBool(v.Text == "true")
		return true
	case kind == reflect.Pointer && !v.IsNull():
		into.Set(reflect.New(into.Type().Elem()))
		return d.value(v, into.Elem())
	case kind == reflect.Struct && v.Is(tree.Object):
		return d.fields(v.Fields, into)
	case kind == reflect.Slice && v.Is(tree.Array):
		list := d.list(typedValue{v, into.Type()})
		into.Set(list.items)
		return list.fits
	}
	return k8sjson.Unmarshal(withoutText(v).JSON(), into.Addr().Interface()) == nil
}

func (d *decoder) list(v typedValue) decodedList {
	if list, found := d.lists.Load(v); found {
		return list
	}
	list := decodedList{reflect.MakeSlice(v.Type, len(v.Items), len(v.Items)), true}
	for i, item := range v.Items {
		list.fits = d.value(item, list.items.Index(i)) && list.fits
	}
	return d.lists.Keep(v, list)
}

func (d *decoder) fields(fields []tree.Field, into reflect.Value) bool {
	indexes, fits := fieldIndexes.Get(into.Type(), func() map[string][]int { return indexFields(into.Type()) }), true
	for _, field := range fields {
		switch index := indexes[field.Name]; {
		case index == nil:
		case isText(field):
			fits = d.value(standIn(field), into.FieldByIndex(index)) && fits
		case holdsLabels(field):
			fits = k8sjson.Unmarshal(field.Value.JSON(), into.FieldByIndex(index).Addr().Interface()) == nil && fits
		default:
			fits = d.value(field.Value, into.FieldByIndex(index)) && fits
		}
	}
	return fits
}

var fieldIndexes memo.Table[reflect.Type, map[string][]int]

// indexFields finds a struct's fields by their names in JSON.
func indexFields(t reflect.Type) map[string][]int {
	indexes := map[string][]int{}
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name != "" {
			indexes[name] = field.Index
		} else if field.Anonymous {
			for name, inner := range indexFields(field.Type) {
				indexes[name] = append([]int{field.Index[0]}, inner...)
			}
		}
	}
	return indexes
}
