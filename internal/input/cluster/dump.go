package cluster

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"os"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/base/scratch"
)

// dump keeps its objects in a temporary file, as JSON, so that each is parsed once and none stays in memory.
type dump struct {
	spool   *os.File
	pending *bufio.Writer
	size    int64
	kinds   map[schema.GroupVersionKind]*holding
	// counts has the number of distinct objects of each kind, in whichever version.
	counts map[schema.GroupKind]int
	// superseded has the starts of the copies that newer ones replace.
	superseded sets.Set[int64]

	// held and named are keyed by hashes of an object's identity, with its version and without.
	held  map[uint64]original
	named sets.Set[uint64]
	seed  maphash.Seed
	// file is the one that is being read, as the user named it, and location is its absolute path.
	file     *string
	location string
	// untyped counts its objects that lack a kind or an apiVersion.
	untyped int
	warn    func(string)

	server  Server
	listed  map[Kind]error
	unended bool
}

// extent is a run of objects in the spool.
type extent struct{ start, length int64 }

// holding is what a dump has of one kind.
type holding struct {
	runs  []extent
	count int
	// whole means that some objects came from a file that is not a must-gather's for one namespace.
	whole bool
	// spoilt says why some object could not be taken.
	spoilt error
}

var (
	errMalformed = errors.New("the dump has one that is no Kubernetes object")
	errCutShort  = errors.New("the file was cut short: it lacks the record with which --save ends")
)

// OpenDump reads files, folders of files, and stdin for "-", as one dump.
func OpenDump(ctx context.Context, names []string, stdin io.Reader, warn func(string)) (Source, error) {
	spool, err := scratch.File()
	if err != nil {
		return nil, err
	}
	d := &dump{
		spool: spool, pending: bufio.NewWriterSize(spool, 64<<10), kinds: map[schema.GroupVersionKind]*holding{}, counts: map[schema.GroupKind]int{},
		superseded: sets.New[int64](), held: map[uint64]original{}, named: sets.New[uint64](), seed: maphash.MakeSeed(), warn: warn, listed: map[Kind]error{},
	}
	for _, name := range names {
		switch info, statErr := os.Stat(name); {
		case err != nil:
		case name == "-" && stdin != nil:
			d.location = ""
			err = d.read(ctx, "standard input", stdin)
		case statErr == nil && info.IsDir():
			err = d.readFolder(ctx, name)
		default:
			err = d.readFile(ctx, name)
		}
	}
	if err == nil {
		err = d.pending.Flush()
	}
	if err != nil {
		d.Close()
		return nil, err
	}
	d.held, d.named = nil, nil
	return d, nil
}

func (d *dump) Close() {
	d.spool.Close()
	_ = scratch.Remove(d.spool.Name())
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
	d.file, d.untyped = &name, 0
	err := split(file, func(data []byte, item bool) error {
		h, err := d.add(data)
		// kubectl writes a List's kind after its items.
		if err == nil && inList && !item && h.Kind == "" {
			return errors.New("the List has no kind, so the file may have been cut short")
		}
		if group := h.GroupVersionKind().Group; err == nil && !item && bare && strings.Contains(group, ".") && !strings.HasSuffix(group, ".k8s.io") && !strings.HasSuffix(group, ".openshift.io") {
			return fmt.Errorf("the items of the %s have no kind; get them with kubectl get", h.Kind)
		}
		if !item && bare && h.Kind != "List" && strings.HasSuffix(h.Kind, "List") {
			d.untyped = 0
		}
		inList, bare = item, item && (bare || h.Kind == "")
		return errors.Join(err, ctx.Err())
	})
	if err == nil && d.unended {
		err = errCutShort
	}
	if err == nil && d.untyped > 0 {
		err = errors.New("it holds an object with no kind or no apiVersion; get it with kubectl get")
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func (d *dump) add(data []byte) (h head, err error) {
	if data[0] == '[' {
		if err := json.Unmarshal(data, &h.Items); err != nil {
			return h, err
		}
		return h, d.addAll(h.Items)
	}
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
	case h.Metadata.Name == "" && (h.Kind == "" || strings.HasSuffix(h.Kind, "List")):
		return h, d.addAll(h.Items)
	case h.APIVersion == "" || h.Kind == "":
		d.untyped++
	case !strings.Contains(gvk.Group, "."): // no CRD has such a group, and Secrets are among these
	case h.Metadata.Name == "":
		d.of(gvk).spoilt = fmt.Errorf("%s has a %s with no name", *d.file, h.Kind)
	default:
		d.of(gvk).whole = d.of(gvk).whole || !d.gathered(h.Metadata.Namespace)
		return h, d.hold(h, data)
	}
	return h, nil
}

func (d *dump) addAll(items []json.RawMessage) error {
	for _, item := range items {
		if _, err := d.add(item); err != nil {
			return err
		}
	}
	return nil
}

func (d *dump) of(gvk schema.GroupVersionKind) *holding {
	if d.kinds[gvk] == nil {
		d.kinds[gvk] = &holding{}
	}
	return d.kinds[gvk]
}

func (d *dump) store(gvk schema.GroupVersionKind, data []byte) error {
	runs := d.of(gvk).runs
	if len(runs) == 0 || runs[len(runs)-1].start+runs[len(runs)-1].length != d.size {
		runs = append(runs, extent{start: d.size})
	}
	runs[len(runs)-1].length += int64(len(data))
	d.of(gvk).runs, d.size = runs, d.size+int64(len(data))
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
		if d.unended {
			return errCutShort
		}
		d.server, d.unended = r.Server, true
	case kindListed:
		d.listed[r.Listed] = cmp.Or(d.listed[r.Listed], r.err())
	case kindEnd:
		d.unended = false
	}
	return nil
}

func (d *dump) Server(context.Context) (Server, error) { return d.server, nil }

func (d *dump) List(ctx context.Context, kind Kind, each func(*unstructured.Unstructured) error) error {
	held := cmp.Or(d.kinds[kind.gvk()], &holding{})
	for _, run := range held.runs {
		for in := json.NewDecoder(io.NewSectionReader(d.spool, run.start, run.length)); in.More(); {
			start := run.start + in.InputOffset()
			var object unstructured.Unstructured
			if in.Decode(&object) != nil {
				return errMalformed // the decoder's own message may quote the object
			}
			if d.superseded.Has(start) {
				continue
			}
			if err := cmp.Or(ctx.Err(), each(&object)); err != nil {
				return err
			}
		}
	}
	return cmp.Or(held.spoilt, d.lacks(kind, held))
}

// lacks says why the objects that a dump holds of a kind may not be all.
func (d *dump) lacks(kind Kind, held *holding) error {
	switch err, recorded := d.listed[kind]; {
	case recorded && (held.count == 0 || !errors.Is(err, ErrNotInDump)): // or else another file makes up for it
		return err
	case held.count < d.counts[kind.gvk().GroupKind()] && (held.count > 0 || kind.ofOLM()):
		return fmt.Errorf("the dump holds some of them only in another version than %s", kind.Version)
	case held.count == 0:
		return ErrNotInDump
	case kind == crds:
		return ErrNotInDump // people dump a few by name, so any other may be missing
	case !held.whole && !kind.ofOLM(): // a must-gather has OLM's own objects for all namespaces
		return errSomeInDump
	}
	return nil
}
