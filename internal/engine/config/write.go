package config

import (
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/input/disk"
	"github.com/catalog-audit/catalog-audit/internal/input/yamledit"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Text is that of a config file, and nil if there is none.
func Text(files disk.Disk, path string) ([]byte, error) {
	if !files.Exists(path) {
		return nil, nil
	}
	return files.ReadFile(path, maxSize)
}

// WithWaivers adds waivers to the text of a config file, or of a new one for nil, and keeps every line that it has.
func WithWaivers(text []byte, waivers []result.Waiver) ([]byte, error) {
	if text == nil {
		text = []byte("version: " + version + "\n")
	}
	// Items can be appended only to a list that has one, so an empty list gets a stand-in for a while.
	const key, standIn = "waivers", "stand-in"
	added := false
	for _, step := range []func(*yamledit.Document){
		func(d *yamledit.Document) {
			if len(yamledit.Get(d.Root, key).Content) == 0 {
				d.Set(d.Root, yamledit.Pair{Key: key, List: []string{standIn}})
			}
		},
		func(d *yamledit.Document) {
			if list := yamledit.Get(d.Root, key); len(list.Content) > 0 {
				for _, w := range waivers {
					d.Append(list, fieldsOf(w))
				}
				added = true
			}
		},
		func(d *yamledit.Document) {
			if list := yamledit.Get(d.Root, key); len(list.Content) > 0 && list.Content[0].Value == standIn {
				d.RemoveItems(list, list.Content[0])
			}
		},
	} {
		var err error
		if text, err = yamledit.Edit(text, "version", step); err != nil {
			return nil, err
		}
	}
	if !added {
		return nil, yamledit.ErrUnusual
	}
	return text, nil
}

func fieldsOf(w result.Waiver) yamledit.Pair {
	return yamledit.Pair{Pairs: lists.Filter([]yamledit.Pair{
		{Key: "package", Text: w.Package}, {Key: "from", Text: w.From}, {Key: "to", Text: w.To}, {Key: "finding", Text: w.Finding}, {Key: "reason", Text: w.Reason},
	}, func(p yamledit.Pair) bool { return p.Text != "" })}
}
