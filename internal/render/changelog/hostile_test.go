package changelog_test

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/catalog-audit/catalog-audit/internal/render/changelog"
	"github.com/catalog-audit/catalog-audit/internal/render/plaintext"
)

// EVIL stands for the text wherever a CRD can hold any.
const (
	hostileHead = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: "EVIL"}
spec:
  group: "EVIL"
`
	hostileOld = hostileHead + `  scope: Namespaced
  names: {kind: Widget, shortNames: ["EVIL"]}
  versions:
    - {name: "v0EVIL", served: true, storage: true}
    - name: "v1EVIL"
      served: true
      schema: {openAPIV3Schema: {type: object, properties: {
        "gone EVIL": {type: boolean, description: "Deprecated: use EVIL instead."},
        "node_name EVIL": {type: string, default: "EVIL"},
        a: {type: string, description: Fine.}, b: {type: string}, c: {type: array, items: {type: object}}}}}`
	hostileNew = hostileHead + `  scope: "EVIL"
  names: {kind: "EVIL"}
  versions:
    - {name: "v2EVIL", served: true, storage: true}
    - name: "v1EVIL"
      served: true
      deprecated: true
      deprecationWarning: "EVIL"
      schema: {openAPIV3Schema: {type: object, oneOf: [{required: ["EVIL"]}, {required: [a]}], properties: {
        "nodeName EVIL": {type: string, default: "EVIL"},
        fresh: {type: integer, default: "EVIL", description: "EVIL"},
        a: {type: string, description: "Deprecated: use EVIL instead.", enum: ["EVIL"], pattern: "EVIL", format: "EVIL",
            x-kubernetes-validations: [{rule: "EVIL"}, {rule: "false", message: "EVIL"}]},
        b: {type: "EVIL"}, c: {type: array, items: {type: object}, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: ["EVIL"]}}}}`
)

func TestCatalogTextStaysText(t *testing.T) {
	parser := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe()))
	code := regexp.MustCompile(`<code[^<>]*>[^<>]*</code>`)
	markup := regexp.MustCompile(`<(img|a|em|del|table|blockquote)\b|@evil|<(strong|h\d)>evil|#1|&lt;|` + "`")
	for _, evil := range []string{
		"<img src=x>", "[evil](http://example.com)", "www.example.com", "@evil #1", "*evil* __evil__ ~~evil~~", "</details>",
		"`<img src=x>", "`` ` <img src=x> `", "'a`<img>' \"<img>\" (`@evil`)", `\`, "`a``b` \\`<img>`",
		"\n# evil\n", "\n```\n<img src=x>\n```\n", "\n\n> evil", "\x1b[31m\u202e", "\n::error::evil ##[error]",
	} {
		quoted := strconv.QuoteToASCII(evil)
		fill := func(manifest string) changelog.Release {
			return release(t, evil+strconv.Itoa(len(manifest)), strings.ReplaceAll(manifest, "EVIL", quoted[1:len(quoted)-1]))
		}
		page := notes(t, fill(hostileOld), fill(hostileNew), changelog.Options{All: true})
		for _, part := range []string{"```yaml", "after deprecation", "New validation", "Deprecated fields", "New fields", "Migrating"} {
			if !strings.Contains(page, part) {
				t.Fatalf("%q does not reach %q:\n%s", evil, part, page)
			}
		}
		var rendered bytes.Buffer
		if err := parser.Convert([]byte(page), &rendered); err != nil {
			t.Fatal(err)
		}
		if found := markup.FindString(code.ReplaceAllString(rendered.String(), "")); found != "" {
			t.Errorf("%q renders %q outside code:\n%s", evil, found, &rendered)
		}
		for line := range strings.SplitSeq(page, "\n") {
			if plaintext.LogLine(plaintext.Line(line)) != line {
				t.Errorf("%q is not fit for a terminal or a CI log", line)
			}
		}
	}
}
