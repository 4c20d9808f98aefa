package rights

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// These placeholders stand for the account in a manifest, where no cluster says which
// account it is. The API server refuses a manifest that still has them.
const (
	AnyNamespace = "INSTALLER_NAMESPACE"
	AnyAccount   = "INSTALLER_NAME"
)

// Grant gives a service account the rules that it lacks, by roles and bindings of their own.
// Their names hold a digest of the rules, so that one grant never overwrites another.
type Grant struct {
	Namespace, Account string
	Rules              []Rule
}

// Digest is equal for equal rules.
func (g Grant) Digest() string {
	sum := sha256.Sum256([]byte(strings.Join(lists.Map(g.Rules, Rule.key), "\n")))
	return hex.EncodeToString(sum[:5])
}

// Finding tells of the grant, with a verdict at OLM v1's install gate. Its message starts with lead, as in "the account lacks".
func (g Grant) Finding(verdict result.Verdict, lead string) result.Finding {
	var subjects []string
	for _, r := range g.Rules {
		subjects = slices.Concat(subjects, r.Resources, r.NonResourceURLs)
	}
	// The rights to manage generated roles come with almost every other, and say the least.
	slices.Sort(subjects)
	subjects = slices.Compact(subjects)
	if rest := lists.Filter(subjects, func(s string) bool { return s != clusterRoles && s != "clusterrolebindings" }); len(rest) > 0 {
		subjects = rest
	}
	if i := slices.Index(subjects, "*"); i >= 0 {
		subjects[i] = "all resources (*)"
	}
	return rule.Finding(rule.InstallerLacksRights, result.Finding{
		Old: rule.Fact(g.Digest()), Gates: result.Gates{InstallV1: verdict}, Manifest: g.YAML(),
		Message: lead + " rights for " + lists.Some(subjects),
		Detail:  []string{"OLM v1 reports: attempting to grant RBAC permissions not currently held, or: cannot get resource"},
	})
}

// manifest is a role or a binding. The types of k8s.io/api would print one line for each verb.
type manifest struct {
	APIVersion string       `json:"apiVersion"         yaml:"apiVersion"`
	Kind       string       `json:"kind"               yaml:"kind"`
	Metadata   reference    `json:"metadata"           yaml:"metadata,flow"`
	Rules      []policyRule `json:"rules,omitempty"    yaml:"rules,omitempty"`
	RoleRef    *reference   `json:"roleRef,omitempty"  yaml:"roleRef,omitempty,flow"`
	Subjects   []reference  `json:"subjects,omitempty" yaml:"subjects,omitempty,flow"`
}

type reference struct {
	APIGroup  string `json:"apiGroup,omitempty"  yaml:"apiGroup,omitempty"`
	Kind      string `json:"kind,omitempty"      yaml:"kind,omitempty"`
	Namespace string `json:"namespace,omitempty" yaml:"namespace,omitempty"`
	Name      string `json:"name"                yaml:"name"`
}

type policyRule struct {
	APIGroups       []string `json:"apiGroups,omitempty"       yaml:"apiGroups,omitempty,flow"`
	Resources       []string `json:"resources,omitempty"       yaml:"resources,omitempty,flow"`
	ResourceNames   []string `json:"resourceNames,omitempty"   yaml:"resourceNames,omitempty,flow"`
	NonResourceURLs []string `json:"nonResourceURLs,omitempty" yaml:"nonResourceURLs,omitempty,flow"`
	Verbs           []string `json:"verbs"                     yaml:"verbs,flow"`
}

func (g Grant) manifests() (all []manifest) {
	version, name := rbacv1.SchemeGroupVersion.String(), g.Namespace+"."+g.Account+"."+g.Digest()
	for _, rules := range lists.Group(g.Rules, func(r Rule) string { return r.Namespace }) {
		role := manifest{APIVersion: version, Kind: "Role", Metadata: reference{Namespace: rules[0].Namespace, Name: name}}
		if role.Metadata.Namespace == "" {
			role.Kind = "ClusterRole"
		}
		role.Rules = lists.Map(rules, func(r Rule) policyRule {
			return policyRule{r.APIGroups, r.Resources, r.ResourceNames, r.NonResourceURLs, r.Verbs}
		})
		all = append(all, role, manifest{
			APIVersion: version, Kind: role.Kind + "Binding", Metadata: role.Metadata, RoleRef: &reference{APIGroup: rbacv1.GroupName, Kind: role.Kind, Name: name},
			Subjects: []reference{{Kind: rbacv1.ServiceAccountKind, Namespace: g.Namespace, Name: g.Account}},
		})
	}
	return all
}

// YAML is for people, and for kubectl apply.
func (g Grant) YAML() string {
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	for _, m := range g.manifests() {
		_ = encoder.Encode(m) // it holds only strings
	}
	_ = encoder.Close()
	return text.String()
}

// JSON is the same on one line, as a stream of objects.
func (g Grant) JSON() (stream []byte) {
	for _, m := range g.manifests() {
		data, _ := json.Marshal(m) // it holds only strings
		stream = append(stream, data...)
	}
	return stream
}
