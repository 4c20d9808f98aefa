package source

import (
	"cmp"
	"context"

	"github.com/catalog-audit/catalog-audit/internal/input/repository"
	"github.com/catalog-audit/catalog-audit/internal/input/template"
)

// renderTemplate takes the template's name for messages, and its path unless it is standard input.
func (s *Sources) renderTemplate(ctx context.Context, from *view, name, path string, data []byte) (packages, error) {
	t, err := template.Parse(name, data)
	if err != nil {
		return nil, err
	}
	var operator *repository.Operator
	if path != "" {
		repo, pkg, err := repository.Around(ctx, from.Disk, path, t)
		if err != nil {
			return nil, err
		}
		if repo != nil {
			operator = repo.Operator(ctx, pkg, reader{s.Package(ctx, pkg), from})
		}
	}
	var answers map[string]template.Resolved
	if operator != nil {
		answers = operator.Resolve(ctx, t.Images(), "", true)
	} else {
		answers = reader{s.Package(ctx, t.Package), from}.Resolve(ctx, t.Images())
	}
	made, err := t.Render(ctx, answers)
	all := built{}
	for _, p := range made {
		if operator != nil {
			operator.Bind(p)
		}
		if path == "" {
			p.Relocate(func(string) string { return "" })
		}
		all[p.Name] = p
	}
	return all, cmp.Or(context.Cause(ctx), err)
}
