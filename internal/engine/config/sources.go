package config

import (
	"path/filepath"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/catalog-audit/catalog-audit/internal/base/suggest"
	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/input/repository"
	"github.com/catalog-audit/catalog-audit/internal/input/tree"
)

// Source is an item of sources. audit.Source documents its fields.
type Source struct {
	Path      string
	OpenShift []string
	Ignore    bool
}

func sources(node *yaml.Node) ([]Source, error) {
	if !isNull(node) && node.Kind != yaml.SequenceNode {
		return nil, errorAt(node, "sources must be a list; start each with a dash")
	}
	all := make([]Source, len(node.Content))
	for i, item := range node.Content {
		s := &all[i]
		if err := eachField(tree.Resolve(item), []string{"path", "openshift", "ignore"}, s.set); err != nil {
			return nil, err
		}
		if _, err := filepath.Match(s.Path, ""); err != nil || s.Path == "" {
			return nil, errorAt(item, "each of sources needs a path, which is one path or glob")
		}
	}
	return all, nil
}

func (s *Source) set(key string, value *yaml.Node) (err error) {
	switch key {
	case "path":
		s.Path = value.Value
	case "ignore":
		if value.Decode(&s.Ignore) != nil {
			return errorAt(value, "ignore is true or false")
		}
	default:
		if s.OpenShift, err = texts(key, value); err != nil {
			return err
		}
		if _, err := release.ParseOpenShift(s.OpenShift...); err != nil {
			return errorAt(value, "%v", err)
		}
	}
	return nil
}

func updateGraph(node *yaml.Node) (string, error) {
	if !slices.Contains(repository.Modes(), node.Value) {
		return "", errorAt(node, "there is no updateGraph %q%s", node.Value, suggest.Hint(node.Value, repository.Modes()))
	}
	return node.Value, nil
}
