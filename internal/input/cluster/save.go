package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/catalog-audit/catalog-audit/internal/base/checksum"
)

// A saved dump is a YAML stream with one line of JSON for each object, and records of its own among
// them. Users keep such files, so later versions of catalog-audit must read them.
const (
	recordGroup   = "catalog-audit"
	recordVersion = recordGroup + "/v1"
	// kindStart comes first, and has the Server.
	kindStart = "DumpStart"
	// kindListed follows the objects of one kind, and says whether they are all.
	kindListed = "Listed"
	// kindEnd comes last, so that a file that was cut short shows.
	kindEnd = "DumpEnd"
)

type record struct {
	metav1.TypeMeta `json:",inline"`
	Server          Server `json:"server,omitzero"`
	Listed          Kind   `json:"listed,omitzero"`
	// Error says why the list is not whole.
	Error string `json:"error,omitempty"`
}

func (r *record) err() error {
	for _, known := range []error{errNotServed, errForbidden, ErrNotInDump, errSomeInDump} {
		if r.Error == known.Error() {
			return known
		}
	}
	if r.Error == "" {
		return nil
	}
	// After these words, some dumps have the server's own message, which may quote an object.
	if strings.HasPrefix(r.Error, "listing them failed: ") {
		return errors.New("listing them failed")
	}
	return errors.New(r.Error)
}

// Saver is a Source that writes down whatever is read from it.
type Saver struct {
	Source
	mu     sync.Mutex
	out    io.Writer
	listed map[Kind]bool
	err    error
}

// Save begins a dump, which Finish ends.
func Save(source Source, out io.Writer) *Saver {
	return &Saver{Source: source, out: out, listed: map[Kind]bool{}}
}

// Server is to be called first, and once.
func (s *Saver) Server(ctx context.Context) (Server, error) {
	server, err := s.Source.Server(ctx)
	s.note(kindStart, record{Server: server})
	return server, err
}

// List saves a kind the first time that it is asked for.
func (s *Saver) List(ctx context.Context, kind Kind, each func(*unstructured.Unstructured) error) error {
	if !s.claim(kind) {
		return s.Source.List(ctx, kind, each)
	}
	err := s.Source.List(ctx, kind, func(object *unstructured.Unstructured) error {
		scrub(object)
		s.write(object.Object)
		return each(object)
	})
	listed := record{Listed: kind}
	if err != nil {
		listed.Error = err.Error()
	}
	s.note(kindListed, listed)
	return err
}

// scrub removes what no audit reads, and what may hold a credential: the record of earlier edits,
// and in OLM's own objects the values of environment variables and the free text of conditions. Of a binding, it removes the people.
func scrub(object *unstructured.Unstructured) {
	object.SetManagedFields(nil)
	unstructured.RemoveNestedField(object.Object, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
	if (Kind{Group: object.GroupVersionKind().Group}).ofOLM() {
		scrubFields("", object.Object, object.GetKind() == csvs.Name)
	}
	if object.GroupVersionKind().Group == roles.Group {
		scrubSubjects(object)
	}
}

// scrubFields takes the value of a field, or an item of it, and the field's name. A CSV's variables keep a checksum, to be compared with its bundle's.
func scrubFields(name string, value any, inCSV bool) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			scrubFields(name, item, inCSV)
		}
	case map[string]any:
		if text, isText := value["value"].(string); name == "env" && isText && inCSV {
			value["value"] = checksum.Of(text)
		} else if name == "env" {
			delete(value, "value")
		}
		if message, isText := value["message"].(string); isText && name != "labels" && name != "matchLabels" {
			value["message"] = gist(message)
		}
		for key, child := range value {
			scrubFields(key, child, inCSV)
		}
	}
}

// Finish adds the custom resources of the installed operators that nobody has
// asked for, since an audit against another catalog may.
func (s *Saver) Finish(ctx context.Context, state *State) error {
	for _, kind := range state.operands() {
		if !s.listed[kind] {
			_ = s.List(ctx, kind, func(*unstructured.Unstructured) error { return nil }) // the dump has the error
		}
	}
	s.note(kindEnd, record{})
	return errors.Join(s.err, ctx.Err())
}

func (s *Saver) claim(kind Kind) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	first := !s.listed[kind]
	s.listed[kind] = true
	return first
}

func (s *Saver) note(kind string, r record) {
	r.TypeMeta = metav1.TypeMeta{APIVersion: recordVersion, Kind: kind}
	s.write(r)
}

func (s *Saver) write(document any) {
	data, err := json.Marshal(document)
	s.mu.Lock()
	defer s.mu.Unlock()
	if err == nil {
		_, err = fmt.Fprintf(s.out, "---\n%s\n", data)
	}
	if s.err == nil {
		s.err = err
	}
}
