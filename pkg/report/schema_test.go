package report_test

import (
	"encoding/json"
	"os"
	"path"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/xeipuuv/gojsonschema"

	"github.com/catalog-audit/catalog-audit/pkg/report"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

func schemaText(t *testing.T) []byte {
	t.Helper()
	text, err := os.ReadFile("../../docs/report.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func schemaProblems(t *testing.T, text string) []gojsonschema.ResultError {
	t.Helper()
	result, err := gojsonschema.Validate(gojsonschema.NewBytesLoader(schemaText(t)), gojsonschema.NewStringLoader(text))
	if err != nil {
		t.Fatal(err)
	}
	return result.Errors()
}

func TestReportsMatchTheSchema(t *testing.T) {
	for _, r := range []*result.Report{sample(), advised(gated()), pair(), reportOf()} {
		if found := schemaProblems(t, written(t, r, "json", report.Style{})); len(found) > 0 {
			t.Error(found)
		}
	}
	saved := written(t, sample(), "json", report.Style{})
	if found := schemaProblems(t, strings.ReplaceAll(saved, `"from":`, `"later":1,"from":`)); len(found) > 0 {
		t.Errorf("an added field is refused: %v", found)
	}
	if len(schemaProblems(t, strings.Replace(saved, `"verdict":"accepted"`, `"verdict":"fine"`, 1))) == 0 {
		t.Error("an invented verdict is accepted")
	}
}

type schemaNode struct {
	Ref                     string `json:"$ref"`
	Description             string
	AllOf                   []*schemaNode
	Items                   *schemaNode
	Required                []string
	Properties, Definitions map[string]*schemaNode
}

func TestTheSchemaDescribesEveryField(t *testing.T) {
	var root schemaNode
	if err := json.Unmarshal(schemaText(t), &root); err != nil {
		t.Fatal(err)
	}
	compareWithSchema(t, &root, &root, reflect.TypeFor[result.Report]())
}

func compareWithSchema(t *testing.T, root, node *schemaNode, typ reflect.Type) {
	for typ.Kind() == reflect.Pointer || typ.Kind() == reflect.Slice {
		typ = typ.Elem()
	}
	if typ.Kind() != reflect.Struct {
		return
	}
	for _, inner := range append(node.AllOf, node.Items) {
		if inner != nil {
			node = root.Definitions[path.Base(inner.Ref)]
		}
	}
	if len(node.Properties) != typ.NumField() {
		t.Errorf("%s has %d fields, and the schema %d", typ, typ.NumField(), len(node.Properties))
	}
	for field := range typ.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		property := node.Properties[name]
		if property == nil || property.Description == "" {
			t.Errorf("the schema does not describe %s.%s", typ, field.Name)
			continue
		}
		if slices.Contains(node.Required, name) != (options == "") {
			t.Errorf("the schema and %s disagree on whether %s is always present", typ, name)
		}
		compareWithSchema(t, root, property, field.Type)
	}
}
