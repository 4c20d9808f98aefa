package render

import (
	"cmp"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/render/screen"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

const previewsTitle = "If a version range is lifted (this fails nothing)"

// previewWords says in a few words what a held extension's next upgrade would come to.
func (o operatorView) previewWords() string {
	s := o.Preview
	if s == nil {
		return ""
	}
	hazard := slices.ContainsFunc(s.Findings, func(f result.Finding) bool { return f.Hazard })
	return cmp.Or(s.Version, s.To) + " would be " + string(s.Verdict.Known()) + when(hazard, ", with a hazard")
}

// previewLines gives the causes of that, one to a line.
func (o operatorView) previewLines() []string {
	if o.Preview == nil {
		return nil
	}
	causes := lists.Map(o.Preview.Findings, func(f result.Finding) string { return findingLine(&f) })
	if len(causes) == 0 {
		causes = nonEmpty(o.Preview.Error)
	}
	return lists.Map(causes, func(cause string) string { return o.Package + " " + o.previewWords() + ": " + cause })
}

func previews(operators []operatorView) []string {
	return slices.Concat(lists.Map(operators, operatorView.previewLines)...)
}

// previews also prints what to apply first, so that a pinned extension's account can get its rights before the pin is lifted.
func (t *terminal) previews(operators []operatorView) {
	t.section(previewsTitle, previews(operators))
	for _, o := range lists.Filter(operators, func(o operatorView) bool { return o.Preview != nil }) {
		for _, f := range lists.Filter(o.Preview.Findings, func(f result.Finding) bool { return f.Manifest != "" }) {
			t.Gap()
			t.Say(2, screen.Plain, "Before %s goes to %s, read and apply this:", o.Package, cmp.Or(o.Preview.Version, o.Preview.To))
			t.snippet(f.Manifest)
		}
	}
}
