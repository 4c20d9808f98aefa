package repository

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/manifest"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// fromFolders puts each folder where its release-config.yaml says, if the package is published
// from templates, and otherwise where the index builder would.
func (o *Operator) fromFolders(ctx context.Context, folders []*Folder, c ci, release string) *catalog.Package {
	var faults []catalog.Notice
	var configured []proposal
	plain := slices.DeleteFunc(slices.Clone(folders), func(f *Folder) bool {
		if !c.fbc || f.Name == "" {
			return false
		}
		config, err := o.config(f)
		if err != nil {
			faults = append(faults, unreadable(releaseConfigPath(o.repo.disk, f.Path), err))
		} else if config != nil {
			configured = append(configured, proposal{Folder: f, config: config})
		}
		return err != nil || config != nil
	})
	p := index(o.name, flagged(plain), c, release)
	p.Notices = append(p.Notices, faults...)
	slices.SortStableFunc(configured, func(a, b proposal) int { return compareVersions(a.Version, b.Version) })
	for _, f := range configured {
		Site{Package: p, Release: release}.Add(ctx, f.Folder, f.config)
		if p.Holds(f.Name) {
			p.Built = cmp.Or(p.Built, &result.Built{From: result.FromBundles, Mode: releaseFile})
		}
	}
	return p
}

// index builds a package as "opm index add" would from the folders that are for a release.
func index(name string, folders []*Folder, c ci, release string) *catalog.Package {
	p := &catalog.Package{Name: name}
	admitted := admit(p, folders, release)
	members := distinct(p, admitted)
	if len(members) == 0 {
		return p
	}
	p.Built = &result.Built{From: result.FromBundles, Mode: c.mode, File: c.modeFile, Assumed: c.assumed}
	byName, byChannel := map[string]*Folder{}, map[string][]*Folder{}
	for _, f := range members {
		b := f.Listed
		b.Placed = true
		p.Bundles, byName[f.Name] = append(p.Bundles, b), f
		for _, channel := range slices.Compact(slices.Sorted(slices.Values(f.Channels))) {
			byChannel[channel] = append(byChannel[channel], f)
		}
	}
	Bind(p, admitted)
	for _, channel := range slices.Sorted(maps.Keys(byChannel)) {
		in := byChannel[channel]
		if c.mode == semverMode {
			p.Channels = append(p.Channels, catalog.Channel{Name: channel, Entries: chainByVersion(in)})
		} else {
			p.Channels = append(p.Channels, catalog.Channel{Name: channel, Entries: chainFromHead(in[len(in)-1], byName)})
		}
	}
	for _, f := range members {
		f.Flags.override(p, f.Name)
	}
	p.DefaultChannel = defaultChannel(members, byChannel)
	noteUnreached(p, members)
	return p
}

// admit keeps the folders that are for a release, in version order.
func admit(p *catalog.Package, folders []*Folder, release string) (admitted []*Folder) {
	for _, f := range folders {
		position, err := positionOf(f.OpenShift, release)
		switch fault := f.unplaceable(); {
		case position > 0 && fault == nil:
			retired := f.Listed
			retired.Folders = []catalog.Folder{f.place()}
			p.Retired = append(p.Retired, retired)
			continue
		case position != 0:
			continue
		case fault != nil:
			p.Notices = append(p.Notices, unreadable(f.Path, fault))
			continue
		case err != nil:
			p.Notices = append(p.Notices, catalog.Notice{
				Kind: rule.BadReleaseRange, File: filepath.ToSlash(filepath.Join(f.Path, manifest.AnnotationsFile)),
				Message: fmt.Sprintf("%s is taken to be for every OpenShift release, as its %v", f.Name, err),
			})
		}
		if f.Package != p.Name {
			p.Problems = append(p.Problems, fmt.Sprintf("%s is among the folders of %s, but its annotations name the package %s", f.Name, p.Name, f.Package))
		}
		admitted = append(admitted, f)
	}
	slices.SortStableFunc(admitted, func(a, b *Folder) int { return compareVersions(a.Version, b.Version) })
	return admitted
}

// distinct keeps the first folder of each CSV name, which is the one that an index would have.
func distinct(p *catalog.Package, folders []*Folder) (members []*Folder) {
	first := map[string]*Folder{}
	for _, f := range folders {
		earlier := first[f.Name]
		if earlier == nil {
			first[f.Name], members = f, append(members, f)
		} else if earlier.Stamp != f.Stamp {
			p.Problems = append(p.Problems, nameTaken(f, filepath.Base(earlier.Path)))
		}
	}
	return members
}

func nameTaken(f *Folder, by string) string {
	return fmt.Sprintf("the CSV in the folder %s is named %s, as is that of %s; each release needs a name of its own", filepath.Base(f.Path), f.Name, by)
}

// chainByVersion ignores the CSVs' replaces and skips, but not their ranges.
func chainByVersion(folders []*Folder) (entries []catalog.Entry) {
	previous := ""
	for _, f := range folders {
		entry := f.entry()
		entry.Replaces, entry.Skips, previous = previous, nil, f.Name
		entries = append(entries, entry)
	}
	return entries
}

// chainFromHead follows replaces down from the highest version, even into bundles of other
// channels. A bundle that is only skipped has an entry, but its own replaces and skips are lost.
func chainFromHead(head *Folder, byName map[string]*Folder) (entries []catalog.Entry) {
	listed := map[string]bool{}
	for f := head; f != nil && !listed[f.Name]; f = byName[f.Replaces] {
		listed[f.Name], entries = true, append(entries, f.entry())
	}
	for _, chained := range slices.Clone(entries) {
		for _, name := range chained.Skips {
			if f := byName[name]; f != nil && !listed[name] {
				entry := f.entry()
				entry.Replaces, entry.Skips = "", nil
				listed[name], entries = true, append(entries, entry)
			}
		}
	}
	slices.Reverse(entries)
	return entries
}

// defaultChannel is that of the highest bundle which names one that exists. If none does, the first bundle has settled it.
func defaultChannel(members []*Folder, channels map[string][]*Folder) string {
	for _, f := range slices.Backward(members) {
		if channels[f.DefaultChannel] != nil {
			return f.DefaultChannel
		}
	}
	return slices.Min(members[0].Channels)
}

// noteUnreached reports the bundles that one of their channels never offers.
func noteUnreached(p *catalog.Package, members []*Folder) {
	listed, reached := map[[2]string]bool{}, map[string]bool{}
	for _, channel := range p.Channels {
		for _, e := range channel.Entries {
			listed[[2]string{channel.Name, e.Name}], reached[e.Name] = true, reached[e.Name] || p.Reached(e)
		}
	}
	for i, f := range members {
		older := slices.ContainsFunc(members[:i], func(other *Folder) bool {
			return slices.ContainsFunc(other.Channels, func(channel string) bool { return slices.Contains(f.Channels, channel) })
		})
		lacking := slices.DeleteFunc(slices.Clone(f.Channels), func(channel string) bool { return listed[[2]string{channel, f.Name}] })
		switch {
		case len(lacking) > 0:
			p.Notices = append(p.Notices, f.notice(rule.LeftOut,
				"%s is not offered in the channel %s: the newest bundle there does not replace or skip it, directly or through other bundles", f.Name, strings.Join(lacking, " or ")))
		case !reached[f.Name] && older && !p.Reached(f.entry()): // a skipped bundle loses its edges by design
			p.Notices = append(p.Notices, f.notice(rule.NoUpgrade, "nothing leads to %s: it replaces and skips none of the older bundles", f.Name))
		}
	}
}
