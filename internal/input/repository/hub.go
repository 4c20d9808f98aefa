package repository

import (
	"path/filepath"
	"slices"
	"strings"
)

// hubCatalog is the one catalog of OperatorHub.io.
const hubCatalog = "latest"

// Modes lists the values of updateGraph.
func Modes() []string { return []string{replacesMode, semverMode} }

// DefaultTo sets the mode of the packages whose ci.yaml names none, unless it is empty. Call it before any package is read.
func (r *Repository) DefaultTo(mode string) { r.mode = mode }

// isHub reports whether the repository is published as OperatorHub.io is, whose pipeline defaults to semver-mode:
// it has no catalog for OpenShift, and either the catalog "latest", or that pipeline's own config.
func (r *Repository) isHub() bool {
	if r.root == "" || slices.ContainsFunc(r.Offered(), IsOpenShift) {
		return false
	}
	var types []string
	dir := filepath.Join(r.root, "ci")
	_, files, _ := r.disk.Names(dir)
	for _, name := range files {
		var config struct {
			Production struct {
				Type string `yaml:"type"`
			} `yaml:"production"`
		}
		if strings.HasPrefix(name, "pipeline-config") && decodeFile(r.disk, filepath.Join(dir, name), &config) == nil {
			types = append(types, config.Production.Type)
		}
	}
	return slices.Contains(r.Offered(), hubCatalog) || slices.Contains(types, "k8s") && !slices.Contains(types, "ocp")
}

// ciOf is a package's ci.yaml, with the mode that applies if it names none.
func (r *Repository) ciOf(h home) (ci, error) {
	if h.ci != nil {
		return *h.ci, nil
	}
	c, err := readCI(r.disk, h.dir)
	switch {
	case c.mode != "":
		c.modeFile = filepath.ToSlash(c.path)
	case r.mode != "":
		c.mode = r.mode
	case r.hub():
		c.mode, c.assumed = semverMode, true
	default:
		c.mode, c.assumed = replacesMode, true
	}
	return c, err
}
