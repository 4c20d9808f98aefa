package view

import (
	"cmp"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// previewWords says in a few words what a held extension's next upgrade would come to.
func (o Operator) previewWords() string {
	s := o.Preview
	if s == nil {
		return ""
	}
	hazard := slices.ContainsFunc(s.Findings, func(f result.Finding) bool { return f.Hazard })
	return cmp.Or(s.Version, s.To) + " would be " + string(s.Verdict.Known()) + say.If(hazard, ", with a hazard")
}

// PreviewLines gives the causes of that, one to a line.
func (o Operator) PreviewLines() []string {
	if o.Preview == nil {
		return nil
	}
	causes := lists.Map(o.Preview.Findings, func(f result.Finding) string { return FindingLine(&f) })
	if len(causes) == 0 {
		causes = say.NonEmpty(o.Preview.Error)
	}
	return lists.Map(causes, func(cause string) string { return o.Package + " " + o.previewWords() + ": " + cause })
}
