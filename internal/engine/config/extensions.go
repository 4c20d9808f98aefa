package config

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/catalog-audit/catalog-audit/internal/base/textfile"
	"github.com/catalog-audit/catalog-audit/internal/input/disk"
	"github.com/catalog-audit/catalog-audit/internal/input/keys"
	"github.com/catalog-audit/catalog-audit/internal/input/tree"
)

const extensionKind = "ClusterExtension"

// extension holds the fields that we read of a ClusterExtension.
type extension struct {
	Spec struct {
		Source struct {
			Catalog struct {
				PackageName string `yaml:"packageName"`
			}
		}
		Install struct {
			Preflight struct {
				CRDUpgradeSafety struct{ Enforcement string } `yaml:"crdUpgradeSafety"`
			}
		}
	}
}

// enforcement records, by package, whether any extension leaves the preflight on.
type enforcement map[string]bool

// PreflightOff reads the ClusterExtensions in files and folders, and names the
// packages for which all of them turn the preflight off.
func PreflightOff(files disk.Disk, paths []string) ([]string, error) {
	enforced := enforcement{}
	for _, path := range paths {
		found, err := enforced.readTree(files, path)
		if err != nil {
			return nil, err
		}
		if found == 0 {
			return nil, fmt.Errorf("%s holds no %s", path, extensionKind)
		}
	}
	maps.DeleteFunc(enforced, func(_ string, on bool) bool { return on })
	return slices.Sorted(maps.Keys(enforced)), nil
}

func (e enforcement) readTree(files disk.Disk, root string) (found int, err error) {
	if !files.IsFolder(root) {
		return e.readFile(files, root)
	}
	err = fs.WalkDir(files(root), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", root, err)
		case entry.IsDir() && path != "." && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case entry.IsDir() || !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path))):
			return nil
		}
		n, err := e.readFile(files, filepath.Join(root, path))
		found += n
		return err
	})
	return found, err
}

func (e enforcement) readFile(files disk.Disk, path string) (int, error) {
	data, err := fs.ReadFile(files(filepath.Dir(path)), filepath.Base(path)) // unlike files.ReadFile, this reads a pipe
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		return 0, inFile(path, err)
	}
	// Other manifests, such as templates, need not be YAML at all.
	if text, err := textfile.Decode(data); err == nil && !bytes.Contains(text, []byte(extensionKind)) {
		return 0, nil
	}
	documents, err := documentsOf(data)
	if err != nil {
		return 0, inFile(path, err)
	}
	found, err := e.add(documents)
	return found, inFile(path, err)
}

// add takes manifests, and the items of any that is a List. Only a ClusterExtension is decoded, so the others may hold anything.
func (e enforcement) add(objects []*yaml.Node) (found int, err error) {
	seen := map[*yaml.Node]bool{} // an alias may make a List an item of itself
	for i := 0; i < len(objects); i++ {
		if items := keys.Value(objects[i], "items"); items.Kind == yaml.SequenceNode && !seen[items] {
			seen[items], objects = true, append(objects, items.Content...)
		}
		if keys.Value(objects[i], "kind").Value == extensionKind {
			if err := e.addExtension(objects[i]); err != nil {
				return 0, err
			}
			found++
		}
	}
	return found, nil
}

func (e enforcement) addExtension(node *yaml.Node) error {
	var x extension
	if err := tree.Decode(node, &x); err != nil {
		return err
	}
	pkg, mode := x.Spec.Source.Catalog.PackageName, x.Spec.Install.Preflight.CRDUpgradeSafety.Enforcement
	if pkg == "" {
		return errorAt(node, "this %s has no spec.source.catalog.packageName", extensionKind)
	}
	if mode != "" && mode != "None" && mode != "Strict" {
		return errorAt(node, "crdUpgradeSafety.enforcement is %q; OLM takes None or Strict", mode)
	}
	e[pkg] = e[pkg] || mode != "None"
	return nil
}
