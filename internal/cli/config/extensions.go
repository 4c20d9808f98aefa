package config

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/catalog-audit/catalog-audit/internal/base/textfile"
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
func PreflightOff(paths []string) ([]string, error) {
	enforced := enforcement{}
	for _, path := range paths {
		found, err := enforced.readTree(path)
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

func (e enforcement) readTree(root string) (found int, err error) {
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return e.readFile(root)
	}
	err = fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", root, err)
		case entry.IsDir() && path != "." && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case entry.IsDir() || !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path))):
			return nil
		}
		n, err := e.readFile(filepath.Join(root, path))
		found += n
		return err
	})
	return found, err
}

func (e enforcement) readFile(path string) (int, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return 0, err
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

func (e enforcement) add(objects []*yaml.Node) (found int, err error) {
	for i := 0; i < len(objects); i++ {
		var head struct {
			Kind  string
			Items []yaml.Node
		}
		if objects[i].Kind != yaml.MappingNode || objects[i].Decode(&head) != nil && head.Kind != extensionKind {
			continue
		}
		for _, item := range head.Items {
			objects = append(objects, &item)
		}
		if head.Kind == extensionKind {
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
	if err := node.Decode(&x); err != nil {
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
