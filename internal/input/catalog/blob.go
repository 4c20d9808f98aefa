package catalog

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
)

// blob is what the index keeps of one catalog object. The word is the File-Based Catalog's own.
type blob struct {
	document          *document
	schema, pkg, name string
	problems          []string
	notices           []Notice

	defaultChannel string
	entries        []Entry
	deprecations   []declcfg.DeprecationEntry
	bundle         *Bundle // without its inline objects
	hasObjects     bool
}

// decode returns the document's blob, or nil if it is empty or has a schema that we do not use.
func (d *document) decode(text []byte) (*blob, error) {
	o, err := d.parse(text)
	if err != nil || o.kind == 'n' {
		return nil, err
	}
	if err := checkSchema(o); err != nil {
		return nil, o.errorAt(nil, "%w", err)
	}
	b := &blob{document: d, schema: o.peek("schema")}
	var harmless error // in a field that no verdict depends on
	switch b.schema {
	case declcfg.SchemaPackage:
		err = b.require(o, "name", &b.name)
		b.pkg, harmless = b.name, o.decode("defaultChannel", &b.defaultChannel)
	case declcfg.SchemaChannel:
		err = cmp.Or(b.require(o, "name", &b.name), b.require(o, "package", &b.pkg), b.readEntries(o))
		b.notices = UnknownKeys(o.channelStrays())
	case declcfg.SchemaBundle:
		err = b.readBundle(o)
	case declcfg.SchemaDeprecation:
		harmless = cmp.Or(o.decode("package", &b.pkg), o.decode("entries", &b.deprecations))
	default:
		return nil, nil
	}
	if err := cmp.Or(err, checkKeys(o)); err != nil || b.pkg == "" {
		return nil, err
	}
	if harmless != nil {
		o.note("%v", harmless)
	}
	b.problems = o.problems
	return b, nil
}

func (b *blob) require(o *object, key string, text *string) error {
	if err := o.decode(key, text); err != nil || *text != "" {
		return err
	}
	return o.errorAt(nil, "%q is missing in this %s", key, b.schema)
}

func (b *blob) readEntries(o *object) error {
	var entries []declcfg.ChannelEntry
	if err := o.decode("entries", &entries); err != nil {
		return err
	}
	for i, line := range o.itemLines("entries") {
		if entries[i].Name == "" {
			return &lineError{line, fmt.Errorf(`"name" is missing in this %s`, b.schema)}
		}
		entries[i].Skips = append([]string(nil), entries[i].Skips...) // an empty list is no list
		b.entries = append(b.entries, Entry{ChannelEntry: entries[i], File: b.document.file.name, Line: line})
	}
	return nil
}

// checkKeys refuses keys that differ only by case, as opm does. It also notes a
// repeated "schema", which usually means that two objects have run together.
func checkKeys(o *object) error {
	spellings, repeated := map[string]string{}, false
	for _, f := range o.fields {
		folded := strings.ToLower(f.name)
		earlier, seen := spellings[folded]
		if seen && earlier != f.name {
			line := max(o.lineOf(earlier), o.lineOf(f.name))
			return &lineError{line, fmt.Errorf("the keys %q and %q differ only by case; keep one", earlier, f.name)}
		}
		spellings[folded], repeated = f.name, repeated || seen && folded == "schema"
	}
	// Converting YAML has dropped the repeats, so look at the source.
	key := []byte("\n" + o.field("schema").name + ":")
	if repeated || !o.document.isJSON && bytes.Count(append([]byte("\n"), o.source...), key) > 1 {
		o.note(`the key "schema" is repeated, and only the last of each key counts; a "---" line may be missing`)
	}
	return nil
}
