package catalog

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/operator-framework/operator-registry/alpha/property"
)

// typeProhibited is the legacy property that stops OLM v0 from installing a bundle.
const typeProhibited = "olm.deprecated"

// The types of property by which a bundle has a label, and requires one of another bundle.
const (
	TypeLabel         = "olm.label"
	TypeLabelRequired = "olm.label.required"
)

// Relations picks the properties by which bundles provide and require things. Two
// spellings of one catalog give the same list.
func Relations(properties []property.Property) []property.Property {
	var relations []property.Property
	for _, p := range properties {
		if isRelation(p) {
			relations = append(relations, canonical(p))
		}
	}
	slices.SortFunc(relations, func(a, b property.Property) int {
		return cmp.Or(cmp.Compare(a.Type, b.Type), bytes.Compare(a.Value, b.Value))
	})
	return relations
}

// Traits picks the properties that classic OLM's resolver sees beside the package and the relations.
func Traits(properties []property.Property) (traits []property.Property) {
	for _, p := range properties {
		if !isRelation(p) && !slices.Contains([]string{property.TypePackage, property.TypeBundleObject, property.TypeCSVMetadata, typeProhibited}, p.Type) {
			traits = append(traits, canonical(p))
		}
	}
	return traits
}

func canonical(p property.Property) property.Property {
	value := jsontext.Value(p.Value).Clone()
	_ = value.Canonicalize() // whoever decodes a faulty value reports it
	return property.Property{Type: p.Type, Value: []byte(value)}
}

func isRelation(p property.Property) bool {
	return slices.Contains([]string{property.TypeGVK, property.TypeGVKRequired, property.TypePackageRequired, property.TypeConstraint, TypeLabel, TypeLabelRequired}, p.Type)
}

// MaxOpenShift is the value of olm.maxOpenShiftVersion, or several of them with commas.
func MaxOpenShift(properties []property.Property) string {
	var values []string
	for _, p := range properties {
		if p.Type == "olm.maxOpenShiftVersion" {
			// The text of a number counts, as 4.10 is not 4.1.
			values = append(values, strings.Trim(string(p.Value), `"`))
		}
	}
	slices.Sort(values)
	return strings.Join(values, ", ")
}

// readBundle fails only if the bundle has no name or package. Any other fault is its Defect.
func (b *blob) readBundle(o *object) error {
	if err := cmp.Or(b.require(o, "name", &b.name), o.decode("package", &b.pkg)); err != nil {
		return err
	}
	b.bundle = &Bundle{Name: b.name}
	if err := cmp.Or(o.decode("image", &b.bundle.Image), b.readProperties(o)); err != nil {
		b.bundle.Defect = "its olm.bundle is malformed: " + err.Error()
	}
	if b.pkg == "" {
		return b.require(o, "package", &b.pkg)
	}
	return nil
}

// readProperties does not use property.Parse, which would decode every inline object, and
// fail on properties that no verdict depends on.
func (b *blob) readProperties(o *object) error {
	var properties []property.Property
	err := o.decode("properties", &properties)
	var identities []int
	for i, p := range properties {
		switch p.Type {
		case property.TypePackage:
			identities = append(identities, i)
		case property.TypePackageRequired, property.TypeGVKRequired, property.TypeConstraint:
			b.bundle.Requires = append(b.bundle.Requires, p.Type)
		case property.TypeBundleObject:
			b.hasObjects = true
		case typeProhibited:
			b.bundle.Prohibited = true
		}
	}
	b.bundle.Relations, b.bundle.Traits, b.bundle.MaxOpenShift = Relations(properties), Traits(properties), MaxOpenShift(properties)
	slices.Sort(b.bundle.Requires)
	b.bundle.Requires = slices.Compact(b.bundle.Requires)

	if len(identities) != 1 {
		o.note("it has %d olm.package properties, and needs exactly one", len(identities))
	}
	if len(identities) == 0 {
		return err
	}
	var identity property.Package
	path := []string{o.field("properties").name, strconv.Itoa(identities[0]), "value"}
	err = cmp.Or(err, o.decodeAt(path, properties[identities[0]].Value, &identity))
	b.bundle.Version, b.bundle.Release = identity.Version, identity.Release
	if identity.PackageName != b.pkg {
		o.note("its package is %q, but its olm.package property says %q", b.pkg, identity.PackageName)
		b.pkg = cmp.Or(b.pkg, identity.PackageName)
	}
	return err
}

// loadBundle returns the bundle with its inline objects, for which it reads the file again.
func (b *blob) loadBundle() (Bundle, error) {
	bundle := *b.bundle
	bundle.Requires = slices.Clone(bundle.Requires)
	if b.hasObjects {
		text, err := b.document.reread()
		if err != nil {
			return Bundle{}, err
		}
		o, err := b.document.parse(text)
		if err != nil {
			return Bundle{}, fmt.Errorf("reading %s again: %w", b.document.file.name, err)
		}
		bundle.addObjects(o)
	}
	bundle.Fingerprint = bundle.fingerprint()
	return bundle, nil
}

func (b *Bundle) addObjects(o *object) {
	var properties []property.Property
	_ = o.decode("properties", &properties) // a fault is the Defect already
	for i, p := range slices.DeleteFunc(properties, func(p property.Property) bool { return p.Type != property.TypeBundleObject }) {
		var object property.BundleObject
		err := json.Unmarshal(p.Value, &object, likeOPM)
		switch cause := errors.Unwrap(err); {
		case cause != nil && p.Value != nil:
			b.Defect = cmp.Or(b.Defect, fmt.Sprintf("its olm.bundle.object number %d cannot be decoded: %v", i+1, cause))
		case len(object.Data) == 0: // such as the old "ref" form, which opm no longer reads
			b.Defect = cmp.Or(b.Defect, fmt.Sprintf("its olm.bundle.object number %d has no data", i+1))
		default:
			b.Objects = append(b.Objects, object.Data)
		}
	}
}

// skipNonProperty passes over an item of "properties" that is not an object, like one of unknown type.
func skipNonProperty(decoder *jsontext.Decoder, _ *property.Property) error {
	if decoder.PeekKind() == '{' {
		return errors.ErrUnsupported
	}
	return decoder.SkipValue()
}
