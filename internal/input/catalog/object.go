package catalog

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/catalog-audit/catalog-audit/internal/input/tree"
)

// likeOPM makes decoding as lenient as encoding/json, which opm uses.
var likeOPM = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true),
	json.MatchCaseInsensitiveNames(true), jsonv1.MatchCaseSensitiveDelimiter(true), jsonv1.ParseBytesWithLooseRFC4648(true))

func newDecoder(text []byte) *jsontext.Decoder {
	return jsontext.NewDecoder(bytes.NewBuffer(text), likeOPM)
}

// object is a document as JSON. Its fields are decoded one by one, so that a fault in
// one that no verdict depends on does no harm.
type object struct {
	document *document
	source   []byte // as written
	kind     jsontext.Kind
	fields   []member
	locator  func() *tree.Locator
	problems []string
}

// member is a field of a JSON object, or an item of a list.
type member struct {
	name   string
	value  jsontext.Value
	offset int
}

func (d *document) parse(source []byte) (*object, error) {
	if err := documentLimits().CheckText(source); err != nil {
		return nil, cmp.Or(d.jsonErr, pastLimit(d.line, err))
	}
	text, err := source, error(nil)
	if !d.isJSON {
		text, err = d.yamlToJSON(source)
	}
	return &object{
		document: d, source: source, kind: jsontext.Value(text).Kind(), fields: membersOf(text),
		locator: sync.OnceValue(func() *tree.Locator { return tree.NewLocator(source) }),
	}, err
}

// decoders are reused, as each has a large table of the strings that it has seen.
var decoders = sync.Pool{New: func() any { return new(jsontext.Decoder) }}

// membersOf lists what a valid JSON object or list holds, without copying it.
func membersOf(text []byte) (members []member) {
	decoder, named := decoders.Get().(*jsontext.Decoder), jsontext.Value(text).Kind() == '{'
	defer decoders.Put(decoder)
	decoder.Reset(bytes.NewBuffer(text), likeOPM)
	if _, err := decoder.ReadToken(); err != nil {
		return nil
	}
	for decoder.PeekKind() != '}' && decoder.PeekKind() != ']' {
		var name string
		if named && json.UnmarshalDecode(decoder, &name) != nil {
			break
		}
		value, err := decoder.ReadValue()
		if err != nil {
			break
		}
		end := int(decoder.InputOffset())
		members = append(members, member{name, text[end-len(value) : end], end - len(value)})
	}
	return members
}

// field looks up a key as opm does: in any case, and the last of several.
func (o *object) field(key string) member {
	for _, f := range slices.Backward(o.fields) {
		if strings.EqualFold(f.name, key) {
			return f
		}
	}
	return member{}
}

func (o *object) has(key string) bool { return o.field(key).value != nil }

// peek returns a field if it is a string.
func (o *object) peek(key string) string {
	var text string
	if json.Unmarshal(o.field(key).value, &text, likeOPM) != nil {
		return ""
	}
	return text
}

// decode reads a field, if it is present.
func (o *object) decode(key string, into any) error {
	f := o.field(key)
	return o.decodeAt([]string{f.name}, f.value, into)
}

// decodeAt reads the value that lies at path. Unlike opm it takes a number or a boolean for
// a string, as it is spelt, and notes the problem: a channel named 4.10 is an easy mistake.
func (o *object) decodeAt(path []string, value []byte, into any) error {
	if value == nil || json.Unmarshal(value, into, likeOPM) == nil {
		return nil
	}
	below := func(p jsontext.Pointer) []string { return slices.AppendSeq(slices.Clip(path), p.Tokens()) }
	unquoted := json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, text *string) error {
		if kind := decoder.PeekKind(); kind != '0' && kind != 't' && kind != 'f' {
			return errors.ErrUnsupported
		}
		literal, err := decoder.ReadValue()
		at := below(decoder.StackPointer())
		spelling, _ := o.locator().Find(at...)
		*text = cmp.Or(spelling, string(literal))
		o.note("%s in %q needs quotes, or OLM and opm do not read it as a string", *text, lastKey(at))
		return err
	})
	err := json.Unmarshal(value, into, likeOPM, json.WithUnmarshalers(json.JoinUnmarshalers(unquoted, json.UnmarshalFromFunc(skipNonProperty))))
	mismatch, ok := errors.AsType[*json.SemanticError](err)
	if !ok || mismatch.GoType == nil {
		return err
	}
	at := below(mismatch.JSONPointer)
	expected := map[reflect.Kind]string{reflect.String: "a string", reflect.Slice: "a list"}[mismatch.GoType.Kind()]
	return o.errorAt(at, "expected %s in %q", cmp.Or(expected, "an object"), lastKey(at))
}

// lastKey is the last step of a path that is not a list index.
func lastKey(path []string) string {
	for _, step := range slices.Backward(path) {
		if _, err := strconv.Atoi(step); err != nil {
			return step
		}
	}
	return ""
}

func (o *object) lineOf(path ...string) int {
	_, line := o.locator().Find(path...)
	return o.document.line + line - 1
}

// itemLines returns the line of each item in a field that is a list.
func (o *object) itemLines(key string) []int {
	list := o.field(key)
	var lines []int
	line, counted := o.document.line, 0
	for i, item := range membersOf(list.value) {
		if o.document.isJSON { // offsets are at hand, and much cheaper than the locator
			start := list.offset + item.offset
			line, counted = line+countLines(o.source[counted:start]), start
		} else {
			line = o.lineOf(list.name, strconv.Itoa(i))
		}
		lines = append(lines, line)
	}
	return lines
}

func (o *object) errorAt(path []string, format string, args ...any) error {
	return &lineError{o.lineOf(path...), fmt.Errorf(format, args...)}
}

// maxProblems bounds the problems kept for one object.
const maxProblems = 20

// note records a problem that does not stop the audit.
func (o *object) note(format string, args ...any) {
	if problem := fmt.Sprintf(format, args...); len(o.problems) < maxProblems && !slices.Contains(o.problems, problem) {
		o.problems = append(o.problems, problem)
	}
}
