package cluster

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
)

// dump keeps its objects in a temporary file, as JSON, so that each is parsed once and none stays in memory.
type dump struct {
	spool   *os.File
	pending *bufio.Writer
	size    int64
	extents map[schema.GroupVersionKind][]extent
	// held has a hash of each object's identity, as a must-gather holds many twice.
	held sets.Set[uint64]
	seed maphash.Seed

	server  Server
	listed  map[Kind]error
	unended bool
}

// extent is a run of objects in the spool.
type extent struct{ start, length int64 }

// OpenDump reads a file, a folder of files, or stdin for "-".
func OpenDump(ctx context.Context, name string, stdin io.Reader, warn func(string)) (Source, error) {
	spool, err := os.CreateTemp("", "catalog-audit-dump-")
	if err != nil {
		return nil, err
	}
	d := &dump{
		spool: spool, pending: bufio.NewWriterSize(spool, 64<<10), extents: map[schema.GroupVersionKind][]extent{},
		held: sets.New[uint64](), seed: maphash.MakeSeed(), listed: map[Kind]error{},
	}
	switch info, statErr := os.Stat(name); {
	case name == "-" && stdin != nil:
		err = d.read(ctx, "standard input", stdin)
	case statErr == nil && info.IsDir():
		err = d.readFolder(ctx, name, warn)
	default:
		err = d.readFile(ctx, name)
	}
	if err == nil {
		err = d.pending.Flush()
	}
	if err != nil {
		d.Close()
		return nil, err
	}
	d.held = nil
	return d, nil
}

func (d *dump) Close() {
	d.spool.Close()
	os.Remove(d.spool.Name())
}

// readFolder passes over a broken file that began with no object, as a must-gather has templates and
// logs too. After any other, it is not known what is missing.
func (d *dump) readFolder(ctx context.Context, root string, warn func(string)) error {
	return filepath.WalkDir(root+string(filepath.Separator), func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path))) {
			return err
		}
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			return err
		}
		err = d.readFile(ctx, path)
		if err == nil || ctx.Err() != nil || namesAPI(path) {
			return err
		}
		warn("passed over, as it holds no Kubernetes object: " + err.Error())
		return nil
	})
}

// namesAPI reports whether a file starts as an object or a List does, or cannot be read at all.
func namesAPI(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return true
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(decoded(file), 4096))
	return err != nil || strings.Contains(string(start), "apiVersion")
}

func (d *dump) readFile(ctx context.Context, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return d.read(ctx, path, file)
}

// head is what tells one object from another.
type head struct {
	metav1.TypeMeta `json:",inline"`
	Metadata        struct{ Namespace, Name, Continue string } `json:"metadata"`
	// Items are those of a List that is not laid out as kubectl does.
	Items []json.RawMessage `json:"items"`
}

func (d *dump) read(ctx context.Context, name string, file io.Reader) error {
	// The API server leaves the kind off the items of its own kinds, which are not needed.
	inList, bare := false, false
	err := split(file, func(data []byte, item bool) error {
		h, err := d.add(data)
		// kubectl writes a List's kind after its items.
		if err == nil && inList && !item && h.Kind == "" {
			return errors.New("the List has no kind, so the file may have been cut short")
		}
		if group := h.GroupVersionKind().Group; err == nil && !item && bare && strings.Contains(group, ".") && !strings.HasSuffix(group, ".k8s.io") && !strings.HasSuffix(group, ".openshift.io") {
			return fmt.Errorf("the items of the %s have no kind; get them with kubectl get", h.Kind)
		}
		inList, bare = item, item && (bare || h.Kind == "")
		return errors.Join(err, ctx.Err())
	})
	if err == nil && d.unended {
		err = errors.New("the file was cut short: it lacks the record with which --save ends")
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func (d *dump) add(data []byte) (h head, err error) {
	if data[0] != '{' {
		return h, nil
	}
	// A field of another type belongs to something that is no object, or no List.
	if _, mistyped := errors.AsType[*json.UnmarshalTypeError](json.Unmarshal(data, &h)); mistyped && h.Kind == "" {
		return h, nil
	}
	gvk := h.GroupVersionKind()
	switch {
	case gvk.Group == recordGroup:
		return h, d.addRecord(data)
	case h.Metadata.Continue != "":
		return h, errors.New("the List is only one page of a longer one; get it whole with kubectl get")
	case h.Metadata.Name == "":
		for _, item := range h.Items {
			if _, err := d.add(item); err != nil {
				return h, err
			}
		}
		return h, nil
	case !strings.Contains(gvk.Group, "."):
		return h, nil // no CRD has such a group, and Secrets are among these
	}
	identity := maphash.Comparable(d.seed, [...]string{h.APIVersion, h.Kind, h.Metadata.Namespace, h.Metadata.Name})
	if d.held.Has(identity) {
		return h, nil
	}
	d.held.Insert(identity)
	return h, d.store(gvk, data)
}

func (d *dump) store(gvk schema.GroupVersionKind, data []byte) error {
	runs := d.extents[gvk]
	if len(runs) == 0 || runs[len(runs)-1].start+runs[len(runs)-1].length != d.size {
		runs = append(runs, extent{start: d.size})
	}
	runs[len(runs)-1].length += int64(len(data))
	d.extents[gvk], d.size = runs, d.size+int64(len(data))
	_, err := d.pending.Write(data)
	return err
}

func (d *dump) addRecord(data []byte) error {
	var r record
	if err := json.Unmarshal(data, &r); err != nil {
		return err
	}
	if r.APIVersion != recordVersion {
		return fmt.Errorf("it was saved by a newer catalog-audit, as %s", r.APIVersion)
	}
	switch r.Kind {
	case kindStart:
		d.server, d.unended = r.Server, true
	case kindListed:
		d.listed[r.Listed] = r.err()
	case kindEnd:
		d.unended = false
	}
	return nil
}

func (d *dump) Server(context.Context) (Server, error) { return d.server, nil }

func (d *dump) List(ctx context.Context, kind Kind, each func(*unstructured.Unstructured) error) error {
	runs := d.extents[kind.gvk()]
	for _, run := range runs {
		for in := json.NewDecoder(io.NewSectionReader(d.spool, run.start, run.length)); in.More(); {
			var object unstructured.Unstructured
			if err := errors.Join(in.Decode(&object), ctx.Err()); err != nil {
				return err
			}
			if err := each(&object); err != nil {
				return err
			}
		}
	}
	switch err, recorded := d.listed[kind]; {
	case recorded:
		return err
	case len(runs) == 0:
		return ErrNotInDump
	case kind == crds:
		return ErrNotInDump // people dump a few by name, so any other may be missing
	}
	return nil
}
