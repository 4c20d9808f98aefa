package config

import (
	"maps"
	"slices"
)

// Edits names, in order, the settings that differ from those of an earlier file. It leaves out the waivers.
func (f *File) Edits(before *File) []string {
	now, then := f.settings(), before.settings()
	either := maps.Clone(then)
	maps.Copy(either, now)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(either)), func(key string) bool { return slices.Equal(now[key], then[key]) })
}

func (f *File) settings() map[string][]string {
	all := map[string][]string{"enable": f.Enable, "preflightOff": f.PreflightOff}
	for _, d := range f.Defaults {
		all["defaults."+d.Flag] = d.Values
	}
	return all
}

// MarkNewWaivers marks the waivers that an earlier file lacks, or words otherwise.
func (f *File) MarkNewWaivers(before *File) {
	for i, w := range f.Waivers {
		f.Waivers[i].New = !slices.Contains(before.Waivers, w)
	}
}
