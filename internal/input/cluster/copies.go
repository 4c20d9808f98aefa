package cluster

import (
	"errors"
	"fmt"
	"hash/maphash"
	"reflect"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/resourceversion"
)

// original is the copy of an object that a dump holds so far.
type original struct {
	extent
	file *string
}

// hold keeps one copy of each object, as a must-gather has many twice.
func (d *dump) hold(h head, data []byte) error {
	gvk, identity := h.GroupVersionKind(), d.identity(h, h.APIVersion)
	if first, repeated := d.held[identity]; repeated {
		if newer, err := d.supersedes(h, first, data); err != nil || !newer {
			return err
		}
		d.superseded.Insert(first.start)
	} else {
		d.of(gvk).count++
	}
	if inAnyVersion := d.identity(h, gvk.Group); !d.named.Has(inAnyVersion) {
		d.named.Insert(inAnyVersion)
		d.counts[gvk.GroupKind()]++
	}
	d.held[identity] = original{extent{d.size, int64(len(data))}, d.file}
	return d.store(gvk, data)
}

func (d *dump) identity(h head, api string) uint64 {
	return maphash.Comparable(d.seed, [...]string{api, h.Kind, h.Metadata.Namespace, h.Metadata.Name})
}

// supersedes reports whether a second copy differs from the first, and is known to be the newer.
// If they differ and neither is known to be, the kind is not whole.
func (d *dump) supersedes(h head, first original, data []byte) (bool, error) {
	earlier := make([]byte, first.length)
	if err := d.pending.Flush(); err != nil {
		return false, err
	}
	if _, err := d.spool.ReadAt(earlier, first.start); err != nil {
		return false, err
	}
	var a, b unstructured.Unstructured
	if a.UnmarshalJSON(earlier) != nil || b.UnmarshalJSON(data) != nil {
		return false, errMalformed
	}
	order, err := resourceversion.CompareResourceVersion(b.GetResourceVersion(), a.GetResourceVersion())
	ordered := err == nil && order != 0 && a.GetUID() == b.GetUID()
	for _, object := range []*unstructured.Unstructured{&a, &b} {
		object.SetResourceVersion("")
		scrub(object)
	}
	if reflect.DeepEqual(a.Object, b.Object) {
		return false, nil
	}
	differ := fmt.Sprintf("the copies of %s %s in %s and in %s differ", h.Kind, nameOf(&a), *first.file, *d.file)
	if ordered {
		d.warn(differ + "; the one with the higher resourceVersion is taken")
		return order > 0, nil
	}
	d.of(h.GroupVersionKind()).spoilt = errors.New(differ + ", and neither is known to be the newer; remove one")
	d.warn(d.of(h.GroupVersionKind()).spoilt.Error())
	return false, nil
}
