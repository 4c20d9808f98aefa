package repository

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"go.yaml.in/yaml/v3"

	"github.com/catalog-audit/catalog-audit/internal/base/suggest"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/disk"
	"github.com/catalog-audit/catalog-audit/internal/input/keys"
)

// ReleaseConfig is a bundle's release-config.yaml. The pipeline takes the bundle's
// channels and edges from it, and not from the CSV.
type ReleaseConfig struct {
	Path       string
	placements []Placement
	ci         ci
}

// Placement is a bundle's place in one template.
type Placement struct {
	Template  string   `yaml:"template_name"`
	Channels  []string `yaml:"channels"`
	Default   string   `yaml:"defaultChannel"`
	Replaces  string   `yaml:"replaces"`
	Skips     []string `yaml:"skips"`
	SkipRange string   `yaml:"skipRange"`

	file   string
	line   int
	schema string // of the template, if ci.yaml gives it
	// fromCSV means that the bundle's annotations and CSV stand in for a release-config.yaml.
	fromCSV bool
}

func placementOf(e catalog.Entry, schema string, channels ...string) Placement {
	return Placement{Channels: channels, Replaces: e.Replaces, Skips: e.Skips, SkipRange: e.SkipRange, file: e.File, line: e.Line, schema: schema}
}

// ReadReleaseConfig returns nil if a bundle folder has none. home may name the package's
// folder in a repository, whose ci.yaml serves a bundle that has none beside it.
func ReadReleaseConfig(d disk.Disk, bundle, home string) (*ReleaseConfig, error) {
	c := &ReleaseConfig{Path: releaseConfigPath(d, bundle)}
	if !d.Exists(c.Path) {
		return nil, nil
	}
	if err := misnamed(c.Path, releaseFile); err != nil {
		return nil, err
	}
	var text struct {
		Items []yaml.Node `yaml:"catalog_templates"`
	}
	err := decodeFile(d, c.Path, &text)
	if own := homeOf(d, bundle); home == "" || d.Exists(settingPath(d, own, ciFile)) {
		home = own
	}
	if err == nil {
		c.ci, err = readCI(d, home)
	}
	if err != nil {
		return nil, err
	}
	if len(text.Items) == 0 {
		return nil, fmt.Errorf("%s: it lists no catalog_templates, so the bundle would not be published", c.Path)
	}
	for i := range text.Items {
		if err := c.add(&text.Items[i]); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// releaseConfigPath allows for a bundle that lies one folder below its version's.
func releaseConfigPath(d disk.Disk, bundle string) string {
	path, parent := settingPath(d, bundle, releaseFile), disk.Parent(bundle)
	if !d.Exists(path) && parent != homeOf(d, bundle) {
		return settingPath(d, parent, releaseFile)
	}
	return path
}

// add refuses an unknown key, since a misspelt one would hide edges.
func (c *ReleaseConfig) add(item *yaml.Node) error {
	p := Placement{file: filepath.ToSlash(c.Path), line: item.Line}
	if err := item.Decode(&p); err != nil {
		return disk.Explain(c.Path, err)
	}
	known := keys.Set{Known: []string{"skipRange", "skips", "replaces", "template_name", "channels", "defaultChannel"}, Closed: true}
	if strays := known.In(c.Path, item); len(strays) > 0 {
		return strays[0]
	}
	for _, key := range known.Known[:3] {
		p.line = cmp.Or(keys.Value(item, key).Line, p.line)
	}
	var mapped bool
	p.schema, mapped = c.ci.schemas[p.Template]
	switch {
	case p.Template == "" || len(p.Channels) == 0 || slices.Contains(p.Channels, ""):
		return fmt.Errorf("%s:%d: each of catalog_templates needs a template_name and channels", c.Path, item.Line)
	case !mapped && len(c.ci.schemas) > 0:
		return fmt.Errorf("%s:%d: %s maps no template %q%s", c.Path, item.Line, c.ci.path, p.Template,
			suggest.Hint(p.Template, slices.Sorted(maps.Keys(c.ci.schemas))))
	}
	c.placements = append(c.placements, p)
	return nil
}

// For gives the bundle's places on an OpenShift release. It may have none there.
func (c *ReleaseConfig) For(release string) []Placement { return c.In(c.ci.templates[release]) }

// In gives the bundle's places in a template.
func (c *ReleaseConfig) In(name string) []Placement {
	return slices.DeleteFunc(slices.Clone(c.placements), func(p Placement) bool { return p.Template != name })
}

// Places gives the bundle's places in a catalog. If neither its release nor the name of its template tells
// which those are, it goes by the package, and then fails unless the templates that fit agree.
func (c *ReleaseConfig) Places(p *catalog.Package, release, template string) ([]Placement, error) {
	if _, mapped := c.ci.schemas[template]; mapped || len(c.In(template)) > 0 {
		return c.In(template), nil
	}
	if release != "" && len(c.ci.templates) > 0 {
		return c.For(release), nil
	}
	fitting := slices.DeleteFunc(slices.Clone(c.placements), func(place Placement) bool { return place.Replaces != "" && !p.Holds(place.Replaces) })
	if len(fitting) == 0 {
		fitting = c.placements
	}
	first := c.In(fitting[0].Template)
	for _, other := range fitting {
		if !slices.EqualFunc(first, c.In(other.Template), Placement.equal) {
			remedy := "say which catalog this is with --openshift"
			if len(c.ci.templates) == 0 {
				remedy = "put the package's " + ciFile + " beside the bundle's folder, or name one of those templates as SOURCE"
			}
			return nil, fmt.Errorf("%s gives other edges in %s than in %s; %s, or give all its edges with --replaces, --skips and --skip-range",
				c.Path, other.Template, first[0].Template, remedy)
		}
	}
	return first, nil
}

func (p Placement) equal(other Placement) bool {
	return p.Entry("").SameEdges(other.Entry("")) && strings.Join(p.Channels, "\n") == strings.Join(other.Channels, "\n")
}

// Entry is the bundle's entry in each of Channels, unless the template is a semver one.
func (p Placement) Entry(bundle string) catalog.Entry {
	return catalog.Entry{
		ChannelEntry: declcfg.ChannelEntry{Name: bundle, Replaces: p.Replaces, Skips: p.Skips, SkipRange: p.SkipRange}, File: p.file, Line: p.line,
	}
}
