// Package yamlblock parses block-style YAML, and skips the parts that it has parsed before.
//
// It cuts a document into entries by indentation, and remembers each entry by its
// bytes. An entry is a "key:" or a "-", with all that is indented below it. The cut
// is safe because only a quoted scalar or a flow collection can run on into a line
// that is not indented further, and then the entry before the cut does not parse.
// An entry whose meaning is not certain goes to the YAML library by itself. If that
// fails, or could depend on other entries, the document is declined: Parse returns nil,
// and the caller gives all of it to the library.
package yamlblock

import (
	"bytes"
	"sync"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/input/tree"
)

// minBulk is the least size at which an entry that makes up most of its collection
// is not remembered, but only its own entries are. Otherwise the same bytes would be
// hashed at each of the levels that lead down to a schema.
const minBulk = 2 << 10

// indexes holds lists of lines, which are reused between documents.
var indexes = sync.Pool{New: func() any { return new([]line) }}

// Parser shares entries between the documents that it parses. It is safe for
// concurrent use, and keeps none of their bytes.
type Parser struct {
	hasher  tree.Hasher
	entries tree.Table[entryKey, tree.Field]
}

// entryKey holds the column too, as an entry's text starts after its indentation.
type entryKey struct {
	text   tree.Key
	column int32
}

// NewParser returns a Parser that has seen nothing.
func NewParser() *Parser { return &Parser{hasher: tree.NewHasher()} }

// Parse gives what tree.FromYAML would, or declines with nil. It declines every
// document that is not valid.
func (p *Parser) Parse(document []byte) *tree.Value {
	if len(document) > tree.MaxSize+1 || len(document) > 0 && document[len(document)-1] != '\n' {
		return nil
	}
	index := indexes.Get().(*[]line)
	defer indexes.Put(index)
	*index = appendLines((*index)[:0], document)
	root := block{document, *index}
	if len(root.lines) == maxLines || !isOrdinary(document[:root.start()]) {
		return nil
	}
	if len(root.lines) == 0 {
		return tree.NewLiteral("null")
	}
	if v := p.collection(root, 1); v != nil && v.Depth <= tree.MaxDepth {
		return v
	}
	return nil
}

// collection parses a block that is all one mapping or one sequence, or declines.
func (p *Parser) collection(b block, depth int) *tree.Value {
	if depth > tree.MaxDepth {
		return nil
	}
	column, sequence := b.lines[0].column, isItem(b.text())
	bulk := max(len(b.text())/4*3, minBulk)
	fields := make([]tree.Field, 0, 16) // most collections fit, so this stays on the stack
	for len(b.lines) > 0 {
		if b.lines[0].column != column || isItem(b.text()) != sequence {
			return nil
		}
		var entry block
		entry, b = b.cut()
		field := p.entry(entry, depth, bulk)
		if field.Value == nil {
			return nil
		}
		fields = append(fields, field)
	}
	if sequence {
		return tree.NewArray(lists.Map(fields, func(item tree.Field) *tree.Value { return item.Value }))
	}
	return tree.NewObject(append(make([]tree.Field, 0, len(fields)), fields...))
}

// entry parses a key with its value, or an item, which gets no name. It declines with no Value.
func (p *Parser) entry(b block, depth, bulk int) tree.Field {
	if len(b.text()) > bulk && b.holdsEntries() {
		return p.parseEntry(b, depth)
	}
	key := entryKey{p.hasher.Key(b.text()), b.lines[0].column}
	if field, found := p.entries.Load(key); found {
		return field
	}
	return p.entries.Keep(key, p.parseEntry(b, depth))
}

func (p *Parser) parseEntry(b block, depth int) tree.Field {
	text, column := b.text(), int(b.lines[0].column)
	name, length, certain := "", len("-"), true
	if !isItem(text) {
		name, length, certain = cutKey(text)
		if length == 0 {
			return tree.Field{}
		}
	}
	rest := bytes.TrimLeft(text[length:], " ")
	if inner, nested := b.nested(rest); nested && certain {
		if !isOrdinary(text[:len(text)-len(inner.text())]) {
			return tree.Field{}
		}
		// The library may yet read a small entry, such as one with a quoted scalar that is not indented.
		if v := p.collection(inner, depth+1); v != nil || len(text) > minBulk || tree.MayAlias(text) || !isOrdinary(text) {
			return tree.Field{Name: name, Value: v}
		}
		return askLibrary(text, column)
	}
	if !isOrdinary(text) {
		return tree.Field{}
	}
	if certain && b.isIndented() {
		if v := scalar(rest, column); v != nil {
			return tree.Field{Name: name, Value: v}
		}
	}
	if isBlockScalar := rest[0] == '|' || rest[0] == '>'; !isBlockScalar && tree.MayAlias(text) {
		return tree.Field{} // the limits on aliases apply to whole documents
	}
	return askLibrary(text, column)
}

// askLibrary parses one entry as a document of its own, at the same indentation.
func askLibrary(text []byte, column int) tree.Field {
	v, err := tree.FromYAML(append(bytes.Repeat([]byte(" "), column), text...))
	switch {
	case err == nil && len(v.Items) == 1:
		return tree.Field{Value: v.Items[0]}
	case err == nil && len(v.Fields) == 1:
		return v.Fields[0]
	}
	return tree.Field{}
}
