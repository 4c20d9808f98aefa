package changelog

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"text/template"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/crd/schemadiff"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
)

// wordings holds the Changelog of each rule, under the rule's ID.
var wordings = sync.OnceValue(func() *template.Template {
	all := template.New("").Funcs(template.FuncMap{"code": code, "text": jsonText})
	for _, id := range rule.IDs() {
		template.Must(all.New(id).Parse(rule.Of(schemadiff.Kind(id)).Changelog))
	}
	return all
})

// describe tells an object's author what now holds for a field, in Markdown
// that follows the field's path. It is empty for a change that no author meets.
func describe(c *schemadiff.Change) string {
	if rule.Of(c.Kind).Changelog == "" {
		return ""
	}
	var text strings.Builder
	if err := wordings().ExecuteTemplate(&text, string(c.Kind), facts{c}); err != nil {
		// Only a mistake in a rule's record can cause this, and a test runs every record.
		panic(err)
	}
	return text.String()
}

// jsonText is a JSON string's text, or any other value's JSON.
func jsonText(raw json.RawMessage) string { return cmp.Or(unquote(raw), string(raw)) }

func values(raws []string) string {
	const most = 12
	var shown []string
	for _, raw := range raws {
		shown = append(shown, value([]byte(raw)))
	}
	if len(shown) > most {
		shown = append(shown[:most-2], fmt.Sprintf("%d other values", len(shown)-most+2))
	}
	return series(shown, "or")
}

// value drops a string's quotes, unless it could then be taken for something else.
func value(raw json.RawMessage) string {
	if text := unquote(raw); text != "" && text == strings.TrimSpace(text) && !json.Valid([]byte(text)) {
		return code(text)
	}
	return code(string(raw))
}

func unquote(raw json.RawMessage) (text string) {
	if json.Unmarshal(raw, &text) != nil {
		return ""
	}
	return text
}

// choices names the fields that each branch requires, if all require some.
func choices(n *schema.Node, keyword string) (among [][]string) {
	for _, branch := range map[string][]*schema.Node{"oneOf": n.OneOf, "anyOf": n.AnyOf}[keyword] {
		if len(branch.Keywords.Required) == 0 {
			return nil
		}
		among = append(among, branch.Keywords.Required)
	}
	return among
}

// typeName has its article, as in "a list of strings".
func typeName(n *schema.Node) string {
	switch {
	case n.Items != nil:
		return "a list of " + typeNames(n.Items)[1]
	case n.Values != nil:
		return "a map of " + typeNames(n.Values)[1]
	}
	return typeNames(n)[0]
}

// typeNames are the singular and the plural.
func typeNames(n *schema.Node) [2]string {
	if n.Values != nil {
		return [2]string{"a map", "maps"}
	}
	return cmp.Or(map[string][2]string{
		"string": {"a string", "strings"}, "integer": {"an integer", "integers"}, "number": {"a number", "numbers"},
		"boolean": {"a boolean", "booleans"}, "object": {"an object", "objects"}, "array": {"a list", "lists"},
		schema.IntOrString: {"an integer or a string", "integers or strings"}, schema.AnyType: {"any value", "any values"},
	}[n.Type()], [2]string{code(n.Type()), code(n.Type())})
}

// introduce gives a new field's type, its default, and the first sentence of its description.
func introduce(f field) string {
	text := typeName(f.node)
	if d := f.node.Keywords.Default; d != nil && len(d.Raw) > 0 && len(d.Raw) <= longestCode {
		text += ", by default " + value(d.Raw)
	}
	if all := sentences(f.description()); len(all) > 0 {
		text += ". " + prose(all[0])
	}
	return text
}
