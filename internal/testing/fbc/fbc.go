// Package fbc turns bundle folders into olm.bundle objects, as opm render does.
package fbc

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"
	"sigs.k8s.io/yaml"

	"github.com/catalog-audit/catalog-audit/internal/input/bundle"
)

// Render returns a YAML document for the bundle in dir. With no image, the
// manifests go inline.
func Render(dir, image string) ([]byte, error) {
	read, err := bundle.NewReader().Read(os.DirFS(dir))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	blob := declcfg.Bundle{
		Schema: declcfg.SchemaBundle, Name: read.Name, Package: read.Package, Image: image,
		Properties: []property.Property{property.MustBuildPackage(read.Package, read.Version)},
	}
	if image == "" {
		blob.Image = fmt.Sprintf("registry.example.com/%s-bundle:%s", read.Package, read.Version)
		objects, err := inlineObjects(filepath.Join(dir, "manifests"))
		if err != nil {
			return nil, err
		}
		blob.Properties = append(blob.Properties, objects...)
	}
	document, err := yaml.Marshal(blob)
	return append([]byte("---\n"), document...), err
}

func inlineObjects(dir string) ([]property.Property, error) {
	files, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var objects []property.Property
	for _, file := range files {
		data, err := os.ReadFile(filepath.Join(dir, file.Name()))
		if err != nil {
			return nil, err
		}
		data, err = yaml.YAMLToJSON(data)
		if err != nil {
			return nil, err
		}
		objects = append(objects, property.MustBuildBundleObject(data))
	}
	return objects, nil
}
