// Package manifest turns the files of a bundle into the objects that they hold.
// It also finds bundle folders, and cuts a bundle down to what the cache keeps.
package manifest

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/catalog-audit/catalog-audit/internal/base/memo"
	"github.com/catalog-audit/catalog-audit/internal/base/textfile"
	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/input/jsonblock"
	"github.com/catalog-audit/catalog-audit/internal/input/manifest/crdtree"
	"github.com/catalog-audit/catalog-audit/internal/input/tree"
	"github.com/catalog-audit/catalog-audit/internal/input/yamlblock"
)

// The kinds of object that are read in depth.
const (
	KindCRD = "CustomResourceDefinition"
	KindCSV = "ClusterServiceVersion"
)

// File is what one file holds. It is shared, and must not be modified.
type File struct {
	Objects []Object
	// Err says why the rest of the file, after Objects, cannot be parsed.
	Err error
	// Misread reports an encoding, or a mix of JSON and YAML, that OLM's decoder fails on or reads otherwise.
	Misread bool

	key       tree.Key // of its bytes
	sizes     fileSizes
	rendering fileRendering
}

// Object is one document, or one item of a List.
type Object struct {
	Kind  string // empty when it states none
	Value *tree.Value
	CRD   *crd.CRD     // set for KindCRD, unless Err is
	CSV   *CSV         // set for KindCSV, even if Err is
	Other *gate.Object // set for any other kind
	Err   error        // why it cannot be read as its kind

	Late   bool // it is not in the file's first document
	Listed bool // it is an item of a List
}

// Parser parses each distinct file once, and shares what files have in common.
// It is safe for concurrent use, and keeps none of the bytes that it is given.
type Parser struct {
	files   memo.Table[tree.Key, *File]
	yaml    *yamlblock.Parser
	json    *jsonblock.Parser
	crds    crdtree.Builder
	decoder decoder
	// admitted holds the parts of CSVs that classic OLM would create.
	admitted tree.Table[placed, bool]
}

var hasher = sync.OnceValue(tree.NewHasher)

// NewParser returns a Parser that has seen nothing.
func NewParser() *Parser {
	return &Parser{yaml: yamlblock.NewParser(), json: jsonblock.NewParser()}
}

// Parse reads a file of YAML documents or JSON values.
func (p *Parser) Parse(data []byte) *File {
	key := hasher().Key(data)
	return p.files.Get(key, func() *File {
		file := p.parse(data)
		file.key = key
		return file
	})
}

func (p *Parser) parse(data []byte) *File {
	text, err := textfile.Decode(data)
	if err != nil {
		return &File{Err: err}
	}
	documents, err := p.documents(text)
	file := &File{Err: err}
	for i, doc := range documents {
		if !doc.value.IsNull() {
			file.Objects = p.appendObjects(file.Objects, doc, Object{Value: doc.value, Late: i > 0})
		}
	}
	marked := len(text) != len(data) || textfile.IsUTF16(data)
	mixed := len(documents) > 1 && documents[0].isJSON && !documents[len(documents)-1].isJSON
	file.Misread = err == nil && (marked || mixed) && !p.kubernetesAgrees(data, documents)
	return file
}

// appendObjects adds the object, or the items of a List.
func (p *Parser) appendObjects(objects []Object, doc document, object Object) []Object {
	v := object.Value
	object.Kind = v.Get("kind").Scalar()
	if items := v.Get("items"); items.Is(tree.Array) && strings.HasSuffix(object.Kind, "List") {
		for _, item := range items.Items {
			objects = p.appendObjects(objects, doc, Object{Value: typedItem(v, item), Late: object.Late, Listed: true})
		}
		return objects
	}
	var err error
	switch {
	case !v.Is(tree.Object):
		err = errors.New("not a Kubernetes object: expected a mapping with apiVersion and kind")
	case object.Kind == KindCRD:
		object.CRD, err = p.readCRD(v)
	case object.Kind == KindCSV:
		object.CSV, err = p.readCSV(v)
	case object.ClaimsCRD():
		err = fmt.Errorf("kind is %q, but an apiextensions.k8s.io object must be a %s", object.Kind, KindCRD)
	case object.Kind != "":
		object.Other = readOther(v)
	}
	if err != nil {
		line := doc.line
		if !object.Listed { // a path counts from the item, not from the document
			line = doc.lineOf(err)
		}
		object.Err = fmt.Errorf("line %d: %w", line, err)
	}
	return append(objects, object)
}

// typedItem gives an item of a list such as CustomResourceDefinitionList the
// kind and apiVersion that it may leave out.
func typedItem(list, item *tree.Value) *tree.Value {
	if !item.Is(tree.Object) || item.Get("kind") != nil || item.Get("apiVersion") != nil {
		return item
	}
	kind := strings.TrimSuffix(list.Get("kind").Scalar(), "List")
	return item.With("kind", tree.NewString(kind)).With("apiVersion", tree.NewString(list.Get("apiVersion").Scalar()))
}

func (p *Parser) readCRD(v *tree.Value) (*crd.CRD, error) {
	parsed, err := p.crds.Build(v)
	if err != nil {
		return nil, err
	}
	if parsed.Name() == "" {
		return nil, errors.New("the CRD has no metadata.name")
	}
	return parsed, nil
}

// ClaimsCRD reports whether the object's kind or API group is that of a CRD.
func (o *Object) ClaimsCRD() bool {
	return o.Kind == KindCRD || strings.HasPrefix(o.Value.Get("apiVersion").Scalar(), "apiextensions.k8s.io/")
}

// IsPatch reports a CRD that defines no resource, as in a kustomize patch.
func (o *Object) IsPatch() bool {
	spec := o.Value.Get("spec")
	return o.Kind == KindCRD && spec.Get("group") == nil && spec.Get("names", "kind") == nil
}

// FirstError is the first reason why the file cannot be read in full, or nil.
func (f *File) FirstError() error {
	for _, object := range f.Objects {
		if object.Err != nil {
			return object.Err
		}
	}
	return f.Err
}
