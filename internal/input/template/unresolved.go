package template

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/blang/semver/v4"
	"go.yaml.in/yaml/v3"

	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
)

// SplitImage gives the last part of an image's name, and its tag unless a digest overrules that.
func SplitImage(image string) (name, tag string) {
	reference, _, pinned := strings.Cut(image, "@")
	name, tag, _ = strings.Cut(path.Base(reference), ":")
	if pinned {
		return name, ""
	}
	return name, tag
}

// taggedVersion is empty unless the image's tag is a version.
func taggedVersion(image string) string {
	_, tag := SplitImage(image)
	version := strings.TrimPrefix(tag, "v")
	if _, err := semver.Parse(version); err != nil {
		return ""
	}
	return version
}

func (t *Template) packageName(answers map[string]Resolved) string {
	name := t.Package
	for _, m := range t.images {
		name = cmp.Or(name, answers[m.image].Package)
	}
	if name == "" && len(t.images) > 0 {
		name, _ = SplitImage(t.images[0].image)
	}
	return name
}

// setAside takes the unresolved images out of the template, and returns them. In a semver
// template, one whose tag is a version keeps its place, or its neighbours would get false edges.
func (t *Template) setAside(answers map[string]Resolved) (missing []mention) {
	pkg := t.packageName(answers)
	for _, m := range t.images {
		answer := answers[m.image]
		if answer.Err == nil && (t.schema != Substitutes || len(missing) == 0) { // a substitution may build on an earlier one
			continue
		}
		if answer.Err != nil && !slices.ContainsFunc(missing, func(other mention) bool { return other.image == m.image }) {
			missing = append(missing, m)
		}
		version := taggedVersion(m.image)
		taken := slices.ContainsFunc(t.images, func(other mention) bool {
			return other.image != m.image && answers[other.image].Bundle.Version == version
		})
		if t.schema == Semver && version != "" && !taken {
			answers[m.image] = Resolved{pkg, catalog.Bundle{Name: pkg + ".v" + version, Version: version, Defect: answer.Err.Error()}, answer.Err}
			continue
		}
		m.list.Content = slices.DeleteFunc(m.list.Content, func(item *yaml.Node) bool { return item == m.item })
	}
	return missing
}

// noteMissing names each unresolved image. An entry with no bundle is taken to be one of them.
func (t *Template) noteMissing(p *catalog.Package, missing []mention, answers map[string]Resolved) {
	if len(missing) == 0 {
		return
	}
	for _, m := range missing {
		p.Notices = append(p.Notices, catalog.Notice{
			Kind: rule.UnresolvedImage, File: filepath.ToSlash(t.name), Line: m.item.Line,
			Message: fmt.Sprintf("the image %s could not be resolved: %v", m.image, answers[m.image].Err),
		})
	}
	p.Problems = slices.DeleteFunc(p.Problems, func(problem string) bool { return strings.HasPrefix(problem, "olm.deprecations names") })
	for _, channel := range p.Channels {
		for _, e := range channel.Entries {
			if p.Holds(e.Name) {
				continue
			}
			b := catalog.Bundle{Name: e.Name, Version: namedVersion(e.Name), Defect: "no image of the template that could be resolved holds it"}
			if i := slices.IndexFunc(missing, func(m mention) bool {
				return len(missing) == 1 || b.Version != "" && taggedVersion(m.image) == b.Version
			}); i >= 0 {
				b.Image = missing[i].image
				b.Defect = fmt.Sprintf("its image %s could not be resolved: %v", b.Image, answers[b.Image].Err)
			}
			if b.Version == "" {
				p.Notices = append(p.Notices, catalog.Notice{Kind: rule.UnresolvedImage, Bundle: b.Name, Message: "the version of " + b.Name + " is not known"})
			}
			p.Bundles = append(p.Bundles, b)
		}
	}
}

// namedVersion is the version in a name such as widgets.v1.2.3, or empty.
func namedVersion(bundle string) string {
	_, version, _ := strings.Cut(bundle, ".")
	return taggedVersion(":" + version)
}
