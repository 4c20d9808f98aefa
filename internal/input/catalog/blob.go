package catalog

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
)

// blob is what the index keeps of one catalog object.
type blob struct {
	document          *document
	schema, pkg, name string
	problems          []string

	defaultChannel string
	entries        []Entry
	deprecations   []declcfg.DeprecationEntry
	bundle         *Bundle // with no objects
	objects        []span  // of each inline object's base64 text
	root           int     // which of the document's objects this is
}

// decode returns the blobs of the schemas that we know.
func (d *document) decode(text []byte) ([]*blob, error) {
	roots, err := d.parse(text)
	if err != nil {
		return nil, err
	}
	var blobs []*blob
	for i, root := range roots {
		if root.is(kindNull) {
			continue
		}
		if err := checkSchema(root); err != nil {
			return nil, &lineError{root.line, err}
		}
		b := &blob{document: d, root: i, schema: root.field("schema").String()}
		r := &blobReader{blob: b}
		if r.read(root, text); r.err != nil {
			return nil, r.err
		}
		if b.pkg != "" {
			blobs = append(blobs, b)
		}
	}
	return blobs, nil
}

// blobReader fills in a blob, and remembers the first field of the wrong type.
type blobReader struct {
	*blob
	err error
}

func (r *blobReader) read(root *node, text []byte) {
	switch r.schema {
	case declcfg.SchemaPackage:
		r.name = r.required(root, "name")
		r.pkg = r.name
		r.tolerate(func() { r.defaultChannel = r.text(root, "defaultChannel") })
	case declcfg.SchemaChannel:
		r.name, r.pkg = r.required(root, "name"), r.required(root, "package")
		r.readEntries(root)
	case declcfg.SchemaBundle:
		r.readBundle(root, text)
	case declcfg.SchemaDeprecation:
		r.pkg = root.field("package").String()
		r.tolerate(func() { r.readDeprecations(root) })
	default:
		return
	}
	r.checkKeys(root)
}

func (r *blobReader) readEntries(root *node) {
	for _, n := range r.list(root, "entries") {
		if !n.is(kindObject) {
			r.fail(n, `a channel entry must be an object with a "name"`)
			return
		}
		e := Entry{File: r.document.file.name, Line: n.line}
		e.Name, e.Replaces, e.SkipRange = r.required(n, "name"), r.text(n, "replaces"), r.text(n, "skipRange")
		for _, skip := range r.list(n, "skips") {
			e.Skips = append(e.Skips, r.scalar(skip, "skips"))
		}
		r.entries = append(r.entries, e)
	}
}

func (r *blobReader) readDeprecations(root *node) {
	for _, n := range r.list(root, "entries") {
		ref := n.field("reference")
		r.deprecations = append(r.deprecations, declcfg.DeprecationEntry{
			Reference: declcfg.PackageScopedReference{Schema: r.text(ref, "schema"), Name: r.text(ref, "name")},
			Message:   r.text(n, "message"),
		})
	}
}

// checkKeys looks for repeated keys, which usually mean that two objects have run together.
func (r *blobReader) checkKeys(root *node) {
	seen := map[string]*node{}
	for _, n := range root.children {
		folded := strings.ToLower(string(n.key))
		switch earlier := seen[folded]; {
		case earlier == nil:
		case !bytes.Equal(earlier.key, n.key):
			r.fail(n, "the keys %q and %q differ only by case; keep one", earlier.key, n.key)
		case !earlier.merged && !n.merged && folded == "schema":
			r.note(`the key "schema" is repeated, and only the last of each key counts; a "---" line may be missing`)
		}
		seen[folded] = n
	}
}

func (r *blobReader) fail(n *node, format string, args ...any) {
	if r.err == nil {
		r.err = &lineError{n.line, fmt.Errorf(format, args...)}
	}
}

func (r *blobReader) note(problem string) {
	if !slices.Contains(r.problems, problem) && len(r.problems) < maxNotes {
		r.problems = append(r.problems, problem)
	}
}

// maxNotes bounds the problems kept for one object.
const maxNotes = 20

// attempt runs read, and returns its failure in place of recording it.
func (r *blobReader) attempt(read func()) error {
	before := r.err
	r.err = nil
	read()
	err := r.err
	r.err = before
	return errors.Unwrap(err)
}

// tolerate reads fields that no verdict depends on.
func (r *blobReader) tolerate(read func()) {
	if err := r.attempt(read); err != nil {
		r.note(err.Error())
	}
}

func (r *blobReader) scalar(n *node, key string) string {
	switch {
	case n.is(kindList) || n.is(kindObject):
		r.fail(n, "expected a string in %q", key)
	case n.is(kindLiteral):
		r.note(fmt.Sprintf("%s in %q needs quotes, or OLM and opm do not read it as a string", n, key))
	}
	return n.String()
}

func (r *blobReader) text(parent *node, key string) string { return r.scalar(parent.field(key), key) }

func (r *blobReader) required(parent *node, key string) string {
	text := r.text(parent, key)
	if text == "" {
		r.fail(parent, "%q is missing in this %s", key, r.schema)
	}
	return text
}

func (r *blobReader) list(parent *node, key string) []*node {
	n := parent.field(key)
	if n.is(kindList) {
		return n.children
	}
	if !n.is(kindNull) {
		r.fail(n, "expected a list in %q", key)
	}
	return nil
}
