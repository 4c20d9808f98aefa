package page

import (
	"github.com/catalog-audit/catalog-audit/internal/assess/triage"
	"github.com/catalog-audit/catalog-audit/internal/render/doc"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/internal/render/text"
	"github.com/catalog-audit/catalog-audit/internal/render/view"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// change leads the page of a run that is about a change. The packages' rows have the rest of the same document that the terminal shows.
type change struct {
	Title    string       `json:"title"`
	Headline string       `json:"headline"`
	Rest     string       `json:"rest,omitempty"`
	Asides   []*doc.Block `json:"asides,omitempty"`
}

func changeOf(r *result.Report, views []*view.Package) *change {
	if !triage.IsChange(r) {
		return nil
	}
	return &change{
		view.ChangeTitle(r), say.Sentence(say.Capitalized(view.Headline(r, views))), view.TotalChanges(views).RestWords(r), text.Asides(r, views),
	}
}
