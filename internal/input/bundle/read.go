package bundle

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/manifest"
)

// Read reads a bundle from its manifests and metadata folders, or from a folder
// that holds the CSV and the CRDs directly. It follows no link out of fsys.
//
// An unreadable manifest is an error, and so is a missing CSV or owned CRD. With an
// error, the Bundle holds only Name, Package and Version, as far as they could be learnt.
func (r *Reader) Read(fsys fs.FS) (*Bundle, error) {
	w := r.startWalk(fsys)
	defer w.files.Release()
	manifests := w.files.Lookup(manifest.ManifestsDir)
	flat := errors.Is(manifests.Err, fs.ErrNotExist)
	w.readMetadata(!flat)
	if flat {
		w.readLoose(w.files.Lookup("."), false)
	} else {
		w.readManifests(manifests)
		w.measured = w.files.Measures()
	}
	w.requireComplete()
	return w.finish()
}

// ReadObjects reads a bundle from the data of its olm.bundle.object properties.
// It fails unless they hold the CSV and every CRD that it owns.
// Package and Channels stay empty, as no object states them.
func (r *Reader) ReadObjects(objects [][]byte) (*Bundle, error) {
	a := assembly{parser: r.parser}
	if len(objects) > manifest.MaxFiles {
		return &Bundle{}, manifest.ErrTooManyFiles
	}
	for i, data := range objects {
		name, file := fmt.Sprintf("inline object %d", i+1), a.parse(data)
		a.addFile(name, file)
		a.scale.Add(name, file, len(data), func() []byte { return data })
	}
	a.requireComplete()
	return a.finish()
}

// walk gathers a bundle from a file system.
type walk struct {
	assembly
	files *manifest.Files
}

func (r *Reader) startWalk(fsys fs.FS) *walk {
	return &walk{assembly{parser: r.parser}, manifest.NewFiles(fsys)}
}

func (w *walk) parseEntry(entry manifest.Entry) *manifest.File {
	data, err := w.files.Read(entry)
	if err != nil {
		file := &manifest.File{Err: err}
		w.lister.Add(entry.Name, nil, file)
		return file
	}
	file := w.parse(data)
	w.lister.Add(entry.Name, data, file)
	w.scale.Add(entry.Name, file, len(data), func() []byte { return w.files.Reread(entry) })
	return file
}

// readManifests carries on past an error, to learn the bundle's name.
func (w *walk) readManifests(dir manifest.Entry) {
	entries, err := w.files.List(dir)
	w.fail(dir.Name, err)
	for _, entry := range entries {
		if !entry.Type.IsDir() {
			w.addFile(entry.Name, w.parseEntry(entry))
			continue
		}
		w.quirk(entry.Name, rule.QuirkSubfolder)
		w.obstruct(rule.ObstacleSubfolder)
		w.readManifests(entry)
	}
}

// readMetadata never fails: nothing in that folder changes the bundle's CRDs.
func (w *walk) readMetadata(required bool) {
	entries, _ := w.files.List(w.files.Lookup(manifest.MetadataDir))
	for _, entry := range entries {
		file := w.parseEntry(entry)
		if entry.Name == manifest.AnnotationsFile {
			annotations := file.Annotations()
			w.bundle.Package, w.bundle.Channels = annotations.Package, annotations.Channels
			if annotations.Package == "" && file.Err != nil {
				w.bundle.AnnotationsErr = fmt.Errorf("%s: %w", entry.Name, file.Err)
			}
		}
		if file.DeclaresDependencies() {
			w.obstruct(rule.ObstacleDependencies)
		}
		if len(file.Objects) > 0 && file.Objects[0].Kind == manifest.KindCRD {
			w.quirk(entry.Name, rule.QuirkInMetadata)
		}
		if len(file.Objects) > 0 && !file.Objects[0].Late {
			w.addOther(file.Objects[0], gate.V0)
		}
	}
	if required && w.bundle.Package == "" {
		w.obstruct(rule.ObstacleNoPackage)
	}
}
