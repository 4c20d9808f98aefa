package repository

import (
	"bytes"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/textfile"
	"github.com/catalog-audit/catalog-audit/internal/input/manifest"
)

// Mentions lists those of some package names and API groups that a package's files may provide or require.
// It searches the text of CSVs, metadata and catalogs, and the names of other manifests, and parses nothing.
// Where the name of no file leads to a bundle's CSV, it searches the text of all its manifests.
func (r *Repository) Mentions(pkg string, names []string) []string {
	h := r.homes[pkg]
	s := search{names: slices.Clone(names), needles: needlesOf(names)}
	s.note(func(name string) bool { return name == pkg })
	dirs := h.bundles
	if dirs == nil {
		dirs = []string{h.dir}
	}
	for _, dir := range dirs {
		s.folder(r.disk(dir), ".", func(name string) bool {
			s.note(func(group string) bool {
				return strings.Contains(group, ".") && strings.Contains(path.Base(name), group)
			})
			return path.Base(path.Dir(name)) == manifest.MetadataDir && path.Base(name) != path.Base(manifest.AnnotationsFile) || namedLikeCSV(name)
		})
	}
	for _, release := range r.Releases {
		if len(r.shelves[release]) > 0 || h.ci != nil {
			return names // its files are shared by all packages
		}
		dir := r.catalogOf(pkg, release)
		s.folder(r.disk(dir), ".", func(string) bool { return true })
	}
	return s.found
}

func namedLikeCSV(name string) bool {
	name = strings.ToLower(path.Base(name))
	return strings.Contains(name, "clusterserviceversion") || strings.Contains(name, "csv")
}

// search moves names to found.
type search struct {
	names, found []string
	needles      [][]byte
}

// needlesOf shortens groups to their domains, so that a few passes over a file find them all.
func needlesOf(names []string) (needles [][]byte) {
	short := make([]string, len(names))
	for i, name := range names {
		labels := strings.Split(name, ".")
		short[i] = strings.Join(labels[max(len(labels)-2, 0):], ".")
	}
	slices.SortFunc(short, func(a, b string) int { return len(a) - len(b) })
	for _, text := range short {
		if !slices.ContainsFunc(needles, func(needle []byte) bool { return strings.Contains(text, string(needle)) }) {
			needles = append(needles, []byte(text))
		}
	}
	return needles
}

func (s *search) note(mentioned func(name string) bool) {
	s.names = slices.DeleteFunc(s.names, func(name string) bool {
		if !mentioned(name) {
			return false
		}
		s.found = append(s.found, name)
		return true
	})
}

// folder passes over what it cannot read, which the package reports when it is audited.
func (s *search) folder(files fs.FS, dir string, wanted func(name string) bool) {
	entries, _ := fs.ReadDir(files, dir)
	isBundle := slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == manifest.ManifestsDir })
	var others []string
	sawCSV := false
	for _, e := range entries {
		switch name := path.Join(dir, e.Name()); {
		case len(s.names) == 0:
			return
		case e.Type()&fs.ModeSymlink != 0: // it may lead anywhere
			s.note(func(string) bool { return true })
		case e.IsDir() && (!isBundle || e.Name() != "tests"):
			s.folder(files, name, wanted)
		case e.Type().IsRegular() && wanted(name):
			sawCSV = s.file(files, name) || sawCSV
		case e.Type().IsRegular():
			others = append(others, name)
		}
	}
	if !sawCSV && path.Base(dir) == manifest.ManifestsDir {
		for _, name := range others {
			s.file(files, name)
		}
	}
}

// holdsCSV looks at the top level of YAML only, so that a mere reference to a CSV does not count.
func holdsCSV(text []byte) bool {
	const kind = "\nkind: ClusterServiceVersion"
	return bytes.HasPrefix(text, []byte(kind[1:])) || bytes.Contains(text, []byte(kind))
}

// file also reports whether the file is plainly a CSV.
func (s *search) file(files fs.FS, name string) bool {
	reader := manifest.NewFiles(files)
	defer reader.Release()
	data, err := reader.ReadNamed(name)
	if err == nil && textfile.IsUTF16(data) {
		data, err = textfile.Decode(data)
	}
	if err != nil || slices.ContainsFunc(s.needles, func(needle []byte) bool { return bytes.Contains(data, needle) }) {
		s.note(func(name string) bool { return err != nil || declares(data, name) })
	}
	return holdsCSV(data)
}

// keyBefore matches the end of the text that comes before a group or a package name as a value.
var keyBefore = regexp.MustCompile(`(?i)(\.|(group|packageName)[\s\\"':n]*)$`)

// declares passes over a name in prose, in a role's rules or in an example. In a CRD's name, a dot comes before the group.
func declares(text []byte, name string) bool {
	const reach = 80
	for from := 0; ; from++ {
		at := bytes.Index(text[min(from, len(text)):], []byte(name))
		if at < 0 || name == "" {
			return at == 0
		}
		from += at
		if keyBefore.Match(text[max(from-reach, 0):from]) {
			return true
		}
	}
}
