package repository

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/catalog-audit/catalog-audit/internal/base/suggest"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/disk"
	"github.com/catalog-audit/catalog-audit/internal/input/keys"
	"github.com/catalog-audit/catalog-audit/internal/input/tree"
)

// The values of updateGraph.
const (
	replacesMode = "replaces-mode"
	semverMode   = "semver-mode"
)

// ci is what a package's ci.yaml says of its graph.
type ci struct {
	path string
	mode string // empty if it names none, until Repository.ciOf fills it in
	// modeFile is the file that names the mode, and assumed means that neither a file nor the user does.
	modeFile string
	assumed  bool
	// isFound means that there is no such file, and that the templates are named by their paths.
	isFound bool
	// fbc means that the package is published from templates.
	fbc       bool
	templates map[string]string // the name of each release's template
	schemas   map[string]string // by template
	notices   []catalog.Notice  // of stray keys
}

type ciText struct {
	UpdateGraph yaml.Node `yaml:"updateGraph"`
	FBC         struct {
		Enabled bool `yaml:"enabled"`
		Mapping []struct {
			Template yaml.Node   `yaml:"template_name"`
			Type     string      `yaml:"type"`
			Catalogs []yaml.Node `yaml:"catalog_names"`
		} `yaml:"catalog_mapping"`
	} `yaml:"fbc"`
}

// decodeFile reads a small YAML file into each of its arguments.
func decodeFile(d disk.Disk, path string, into ...any) error {
	data, err := d.ReadFile(path, tree.MaxSize)
	if err != nil {
		return err
	}
	root, err := disk.Document(path, data, tree.ManifestLimits())
	for _, target := range into {
		if err == nil {
			err = disk.Explain(path, tree.Decode(root, target))
		}
	}
	return err
}

// ciStrays finds the near misses of the keys that we read, and those keys at a wrong level.
func ciStrays(path string, root *yaml.Node) (strays []keys.Stray) {
	homes := []keys.Home{
		{Where: "at the top level", Keys: []string{"updateGraph", "fbc"}},
		{Where: "under fbc", Keys: []string{"enabled", "catalog_mapping"}},
		{Where: "in an item of catalog_mapping", Keys: []string{"template_name", "type", "catalog_names"}},
	}
	fbc := keys.Value(root, "fbc")
	for level, node := range []*yaml.Node{root, fbc, keys.Value(fbc, "catalog_mapping")} {
		strays = append(strays, keys.Set{Known: homes[level].Keys, Elsewhere: homes}.In(path, node)...)
	}
	return strays
}

// readCI passes over other keys, as most of the file is for the pipeline alone.
func readCI(d disk.Disk, dir string) (ci, error) {
	c := ci{path: settingPath(d, dir, ciFile), templates: map[string]string{}, schemas: map[string]string{}}
	if !d.Exists(c.path) {
		return c, nil
	}
	if err := misnamed(c.path, ciFile); err != nil {
		return c, err
	}
	var text ciText
	var root yaml.Node
	if err := decodeFile(d, c.path, &text, &root); err != nil {
		return c, err
	}
	c.notices = catalog.UnknownKeys(ciStrays(c.path, &root))
	mode := tree.Resolve(&text.UpdateGraph)
	c.fbc = text.FBC.Enabled
	switch {
	case mode.IsZero() || mode.ShortTag() == "!!null":
	case mode.Value == replacesMode || mode.Value == semverMode:
		c.mode = mode.Value
	default:
		return c, fmt.Errorf("%s:%d: there is no updateGraph %q%s", c.path, mode.Line, mode.Value, suggest.Hint(mode.Value, []string{replacesMode, semverMode}))
	}
	for _, mapping := range text.FBC.Mapping {
		name := tree.Resolve(&mapping.Template).Value
		if name == "" && len(c.notices) > 0 { // the key may be misspelt, and a notice says so
			continue
		}
		if !filepath.IsLocal(name) {
			item := keys.Value(keys.Value(&root, "fbc"), "catalog_mapping")
			return c, fmt.Errorf("%s:%d: each catalog_mapping needs a template_name, which is a file in %s", c.path, cmp.Or(mapping.Template.Line, item.Line), templatesDir)
		}
		c.schemas[name] = mapping.Type
		for _, item := range mapping.Catalogs {
			named := tree.Resolve(&item).Value
			release := releaseOf(named)
			// A name with a digit is more likely a mistyped release, unless it has a folder.
			if release == "" && filepath.IsLocal(named) && (!strings.ContainsAny(named, "0123456789") || d.IsFolder(filepath.Join(dir, "..", "..", catalogsDir, named))) {
				release = named
			}
			if release == "" {
				return c, fmt.Errorf("%s:%d: %q is no catalog's name; write one such as v4.18 or latest", c.path, item.Line, named)
			}
			c.templates[release] = name // the last one rendered wins
		}
	}
	return c, nil
}

func (c ci) templatePath(name string) string {
	if c.isFound {
		return name
	}
	return filepath.Join(filepath.Dir(c.path), templatesDir, name)
}
