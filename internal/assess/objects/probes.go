package objects

import (
	"bytes"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/proof/admit"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

type trial = func(*admit.Cache, result.Object, admit.Object) error

func (u *Update) validate(version string, n *schema.Node) trial {
	return func(cache *admit.Cache, name result.Object, object admit.Object) error {
		for _, fault := range cache.OpenAPIFaults(n, object) {
			if fault.Unjudged() {
				return errUnloadable
			}
			at := locate(n, u.oldSchema(version), object, fault.Err.Field)
			asked := demand(fault, at.node)
			if fault.Err.Type == field.ErrorTypeRequired && u.prunes(version, at.path) {
				asked = requiredAndPruned
			}
			u.tallies.add(cause{rule.ObjectInvalid, version, at.path.String(), asked}, name, at)
		}
		return nil
	}
}

func (u *Update) oldSchema(version string) *schema.Node { return u.Old.Version(version).Schema }

const requiredAndPruned = "is required, and the installed CRD has no such field"

// Unsettable reports a finding that no edit can mend, as the old CRD drops the field that the new one requires.
func Unsettable(f result.Finding) bool { return bytes.Equal(f.New, rule.Fact(requiredAndPruned)) }

func (u *Update) prunes(version string, path schema.Path) bool {
	old := u.oldSchema(version)
	return old != nil && len(path) > 0 && old.At(path) == nil && old.At(path[:len(path)-1]) != nil &&
		!old.KeepsUnknown(path[:len(path)-1], u.Old.Head().Spec.PreserveUnknownFields)
}

// Tried reports whether Harm covers the clients of a version. Behind a webhook, only one version is tried.
func (u *Update) Tried(version string) bool {
	from, _ := u.harmedVersions()
	return u.HarmUnseen == nil && (version == "" || version == from || !u.Old.Converts() && !u.New.Converts())
}

// Relabels reports whether objects are stored, or read, under a schema of another version after the update.
// They can then lose fields though no version's own schema changes.
func (u *Update) Relabels() bool {
	from, to := u.harmedVersions()
	stored := u.New.Version(u.New.Storage())
	return from != "" && stored != nil && !u.New.Converts() && (from != to || u.Old.Storage() != stored.Name) &&
		schema.ShapeOf(stored.Schema) != schema.ShapeOf(u.oldSchema(from))
}

// harmedVersions picks a version to read objects as before the update, and one after it.
// Both are empty if only a webhook knows what becomes of them.
func (u *Update) harmedVersions() (from, to string) {
	names := []string{u.Old.Storage()}
	for _, v := range u.Old.Versions() {
		names = append(names, v.Name)
	}
	names = slices.DeleteFunc(names, func(name string) bool { return u.Old.Version(name) == nil || !u.Old.Version(name).Served })
	for _, name := range names {
		if is := u.New.Version(name); is != nil && is.Served {
			return name, name
		}
	}
	if len(names) == 0 || u.New.Converts() {
		return "", ""
	}
	return names[0], u.New.Storage()
}

func (u *Update) findHarm(from, to string) trial {
	return func(cache *admit.Cache, name result.Object, object admit.Object) error {
		after := cache.Endpoint(u.New, to)
		if after == nil {
			return nil
		}
		for _, lost := range after.Lost(object) {
			at := locate(u.oldSchema(from), nil, object, lost)
			u.tallies.add(cause{rule: rule.ObjectLosesField, version: from, path: at.path.String()}, name, place{field: at.field})
		}
		faults, read := rewrite(after, object)
		if len(faults) == 0 {
			return nil
		}
		oldFaults, _ := rewrite(cache.Endpoint(u.Old, from), object)
		before := map[string][]admit.Fault{} // by field
		for _, old := range oldFaults {
			before[old.Err.Field] = append(before[old.Err.Field], old)
		}
		for _, fault := range faults {
			if fault.Unjudged() {
				return errUnloadable
			}
			at := locate(after.Schema, u.oldSchema(from), read, fault.Err.Field)
			asked := demand(fault, at.node)
			if !slices.ContainsFunc(before[fault.Err.Field], func(old admit.Fault) bool { return demand(old, at.node) == asked }) {
				u.tallies.add(cause{rule.ObjectUneditable, to, at.path.String(), asked}, name, at)
			}
		}
		return nil
	}
}

// rewrite reads an object through an endpoint, which may be nil, and writes it back as it is.
func rewrite(e *admit.Endpoint, object admit.Object) ([]admit.Fault, admit.Object) {
	if e == nil {
		return nil, nil
	}
	read := e.List(object)
	if read == nil {
		return nil, nil
	}
	return e.Write(read, read).Faults, read
}
