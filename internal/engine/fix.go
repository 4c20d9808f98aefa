package engine

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/assess/advice"
	"github.com/catalog-audit/catalog-audit/internal/assess/policy"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/engine/config"
	"github.com/catalog-audit/catalog-audit/internal/input/disk"
	"github.com/catalog-audit/catalog-audit/internal/input/source"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// maxRounds bounds how often Fix checks again. Most runs take one round of edits, and one of waivers.
const maxRounds = 50

// Fixed is the result of Fix. audit.Fixed documents its fields.
type Fixed struct {
	Before, After *result.Report
	Edits         []result.Edit
	Waivers       []result.Waiver
	Patch, Root   string
	Files         []advice.Rewrite
}

// fixer gathers edits. Its request always has all of them.
type fixer struct {
	Fixed
	request Request
	files   map[string]advice.Rewrite
}

// Fix checks a source, makes the edits that this finds in memory, and checks again until it finds no more.
// With a reason, it then waives what still fails. It writes nothing.
func Fix(ctx context.Context, name string, request Request, reason string) (*Fixed, error) {
	request.MendPublished, request.Texts, request.scans = true, map[string][]byte{}, &source.Scans{}
	f := &fixer{request: request, files: map[string]advice.Rewrite{}}
	var piped bytes.Buffer // standard input can be read only once
	for round := 0; ; round++ {
		if request.Stdin != nil {
			f.request.Stdin = io.MultiReader(bytes.NewReader(piped.Bytes()), io.TeeReader(request.Stdin, &piped))
		}
		report, packages, err := check(ctx, name, f.request)
		f.Before, f.After = cmp.Or(f.Before, report), report
		f.request.Warn, f.request.Progress = nil, nil
		changed := round < maxRounds && f.edit(packages)
		if !changed && err == nil && round < maxRounds && reason != "" {
			changed, err = f.waive(reason)
		}
		switch {
		case changed:
		case err != nil:
			return nil, err
		default:
			f.Files = lists.Map(sortedKeys(f.files), func(path string) advice.Rewrite { return f.files[path] })
			f.Root, f.Patch = advice.Patch(disk.Now, f.Files)
			return &f.Fixed, nil
		}
	}
}

// edit takes up the edits that are to files, and reports whether there were any.
func (f *fixer) edit(packages []*folded) bool {
	edited := sets.New[string]()
	for _, p := range packages {
		if p.mend.Edit == nil || p.mend.Edit.Patch == "" {
			continue
		}
		draft := p.mend.Draft
		// Where packages share a file, the later one's edit is found again in the next round, on the new text.
		if edited.HasAny(sortedKeys(draft.Texts)...) {
			continue
		}
		for _, r := range draft.Rewrites() {
			f.rewrite(r)
		}
		maps.Copy(f.request.Texts, draft.Texts) // with the catalogs as they would be rendered
		edited.Insert(sortedKeys(draft.Texts)...)
		f.Edits = append(f.Edits, *p.mend.Edit)
	}
	return edited.Len() > 0
}

func (f *fixer) rewrite(r advice.Rewrite) {
	if earlier, isEdited := f.files[r.Path]; isEdited {
		r.Old = earlier.Old
	}
	f.files[r.Path], f.request.Texts[r.Path] = r, r.New
}

// waive adds waivers for what fails in the latest report, and reports whether there were any.
func (f *fixer) waive(reason string) (changed bool, err error) {
	waivers := policy.Narrowest(f.After, reason)
	for _, same := range lists.Group(waivers, func(w result.Waiver) string { return w.File }) {
		r := advice.Rewrite{Path: filepath.Clean(cmp.Or(same[0].File, f.request.ConfigFile, config.DefaultName))}
		if earlier, isEdited := f.files[r.Path]; isEdited {
			r.Old = earlier.New
		} else if r.Old, err = config.Text(disk.Now, r.Path); err != nil {
			return false, err
		}
		if r.New, err = config.WithWaivers(r.Old, same); err != nil {
			return false, fmt.Errorf("cannot add waivers to %s: %w", r.Path, err)
		}
		f.rewrite(r)
		// The audit reads a package's own file, but is handed the waivers of the config file.
		if same[0].File == "" || f.request.isConfig(r.Path) {
			f.request.ConfigFile, f.request.Waivers = r.Path, slices.Concat(f.request.Waivers, same)
		}
		for _, w := range same {
			w.File = filepath.ToSlash(r.Path)
			f.Waivers = append(f.Waivers, w)
		}
	}
	return len(waivers) > 0, nil
}
