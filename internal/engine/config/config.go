// Package config reads the settings that live in files: .catalog-audit.yaml,
// and the preflight switch in ClusterExtension manifests.
package config

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/catalog-audit/catalog-audit/internal/assess/policy"
	"github.com/catalog-audit/catalog-audit/internal/base/suggest"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/disk"
	"github.com/catalog-audit/catalog-audit/internal/input/tree"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// DefaultName is the file that is read from the working directory, if it is there.
const DefaultName = catalog.ConfigFile

const (
	version = "1"
	maxSize = 64 << 20
	// maxValues bounds what aliases may expand a document to.
	maxValues = 5_000_000
)

// File is a config file that has been checked.
type File struct {
	Defaults     []Default
	Enable       []string
	PreflightOff []string
	Waivers      []result.Waiver
	Sources      []Source
	UpdateGraph  string
}

// Default is a flag's value when the command line leaves it out.
type Default struct {
	Flag   string
	Values []string
	Line   int
}

// Load reads a config file. flags names the flags that may have a default.
func Load(path string, flags []string) (*File, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	file, err := parse(data, flags, false)
	return file, inFile(path, err)
}

// Find is Load for a file that may be absent, and then counts as empty. It reads only a regular file.
func Find(files disk.Disk, path string, flags []string) (*File, error) {
	return find(files, path, flags, false)
}

func find(files disk.Disk, path string, flags []string, onlyWaivers bool) (*File, error) {
	if !files.Exists(path) {
		return &File{}, nil
	}
	data, err := files.ReadFile(path, maxSize)
	if err != nil {
		return nil, err
	}
	file, err := parse(data, flags, onlyWaivers)
	return file, inFile(path, err)
}

func parse(data []byte, flags []string, onlyWaivers bool) (*File, error) {
	documents, err := documentsOf(data)
	switch {
	case err != nil:
		return nil, err
	case len(documents) == 0:
		return nil, errors.New("the file is empty; start it with version: " + version)
	case len(documents) > 1:
		return nil, errorAt(documents[1], "a second document starts here, and a config has only one")
	}
	// The version comes first, as a later one may have keys that this release lacks.
	if err := checkVersion(documents[0]); err != nil {
		return nil, err
	}
	file := &File{}
	return file, eachField(documents[0], []string{"version", "defaults", "enable", "preflightOff", "sources", "updateGraph", "waivers"}, func(key string, value *yaml.Node) (err error) {
		if onlyWaivers && key != "version" && key != "waivers" {
			return errorAt(keyOf(documents[0], key, value), "a package's file holds only version and waivers; %s belongs in the config file at the top of the repository", key)
		}
		switch key {
		case "defaults":
			file.Defaults, err = defaults(value, flags)
		case "enable":
			file.Enable, err = optInRules(value)
		case "preflightOff":
			file.PreflightOff, err = texts(key, value)
		case "sources":
			file.Sources, err = sources(value)
		case "updateGraph":
			file.UpdateGraph, err = updateGraph(value)
		case "waivers":
			file.Waivers, err = waivers(value)
		}
		return err
	})
}

func checkVersion(root *yaml.Node) error {
	if root.Kind != yaml.MappingNode {
		return nil // eachField says so
	}
	for pair := range slices.Chunk(root.Content, 2) {
		switch key, value := pair[0], tree.Resolve(pair[1]); {
		case key.Value == "version" && value.Value != version:
			return errorAt(value, "version is %q, and this release reads only version %s", value.Value, version)
		case len(suggest.Near(key.Value, []string{"version"})) > 0:
			return nil // eachField reports it if it is misspelt
		}
	}
	return errorAt(root, "there is no version; start the file with version: %s", version)
}

func defaults(node *yaml.Node, flags []string) ([]Default, error) {
	var all []Default
	err := eachField(node, flags, func(flag string, value *yaml.Node) error {
		values, err := texts(flag, value)
		all = append(all, Default{flag, values, value.Line})
		return err
	})
	return all, err
}

func optInRules(node *yaml.Node) ([]string, error) {
	ids, err := texts("enable", node)
	for _, id := range ids {
		if known := rule.OptIn(); !slices.Contains(known, id) {
			return nil, errorAt(node, "there is no opt-in rule %q%s", id, suggest.Hint(id, known))
		}
	}
	return ids, err
}

func waivers(node *yaml.Node) ([]result.Waiver, error) {
	if !isNull(node) && node.Kind != yaml.SequenceNode {
		return nil, errorAt(node, "waivers must be a list; start each with a dash")
	}
	all := make([]result.Waiver, len(node.Content))
	for i, item := range node.Content {
		if err := decodeWaiver(tree.Resolve(item), &all[i]); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func decodeWaiver(node *yaml.Node, w *result.Waiver) error {
	fields := map[string]*string{
		"package": &w.Package, "from": &w.From, "to": &w.To, "crd": &w.CRD, "path": &w.Path,
		"rule": &w.Rule, "finding": &w.Finding, "openshift": &w.OpenShift, "reason": &w.Reason, "expires": &w.Expires,
	}
	var keys []string
	for key := range fields {
		keys = append(keys, key)
	}
	if err := eachField(node, keys, func(key string, value *yaml.Node) error {
		switch {
		case value.Kind != yaml.ScalarNode:
			return errorAt(value, "%s takes one value; write a waiver for each", key)
		case isNull(value) || value.Value == "":
			// An empty selector would silently widen the waiver.
			return errorAt(value, "%s is empty; fill it in or remove it", key)
		}
		*fields[key] = value.Value
		return nil
	}); err != nil {
		return err
	}
	if err := policy.CheckWaiver(*w); err != nil {
		return errorAt(node, "%v", err)
	}
	return nil
}

func inFile(path string, err error) error {
	if located, ok := errors.AsType[*lineError](err); ok {
		return &lineError{path, located.line, located.message}
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
