package olm

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	registrybundle "github.com/operator-framework/operator-registry/pkg/lib/bundle"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/e2e/olm/cluster"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// upgrade is an edge, and what may differ among the clusters that take it.
type upgrade struct {
	catalog
	from, to string
	// histories holds ways to reach from, each without from itself.
	histories [][]string
	// stored holds versions that bundles outside the catalog may have stored.
	stored []storedVersion
	// neighbours holds sets of other packages' bundles that may run in the namespace.
	neighbours [][]string
	// elsewhere is a second catalog that a cluster may have.
	elsewhere *catalog
	// resources are custom resources that a cluster may hold.
	resources []*unstructured.Unstructured
	// optional is for real bundles, whose clusters cannot always be set up here.
	optional bool
	// tally counts, for a sample of real bundles, what was retried and what was left untried.
	tally *tally
	// installer holds the rights that OLM v1's installing account may be limited to.
	installer []rbacv1.PolicyRule
	// preflightOff means that OLM v1 takes the upgrade with that switch set.
	preflightOff bool
}

type storedVersion struct{ crd, version string }

// setting is one of those clusters.
type setting struct {
	name       string
	mode       v1alpha1.InstallModeType
	apis       sets.Set[schema.GroupVersionKind]
	history    []string
	stored     []storedVersion
	neighbours []string
	elsewhere  *catalog
	resources  []*unstructured.Unstructured
	installer  []rbacv1.PolicyRule // nil for all rights
}

// settings returns the cluster that best suits the upgrade, and then others that
// are harsher in one respect each. Each OLM has a list.
func (u upgrade) settings() (classic, v1 []setting) {
	from, to := u.manifests(u.from), u.manifests(u.to)
	kept, dropped := installModes(from, to)
	best := setting{name: "fresh", mode: slices.Concat(kept, dropped, allModes)[0], apis: optionalAPIs(from, to), elsewhere: u.elsewhere}
	vary := func(name string, change func(*setting)) setting {
		s := best
		s.name = name
		change(&s)
		return s
	}
	both := []setting{best}
	if needed := inGroupsOf(best.apis, optionalAPIs(from)); !needed.Equal(best.apis) {
		both = append(both, vary("with only the APIs that the source needs", func(s *setting) { s.apis = needed }))
	}
	for _, history := range u.histories {
		both = append(both, vary(fmt.Sprint("after ", history), func(s *setting) {
			s.history = history
			s.apis = s.apis.Union(u.apisOf(history))
		}))
	}
	if len(u.stored) > 0 {
		both = append(both, vary(fmt.Sprint("having stored ", u.stored), func(s *setting) { s.stored = u.stored }))
	}
	for _, neighbours := range u.neighbours {
		both = append(both, vary(fmt.Sprint("beside ", neighbours), func(s *setting) {
			s.neighbours = neighbours
			s.apis = s.apis.Union(u.apisOf(neighbours))
		}))
	}
	classic, v1 = slices.Clone(both), both
	if u.installer != nil {
		v1 = append(v1, vary("with a limited installing account", func(s *setting) { s.installer = u.installer }))
	}
	if len(dropped) > 0 {
		classic = append(classic, vary("in the mode "+string(dropped[0]), func(s *setting) { s.mode = dropped[0] }))
	}
	if len(u.resources) > 0 {
		classic = append(classic, vary("with custom resources", func(s *setting) { s.resources = u.resources }))
	}
	if u.elsewhere != nil {
		classic = append(classic, vary("with no other catalog", func(s *setting) { s.elsewhere = nil }))
	}
	return classic, v1
}

// allModes starts with the mode in which OLM does the least work.
var allModes = []v1alpha1.InstallModeType{
	v1alpha1.InstallModeTypeOwnNamespace, v1alpha1.InstallModeTypeAllNamespaces,
	v1alpha1.InstallModeTypeSingleNamespace, v1alpha1.InstallModeTypeMultiNamespace,
}

func installModes(from, to *cluster.Bundle) (kept, dropped []v1alpha1.InstallModeType) {
	for _, mode := range allModes {
		supported := v1alpha1.InstallMode{Type: mode, Supported: true}
		switch {
		case !slices.Contains(from.CSV.Spec.InstallModes, supported):
		case slices.Contains(to.CSV.Spec.InstallModes, supported):
			kept = append(kept, mode)
		default:
			dropped = append(dropped, mode)
		}
	}
	return kept, dropped
}

// addOnGroups are served by some clusters only, and have kinds that a bundle may ship.
var addOnGroups = sets.New("monitoring.coreos.com", "autoscaling.k8s.io", "console.openshift.io")

func optionalAPIs(bundles ...*cluster.Bundle) sets.Set[schema.GroupVersionKind] {
	apis := sets.New[schema.GroupVersionKind]()
	for _, bundle := range bundles {
		for _, object := range bundle.Others {
			if gvk := object.GroupVersionKind(); addOnGroups.Has(gvk.Group) {
				apis.Insert(gvk)
			}
		}
		for _, native := range bundle.CSV.Spec.NativeAPIs {
			if strings.Contains(native.Group, ".") && !strings.HasSuffix(native.Group, ".k8s.io") {
				apis.Insert(schema.GroupVersionKind(native))
			}
		}
	}
	return apis
}

// inGroupsOf keeps the APIs whose group is in use, as the kinds of a group are installed together.
func inGroupsOf(apis, used sets.Set[schema.GroupVersionKind]) sets.Set[schema.GroupVersionKind] {
	return sets.New(filter(apis.UnsortedList(), func(api schema.GroupVersionKind) bool {
		return slices.ContainsFunc(used.UnsortedList(), func(other schema.GroupVersionKind) bool { return other.Group == api.Group })
	})...)
}

func (c catalog) apisOf(names []string) sets.Set[schema.GroupVersionKind] {
	var bundles []*cluster.Bundle
	for _, name := range names {
		bundles = append(bundles, c.manifests(name))
	}
	return optionalAPIs(bundles...)
}

// standIns returns CRDs for the setting's optional APIs, which take any content.
func (s setting) standIns() map[string]*apiextensionsv1.CustomResourceDefinition {
	crds := map[string]*apiextensionsv1.CustomResourceDefinition{}
	for gvk := range s.apis {
		plural := strings.ToLower(gvk.Kind) + "s"
		name, scope := plural+"."+gvk.Group, apiextensionsv1.ClusterScoped
		if _, namespaced := registrybundle.IsSupported(gvk.Kind); namespaced {
			scope = apiextensionsv1.NamespaceScoped
		}
		if crds[name] == nil {
			crds[name] = &apiextensionsv1.CustomResourceDefinition{
				ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: map[string]string{apiextensionsv1.KubeAPIApprovedAnnotation: "unapproved"}},
				Spec: apiextensionsv1.CustomResourceDefinitionSpec{
					Group: gvk.Group, Scope: scope, Names: apiextensionsv1.CustomResourceDefinitionNames{Plural: plural, Kind: gvk.Kind},
				},
			}
		}
		spec := &crds[name].Spec
		spec.Versions = append(spec.Versions, apiextensionsv1.CustomResourceDefinitionVersion{
			Name: gvk.Version, Served: true, Storage: len(spec.Versions) == 0,
			Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: &apiextensionsv1.JSONSchemaProps{Type: "object", XPreserveUnknownFields: new(true)}},
		})
	}
	return crds
}

// examples returns the source's own custom resources. Many CSVs have none, or broken ones.
func (u upgrade) examples() []*unstructured.Unstructured {
	var texts []json.RawMessage
	_ = json.Unmarshal([]byte(u.manifests(u.from).CSV.Annotations["alm-examples"]), &texts)
	var examples []*unstructured.Unstructured
	for _, text := range texts {
		if object := new(unstructured.Unstructured); object.UnmarshalJSON(text) == nil {
			examples = append(examples, object)
		}
	}
	return examples
}

// withWitnesses adds the witnesses of findings to ordinary resources. A likely
// edge must fail with none, for the kinds that have an ordinary resource.
func withWitnesses(t *testing.T, ordinary []*unstructured.Unstructured, m result.Meaning) []*unstructured.Unstructured {
	t.Helper()
	all := slices.Clone(ordinary)
	for _, finding := range m.Findings {
		if finding.Witness == nil {
			continue
		}
		witness := new(unstructured.Unstructured)
		must(t, witness.UnmarshalJSON(finding.Witness.Object))
		if !m.Likely || !slices.ContainsFunc(ordinary, func(o *unstructured.Unstructured) bool { return o.GetKind() == witness.GetKind() }) {
			all = append(all, witness)
		}
	}
	return all
}
