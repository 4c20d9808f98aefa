package source

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/catalog-audit/catalog-audit/internal/base/textfile"
	"github.com/catalog-audit/catalog-audit/internal/input/disk"
	"github.com/catalog-audit/catalog-audit/internal/input/manifest"
	"github.com/catalog-audit/catalog-audit/internal/input/tree"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Manifests are the files of a bundle, or of some CRDs, that a user can edit. The zero value has none.
type Manifests struct {
	disk  disk.Disk
	paths []string
}

// Manifests lists a file, or those of a folder. It has none for an image or a pipe.
func (s *Sources) Manifests(path string) Manifests {
	m := Manifests{disk: s.workTree.Disk}
	if !m.disk.IsFolder(path) {
		m.paths = []string{path}
		return m
	}
	if inner := filepath.Join(path, manifest.ManifestsDir); m.disk.IsFolder(inner) {
		path = inner
	}
	_ = fs.WalkDir(m.disk(path), ".", func(name string, e fs.DirEntry, err error) error {
		if err == nil && !e.IsDir() && slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(name)) {
			m.paths = append(m.paths, filepath.Join(path, name))
		}
		return nil
	})
	return m
}

// object is a document of a manifest.
type object struct {
	path, kind, name string
	root             *yaml.Node
}

// objects passes over what it cannot read, which the audit has reported.
func (m Manifests) objects() (all []object) {
	for _, path := range m.paths {
		data, _ := m.disk.ReadFile(path, tree.MaxSize)
		text, _ := textfile.Decode(data)
		if tree.ManifestLimits().CheckText(text) != nil {
			continue
		}
		roots, _ := tree.Nodes(tree.UnixLines(text))
		for _, root := range roots {
			top := spot{root, root.Line}
			if kind := top.at("kind"); kind.node != nil {
				all = append(all, object{filepath.ToSlash(path), kind.text(), top.at("metadata", "name").text(), root})
			}
		}
	}
	return all
}

// Locate gives each finding the file and the line that it is about. For something that was removed, that is the line of what held it.
func (m Manifests) Locate(findings []result.Finding) {
	if len(findings) == 0 {
		return
	}
	objects := m.objects()
	for i := range findings {
		f := &findings[i]
		for _, fits := range []func(o object) bool{
			func(o object) bool {
				return o.kind == manifest.KindCRD && o.name == f.CRD && o.spot().at("spec", "names").node != nil
			},
			func(o object) bool {
				return f.CRD == "" && o.name != "" && strings.Contains(f.Message, o.kind+" "+o.name)
			},
			func(o object) bool { return o.kind == manifest.KindCSV },
			func(object) bool { return true },
		} {
			if found := slices.IndexFunc(objects, fits); found >= 0 {
				f.File, f.Line = objects[found].path, objects[found].lineOf(f)
				break
			}
		}
	}
}

func (o object) spot() spot { return spot{o.root, o.root.Line} }

func (o object) lineOf(f *result.Finding) int {
	spec := o.spot().at("spec")
	switch {
	case o.kind == manifest.KindCSV && f.CRD != "":
		return spec.at("customresourcedefinitions", "owned").item(f.CRD).line
	case o.kind == manifest.KindCSV:
		return inCSV(spec, f).line
	case o.name != f.CRD:
		return spec.line
	case f.Version == "":
		return spec.at(map[string]string{"scope-changed": "scope", "kind-changed": "names", "conversion-webhook-removed": "conversion"}[f.Rule]).line
	case f.Path+f.Keyword == "":
		return spec.at("versions").item(f.Version).line
	}
	at := spec.at("versions").item(f.Version).at("schema", "openAPIV3Schema")
	if old := spec.at("validation", "openAPIV3Schema"); old.node != nil { // apiextensions v1beta1
		at = old
	}
	for step := range strings.SplitSeq(strings.NewReplacer("[]", ".[]", "{}", ".{}").Replace(f.Path), ".") {
		switch step {
		case "":
		case "[]":
			at = at.at("items")
		case "{}":
			at = at.at("additionalProperties")
		default:
			parent := at
			if at = at.at("properties", step); f.Keyword == "required" && strings.HasSuffix(f.Path, "."+step) {
				if listed := parent.at("required").item(step); listed.node != nil {
					return listed.line
				}
			}
		}
	}
	return at.at(f.Keyword).line
}

// inCSV finds the part of a CSV's spec that a finding is about.
func inCSV(spec spot, f *result.Finding) spot {
	switch {
	case strings.HasPrefix(f.Rule, "install-mode"):
		return spec.at("installModes")
	case strings.HasPrefix(f.Rule, "min-kube-version"):
		return spec.at("minKubeVersion")
	case strings.Contains(f.Rule, "webhook"):
		return spec.at("webhookdefinitions")
	case strings.HasPrefix(f.Rule, "deployment"):
		deployments := spec.at("install", "spec", "deployments")
		for word := range strings.FieldsSeq(f.Message) {
			if named := deployments.item(strings.Trim(word, `"':,;`)); named.node != nil && strings.Contains(f.Rule, "selector") {
				return named.at("spec", "selector")
			}
		}
		return deployments
	}
	return spec
}

// spot is a value and the line of its key. If the value is absent, it has the line of the nearest that is there.
type spot struct {
	node *yaml.Node
	line int
}

func (s spot) text() string {
	if s.node == nil {
		return ""
	}
	return s.node.Value
}

func (s spot) at(keys ...string) spot {
	for _, key := range keys {
		next := spot{line: s.line}
		for i := 0; s.node != nil && s.node.Kind == yaml.MappingNode && i+1 < len(s.node.Content); i += 2 {
			if s.node.Content[i].Value == key {
				next = spot{tree.Resolve(s.node.Content[i+1]), s.node.Content[i].Line}
			}
		}
		s = next
	}
	return s
}

// item finds in a list a text, or the object of that name.
func (s spot) item(name string) spot {
	for i := 0; s.node != nil && s.node.Kind == yaml.SequenceNode && i < len(s.node.Content); i++ {
		item := spot{tree.Resolve(s.node.Content[i]), s.node.Content[i].Line}
		if named := item.at("name"); named.text() == name || item.text() == name {
			return spot{item.node, named.line}
		}
	}
	return spot{line: s.line}
}
