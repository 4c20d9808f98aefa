package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/assess/kubectl"
	"github.com/catalog-audit/catalog-audit/internal/assess/objects"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// invalidObjects gives the findings on objects by which classic OLM rejects the step.
func (s *step) invalidObjects() []result.Finding {
	return lists.Filter(s.Findings, func(f result.Finding) bool {
		return f.Rule == string(rule.ObjectInvalid) && s.target.Counting().Verdict(f.Gates) == result.Rejected
	})
}

// objectsOf names a finding's objects in a version that shows all of their fields.
// With no webhook to convert them, that is only the storage version.
func (s *step) objectsOf(f result.Finding) []kubectl.Custom {
	old, version := crd.Named(s.old.CRDs, f.CRD), f.Version
	if !old.Converts() && serves(old.CRD, old.Storage()) {
		version = old.Storage()
	}
	inStatus := hasStatus(old.CRD, version) && strings.HasPrefix(f.Path, ".status")
	return lists.Map(f.Objects, func(o result.Object) kubectl.Custom {
		return kubectl.Custom{CRD: f.CRD, Version: version, Name: o.Name, Namespace: o.Namespace, InStatus: inStatus}
	})
}

// mendObjects advises to edit the objects that fail the new schema. One that needs a field which only the new CRD has cannot
// be edited to fit, as the installed CRD would prune that field. It must be saved and deleted instead.
func (p *planner) mendObjects(s *step, findings []result.Finding) (remedies []result.Remedy) {
	edit := result.Remedy{Separate: true, Action: "Edit these objects, so that they fit the schema of " + s.To + fieldsOf(findings, false)}
	remove := result.Remedy{Separate: true, Action: "Save and delete these objects: they need a field that the installed CRD would drop. " +
		"One that differs from a file of an earlier run is not deleted. What an object owns is kept, but its finalizers may delete what it manages"}
	for _, f := range findings {
		for _, o := range s.objectsOf(f) {
			if objects.Unsettable(f) {
				remove.Commands = appendNew(remove.Commands, p.Kubectl.SaveAndDelete(o, p.csv(s.From)))
			} else {
				edit.Commands = appendNew(edit.Commands, p.Kubectl.Edit(o))
			}
		}
	}
	for _, r := range []result.Remedy{edit, remove} {
		if slices.ContainsFunc(findings, func(f result.Finding) bool { return f.MoreObjects > 0 }) {
			r.Action += ". There are more than a report holds, so audit again afterwards"
		}
		if len(r.Commands) > 0 {
			remedies = append(remedies, r)
		}
	}
	return remedies
}

// fieldsOf gives a sentence that names the fields which an edit can mend, or with unsettable those that it
// cannot. The remedy names them itself, as a report may have no room for all the findings.
func fieldsOf(findings []result.Finding, unsettable bool) string {
	var fields []string
	for _, f := range findings {
		if f.Path != "" && objects.Unsettable(f) == unsettable {
			fields = appendNew(fields, f.Path)
		}
	}
	switch len(fields) {
	case 0:
		return ""
	case 1:
		return ". The field is " + fields[0]
	}
	return ". The fields are " + strings.Join(fields, ", ")
}

// restoreObjects brings back those that mendObjects has deleted.
func (p *planner) restoreObjects(s *step) {
	r := result.Remedy{Separate: true, After: s.To, Action: "Once " + s.To + " runs, add the required field to each saved file, and create the objects again" + fieldsOf(s.invalidObjects(), true)}
	var edits []string
	for _, f := range lists.Filter(s.invalidObjects(), objects.Unsettable) {
		for _, o := range s.objectsOf(f) {
			next := crd.Named(s.next.CRDs, f.CRD)
			if !serves(next, o.Version) {
				edits = appendNew(edits, fmt.Sprintf(". In the files of %s, first change the apiVersion from %s, which is no longer served, to %s", f.CRD, o.Version, f.Version))
				o.Version = f.Version
			}
			o.InStatus = hasStatus(next, o.Version)
			r.Commands = appendNew(r.Commands, p.Kubectl.Restore(o, p.csv(s.From)))
		}
	}
	if r.Action += strings.Join(edits, ""); len(r.Commands) > 0 {
		p.Installed.Remedies = append(p.Installed.Remedies, r)
	}
}

func hasStatus(c *crd.CRD, version string) bool {
	for _, v := range c.Head().Spec.Versions {
		if v.Name == version && v.Subresources != nil {
			return v.Subresources.Status != nil
		}
	}
	return false
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// migration advises to store a CRD's objects anew, so that the dropped versions can leave
// status.storedVersions. It is nil if the storage version itself is dropped, or is not served.
func (p *planner) migration(old *gate.InstalledCRD, next *crd.CRD) *result.Remedy {
	dropped, storage := old.Dropped(next), old.Storage()
	if slices.Contains(dropped, storage) || !serves(old.CRD, storage) {
		return nil
	}
	action := fmt.Sprintf("Store every object of %s as %s, and then take %s off its stored versions", old.Name(), storage, strings.Join(dropped, " and "))
	lossy := lists.Filter(old.Stored, func(version string) bool {
		return !old.Converts() && serves(old.CRD, version) && schema.ShapeOf(old.Version(version).Schema) != schema.ShapeOf(old.Version(storage).Schema)
	})
	if len(lossy) > 0 {
		action += fmt.Sprintf(". No webhook converts them, so a field that %s lacks is dropped. They are first saved to a new file as %s", storage, strings.Join(lossy, " and "))
	}
	return &result.Remedy{Action: action, Commands: []string{p.Kubectl.Migrate(old.Name(), storage, lossy...)}}
}
