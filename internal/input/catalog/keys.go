package catalog

import (
	"path/filepath"
	"slices"
	"strconv"

	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/keys"
)

func edgeKeys() []string { return []string{"replaces", "skips", "skipRange"} }

// EntryKeys are the keys of a channel's entry.
func EntryKeys() keys.Set {
	return keys.Set{Known: slices.Concat([]string{"name"}, edgeKeys()), AnyCase: true}
}

// ObjectKeys are the keys of a mapping around the entries, where a badly indented edge ends up.
func ObjectKeys(known ...string) keys.Set {
	return keys.Set{Known: known, Elsewhere: []keys.Home{{Where: "in an entry of a channel", Keys: edgeKeys()}}, AnyCase: true}
}

// UnknownKeys makes a notice of each stray key, up to a limit.
func UnknownKeys(strays []keys.Stray) (notices []Notice) {
	for _, s := range strays {
		s.File = filepath.ToSlash(s.File)
		notice := Notice{Kind: rule.UnknownKey, Message: s.Error(), File: s.File, Line: s.Line}
		if len(notices) < maxProblems && !slices.Contains(notices, notice) {
			notices = append(notices, notice)
		}
	}
	return notices
}

// channelStrays finds the near misses in an olm.channel and its entries. Other keys may be some tool's own.
func (o *object) channelStrays() (strays []keys.Stray) {
	check := func(set keys.Set, fields []member, path ...string) {
		for _, f := range fields {
			if fault := set.Fault(f.name); fault != "" {
				strays = append(strays, keys.Stray{File: o.document.file.name, Line: o.lineOf(append(path, f.name)...), Fault: fault})
			}
		}
	}
	check(ObjectKeys("entries"), o.fields)
	list, entryKeys := o.field("entries"), EntryKeys()
	for i, entry := range membersOf(list.value) {
		check(entryKeys, membersOf(entry.value), list.name, strconv.Itoa(i))
	}
	return strays
}
