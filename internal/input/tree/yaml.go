package tree

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"

	yamlv3 "go.yaml.in/yaml/v3"
	"sigs.k8s.io/yaml"
)

// FromYAML parses one document with the YAML library that Kubernetes uses. It is
// the reference with which every faster parser must agree.
func FromYAML(document []byte) (*Value, error) {
	if MayAlias(document) {
		var root yamlv3.Node
		if err := yamlv3.Unmarshal(document, &root); err != nil {
			return nil, err
		}
		if err := ManifestLimits().CheckNode(&root); err != nil {
			return nil, err
		}
	}
	data, err := yaml.YAMLToJSON(document)
	if err != nil {
		return nil, ownLimit(err)
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var decoded any
	if err := decoder.Decode(&decoded); err != nil {
		return nil, ownLimit(err)
	}
	v := fromDecoded(decoded)
	if v.Depth > MaxDepth {
		return nil, ErrTooDeep
	}
	return v, nil
}

// ownLimit names our limit on nesting in place of the libraries' far higher one.
func ownLimit(err error) error {
	if strings.Contains(err.Error(), "exceeded max depth") {
		return ErrTooDeep
	}
	return err
}

func fromDecoded(decoded any) *Value {
	switch decoded := decoded.(type) {
	case string:
		return NewString(decoded)
	case json.Number:
		return NewLiteral(string(decoded))
	case bool:
		return NewLiteral(strconv.FormatBool(decoded))
	case []any:
		items := make([]*Value, len(decoded))
		for i, item := range decoded {
			items[i] = fromDecoded(item)
		}
		return NewArray(items)
	case map[string]any:
		fields := make([]Field, 0, len(decoded))
		for name, value := range decoded {
			fields = append(fields, Field{name, fromDecoded(value)})
		}
		return NewObject(fields)
	}
	return NewLiteral("null")
}
