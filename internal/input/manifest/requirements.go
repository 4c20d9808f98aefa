package manifest

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"

	"github.com/operator-framework/operator-registry/alpha/property"
	"go.yaml.in/yaml/v3"

	"github.com/catalog-audit/catalog-audit/internal/input/disk"
	"github.com/catalog-audit/catalog-audit/internal/input/keys"
	"github.com/catalog-audit/catalog-audit/internal/input/tree"
)

// The lists in which a file of the metadata folder can require other operators.
const (
	dependenciesKey = "dependencies"
	propertiesKey   = "properties"
)

var requirementsName = regexp.MustCompile(`(?i)^(dependenc|propert)\w*\.(ya?ml|json)$`)

// isForRequirements reports whether a file of the metadata folder has one of those lists, or is named as if it had.
func (f *File) isForRequirements(name string) bool {
	return requirementsName.MatchString(path.Base(name)) || f.list(dependenciesKey) != nil || f.list(propertiesKey) != nil
}

// checkRequirements says why such a file may mean a requirement that opm would not render, if so.
func checkRequirements(name string, data []byte, file *File) error {
	if file.Err != nil {
		return fmt.Errorf("%s: %w", name, file.Err)
	}
	root, err := disk.Document(name, data, tree.ManifestLimits())
	if err != nil {
		return err
	}
	lists := []string{dependenciesKey, propertiesKey}
	top := keys.Set{Known: lists, AnyCase: true, Closed: file.list(dependenciesKey) == nil && file.list(propertiesKey) == nil}
	if strays := top.In(name, root); len(strays) > 0 {
		return strays[0]
	}
	err = needKeys(name, root)
	for _, key := range lists {
		list := keys.Value(root, key)
		if list.Kind != yaml.SequenceNode && list.ShortTag() != "!!null" {
			return fmt.Errorf(`%s:%d: expected a list in %q, with "- " before each item`, name, list.Line, key)
		}
		for _, item := range list.Content {
			err = cmp.Or(err, checkRequirement(name, tree.Resolve(item), key))
		}
	}
	return err
}

func checkRequirement(name string, item *yaml.Node, list string) error {
	gvk := []string{"group", "version", "kind"}
	needed := map[string][]string{ // the keys of the value, by type
		property.TypeGVKRequired: gvk, property.TypePackageRequired: {"packageName", "versionRange"}, property.TypeConstraint: nil,
	}
	if list == dependenciesKey {
		needed[property.TypeGVK], needed[property.TypePackage], needed["olm.label"] = gvk, []string{"packageName", "version"}, []string{"label"}
	}
	kind := keys.Value(item, "type")
	meant := keys.Meant(kind.Value, slices.Sorted(maps.Keys(needed)))
	switch {
	case meant == "":
		return needKeys(name, item, "type")
	case meant != kind.Value:
		return fmt.Errorf("%s:%d: unknown type %q; did you mean %s?", name, kind.Line, kind.Value, meant)
	}
	return cmp.Or(needKeys(name, item, "type", "value"), needKeys(name, keys.Value(item, "value"), needed[meant]...))
}

// needKeys wants a mapping that has these keys, and repeats none, as it does if an item lacks its "- ".
func needKeys(name string, mapping *yaml.Node, needed ...string) error {
	if err := tree.Decode(mapping, &map[string]yaml.Node{}); err != nil {
		return disk.Explain(name, err)
	}
	for _, key := range needed {
		if keys.Value(mapping, key).ShortTag() != "!!null" {
			continue
		}
		for _, stray := range (keys.Set{Known: needed, AnyCase: true}).In(name, mapping) {
			return stray
		}
		return fmt.Errorf("%s:%d: %q is missing or empty here", name, mapping.Line, key)
	}
	return nil
}
