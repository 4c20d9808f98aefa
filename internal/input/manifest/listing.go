package manifest

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/operator-framework/operator-registry/alpha/property"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/input/tree"
)

// Listing is what a catalog that is built from a bundle's files says of it.
type Listing struct {
	Annotations
	// AnnotationsErr says why the annotations file cannot be read, if so.
	AnnotationsErr error
	// RequirementsErr says why Properties may lack a requirement that the metadata folder was meant to declare, if so.
	RequirementsErr error
	// The CSV's word. Name is empty if no CSV could be read.
	Name, Version, Replaces, SkipRange string
	Skips                              []string
	// File and Line are where the CSV declares its edges, or else its name.
	File string
	Line int
	// Properties are those that opm renders, less the bundle's objects and the CSV's metadata.
	Properties []property.Property
	// Stamp is equal for equal files. It holds only within this process, and must never reach an output.
	Stamp string
}

// Lister gathers a Listing from a bundle's files. The zero value is ready to use.
type Lister struct {
	listing Listing
	csv     *tree.Value
	crds    []*crd.CRD
	// opm knows these two files by their content, and takes the first of each.
	dependencies, properties []*tree.Value
	keys                     []byte
}

// Add takes the next file, with the bytes that it was parsed from.
func (l *Lister) Add(name string, data []byte, file *File) {
	l.keys = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(append(append(l.keys, name...), 0), file.key[0]), file.key[1])
	if file.Err != nil {
		l.keys = strconv.AppendQuote(l.keys, file.Err.Error())
	}
	if name == AnnotationsFile {
		l.listing.Annotations = file.Annotations()
		if file.Err != nil {
			l.listing.AnnotationsErr = fmt.Errorf("%s: %w", name, file.Err)
		}
	}
	if path.Dir(name) == MetadataDir {
		if l.listing.RequirementsErr == nil && file.isForRequirements(name) {
			l.listing.RequirementsErr = checkRequirements(name, data, file)
		}
		if len(l.dependencies) == 0 {
			l.dependencies = file.list(dependenciesKey).List()
		}
		if len(l.properties) == 0 {
			l.properties = file.list(propertiesKey).List()
		}
		return
	}
	for _, object := range file.Objects {
		if csv := object.CSV; csv != nil {
			l.listing.Name, l.listing.Version, l.csv = csv.Name, csv.Version, object.Value
			l.listing.Replaces, l.listing.Skips, l.listing.SkipRange = csv.Replaces, csv.Skips, csv.SkipRange
			l.listing.File, l.listing.Line = name, declaringLine(data, csv)
		}
		if object.CRD != nil {
			l.crds = append(l.crds, object.CRD)
		}
	}
}

// Listing sums up the files. A nil Lister has seen none.
func (l *Lister) Listing() Listing {
	if l == nil {
		return Listing{}
	}
	all := slices.DeleteFunc(slices.Concat(l.derived(), l.declared()), func(p property.Property) bool {
		return p.Type == property.TypePackage || p.Type == property.TypeBundleObject || p.Value == nil
	})
	all = append(all, property.MustBuildPackageRelease(l.listing.Package, l.listing.Version, l.csv.Get("spec", "release").Scalar()))
	order := func(a, b property.Property) int {
		return cmp.Or(cmp.Compare(a.Type, b.Type), bytes.Compare(a.Value, b.Value))
	}
	slices.SortFunc(all, order)
	listing := l.listing
	listing.Properties = slices.CompactFunc(all, func(a, b property.Property) bool { return order(a, b) == 0 })
	listing.Stamp = fmt.Sprintf("%x", hasher().Key(l.keys))
	return listing
}

// derived are the APIs that the CRDs and the CSV provide and require.
func (l *Lister) derived() []property.Property {
	var all []property.Property
	for _, c := range l.crds {
		spec := c.Head().Spec
		for _, version := range spec.Versions {
			all = append(all, property.MustBuildGVK(spec.Group, version.Name, spec.Names.Kind))
		}
	}
	spec := l.csv.Get("spec")
	for _, api := range spec.Get("apiservicedefinitions", "owned").List() {
		all = append(all, property.MustBuildGVK(gvkOf(api)))
	}
	for _, api := range spec.Get("apiservicedefinitions", "required").List() {
		all = append(all, property.MustBuildGVKRequired(gvkOf(api)))
	}
	for _, api := range spec.Get("customresourcedefinitions", "required").List() {
		_, group, _ := strings.Cut(api.Get("name").Scalar(), ".")
		_, version, kind := gvkOf(api)
		all = append(all, property.MustBuildGVKRequired(group, version, kind))
	}
	return all
}

func gvkOf(v *tree.Value) (group, version, kind string) {
	return anyCase(v, "group").Scalar(), anyCase(v, "version").Scalar(), anyCase(v, "kind").Scalar()
}

// declared are the properties that the metadata folder and the CSV's annotation spell out.
func (l *Lister) declared() []property.Property {
	var all []property.Property
	if json.Unmarshal([]byte(l.csv.Get("metadata", "annotations", "olm.properties").Scalar()), &all) != nil {
		all = nil // opm ignores a malformed one
	}
	asGiven := func(item *tree.Value) {
		if value := anyCase(item, "value"); value != nil {
			all = append(all, property.Property{Type: anyCase(item, "type").Scalar(), Value: value.JSON()})
		}
	}
	for _, item := range l.dependencies {
		switch value := anyCase(item, "value"); anyCase(item, "type").Scalar() {
		case property.TypeGVK:
			all = append(all, property.MustBuildGVKRequired(gvkOf(value)))
		case property.TypePackage:
			all = append(all, property.MustBuildPackageRequired(anyCase(value, "packageName").Scalar(), anyCase(value, "version").Scalar()))
		default:
			asGiven(item)
		}
	}
	for _, item := range l.properties {
		asGiven(item)
	}
	return all
}

// declaringLine searches the text, since parsing it again for one line would double the cost of a CSV.
func declaringLine(data []byte, csv *CSV) int {
	wanted := [][2]string{{"replaces", csv.Replaces}, {"olm.skipRange", csv.SkipRange}, {"name", csv.Name}}
	if csv.Replaces == "" && len(csv.Skips) > 0 {
		wanted[0] = [2]string{"skips", ":"}
	}
	for _, pair := range wanted {
		if pair[1] == "" {
			continue
		}
		number := 0
		for line := range bytes.Lines(data) {
			number++
			if rest, isKey := bytes.CutPrefix(bytes.TrimLeft(line, " \t\"'"), []byte(pair[0])); isKey && bytes.Contains(rest, []byte(pair[1])) {
				return number
			}
		}
	}
	return 1
}
