package manifest

import (
	"bytes"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"github.com/catalog-audit/catalog-audit/internal/input/tree"
)

// Distill cuts a bundle's files down to what reading it needs: CRDs whole, the CSV
// without its free text, and other objects without the values of ConfigMaps and
// Secrets. Reading the result gives the same bundle or the same error, so a
// broken file is kept as it is. The result shares bytes with files. It is not fit
// to store if such a file may hold a Secret.
func Distill(files map[string][]byte) (distilled map[string][]byte, storable bool) {
	distilled = cutDown(files)
	for name, data := range distilled {
		if bytes.Equal(data, files[name]) && !isLoneCRD(data) && mayHoldSecret(data) {
			return distilled, false
		}
	}
	return distilled, true
}

func cutDown(files map[string][]byte) map[string][]byte {
	kept, size := make(map[string][]byte, len(files)), 0
	for name, data := range files {
		if top, _, _ := strings.Cut(name, "/"); top == ManifestsDir || top == MetadataDir {
			kept[name] = data
			size += len(data)
		}
	}
	if size > MaxBundleSize || len(kept) > MaxFiles {
		return kept
	}
	parser, distilled := NewParser(), maps.Clone(kept)
	var budget Budget
	var scale Scale
	for name, data := range kept {
		file := &File{}
		if !isLoneCRD(data) {
			file = budget.Parse(parser, data)
			// A file of requirements stays whole, so that a fault in it is found again, with its line.
			if metadata := path.Dir(name) == MetadataDir; !metadata || !file.isForRequirements(name) {
				distilled[name] = parser.distill(data, file, metadata)
			}
		}
		scale.Add(name, file, len(data), func() []byte { return data })
	}
	if budget.err() != nil {
		return kept
	}
	distilled[measuresFile], _ = json.Marshal(Measures{scale.Sizes(), scale.Rendering()}) // numbers and text always encode
	return distilled
}

// DistillVersion names what Distill keeps, so that a cache of its results is never
// misread. Raise the number when that changes.
func DistillVersion() string { return "6" }

// isLoneCRD recognises a file that holds one CRD, without parsing it. Such a file is kept whole.
func isLoneCRD(data []byte) bool {
	const kindLine = "\nkind: " + KindCRD + "\n"
	body := bytes.TrimPrefix(data, []byte(tree.Separator))
	return bytes.Contains(body, []byte(kindLine)) && tree.NextSeparator(body) == len(body)
}

func (p *Parser) distill(data []byte, file *File, metadata bool) []byte {
	if file.FirstError() != nil || len(data) > tree.MaxSize {
		return data
	}
	var short []byte
	for i, object := range file.Objects {
		if object.Late {
			short = append(short, "\n"+tree.Separator+"\n"...)
		} else if i > 0 {
			continue // it went into the first document, with the rest of its List
		}
		short = append(short, documentFor(file, i, metadata).JSON()...)
	}
	if file.Misread {
		short, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(append(short, '\n')) // checked below
	}
	if !sameObjects(file, p.Parse(short), metadata) {
		return data
	}
	return short
}

// documentFor returns the file's ith object, cut down. An item of a List comes in a List
// with the items after it, since OLM treats Lists differently.
func documentFor(file *File, i int, metadata bool) *tree.Value {
	if !file.Objects[i].Listed {
		return file.Objects[i].usedPart(metadata)
	}
	var items []*tree.Value
	for j := i; j < len(file.Objects) && (j == i || !file.Objects[j].Late); j++ {
		items = append(items, file.Objects[j].usedPart(metadata))
	}
	return tree.NewObject([]tree.Field{{Name: "kind", Value: tree.NewString("List")}, {Name: "items", Value: tree.NewArray(items)}})
}

// usedPart is the part of the object that reading a bundle looks at.
func (o *Object) usedPart(metadata bool) *tree.Value {
	switch {
	case o.Kind == KindCRD:
		return o.Value
	case o.Kind == KindCSV:
		return usedOfCSV(o.Value)
	case o.Kind != "":
		return usedOfOther(o.Value)
	case metadata:
		return o.Value.Pick(metadataMask())
	}
	return o.Value.Pick(tree.Mask{"kind": nil})
}

func sameObjects(a, b *File, metadata bool) bool {
	return b.FirstError() == nil && a.Misread == b.Misread && slices.EqualFunc(a.Objects, b.Objects, func(x, y Object) bool {
		return x.Late == y.Late && x.Listed == y.Listed && bytes.Equal(x.usedPart(metadata).JSON(), y.usedPart(metadata).JSON())
	})
}
