package promises

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
)

// change edits a catalog as a pull request might.
func (t *trial) change(g generated) generated {
	g = g.clone()
	channel := pick(t, g.channelNames()...)
	entries, some, last := g.channels[channel], pick(t, g.indexes()...), slices.Max(g.indexes())
	if len(entries) == 0 {
		return g
	}
	entry := &entries[t.IntN(len(entries))]
	switch t.IntN(9) {
	case 0, 1: // release
		g.bundles[last+1] = listing{traits: t.vary(g.bundles[last].traits)}
		g.channels[channel] = append(entries, t.entry(last+1, last))
	case 2, 3: // rebuild, or edit only the inline objects
		g.bundles[some] = listing{traits: t.vary(t.vary(g.bundles[some].traits)), build: t.IntN(3)}
	case 4: // take edges away
		entry.Skips, entry.SkipRange = nil, ""
	case 5: // add edges
		entry.Skips = append(slices.Clone(entry.Skips), name(some))
	case 6: // promote
		g.channels["promoted"] = entries[t.IntN(len(entries)):]
	case 7: // prune
		if len(entries) > 1 && len(g.bundles) > 2 {
			delete(g.bundles, some)
			for _, channel := range g.channelNames() {
				entries := g.channels[channel]
				if !t.oneIn(5) {
					g.channels[channel] = slices.DeleteFunc(entries, func(e declcfg.ChannelEntry) bool { return e.Name == name(some) })
				}
			}
		}
	case 8: // rewire
		entry.Replaces = name(some)
	}
	return g
}

// degrade makes some bundles unreadable, and gives others a folder with content
// that the catalog does not name. It returns the flags that bring in the folders.
func (t *trial) degrade(base, proposed generated) (flags []string) {
	root := t.newPath()
	strip := func(g generated, index int) {
		if listed, found := g.bundles[index]; found {
			listed.bare = true
			g.bundles[index] = listed
		}
	}
	for index := range slices.Max(slices.Concat(base.indexes(), proposed.indexes())) + 1 {
		was, existed := base.bundles[index]
		is, exists := proposed.bundles[index]
		rebuilt := existed && exists && was.build != is.build
		switch luck := t.IntN(9); {
		case existed && exists && !rebuilt && was != is: // only the inline objects show this change
			t.folder(root, index, was.traits)
			flags = []string{"--bundles", root}
		case luck == 8 && exists && !rebuilt: // two folders, of which the wrong one has the tag's name
			strip(base, index)
			strip(proposed, index)
			t.must(os.Rename(t.folder(root, index, is.traits), filepath.Join(root, name(index))))
			t.folder(root, index, t.vary(is.traits))
			flags = []string{"--bundles", root}
		case luck < 2 && rebuilt: // the folder was not updated
			strip(proposed, index)
			if t.oneIn(2) {
				strip(base, index)
			}
			t.folder(root, index, was.traits)
			flags = []string{"--bundles", root}
		case luck == 0 && exists: // the folder is not what is inline
			t.folder(root, index, t.vary(t.vary(is.traits)))
			flags = []string{"--bundles", root}
		case luck == 2 || luck == 3:
			strip(base, index)
			strip(proposed, index)
		case luck == 4:
			strip(pick(t, base, proposed), index)
		}
	}
	return flags
}

func TestNoRunPassesThatWouldFailWithEverythingReadable(t *testing.T) {
	outcomes := map[string]int{}
	all := exploreSeeds(t, 300, func(t *trial) {
		base := t.generate()
		proposed := t.change(base)
		if t.oneIn(3) {
			proposed = t.change(proposed)
		}
		flags := []string{"--olm", pick(t, "v1", "v0"), "--fail-on", pick(t, "rejected", "rejected", "conditional", "hazard", "breaking")}
		if t.oneIn(4) {
			waiver := fmt.Appendf(nil, `{"version": 1, "waivers": [{"rule": %q, "reason": "Known."}]}`, pick(t, "type-changed", "field-removed", "several-heads"))
			flags = append(flags, "--config", t.write(waiver))
		}
		mode := pick(t, "catalog", "catalog", "report", "candidate")
		var candidate []string
		if mode == "candidate" {
			proposed, candidate = base.clone(), t.candidate(base)
		}
		check := func(more ...string) (int, string) {
			against := candidate
			switch mode {
			case "catalog":
				against = []string{"--baseline", t.save(base)}
			case "report":
				_, saved := t.run(slices.Concat([]string{"check", t.save(base), "-o", "json"}, flags, more)...)
				against = []string{"--baseline", t.write([]byte(saved))}
			}
			return t.run(slices.Concat([]string{"check", t.save(proposed), "--all"}, against, flags, more)...)
		}
		truth, readable := check()
		code, degraded := check(t.degrade(base, proposed)...)
		outcomes[fmt.Sprint(truth, " then ", code)]++
		if truth == 1 && code == 0 {
			t.Errorf("%s %q\nwith everything readable:\n%s\nbut then:\n%s", mode, flags, readable, degraded)
		}
	})
	if !all {
		return
	}
	t.Log(outcomes)
	for _, needed := range []string{"0 then 0", "1 then 1", "1 then 3"} {
		if outcomes[needed] == 0 {
			t.Errorf("no trial exits %s, so the generator is too tame: %v", needed, outcomes)
		}
	}
}
