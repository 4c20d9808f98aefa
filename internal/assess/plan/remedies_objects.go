package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/assess/objects"
	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// mendObjects tells those that can be edited to fit from those that cannot: the installed
// CRD would prune a field that only the new one has.
func mendObjects(s *step, findings []result.Finding) (remedies []result.Remedy) {
	edit := result.Remedy{Separate: true, Action: "Edit these objects, so that the fields named above fit the new schema"}
	remove := result.Remedy{Separate: true, Action: "Save and delete these objects, and create them again after the upgrade: they need a field that the installed CRD would drop. " +
		"Deleting one may delete what it manages"}
	for _, f := range findings {
		old := crd.Named(s.old.CRDs, f.CRD)
		resource := old.Head().Spec.Names.Plural + "." + f.Version + "." + old.Head().Spec.Group
		for _, o := range f.Objects {
			switch {
			case objects.Unsettable(f):
				file := strings.Trim(o.Namespace+"_"+o.Name, "_") + "." + f.CRD + ".yaml"
				remove.Commands = appendNew(remove.Commands, kubectl(o.Namespace, "get", resource+"/"+o.Name, "-o", "yaml")+" > "+word(strings.ReplaceAll(file, "/", "_"))+
					" && "+kubectl(o.Namespace, "delete", resource+"/"+o.Name))
			case strings.HasPrefix(f.Path, ".status") && hasStatus(old.CRD, f.Version):
				edit.Commands = appendNew(edit.Commands, kubectl(o.Namespace, "edit", resource+"/"+o.Name, "--subresource=status"))
			default:
				edit.Commands = appendNew(edit.Commands, kubectl(o.Namespace, "edit", resource+"/"+o.Name))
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

// migration is nil if objects are still being stored as a version that is dropped.
func migration(old *gate.InstalledCRD, next *crd.CRD) *result.Remedy {
	dropped := old.Dropped(next)
	if slices.Contains(dropped, old.Storage()) {
		return nil
	}
	return &result.Remedy{
		Action: fmt.Sprintf("Store every object of %s as %s, and then take %s off its stored versions", old.Name(), old.Storage(), strings.Join(dropped, " and ")),
		Commands: []string{
			// replace refuses an empty list. Nothing may be taken off unless every object was rewritten.
			fmt.Sprintf(`objects=$(%s) && { [ -z "$objects" ] || %s | kubectl replace -f -; } && %s`,
				kubectl("", "get", old.Name(), "-A", "-o", "name"), kubectl("", "get", old.Name(), "-A", "-o", "json"),
				patch("", "crd", old.Name(), []string{old.Storage()}, "status", "storedVersions")),
		},
	}
}
