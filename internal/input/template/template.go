// Package template turns opm's catalog templates into packages. The rendering is
// operator-registry's own; the caller says which bundle each image is.
package template

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"
	upstream "github.com/operator-framework/operator-registry/alpha/template"
	"go.yaml.in/yaml/v3"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/catalog-audit/catalog-audit/internal/base/suggest"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/disk"
	"github.com/catalog-audit/catalog-audit/internal/input/keys"
	"github.com/catalog-audit/catalog-audit/internal/input/tree"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// The schemas of templates.
const (
	Basic       = "olm.template.basic"
	Semver      = "olm.semver"
	Substitutes = "olm.template.substitutes"
)

// Template is a template that has been parsed.
type Template struct {
	// Package is empty for a semver template, which leaves that to its bundles.
	Package string

	name, schema string
	root         *yaml.Node
	images       []mention
	entries      map[[2]string]int // lines, by channel and bundle
	notices      []catalog.Notice  // of stray keys
}

// mention is a place where a template names an image.
type mention struct {
	image string
	tier  string // in a semver template: candidate, fast or stable
	// item lies in list.
	list, item *yaml.Node
}

// Resolved is the bundle that an image holds, or why that is not known.
type Resolved struct {
	Package string
	Bundle  catalog.Bundle
	Err     error
}

// Parse reads a template. name is how messages call it.
func Parse(name string, data []byte) (*Template, error) {
	root, err := disk.Document(name, data, tree.Limits{Size: catalog.MaxDocumentSize, Values: catalog.MaxValues, Depth: catalog.MaxDepth})
	if err != nil {
		return nil, err
	}
	t := &Template{name: name, root: expanded(root), entries: map[[2]string]int{}}
	t.schema = keys.Value(t.root, "schema").Value
	switch t.schema {
	case Semver:
		for _, tier := range tiers() {
			list := keys.Value(keys.Value(t.root, tier), "bundles")
			for _, item := range list.Content {
				t.images = append(t.images, mention{keys.Value(item, "image").Value, tier, list, item})
			}
		}
	case Basic, Substitutes:
		err, t.notices = t.readEntries(), catalog.UnknownKeys(t.strays())
	default:
		err = fmt.Errorf("%s:%d: there is no template schema %q%s", name, max(keys.Value(t.root, "schema").Line, 1), t.schema,
			suggest.Hint(t.schema, []string{Basic, Semver, Substitutes}))
	}
	if i := slices.IndexFunc(t.images, func(m mention) bool { return strings.TrimSpace(m.image) == "" }); i >= 0 {
		err = fmt.Errorf("%s:%d: this item names no image", name, t.images[i].item.Line)
	}
	return t, err
}

func (t *Template) readEntries() error {
	list := keys.Value(t.root, "entries")
	for _, item := range list.Content {
		switch schema := keys.Value(item, "schema").Value; {
		case item.Kind != yaml.MappingNode || schema == "":
			return fmt.Errorf(`%s:%d: this item of "entries" has no "schema"`, t.name, item.Line)
		case (schema == declcfg.SchemaPackage || schema == declcfg.SchemaChannel) && keys.Value(item, "name").Value == "":
			return fmt.Errorf(`%s:%d: this %s has no "name"`, t.name, item.Line, schema)
		case schema == declcfg.SchemaPackage:
			t.Package = cmp.Or(t.Package, keys.Value(item, "name").Value)
		case schema == declcfg.SchemaBundle && t.schema == Basic:
			t.images = append(t.images, mention{keys.Value(item, "image").Value, "", list, item})
		case schema == declcfg.SchemaChannel:
			for _, entry := range keys.Value(item, "entries").Content {
				t.entries[[2]string{keys.Value(item, "name").Value, keys.Value(entry, "name").Value}] = entry.Line
			}
		}
		for _, key := range []string{"name", "defaultChannel"} {
			if value := keys.Value(item, key); value.ShortTag() == "!!float" || value.ShortTag() == "!!int" {
				return fmt.Errorf("%s:%d: %s in %q needs quotes, or opm does not read it as a string", t.name, value.Line, value.Value, key)
			}
		}
	}
	list = keys.Value(t.root, "substitutions")
	for _, item := range list.Content {
		if t.schema == Substitutes {
			t.images = append(t.images, mention{keys.Value(item, "name").Value, "", list, item})
		}
	}
	return nil
}

// expanded copies a document with its aliases written out, so that any item can be taken from it.
func expanded(node *yaml.Node, within ...*yaml.Node) *yaml.Node {
	target := tree.Resolve(node)
	if slices.Contains(within, target) {
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null", Line: node.Line}
	}
	clone := &yaml.Node{Kind: target.Kind, Style: target.Style, Tag: target.Tag, Value: target.Value, Line: node.Line}
	for _, child := range target.Content {
		clone.Content = append(clone.Content, expanded(child, append(within, target)...))
	}
	return clone
}

// Schema is one of Basic, Semver and Substitutes.
func (t *Template) Schema() string { return t.schema }

// Images lists the images that rendering needs, each once.
func (t *Template) Images() []string {
	var images []string
	for _, m := range t.images {
		images = append(images, m.image)
	}
	return slices.Compact(slices.Sorted(slices.Values(images)))
}

// Render needs an answer for each of Images, and can be called once. An image that is not
// resolved is left out, and the package says so.
func (t *Template) Render(ctx context.Context, answers map[string]Resolved) ([]*catalog.Package, error) {
	missing := t.setAside(answers)
	config := &declcfg.DeclarativeConfig{}
	if t.schema != Semver || len(missing) == 0 || slices.ContainsFunc(t.images, func(m mention) bool { return answers[m.image].Bundle.Name != "" }) {
		text, err := yaml.Marshal(t.root)
		if err == nil {
			config, err = render(ctx, text, answers)
		}
		if err != nil {
			return nil, t.withLikelyCause(fmt.Errorf("%s: opm cannot render it: %w", t.name, err))
		}
	}
	packages, err := t.packages(ctx, config, answers)
	misspeltAway := len(t.notices) > 0 && len(config.Packages)+len(config.Channels)+len(config.Bundles) == 0
	if err != nil && len(missing) == 0 && !misspeltAway {
		return nil, t.withLikelyCause(err)
	}
	if len(packages) == 0 {
		packages = []*catalog.Package{{Name: cmp.Or(t.packageName(answers), filepath.Base(t.name))}}
	}
	for _, p := range packages {
		p.Notices = slices.Clone(t.notices) // those of the rendering name no line of the template
		t.noteMissing(p, missing, answers)
		t.locate(p)
		p.Built = &result.Built{From: result.FromTemplate, Mode: t.schema, File: filepath.ToSlash(t.name)}
		p.Seal()
	}
	return packages, nil
}

// render gives the library only what it needs of each bundle.
func render(ctx context.Context, text []byte, answers map[string]Resolved) (config *declcfg.DeclarativeConfig, err error) {
	defer func() {
		if crash := recover(); crash != nil {
			err = fmt.Errorf("it crashes: %v", crash)
		}
	}()
	text, err = sigsyaml.YAMLToJSONStrict(text)
	if err != nil {
		return nil, errors.New(strings.Join(strings.Fields(err.Error()), " "))
	}
	template, replay, err := upstream.NewRegistry().CreateTemplateBySchema(bytes.NewReader(text), func(_ context.Context, image string) (*declcfg.DeclarativeConfig, error) {
		answer, asked := answers[image]
		if !asked {
			return nil, fmt.Errorf("the image %q is named by a key that is given twice", image)
		}
		b := answer.Bundle
		return &declcfg.DeclarativeConfig{Bundles: []declcfg.Bundle{{
			Schema: declcfg.SchemaBundle, Name: b.Name, Package: answer.Package, Image: image,
			Properties: []property.Property{property.MustBuildPackageRelease(answer.Package, b.Version, b.Release)},
		}}}, nil
	})
	if err != nil {
		return nil, err
	}
	return template.Render(ctx, replay)
}

// packages reads the rendering as any catalog, so that it meets the same checks.
func (t *Template) packages(ctx context.Context, config *declcfg.DeclarativeConfig, answers map[string]Resolved) ([]*catalog.Package, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	if err := errors.Join(encode(encoder, config.Packages), encode(encoder, config.Channels), encode(encoder, config.Bundles), encode(encoder, config.Deprecations)); err != nil {
		return nil, err
	}
	rendered, err := catalog.OpenFile(ctx, "its rendering", text.Bytes())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", t.name, err)
	}
	var packages []*catalog.Package
	for _, name := range rendered.Names() {
		p, err := rendered.Package(name)
		if err != nil {
			return nil, err
		}
		for i, stub := range p.Bundles {
			if answer, found := answers[stub.Image]; found && answer.Bundle.Name == stub.Name {
				b := answer.Bundle
				b.Image, b.Deprecation, b.Defect = stub.Image, stub.Deprecation, cmp.Or(stub.Defect, b.Defect)
				p.Bundles[i] = b
			}
		}
		packages = append(packages, p)
	}
	return packages, nil
}

func encode[T any](encoder *json.Encoder, objects []T) error {
	for _, object := range objects {
		if err := encoder.Encode(object); err != nil {
			return err
		}
	}
	return nil
}

// locate points each entry at the line that declares it, or that names its image.
func (t *Template) locate(p *catalog.Package) {
	images := map[string]string{}
	for _, b := range p.Bundles {
		images[b.Name] = b.Image
	}
	for _, channel := range p.Channels {
		for i := range channel.Entries {
			e := &channel.Entries[i]
			e.File, e.Line = filepath.ToSlash(t.name), t.entries[[2]string{channel.Name, e.Name}]
			for _, m := range t.images {
				if e.Line == 0 && m.image == images[e.Name] && strings.HasPrefix(channel.Name, m.tier) {
					e.Line = m.item.Line
				}
			}
		}
	}
}
