package crd

import (
	"encoding/json"
	"reflect"
	"strings"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1beta1"
)

// Classic is the CRD as classic OLM applies it. That OLM matches a manifest's keys
// without regard to case, where Kubernetes and OLM v1 drop one such as JSONPath.
// It is c itself if the two readings agree, or if classic OLM has none.
func (c *CRD) Classic() *CRD {
	if c.classic != nil {
		return c.classic
	}
	return c
}

// ClassicError says why classic OLM cannot decode the manifest, or is empty.
func (c *CRD) ClassicError() string { return c.classicError }

// WithClassic adds to a CRD what classic OLM makes of its manifest's JSON.
func (c *CRD) WithClassic(data []byte) *CRD {
	both := *c
	switch classic, err := decodeWith(json.Unmarshal, data, c.origin); {
	case err != nil:
		both.classicError = err.Error()
	case classic.digest != c.digest:
		both.classic = classic
	}
	both.computeDigest()
	return &both
}

// Miscased reports whether a key is one of a CRD's own in another letter case.
func (o Origin) Miscased(key string) bool {
	keys := v1Keys
	if o.V1beta1 {
		keys = v1beta1Keys
	}
	return !keys.exact[key] && keys.folded[fold(key)]
}

var (
	v1Keys      = keysOf(reflect.TypeFor[v1.CustomResourceDefinition]())
	v1beta1Keys = keysOf(reflect.TypeFor[v1beta1.CustomResourceDefinition]())
)

type keySet struct{ exact, folded map[string]bool }

func fold(key string) string { return strings.ToLower(strings.ToUpper(key)) }

// keysOf collects the JSON keys of a type, and of all that it holds.
func keysOf(root reflect.Type) keySet {
	keys := keySet{map[string]bool{}, map[string]bool{}}
	seen := map[reflect.Type]bool{}
	var visit func(reflect.Type)
	visit = func(t reflect.Type) {
		if seen[t] {
			return
		}
		seen[t] = true
		switch t.Kind() {
		case reflect.Pointer, reflect.Slice, reflect.Map:
			visit(t.Elem())
		case reflect.Struct:
			for field := range t.Fields() {
				key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
				keys.exact[key], keys.folded[fold(key)] = true, true
				visit(field.Type)
			}
		default:
		}
	}
	visit(root)
	return keys
}
