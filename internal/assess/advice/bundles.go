package advice

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/manifest"
	"github.com/catalog-audit/catalog-audit/internal/input/yamledit"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// newBundle is an unpublished bundle that has a folder, and what keeps it from being installed.
type newBundle struct {
	name, folder string
	// frozen holds the objects that have an immutable field changed, by kind and name.
	frozen map[[2]string]bool
	// tooNewFor and others are the targets that it is published for: those where it cannot be installed, and the rest.
	tooNewFor, others []*Outcome
}

// bundleProposals lists the edits to new bundles themselves: renaming an object,
// and keeping the bundle from some releases of OpenShift.
func bundleProposals(outcomes []*Outcome) (all []proposal) {
	bundles := map[string]*newBundle{}
	for _, o := range outcomes {
		for _, b := range o.After.Bundles {
			if !o.isNew(b.Name) || len(b.Folders) != 1 || b.Folders[0].Path == "" || o.Decided == nil {
				continue
			}
			if bundles[b.Name] == nil {
				bundles[b.Name] = &newBundle{name: b.Name, folder: b.Folders[0].Path, frozen: map[[2]string]bool{}}
			}
			bundles[b.Name].note(o)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(bundles)) {
		if len(bundles[name].frozen) > 0 {
			all = append(all, bundles[name].renaming)
		}
		if len(bundles[name].tooNewFor) > 0 {
			all = append(all, bundles[name].narrowingReleases)
		}
	}
	return all
}

func (b *newBundle) note(o *Outcome) {
	interpreter, installs := o.Platform.Interpreter(o.Decided.Findings), true
	for _, e := range lists.Filter(o.Decided.Edges, func(e result.Edge) bool { return e.Fails && e.To == b.name }) {
		for _, f := range interpreter.Meaning(&e).Failing(o.FailOn) {
			switch f.Rule {
			case string(rule.MinKubeUnmet), string(rule.CELTooNew), string(rule.APINotServed), string(rule.UnsupportedKind):
				installs = false
			case string(rule.SelectorChanged), string(rule.ImmutableChanged):
				for _, object := range lists.Filter(o.Frozen(e.Hop()), mayBeRenamed) {
					b.frozen[[2]string{object.Kind, object.Name}] = true
				}
			}
		}
	}
	if installs {
		b.others = append(b.others, o)
	} else {
		b.tooNewFor = append(b.tooNewFor, o)
	}
}

// mayBeRenamed reports whether an object holds no data, and nothing outside the bundle finds it by name.
func mayBeRenamed(o gate.Object) bool {
	return o.Kind == "Deployment" || o.Kind == "RoleBinding" || o.Kind == "ClusterRoleBinding"
}

var numbered = regexp.MustCompile(`^(.*)-v(\d{1,6})$`)

// renaming gives each frozen object a new name, so that OLM makes it anew and removes the old one.
func (b *newBundle) renaming(d *Draft, _ sets.Set[result.Hop]) error {
	manifests := filepath.Join(b.folder, manifest.ManifestsDir)
	_, files, err := d.files.Names(manifests)
	if err != nil {
		return errNoEdit
	}
	for _, object := range slices.SortedFunc(maps.Keys(b.frozen), func(x, y [2]string) int { return slices.Compare(x[:], y[:]) }) {
		kind, old := object[0], object[1]
		name := old + "-v2"
		if parts := numbered.FindStringSubmatch(old); parts != nil {
			number, _ := strconv.Atoi(parts[2]) // the pattern allows only a few digits
			name = fmt.Sprintf("%s-v%d", parts[1], number+1)
		}
		for _, file := range files {
			if _, err := d.change(filepath.Join(manifests, file), old, func(document *yamledit.Document) {
				for _, node := range lists.Filter(namesOf(document.Root, kind), func(node *yaml.Node) bool { return node.Value == old }) {
					document.SetText(node, name)
				}
			}); err != nil {
				return err
			}
		}
		d.say("Rename the %s %s to %s, wherever the bundle %s names it, so that OLM creates a new one instead of updating the old.", kind, old, name, b.name)
	}
	d.say("Use the new name in the operator's source too, and wherever its code looks for the old one.")
	return nil
}

// namesOf finds the places in a manifest that name an object of some kind: the object's own, and references to it.
func namesOf(root *yaml.Node, kind string) (names []*yaml.Node) {
	for _, m := range yamledit.Mappings(root) {
		if yamledit.Get(m, "kind").Value == kind {
			names = append(names, yamledit.Get(m, "metadata", "name"), yamledit.Get(m, "name"))
		}
		if slices.ContainsFunc(yamledit.Strings(yamledit.Get(m, "resources")), func(resource string) bool {
			plural, _, _ := strings.Cut(resource, "/")
			return plural == strings.ToLower(kind)+"s"
		}) {
			names = append(names, yamledit.Get(m, "resourceNames").Content...)
		}
		if kind == "Deployment" {
			names = append(names, yamledit.Get(m, "deploymentName"))
			for _, deployment := range yamledit.Get(m, "deployments").Content {
				names = append(names, yamledit.Get(deployment, "name"))
			}
		}
	}
	return names
}
