package crdtree

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// FieldError is a fault in one field of a document.
type FieldError struct {
	Path []string // keys and indexes; inside a list of the CRD's head, it may lack the index
	Err  error
}

func (e *FieldError) Error() string { return strings.Join(e.Path, ".") + ": " + e.Err.Error() }
func (e *FieldError) Unwrap() error { return e.Err }

// within puts err under a path.
func within(err error, path ...string) error {
	if inner, ok := errors.AsType[*FieldError](err); ok {
		return &FieldError{slices.Concat(path, inner.Path), inner.Err}
	}
	return &FieldError{path, err}
}

// explain rewords a decoder's type error in the terms of the manifest.
func explain(err error) error {
	mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return err
	}
	path := strings.FieldsFunc(mismatch.Field, func(r rune) bool { return r == '.' })
	return within(fmt.Errorf("expected %s, found %s", jsonType(mismatch.Type.Kind()), mismatch.Value), path...)
}

func jsonType(kind reflect.Kind) string {
	switch kind {
	case reflect.Struct, reflect.Map:
		return "object"
	case reflect.Slice:
		return "array"
	case reflect.Float64:
		return "number"
	}
	return kind.String()
}
