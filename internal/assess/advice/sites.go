package advice

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/manifest"
	"github.com/catalog-audit/catalog-audit/internal/input/repository"
	"github.com/catalog-audit/catalog-audit/internal/input/template"
	"github.com/catalog-audit/catalog-audit/internal/input/yamledit"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// proposal makes an edit to a draft. It offers none of the edges to avoid, as far as it can choose.
type proposal func(d *Draft, avoid sets.Set[result.Hop]) error

var errNoEdit = errors.New("there is nothing to edit")

// site is a place where a person has written a bundle's edges: its CSV, an item of its release-config.yaml,
// an entry of a template or of a catalog that is kept by hand, or the flags of a candidate.
type site struct {
	// file is empty for flags. In a bundle's own folder (ownFolder), line says which
	// item of the file is the site. Elsewhere, channel does.
	file, channel string
	line          int
	ownFolder     bool
	entry         catalog.Entry
	uses          []use
}

// use is a channel, on one target, whose entry comes from a site.
type use struct {
	*Outcome
	channel string
	// rendered is the generated catalog that repeats the site, if there is one.
	rendered string
}

// sites are all those of one bundle.
type sites []*site

// editableSites goes through the bundles whose edges a change has written, or that fail, lowest version first.
func editableSites(outcomes []*Outcome) (all []sites) {
	versions := map[string]string{}
	for _, o := range outcomes {
		for _, b := range o.After.Bundles {
			if o.mayEdit(b) {
				versions[b.Name] = b.Version
			}
		}
	}
	for _, name := range slices.SortedStableFunc(slices.Values(slices.Sorted(maps.Keys(versions))), func(a, b string) int { return compareVersions(versions[a], versions[b]) }) {
		var found sites
		for _, o := range outcomes {
			found = found.with(o, name)
		}
		if len(found) > 0 {
			all = append(all, found)
		}
	}
	return all
}

// mayEdit leaves alone the folder of a published bundle, and an entry that has nothing to do with what fails.
func (o *Outcome) mayEdit(b catalog.Bundle) bool {
	switch {
	case o.Decided == nil:
		return false
	case o.isNew(b.Name) || b.Placed:
		return o.isNew(b.Name)
	case o.Before != nil && !maps.EqualFunc(o.Before.Entries(b.Name), o.After.Entries(b.Name), catalog.Entry.SameEdges):
		return true
	}
	return slices.ContainsFunc(o.Decided.Edges, func(e result.Edge) bool { return e.Fails && e.To == b.Name })
}

// lagsBehindTemplate reports whether the catalog that was judged has yet to be rendered again. No trial on it shows what an edit to the template does.
func (o *Outcome) lagsBehindTemplate() bool {
	return o.After.Template != "" && slices.ContainsFunc(o.After.Notices, func(n catalog.Notice) bool {
		return n.Kind == rule.Unjudged && n.Bundle == "" && n.File == o.After.Template
	})
}

func (s sites) with(o *Outcome, bundle string) sites {
	b, entries := o.After.Bundle(bundle), o.After.Entries(bundle)
	// opm works out the edges of a semver template.
	if b == nil || o.After.Built != nil && o.After.Built.Mode == template.Semver || o.lagsBehindTemplate() {
		return s
	}
	for _, channel := range slices.Sorted(maps.Keys(entries)) {
		entry, u := entries[channel], use{Outcome: o, channel: channel}
		at := site{file: entry.File, channel: channel}
		switch {
		case entry.Assumed || entry.File == "" && !b.Candidate || b.Placed && !o.isNew(bundle):
			continue
		case b.Placed || entry.File == "":
			at = site{file: entry.File, line: entry.Line, ownFolder: true}
		case o.After.Built != nil:
		case o.After.Template != "":
			at.file, u.rendered = o.After.Template, entry.File
		case o.TemplateOf(entry.File) != "":
			at.file, u.rendered = o.TemplateOf(entry.File), entry.File
		}
		i := slices.IndexFunc(s, func(other *site) bool {
			return other.file == at.file && other.line == at.line && other.channel == at.channel
		})
		if i < 0 {
			at.entry = entry
			i, s = len(s), append(s, &at)
		}
		s[i].uses = append(s[i].uses, u)
	}
	return s
}

// rewrite gives a site's entry as it should be. It may return it as it is.
type rewrite func(s *site, avoid sets.Set[result.Hop]) catalog.Entry

// change rewrites all sites of a bundle at once, so that there is one answer for all releases.
func (s sites) change(rewritten rewrite) proposal {
	return func(d *Draft, avoid sets.Set[result.Hop]) error {
		changed := false
		// An edit moves the lines below it, by which the other items of a release-config.yaml are known.
		for _, at := range slices.SortedStableFunc(slices.Values(s), func(a, b *site) int { return b.line - a.line }) {
			entry := rewritten(at, avoid)
			if entry.SameEdges(at.entry) {
				continue
			}
			// Refuse an edit that leaves no upgrade to the bundle. The check would pass, but nothing would be mended.
			if slices.ContainsFunc(at.uses, func(u use) bool { return u.After.Reached(at.entry) && !u.After.Reached(entry) }) {
				return errNoEdit
			}
			if err := at.write(d, entry); err != nil {
				return err
			}
			at.describe(d, entry)
			changed = true
		}
		if !changed {
			return errNoEdit
		}
		return nil
	}
}

func (s *site) write(d *Draft, entry catalog.Entry) error {
	if s.file == "" {
		d.Flags[entry.Name] = repository.Flags{Replaces: entry.Replaces, Skips: entry.Skips, SkipRange: entry.SkipRange}
		return nil
	}
	files, word := []string{s.file}, entry.Name
	for _, u := range lists.Filter(s.uses, func(u use) bool { return u.rendered != "" }) {
		files, d.Generated[u.rendered] = append(files, u.rendered), true
	}
	if s.ownFolder {
		word = ""
	} else if len(files) > 1 && !s.isAsJudged(d) {
		return errNoEdit
	}
	for _, file := range slices.Compact(files) {
		item := -1
		for _, pair := range s.changedKeys(entry) {
			changed, err := d.change(file, word, func(document *yamledit.Document) { s.set(document, pair, &item) })
			if err != nil || !changed {
				return cmp.Or(err, errNoEdit)
			}
		}
	}
	return nil
}

// isAsJudged reports whether the site's file has the entry that was judged. A
// template may not, if its rendered catalog was edited by hand.
func (s *site) isAsJudged(d *Draft) (same bool) {
	_, err := d.change(s.file, s.entry.Name, func(document *yamledit.Document) {
		for _, listed := range s.listedIn(document) {
			written := s.entry
			written.Replaces, written.SkipRange = yamledit.Get(listed, "replaces").Value, yamledit.Get(listed, "skipRange").Value
			written.Skips = yamledit.Strings(yamledit.Get(listed, "skips"))
			same = same || written.SameEdges(s.entry)
		}
	})
	return same && err == nil
}

// listedIn finds the site's entry in a document of a template or a catalog.
func (s *site) listedIn(d *yamledit.Document) (entries []*yaml.Node) {
	for _, channel := range lists.Filter(yamledit.Mappings(d.Root), named(s.channel)) {
		entries = append(entries, lists.Filter(yamledit.Get(channel, "entries").Content, named(s.entry.Name))...)
	}
	return entries
}

func named(name string) func(*yaml.Node) bool {
	return func(m *yaml.Node) bool { return yamledit.Get(m, "name").Value == name }
}

func (s *site) changedKeys(entry catalog.Entry) (pairs []yamledit.Pair) {
	if entry.Replaces != s.entry.Replaces {
		pairs = append(pairs, yamledit.Pair{Key: "replaces", Text: entry.Replaces})
	}
	if entry.SkipRange != s.entry.SkipRange {
		pairs = append(pairs, yamledit.Pair{Key: "skipRange", Text: entry.SkipRange})
	}
	if !slices.Equal(entry.Skips, s.entry.Skips) {
		pairs = append(pairs, yamledit.Pair{Key: "skips", List: entry.Skips})
	}
	return pairs
}

// set writes one key of the site's entry. item remembers which item of a
// release-config.yaml is the site. It is negative until that is found.
func (s *site) set(d *yamledit.Document, pair yamledit.Pair, item *int) {
	metadata, items := yamledit.Get(d.Root, "metadata"), yamledit.Get(d.Root, "catalog_templates").Content
	switch {
	case !s.ownFolder:
		for _, listed := range s.listedIn(d) {
			d.Set(listed, pair)
		}
	case len(items) > 0:
		if *item < 0 {
			*item = max(0, len(lists.Filter(items, func(other *yaml.Node) bool { return other.Line <= s.line }))-1)
		}
		d.Set(items[*item], pair)
	case !named(s.entry.Name)(metadata) || yamledit.Get(d.Root, "kind").Value != manifest.KindCSV:
	case pair.Key != "skipRange":
		d.Set(yamledit.Get(d.Root, "spec"), pair)
	case yamledit.Get(metadata, "annotations").Kind == yaml.MappingNode:
		d.Set(yamledit.Get(metadata, "annotations"), yamledit.Pair{Key: "olm.skipRange", Text: pair.Text})
	default:
		d.Set(metadata, yamledit.Pair{Key: "annotations", Pairs: []yamledit.Pair{{Key: "olm.skipRange", Text: pair.Text}}})
	}
}

func (s *site) describe(d *Draft, is catalog.Entry) {
	was := s.entry
	switch {
	case is.Replaces == was.Replaces:
	case was.Replaces == "":
		d.say("Let %s replace %s.", is.Name, is.Replaces)
	default:
		d.say("Let %s replace %s, and not %s.", is.Name, is.Replaces, was.Replaces)
	}
	if added := sets.List(sets.New(is.Skips...).Delete(was.Skips...)); len(added) > 0 {
		d.say("Add %s to the skips of %s.", s.name(added), is.Name)
	}
	if dropped := sets.List(sets.New(was.Skips...).Delete(is.Skips...)); len(dropped) > 0 {
		d.say("Take %s out of the skips of %s.", s.name(dropped), is.Name)
	}
	switch {
	case is.SkipRange == was.SkipRange:
	case is.SkipRange == "":
		d.say("Remove the skipRange of %s.", is.Name)
	case was.SkipRange == "":
		d.say("Give %s the skipRange %s.", is.Name, inQuotes(is.SkipRange))
	default:
		d.say("Change the skipRange of %s from %s to %s.", is.Name, inQuotes(was.SkipRange), inQuotes(is.SkipRange))
		if advice := (result.RangeAdvice{Bundle: is.Name, SkipRange: was.SkipRange, Widest: is.SkipRange, Tried: true}); !slices.Contains(d.ranges, advice) {
			d.ranges = append(d.ranges, advice)
		}
	}
}

// name lists the bundles that an edit adds to the skips, or takes out. For many it points at the patch, if there is a file to patch.
func (s *site) name(bundles []string) string {
	if len(bundles) > 5 && s.file != "" {
		return fmt.Sprintf("the %d bundles that the patch names", len(bundles))
	}
	return allOf(bundles)
}

func inQuotes(text string) string { return fmt.Sprintf("'%s'", text) }
