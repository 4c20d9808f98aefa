package source

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/blang/semver/v4"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/input/git"
	"github.com/catalog-audit/catalog-audit/internal/input/layout"
	"github.com/catalog-audit/catalog-audit/internal/input/manifest"
	"github.com/catalog-audit/catalog-audit/pkg/crdcheck"
)

// shapes gives each CRD, by name, a text that is equal for its copies. Those differ in metadata, descriptions and how conversion is wired.
func (v *variant) shapes() map[string]string {
	shapes := map[string]string{}
	if v == nil {
		return shapes
	}
	for _, c := range v.content.CRDs {
		spec := (*crd.CRD)(c).Head().Spec
		shape := fmt.Sprint(spec.Scope, spec.Names)
		for _, version := range (*crd.CRD)(c).Versions() {
			shape += fmt.Sprint(version.Name, version.Served, version.Storage, schema.ShapeOf(version.Schema))
		}
		shapes[c.Name()] = shape
	}
	return shapes
}

// nameOf names the package of something that is judged only when it changes. The others keep their names beside it.
func (m *moment) nameOf(pkg, path string) string {
	label, _ := filepath.Rel(m.root, path)
	return pkg + "/" + filepath.ToSlash(label)
}

// withArchived adds a line for each bundle that is kept by version and has changed, unless it is a new copy of a variant or of the release.
func (h history) withArchived(lines []line) []line {
	tag, _ := git.ParseTag(h.released.ref)
	for _, path := range lists.Filter(h.given.found.Archived, h.given.differsFrom(cmp.Or(h.base, h.released).view)) {
		v := h.given.bundleAt(path)
		l := line{name: h.now.nameOf(v.pkg, path), now: h.now.bundleAt(path), from: h.released}
		if h.base != nil && slices.Contains(h.base.found.Archived, path) {
			l.base = h.base.bundleAt(path)
		}
		isAlike := func(a, b *variant) bool {
			return a != nil && b != nil && a.err == nil && maps.Equal(a.shapes(), b.shapes())
		}
		switch {
		case slices.Contains(h.released.found.Archived, path):
			l.released = h.released.bundleAt(path)
		case slices.ContainsFunc(h.given.variants, func(own *variant) bool { return own.stamp == v.stamp }),
			v.content.Version == tag.Version.String() && isAlike(v, h.released.match(v, true)):
			continue
		default:
			l.released = cmp.Or(h.released.below(v), h.released.match(v, true))
		}
		l.isArchived = l.released != nil && slices.Contains(h.released.found.Archived, l.released.path)
		// The bundle shows all that its bare CRDs would.
		lines = append(slices.DeleteFunc(lines, func(bare line) bool {
			return isAlike(bare.now, v) && bare.now.files != nil && isAlike(bare.released, l.released)
		}), l)
	}
	return lines
}

// below finds the bundle of a variant's package that has the highest version under the variant's. It is nil if there is none.
func (m *moment) below(v *variant) *variant {
	limit, _ := semver.ParseTolerant(v.content.Version)
	parser, best, highest := manifest.NewParser(), "", semver.Version{}
	for _, path := range slices.Concat(m.found.Bundles, m.found.Archived) {
		listing, _ := parser.List(m.Disk(path)) // one that cannot be listed has no version
		if version, err := semver.ParseTolerant(listing.Version); err == nil && listing.Package == v.content.Package && version.LT(limit) && version.GT(highest) {
			best, highest = path, version
		}
	}
	if best == "" {
		return nil
	}
	return m.bundleAt(best)
}

// step is what becomes of one CRD, as its shapes. Nothing that came before matters to its removal.
type step struct{ name, from, to string }

func stepOf(name string, from, to map[string]string) step {
	if to[name] == "" {
		return step{name: name}
	}
	return step{name, from[name], to[name]}
}

// withLoose adds a line for each file outside the bundles in which a released CRD has changed in a way that no other line shows.
func (h history) withLoose(lines []line) []line {
	told := map[step]bool{}
	for _, l := range lines {
		given := l.now
		if i := slices.Index(h.now.variants, l.now); i >= 0 && i < len(h.given.variants) {
			given = h.given.variants[i]
		}
		from, to := l.released.shapes(), given.shapes()
		for name := range from {
			told[stepOf(name, from, to)] = true
		}
	}
	changed := h.given.differsFrom(h.released.view)
	for _, file := range lists.Filter(h.released.found.Loose, func(f layout.CRDFile) bool { return changed(f.Path) }) {
		was := h.released.crdsIn(file.Path)
		for _, name := range file.Names {
			path, is := h.given.follow(name, file.Path, h.released)
			s := stepOf(name, was.shapes(), is.shapes())
			var base *variant
			if h.base != nil {
				_, base = h.base.follow(name, file.Path, h.released)
			}
			switch {
			case is == nil && h.given.defines(name, !layout.IsGenerated(file.Path)), is != nil && slices.Contains(h.given.found.CRDs, path):
				continue
			case is != nil && cmp.Or(was.err, is.err) != nil: // its shapes are not known
				if base != nil && base.stamp == is.stamp {
					continue
				}
			case told[s], s.to == was.shapes()[name], h.base != nil && s.to == base.shapes()[name]:
				continue
			}
			told[s] = true
			// A CRD that is gone gets a line of its own, since the file may still be there.
			title := h.now.nameOf(crdsName, cmp.Or(path, filepath.Join(file.Path, name)))
			i := slices.IndexFunc(lines, func(l line) bool { return l.name == title })
			if i < 0 {
				i, lines = len(lines), append(lines, line{name: title, from: h.released, tagged: h.tagged})
			}
			l := &lines[i]
			l.released, l.base = l.released.plus(name, was), l.base.plus(name, base)
			if is != nil {
				l.now = l.now.plus(name, h.now.crdsIn(path))
			}
		}
	}
	return lines
}

// follow finds the file that has a CRD which was in some file earlier: the same, or else one that has gained it. Both results are empty if there is none.
func (m *moment) follow(name, path string, earlier *moment) (string, *variant) {
	had := earlier.holders(name)
	for _, fits := range []func(string) bool{
		func(other string) bool { return other == path },
		func(other string) bool { return !slices.Contains(had, other) },
	} {
		if files := lists.Filter(m.holders(name), fits); len(files) > 0 {
			return files[0], m.crdsIn(files[0])
		}
	}
	return "", nil
}

// holders lists the files outside the bundles that define a CRD.
func (m *moment) holders(name string) (paths []string) {
	for _, f := range m.found.Loose {
		if slices.Contains(f.Names, name) {
			paths = append(paths, f.Path)
		}
	}
	return paths
}

// defines reports whether a file outside the bundles has a CRD. With orBundle, a variant counts too.
func (m *moment) defines(name string, orBundle bool) bool {
	return len(m.holders(name)) > 0 || orBundle && slices.ContainsFunc(m.variants, func(v *variant) bool { return v.shapes()[name] != "" })
}

// plus is a set of bare CRDs with one more, from a file. Either may be nil.
func (v *variant) plus(name string, file *variant) *variant {
	if file == nil {
		return v
	}
	sum, content := *file, *file.content
	content.Content, content.CRDs = nil, lists.Filter(content.CRDs, func(c *crdcheck.CRD) bool { return c.Name() == name })
	sum.content, sum.stamp = &content, sum.stamp+name
	if v != nil {
		content.CRDs = slices.Concat(v.content.CRDs, content.CRDs)
		slices.SortFunc(content.CRDs, func(a, b *crdcheck.CRD) int { return cmp.Compare(a.Name(), b.Name()) })
		sum.stamp, sum.err = v.stamp+sum.stamp, cmp.Or(v.err, sum.err)
	}
	return &sum
}
