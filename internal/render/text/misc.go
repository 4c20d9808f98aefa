package text

import (
	"cmp"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/install/rights"
	"github.com/catalog-audit/catalog-audit/internal/render/plaintext"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/internal/render/screen"
	"github.com/catalog-audit/catalog-audit/internal/render/view"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

func (t *terminal) advice(indent int, all []view.Advice) {
	for _, a := range all {
		inner := indent
		if !t.room.Terse() {
			t.Gap()
		}
		if a.Title != "" {
			t.Item(indent, screen.Bold, "%s", a.Title)
			inner += 2
		}
		for _, line := range a.Lines {
			t.Say(inner, screen.Plain, "%s", t.room.Cut(line))
		}
		patch := a.PatchIf(t.room.Patches)
		t.Verbatim(inner+2, screen.Cyan, patch+a.YAML)
		if a.Command != "" {
			t.Say(inner, screen.Plain, "%s", a.CommandLead(patch))
			t.Verbatim(inner+2, screen.Cyan, a.Command)
		}
	}
}

func (c *comment) advice(v *view.Package) string {
	var text strings.Builder
	for _, a := range v.AdviceFor(c.r, c.style) {
		patch := a.PatchIf(c.room.Patches && (c.style.All || len(a.Patch) <= view.LongestPatchInComment))
		text.WriteString(say.Join("\n\n", say.If(a.Title != "", "**"+c.prose(a.Title)+"**"), strings.Join(lists.Map(a.Lines, plaintext.Markdown), "<br>"),
			plaintext.CodeBlock("diff", patch), plaintext.CodeBlock("yaml", a.YAML),
			say.If(a.Command != "", a.CommandLead(patch)+" "+plaintext.Code(a.Command))) + "\n\n")
	}
	return text.String()
}

// previews also prints what to apply first, so that a pinned extension's account can get its rights before the pin is lifted.
func (t *terminal) previews(operators []view.Operator) {
	t.section(view.PreviewsTitle, view.Previews(operators))
	for _, o := range lists.Filter(operators, func(o view.Operator) bool { return o.Preview != nil }) {
		for _, f := range lists.Filter(o.Preview.Findings, func(f result.Finding) bool { return f.Manifest != "" }) {
			t.Gap()
			t.Say(2, screen.Plain, "Before %s goes to %s, read and apply this:", o.Package, cmp.Or(o.Preview.Version, o.Preview.To))
			t.snippet(f.Manifest)
		}
	}
}

// manifests prints what an admin can apply for an edge. It is long, so it follows all of the edge's findings.
func (t *terminal) manifests(e *view.Edge) {
	for _, f := range lists.Filter(e.Meaning.Reasons, func(f *result.Finding) bool { return f.Manifest != "" }) {
		t.Heading("The rules that the installing account needs")
		t.Say(2, screen.Plain, "Put the namespace and the name of the ClusterExtension's service account in place of %s and %s, and apply this before the upgrade:",
			rights.AnyNamespace, rights.AnyAccount)
		t.snippet(f.Manifest)
	}
}

// cautions are never left out to save room, as a long list could otherwise hide one.
func (t *terminal) cautions() {
	for _, line := range view.Cautions(t.r) {
		t.Item(0, screen.Yellow, "%s", line)
	}
}

func (c *comment) cautions() {
	c.add("the new waivers and the changes that were not checked", c.list("For reviewers", view.Cautions(c.r), 0))
}
