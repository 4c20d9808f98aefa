package catalog

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"

	"github.com/operator-framework/operator-registry/alpha/property"
)

// typeProhibited is the legacy property that stops OLM v0 from installing a bundle.
const typeProhibited = "olm.deprecated"

// span is a run of a document's text. It is empty for a value that is not
// written there verbatim, such as a folded YAML scalar.
type span struct{ start, end int }

func (r *blobReader) readBundle(root *node, text []byte) {
	r.name, r.pkg = r.required(root, "name"), r.text(root, "package")
	r.bundle = &Bundle{Name: r.name}
	err := r.attempt(func() {
		r.bundle.Image = r.text(root, "image")
		r.readProperties(r.list(root, "properties"))
	})
	if err != nil {
		r.bundle.Defect = "its olm.bundle is malformed: " + err.Error()
	}
	if r.pkg == "" {
		r.required(root, "package")
	}
	r.objects = locate(inlineObjects(root), text)
}

func (r *blobReader) readProperties(properties []*node) {
	var identities []*node
	for _, p := range properties {
		switch kind := p.field("type").String(); kind {
		case property.TypePackage:
			identities = append(identities, p.field("value"))
		case property.TypePackageRequired, property.TypeGVKRequired, property.TypeConstraint:
			r.bundle.Requires = append(r.bundle.Requires, kind)
		case typeProhibited:
			r.bundle.Prohibited = true
		}
	}
	slices.Sort(r.bundle.Requires)
	r.bundle.Requires = slices.Compact(r.bundle.Requires)

	if len(identities) != 1 {
		r.note(fmt.Sprintf("it has %d olm.package properties, and needs exactly one", len(identities)))
	}
	if len(identities) == 0 {
		return
	}
	r.bundle.Version, r.bundle.Release = r.text(identities[0], "version"), r.text(identities[0], "release")
	if owner := identities[0].field("packageName").String(); owner != r.pkg {
		r.note(fmt.Sprintf("its package is %q, but its olm.package property says %q", r.pkg, owner))
		r.pkg = cmp.Or(r.pkg, owner)
	}
}

// inlineObjects returns the base64 text of each olm.bundle.object, nil for one that has none.
func inlineObjects(root *node) [][]byte {
	properties := root.field("properties")
	if !properties.is(kindList) {
		return nil
	}
	var objects [][]byte
	for _, p := range properties.children {
		if p.field("type").String() != property.TypeBundleObject {
			continue
		}
		var encoded []byte
		if data := p.field("value").field("data"); data != nil {
			encoded = data.text
		}
		objects = append(objects, encoded)
	}
	return objects
}

// locate finds the values in text, where they come in order. Any occurrence
// will do, as the bytes are the same. It gives up at the first that is not there.
func locate(values [][]byte, text []byte) []span {
	spans := make([]span, len(values))
	end := 0
	for i, value := range values {
		// Searching for a long needle is slow, so search for its start.
		at := bytes.Index(text[end:], value[:min(len(value), 32)])
		if at >= 0 && !bytes.HasPrefix(text[end+at:], value) {
			at = bytes.Index(text[end:], value)
		}
		if at < 0 {
			break
		}
		spans[i] = span{end + at, end + at + len(value)}
		end = spans[i].end
	}
	return spans
}

// encodedObjects reads a bundle's inline objects from its file again, parsing
// the document only if some object is not there verbatim.
func (b *blob) encodedObjects() ([][]byte, error) {
	if len(b.objects) == 0 {
		return nil, nil
	}
	text, err := b.document.reread()
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(b.objects, func(s span) bool { return s.start == s.end }) {
		roots, err := b.document.parse(text)
		if err != nil {
			return nil, fmt.Errorf("reading %s again: %w", b.document.file.name, err)
		}
		return inlineObjects(roots[b.root]), nil
	}
	var objects [][]byte
	for _, s := range b.objects {
		objects = append(objects, text[s.start:s.end])
	}
	return objects, nil
}

// loadBundle returns the bundle with its inline objects.
func (b *blob) loadBundle() (Bundle, error) {
	bundle := *b.bundle
	bundle.Requires = slices.Clone(bundle.Requires)
	objects, err := b.encodedObjects()
	if err != nil {
		return Bundle{}, err
	}
	for i, encoded := range objects {
		// Such as the old "ref" form, which opm no longer reads.
		if len(encoded) == 0 {
			bundle.Defect = cmp.Or(bundle.Defect, fmt.Sprintf("its olm.bundle.object number %d has no data", i+1))
			continue
		}
		object, err := base64.StdEncoding.AppendDecode(nil, encoded)
		if err != nil {
			bundle.Defect = cmp.Or(bundle.Defect, fmt.Sprintf("its olm.bundle.object number %d cannot be decoded: %v", i+1, err))
			continue
		}
		bundle.Objects = append(bundle.Objects, object)
	}
	bundle.Fingerprint = bundle.fingerprint()
	return bundle, nil
}
