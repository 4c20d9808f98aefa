package config

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Edits names, in order, the settings that differ from those of an earlier file. It leaves out the waivers.
func (f *File) Edits(before *File) []string {
	now, then := f.settings(), before.settings()
	either := maps.Clone(then)
	maps.Copy(either, now)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(either)), func(key string) bool { return slices.Equal(now[key], then[key]) })
}

func (f *File) settings() map[string][]string {
	all := map[string][]string{"enable": f.Enable, "preflightOff": f.PreflightOff, "updateGraph": {f.UpdateGraph}, "sources": {fmt.Sprint(f.Sources)}}
	for _, d := range f.Defaults {
		all["defaults."+d.Flag] = d.Values
	}
	return all
}

// MarkNew marks the waivers that an earlier file or report lacks, or words otherwise.
func MarkNew(waivers, before []result.Waiver) {
	wording := func(w result.Waiver) result.Waiver {
		w.File, w.New, w.Status = "", false, ""
		return w
	}
	known := sets.New(lists.Map(before, wording)...)
	for i, w := range waivers {
		waivers[i].New = !known.Has(wording(w))
	}
}
