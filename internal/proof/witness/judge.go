package witness

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/proof/admit"
	"github.com/catalog-audit/catalog-audit/internal/proof/impact"
)

// verdict is what the two CRDs make of one object.
type verdict struct {
	object, update admit.Object
	// outcome is empty when the object shows nothing of the change.
	outcome, effect impact.Effect
	message, aside  string
	// faults are those of creating the object under the new CRD.
	faults []admit.Fault

	acceptedByOld, statusSubresource bool
	// hidden is set when other faults under the new CRD stood in the way.
	hidden bool
}

// clean reports an outcome that is the change's own doing.
func (v verdict) clean() bool { return v.outcome != "" && v.outcome == v.effect }

func (s *search) witness(v verdict) *Witness {
	if v.outcome == "" {
		return nil
	}
	w := &Witness{Outcome: v.outcome, Effect: v.effect, Object: s.shared(v.object), Error: v.message + v.aside, StatusSubresource: v.statusSubresource}
	if v.update != nil {
		w.Update = s.shared(v.update)
	}
	return w
}

func (s *search) judge(p probe, object admit.Object) verdict {
	v := verdict{object: object}
	if object["apiVersion"] == nil || object["kind"] == nil {
		return v
	}
	before := s.old.Write(object, nil)
	if len(before.Faults) > 0 || !p.standsIn(object, p.path) && len(p.path) > 0 {
		return v
	}
	if d := compare(nil, object, before.Object, true); d != nil {
		return v // the old CRD itself drops something
	}
	v.acceptedByOld = true
	after := s.next.Write(sentTo(s.next, object), nil)
	switch {
	case slices.ContainsFunc(after.Faults, admit.Fault.Unjudged):
		return v
	case p.update != nil:
		s.judgeUpdate(&v, p, before, after)
	default:
		s.judgeCreate(&v, p, before, after)
	}
	v.faults = after.Faults
	_, written := object["status"]
	written = written || v.update["status"] != nil
	v.statusSubresource = written && (s.old.StatusSubresource || s.next.StatusSubresource)
	if written && s.next.StatusSubresource {
		v.aside = " (status is written through the status subresource)"
	}
	return v
}

func (s *search) judgeCreate(v *verdict, p probe, before, after admit.Result) {
	if s.judgeRefusal(v, p, after.Faults) {
		return
	}
	v.hidden = len(after.Faults) > 0
	d := s.alteration(p, v.object, before.Object, after.Object)
	switch other := slices.IndexFunc(after.Faults, admit.Fault.Verbatim); {
	case d == nil:
	case len(after.Faults) == 0:
		v.outcome, v.effect, v.message = d.outcome, d.outcome, d.String()
	case other >= 0:
		v.outcome, v.effect = impact.Refused, d.outcome
		v.message = quote(after.Faults[other]) + " (another change causes this refusal; by this one, " + d.String() + ")"
	}
}

func (s *search) judgeRefusal(v *verdict, p probe, faults []admit.Fault) bool {
	i := slices.IndexFunc(faults, func(f admit.Fault) bool { return f.Verbatim() && s.causes(f, locate(p.path)) })
	if i >= 0 {
		v.outcome, v.effect, v.message = impact.Refused, impact.Refused, quote(faults[i])
	}
	return i >= 0
}

// quote leaves out the "<nil>" that the server prints for the root's path.
func quote(f admit.Fault) string { return strings.TrimPrefix(f.Err.Error(), "<nil>: ") }

func (s *search) judgeUpdate(v *verdict, p probe, before, after admit.Result) {
	update, _ := put(v.object, p.path, p.update).(admit.Object)
	update = sentTo(s.old, update)
	update["metadata"] = v.object["metadata"]
	edited := s.old.Write(update, s.old.ReadBack(before.Object))
	if len(edited.Faults) > 0 || compare(nil, update, edited.Object, true) != nil {
		v.acceptedByOld = false
		return
	}
	// The stored object need not be valid any more: it was written before.
	v.update = update
	faults := s.next.Write(sentTo(s.next, update), s.next.ReadBack(after.Object)).Faults
	v.hidden = !s.judgeRefusal(v, p, faults) && len(faults) > 0
}

// alteration is how the new CRD stores the probed value differently, if the
// change is of a kind that can do that and a client would see it.
func (s *search) alteration(p probe, sent, before, after admit.Object) *difference {
	if !alters(s.Change.Kind) {
		return nil
	}
	at := func(object admit.Object) any { return lookup(object, p.path) }
	d := compare(p.path, at(before), at(after), false)
	if d == nil {
		return nil
	}
	readBefore := before
	if s.OldVersion == s.NewVersion {
		readBefore = s.old.ReadBack(before)
	}
	if !reflect.DeepEqual(d, compare(d.path, lookup(readBefore, d.path), lookup(s.next.ReadBack(after), d.path), false)) {
		return nil
	}
	d.outcome = impact.Defaulted
	if d.after == (absent{}) && lookup(sent, d.path) != (absent{}) {
		d.outcome = impact.Pruned
	}
	return d
}

// difference is the first place where two values part.
type difference struct {
	path          schema.Path
	before, after any
	outcome       impact.Effect
}

// compare finds the first difference or, with onlyLosses, the first value of a
// that b drops. A difference in a later item of a list is placed at the first.
func compare(path schema.Path, a, b any, onlyLosses bool) *difference {
	switch a := a.(type) {
	case admit.Object:
		if b, ok := b.(admit.Object); ok {
			return compareObjects(path, a, b, onlyLosses)
		}
	case []any:
		if b, ok := b.([]any); ok && len(a) == len(b) {
			for i := range a {
				if d := compare(append(slices.Clip(path), schema.Step{Kind: schema.IntoItems}), a[i], b[i], onlyLosses); d != nil {
					return d
				}
			}
			return nil
		}
	}
	if reflect.DeepEqual(a, b) || onlyLosses && (a == absent{} || a == nil && b != absent{}) {
		return nil
	}
	return &difference{path: path, before: a, after: b}
}

func compareObjects(path schema.Path, a, b admit.Object, onlyLosses bool) *difference {
	names := slices.Collect(maps.Keys(a))
	if !onlyLosses {
		names = slices.AppendSeq(names, maps.Keys(b))
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		inner := append(slices.Clip(path), schema.Field(name))
		if d := compare(inner, lookup(a, inner[len(path):]), lookup(b, inner[len(path):]), onlyLosses); d != nil {
			return d
		}
	}
	return nil
}

func (d *difference) String() string {
	where := locate(d.path)
	switch {
	case d.outcome == impact.Pruned:
		return where + " is pruned"
	case d.after == absent{} || d.after == nil:
		return where + " no longer defaults to " + abridge(d.before)
	case d.before == absent{} || d.before == nil:
		return where + " now defaults to " + abridge(d.after)
	}
	return where + " now defaults to " + abridge(d.after) + ", not " + abridge(d.before)
}

func abridge(value any) string {
	const limit = 80
	text := []rune(string(encode(value)))
	if len(text) > limit {
		return string(text[:limit]) + "…"
	}
	return string(text)
}

// locate writes a path as the server's schema errors do.
func locate(path schema.Path) string {
	var b strings.Builder
	for _, step := range path {
		if step.Kind == schema.IntoItems {
			b.WriteString("[0]")
		} else {
			b.WriteString("." + keyOf(step))
		}
	}
	return strings.TrimPrefix(b.String(), ".")
}
