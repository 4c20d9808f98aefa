package yamledit

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Pair is a key with a string, a list of strings, or further pairs. Only one of these is set.
type Pair struct {
	Key   string
	Text  string
	List  []string
	Pairs []Pair
}

func (p Pair) isEmpty() bool { return p.Text == "" && len(p.List)+len(p.Pairs) == 0 }

func (p Pair) node() *yaml.Node {
	switch {
	case len(p.List) > 0:
		list := &yaml.Node{Kind: yaml.SequenceNode}
		for _, item := range p.List {
			list.Content = append(list.Content, scalar(item))
		}
		return list
	case len(p.Pairs) > 0:
		mapping := &yaml.Node{Kind: yaml.MappingNode}
		for _, pair := range p.Pairs {
			mapping.Content = append(mapping.Content, scalar(pair.Key), pair.node())
		}
		return mapping
	}
	return scalar(p.Text)
}

func scalar(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
}

// Set gives a key of a mapping a value, or removes the key if the value is empty. A new key
// goes in its alphabetical place if the others are in order, and otherwise at the end.
func (d *Document) Set(mapping *yaml.Node, pair Pair) {
	i := indexOf(mapping, pair.Key)
	switch {
	case mapping.Kind != yaml.MappingNode || i < 0 && pair.isEmpty():
	case i < 0:
		d.insertPair(mapping, pair)
	case pair.isEmpty():
		d.remove(mapping, i, 2)
	case pair.Text != "" && mapping.Content[i+1].Kind == yaml.ScalarNode && mapping.Content[i+1].Value != "":
		d.SetText(mapping.Content[i+1], pair.Text)
	case len(pair.List) > 0 && len(mapping.Content[i+1].Content) > 0:
		d.setList(mapping.Content[i+1], pair.List)
	default:
		key := mapping.Content[i]
		end := max(d.end(mapping.Content[i+1]), d.end(key)+len(":"))
		// Further lines go after the key's own, so that a comment there stays with the key.
		newLine := d.newLine(d.start(key))
		written := d.written(pair, isFlow(mapping), newLine)
		first, _, _ := strings.Cut(written, newLine)
		d.splices = append(d.splices, splice{d.start(key), end, first})
		if first != written {
			d.splices = append(d.splices, splice{d.lineEnd(end), d.lineEnd(end), written[len(first):]})
		}
		d.expect = append(d.expect, func() { mapping.Content[indexOf(mapping, pair.Key)+1] = pair.node() })
	}
}

// SetText changes a string, and keeps its quotes.
func (d *Document) SetText(node *yaml.Node, text string) {
	if node.Value == text {
		return
	}
	written := d.quoted(text)
	switch node.Style {
	case yaml.DoubleQuotedStyle:
		written = strconv.Quote(text)
	case yaml.SingleQuotedStyle:
		written = "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	d.splices = append(d.splices, splice{d.start(node), d.end(node), written})
	d.expect = append(d.expect, func() { *node = *scalar(text) })
}

// setList keeps the items that stay, with their comments, and adds the others at the end.
func (d *Document) setList(list *yaml.Node, values []string) {
	added := slices.DeleteFunc(slices.Clone(values), func(value string) bool { return slices.Contains(Strings(list), value) })
	var dropped []*yaml.Node
	for _, item := range list.Content {
		switch {
		case slices.Contains(values, item.Value):
		case len(added) > 0:
			d.SetText(item, added[0])
			added = added[1:]
		default:
			dropped = append(dropped, item)
		}
	}
	d.RemoveItems(list, dropped...)
	for _, value := range added {
		d.Append(list, Pair{Text: value})
	}
}

// RemoveItems takes some items out of a list, which must keep one.
func (d *Document) RemoveItems(list *yaml.Node, items ...*yaml.Node) {
	for i := 0; i < len(list.Content); i++ {
		count := 0
		for i+count < len(list.Content) && slices.Contains(items, list.Content[i+count]) {
			count++
		}
		if count > 0 {
			d.remove(list, i, count)
		}
		i += count
	}
}

// remove takes out a run of a collection's children: some items, or a key and its value.
func (d *Document) remove(parent *yaml.Node, first, count int) {
	startOf := func(i int) int {
		if parent.Kind == yaml.SequenceNode {
			return d.itemStart(parent, parent.Content[i])
		}
		return d.start(parent.Content[i])
	}
	gone := slices.Clone(parent.Content[first : first+count])
	cut := splice{start: startOf(first), end: d.end(gone[count-1])}
	switch {
	case !isFlow(parent) && d.leads(cut.start):
		cut.start, cut.end = d.lineStart(cut.start), d.lineEnd(cut.end)
		cut.end += len(d.text[cut.end:]) - len(bytes.TrimPrefix(bytes.TrimPrefix(d.text[cut.end:], []byte("\r")), []byte("\n")))
	case first > 0:
		cut.start = d.end(parent.Content[first-1])
	case first+count < len(parent.Content):
		cut.end = startOf(first + count)
	}
	d.splices = append(d.splices, cut)
	d.expect = append(d.expect, func() {
		parent.Content = slices.DeleteFunc(parent.Content, func(child *yaml.Node) bool { return slices.Contains(gone, child) })
	})
}

// Append adds an item to a list that has some. The item's key is not used.
func (d *Document) Append(list *yaml.Node, item Pair) {
	last := list.Content[len(list.Content)-1]
	start := d.itemStart(list, last)
	if isFlow(list) {
		d.insertAfter(last, start, true, d.writtenValue(item, true, ""))
	} else {
		d.insertAfter(last, start, false, d.writtenItem(item, d.newLine(start)))
	}
	d.expect = append(d.expect, func() { list.Content = append(list.Content, item.node()) })
}

func (d *Document) insertPair(mapping *yaml.Node, pair Pair) {
	d.expect = append(d.expect, func() { mapping.Content = append(mapping.Content, scalar(pair.Key), pair.node()) })
	var keys []string
	for both := range slices.Chunk(mapping.Content, 2) {
		keys = append(keys, both[0].Value)
	}
	if len(keys) == 0 {
		d.splices = append(d.splices, splice{d.start(mapping) + 1, d.start(mapping) + 1, d.written(pair, true, "")})
		return
	}
	before := len(keys)
	if slices.IsSorted(keys) {
		before, _ = slices.BinarySearch(keys, pair.Key)
	}
	before = max(before, 1) // the first key may share its line with a dash
	start := d.start(mapping.Content[2*before-2])
	d.insertAfter(mapping.Content[2*before-1], start, isFlow(mapping), d.written(pair, isFlow(mapping), d.newLine(start)))
}

// insertAfter writes a sibling after a node, laid out as the one that begins at start.
func (d *Document) insertAfter(node *yaml.Node, start int, flow bool, text string) {
	at, lead := d.end(node), ", "
	switch {
	case !flow:
		at, lead = d.lineEnd(at), d.newLine(start)
	case d.leads(start):
		lead = "," + d.newLine(start)
	}
	d.splices = append(d.splices, splice{at, at, lead + text})
}

func (d *Document) written(pair Pair, flow bool, newLine string) string {
	value := d.writtenValue(pair, flow, newLine)
	if !strings.HasPrefix(value, "\n") && !strings.HasPrefix(value, "\r") {
		value = " " + value
	}
	return d.quoted(pair.Key) + ":" + value
}

func (d *Document) writtenItem(item Pair, newLine string) string {
	return "- " + strings.TrimSpace(d.writtenValue(item, false, newLine))
}

func (d *Document) writtenValue(pair Pair, flow bool, newLine string) string {
	var parts []string
	for _, item := range pair.List {
		parts = append(parts, d.quoted(item))
	}
	for _, inner := range pair.Pairs {
		parts = append(parts, d.written(inner, flow, newLine+"  "))
	}
	switch {
	case len(parts) == 0:
		return d.quoted(pair.Text)
	case flow && len(pair.List) > 0:
		return "[" + strings.Join(parts, ", ") + "]"
	case flow:
		return "{" + strings.Join(parts, ", ") + "}"
	case len(pair.List) > 0:
		return newLine + "- " + strings.Join(parts, newLine+"- ")
	}
	return newLine + "  " + strings.Join(parts, newLine+"  ")
}

// quoted writes a string as JSON does in a JSON text, and otherwise with quotes only if YAML needs them in some place.
func (d *Document) quoted(text string) string {
	written, _ := yaml.Marshal(&yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle, Content: []*yaml.Node{scalar(text)}}) // a string always encodes
	isJSON := isFlow(d.Root) && len(d.Root.Content) > 0 && d.Root.Content[0].Style == yaml.DoubleQuotedStyle
	if written = bytes.TrimSpace(written); isJSON || bytes.ContainsRune(written, '\n') {
		return strconv.Quote(text)
	}
	return string(written[1 : len(written)-1])
}
