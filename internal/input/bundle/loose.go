package bundle

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/textfile"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/manifest"
)

// ReadCRDs reads the CRDs, and any CSV, in one file or at any depth of a folder.
// In a folder it passes over other files and over patches of CRDs, but a broken
// file that may hold a CRD is an error. So are two different CRDs of one name, and
// finding no CRD. A folder with a bundle's layout is read as by [Reader.Read];
// for any other, Obstacles and Quirks stay empty.
func (r *Reader) ReadCRDs(fsys fs.FS, path string) (*Bundle, error) {
	info, err := fs.Stat(fsys, path)
	if err != nil {
		return &Bundle{}, err
	}
	if info.IsDir() {
		fsys, err = fs.Sub(fsys, path)
		if err != nil {
			return &Bundle{}, err
		}
	}
	w := r.startWalk(fsys)
	defer w.files.Release()
	switch {
	case !info.IsDir():
		w.readNamed(path)
	case w.files.Lookup(manifest.AnnotationsFile).Err == nil && w.files.Lookup(manifest.ManifestsDir).Type.IsDir():
		return r.Read(fsys)
	default:
		w.readLoose(w.files.Lookup("."), true)
	}
	if w.err == nil {
		w.err = w.conflict
	}
	if w.err == nil && len(w.crds) == 0 {
		w.err = fmt.Errorf("found no %s", manifest.KindCRD)
	}
	found, err := w.finish()
	// A CSV with no Deployment is the base from which a bundle is generated.
	if w.csv == nil || len(w.csv.Deployments()) == 0 || slices.ContainsFunc(found.Quirks, isCSVTwice) {
		found.Content = nil
	} else if found.Content != nil {
		found.Content.LateCSV = false // these are not the files that a bundle will hold
	}
	found.Obstacles, found.Quirks = nil, nil
	return found, err
}

func isCSVTwice(q Quirk) bool { return q.Message == string(rule.QuirkCSVTwice) }

func (w *walk) readNamed(name string) {
	data, err := w.files.ReadNamed(name)
	w.fail(name, err)
	if err == nil {
		w.addFile(name, w.parse(data))
	}
}

// readLoose reads a folder in which manifests lie among other files.
func (w *walk) readLoose(dir manifest.Entry, descend bool) {
	entries, err := w.files.List(dir)
	w.fail(dir.Name, err)
	for _, entry := range entries {
		switch {
		case !entry.Type.IsDir():
			w.readLooseFile(entry)
		case descend && !strings.HasPrefix(path.Base(entry.Name), "."):
			w.readLoose(entry, true)
		}
	}
}

func (w *walk) readLooseFile(entry manifest.Entry) {
	extension := strings.ToLower(path.Ext(entry.Name))
	if slices.Contains([]string{".md", ".adoc", ".rst", ".html", ".go", ".py", ".sh"}, extension) {
		return // prose and programs may quote a CRD
	}
	named := slices.Contains([]string{".yaml", ".yml", ".json"}, extension)
	data, err := w.files.Read(entry)
	if err != nil {
		if named || errors.Is(err, manifest.ErrBundleTooLarge) {
			w.fail(entry.Name, err)
		}
		return
	}
	if !named && !looksLikeManifest(data) {
		return
	}
	file := w.parse(data)
	if file.Err != nil && (strings.Contains(strings.ToLower(path.Base(entry.Name)), "crd") || looksLikeManifest(data)) {
		w.fail(entry.Name, file.Err)
	}
	for _, object := range file.Objects {
		if object.ClaimsCRD() && !object.IsPatch() || object.Kind == manifest.KindCSV || object.Other != nil && isSupportedKind(object.Kind) {
			w.addObject(entry.Name, object)
		}
	}
}

var manifestPattern = regexp.MustCompile(`kind["']?\s*:\s*["']?(CustomResourceDefinition|ClusterServiceVersion)|apiVersion["']?\s*:\s*["']?apiextensions\.k8s\.io|openAPIV3Schema["']?:`)

// looksLikeManifest guesses from text that may not parse whether it holds a CRD or a CSV.
func looksLikeManifest(data []byte) bool {
	text, err := textfile.Decode(data)
	return err != nil || manifestPattern.Match(text)
}
