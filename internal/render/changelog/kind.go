package changelog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/gate"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/catalog-audit/catalog-audit/internal/crd"
)

// kindChanges is what changed in one CRD. Its sentences are Markdown.
type kindChanges struct {
	old, next *crd.CRD
	// breaking, news and deprecations are about the CRD or a whole version.
	breaking, news, deprecations []string
	newVersions                  []string
	// edits compare a version with itself, and migrations with another.
	edits, migrations []versionChanges
}

// versionChanges is what an object of one API version meets in another, or in
// the same version's next release.
type versionChanges struct {
	from, to string
	fieldChanges
}

func compareKind(old, next *crd.CRD, options Options) kindChanges {
	k := kindChanges{old: old, next: next}
	if old.Digest() == next.Digest() {
		return k
	}
	k.identity()
	was, is := servedVersions(old), servedVersions(next)
	dropped := without(was, is)
	kept := without(was, dropped)
	k.droppedVersions(dropped, is)
	k.keptVersions(kept)
	for _, name := range slices.Backward(kept) {
		if changes := compareFields(crdVersion{old, name}, crdVersion{next, name}, options); !changes.empty() {
			k.edits = append(k.edits, versionChanges{name, name, changes})
		}
	}
	k.newVersions = without(is, was)
	if len(k.newVersions) > 0 {
		k.news = append(k.news, fmt.Sprintf("%s %s new.", codeList(k.newVersions), isOrAre(k.newVersions)))
	}
	if old.Storage() != next.Storage() && next.Storage() != "" && len(is) > 1 {
		k.news = append(k.news, fmt.Sprintf("Objects are now stored as %s, instead of %s.", code(next.Storage()), code(old.Storage())))
	}
	for _, step := range migrationSteps(was, is) {
		from := crdVersion{old, step.from}
		if slices.Contains(is, step.from) {
			from.def = next // its own changes are among the edits
		}
		k.migrations = append(k.migrations, versionChanges{step.from, step.to, compareFields(from, crdVersion{next, step.to}, options)})
	}
	return k
}

func (k *kindChanges) breakingf(format string, args ...any) {
	k.breaking = append(k.breaking, fmt.Sprintf(format, args...))
}

func (k *kindChanges) identity() {
	a, b := &k.old.Head().Spec, &k.next.Head().Spec
	if k.old.Name() != k.next.Name() {
		k.breakingf("%s likely replaces the CRD %s. Existing objects are not carried over: create them again.", code(k.next.Name()), code(k.old.Name()))
	}
	if a.Names.Kind != b.Names.Kind {
		k.breakingf("The kind was called %s.", code(a.Names.Kind))
	}
	if a.Scope != b.Scope {
		k.breakingf("The scope changed from %s to %s.", code(string(a.Scope)), code(string(b.Scope)))
	}
	if names := without(a.Names.ShortNames, slices.Concat(b.Names.ShortNames, []string{b.Names.Singular, b.Names.Plural})); len(names) > 0 {
		k.breakingf("%s no longer knows this kind as %s.", code("kubectl"), codeList(names))
	}
	if a.PreserveUnknownFields && !b.PreserveUnknownFields && slices.ContainsFunc(k.next.Versions(), prunes) {
		k.breakingf("Fields that the schema does not list are now dropped.")
	}
}

func prunes(v crd.Version) bool {
	spec := v.Schema.Property("spec")
	return v.Served && spec != nil && !spec.PreservesUnknown()
}

// keptVersions looks at what the versions say of themselves. The oldest comes first.
func (k *kindChanges) keptVersions(names []string) {
	var deprecated []string
	var warning string
	for _, name := range names {
		a, b := crdVersion{k.old, name}.head(), crdVersion{k.next, name}.head()
		if b.Deprecated && !a.Deprecated {
			deprecated = append(deprecated, name)
			if b.DeprecationWarning != nil && strings.TrimSpace(*b.DeprecationWarning) != "" {
				warning = " Clients of " + code(name) + " are warned: " + quotation(*b.DeprecationWarning) + "."
			}
		}
		for _, subresource := range without(subresources(a), subresources(b)) {
			k.breakingf("%s no longer has the %s subresource.", code(name), code(subresource))
		}
	}
	if len(deprecated) > 0 {
		k.deprecations = []string{codeList(deprecated) + " " + isOrAre(deprecated) + " deprecated." + warning}
	}
}

func subresources(v *v1.CustomResourceDefinitionVersion) (names []string) {
	if v.Subresources != nil && v.Subresources.Scale != nil {
		names = append(names, "scale")
	}
	if v.Subresources != nil && v.Subresources.Status != nil {
		names = append(names, "status")
	}
	return names
}

func (k *kindChanges) droppedVersions(dropped, served []string) {
	if len(dropped) == 0 {
		return
	}
	text := fmt.Sprintf("%s %s no longer served.", codeList(dropped), isOrAre(dropped))
	if len(served) > 0 {
		text += " Use " + code(served[len(served)-1]) + "."
	}
	k.breaking = append(k.breaking, text)
	if k.old.Name() != k.next.Name() {
		return
	}
	for _, stored := range gate.Fresh(k.old).Dropped(k.next) {
		k.breakingf("The CRD no longer defines %s, in which objects were stored. Kubernetes refuses the new CRD while %s lists that version.",
			code(stored), code("status.storedVersions"))
	}
}

func (k *kindChanges) empty() bool {
	return len(k.breaking)+len(k.news)+len(k.deprecations)+len(k.edits)+len(k.migrations) == 0
}

// breaks leaves out migrations, which users may put off while the old version is served.
func (k *kindChanges) breaks() bool {
	return len(k.breaking) > 0 || slices.ContainsFunc(k.edits, versionChanges.breaks)
}

func (k *kindChanges) migrationBreaks() bool {
	return slices.ContainsFunc(k.migrations, versionChanges.breaks)
}

func (v versionChanges) breaks() bool { return v.has(breakingTopics...) }

func (k *kindChanges) deprecates() bool {
	return len(k.deprecations) > 0 ||
		slices.ContainsFunc(slices.Concat(k.edits, k.migrations), func(v versionChanges) bool { return v.has(deprecated) })
}

func without(a, b []string) []string {
	return slices.DeleteFunc(slices.Clone(a), func(s string) bool { return slices.Contains(b, s) })
}
